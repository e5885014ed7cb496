"""What a claim asserts, and what it only denies, sets aside or says that others think."""

import re
from functools import lru_cache

from askagain.reading.talk import is_title, read_statement, since_correction

_SCOPE = (
    r"(?:(?! (?:but|and (?:is|was|it)|until|because|since|who|which|after|before|if|unless|once"
    r"|when|while|[-–—]) )[^,;:().—。，]|(?<=\d)[.,]\d){1,200}"
)
_DENIAL = re.compile(
    r"(?:\b|(?=不))(?:(?:not|NOT|never|cannot|unable|[A-Za-z]{1,7}n['’]t|^Not|^Never)"
    r"(?! only| just|(?: \w+)? until)\b"
    r"|\b(?:no(?= [a-z])|except|without(?!(?: \w+){1,3} (?:is|was|are|were) ))"
    r"|^No(?= [a-z])|^Although"
    r"|\b(?i:neither|nor|unlike|instead of|rather than|anything but"
    r"|(?:confused|mistaken) (?:with|for)"
    r"|(?:many|some|most|people|you|one)(?: \w+){0,3} (?:guess|think|assume|expect)"
    r"|(?:many|some|people)(?: \w+)? (?:say|believe|claim)(?=.*\bbut\b)"
    rf"|i (?:\w+ )?thought|misconception|misattributed|wrongly|mistakenly|tempting to)\b|不是)"
    rf"(?=[ \u3400-\u9fff])({_SCOPE})"
)
# Here the denial comes after what it denies: "Sydney is wrong", "Sydney is not the capital".
_RULED_OUT = re.compile(
    r"(?:^|(?<=[,;] )|(?<=but )|(?<=and ))(?!but |and )([^,;]{1,60}?) "
    r"(?:(?:is|was|are|would be) (?:\w+ly )?"
    r"(?:wrong|incorrect|an? (?:common|popular|tempting) (?:\w+ )?(?:guess|mistake|answer))"
    r"|(?:is|was|are|were|did|does)(?: not|n['’]t)(?= the |(?: \w+)? it\b| correct| right|\W*$))"
    r"|^(.{1,80}?),? but (?:that|this)(?: is|['’]s| would be) "
    r"(?:wrong|incorrect|not (?:right|so|true))"
)
# Saves time: each of the denials above has one of these.
_MAY_DENY = re.compile(
    "no(?:[tr ]|$)|n['’]t|never|neither|unable|unlike|except|without|although|instead|rather"
    "|but|confused|mis[tca]|guess|think|thought|assume|expect|wrong|incorrect|tempting|answer|不是"
)
_QUOTED = re.compile(r'["“][^"“”\n]{8,200}["”]')
_MAX_CLAIMS = 60


@lru_cache(maxsize=1024)
def split_denied(claim: str) -> tuple[str, ...]:
    """Its pieces, of which every second one is denied. A title denies nothing."""
    if not _MAY_DENY.search(claim.lower()) or (is_title(claim) and not claim.startswith("Not ")):
        return (claim,)
    claim = _QUOTED.sub(lambda title: title[0].replace(" ", "\0"), claim)
    claim = _RULED_OUT.sub(r"not \1\2", claim)
    return tuple(piece.replace("\0", " ") for piece in _DENIAL.split(claim))


def denies(claim: str) -> bool:
    return len(split_denied(claim)) > 1


def asserted(text: str, question: str = "", key: str = "") -> str:
    """The claims of a text without what they deny or take back, one a line.

    A denial is no longer one if the question or `key` holds it too.
    """
    if denies(key.lower().strip('"')) or (key and not read_statement(key).claims):
        return text
    claims = read_statement(since_correction(text) or text).claims[:_MAX_CLAIMS]
    if not denies(question.lower()):
        claims = tuple(" ".join(split_denied(claim)[::2]).strip() for claim in claims)
    return "\n".join(filter(None, claims))
