"""Whether two texts name one journal or conference, however each abbreviates it."""

import re

from askagain.reading.text import fold

_SMALL = "(?:a|an|and|de|der|des|for|in|of|on|the)"
# Words that any venue may have, or that stand beside its name in a citation.
_COMMON = re.compile(
    rf"{_SMALL}|\w|proc(?:eedings)?|conf(?:erence)?|int(?:l|ernational)?|journal|symp(?:osium)?"
    r"|workshop|annual|trans(?:actions)?|ieee|acm|vol(?:ume)?|no|pp|pages?|eds?|\w+th|st|nd|rd"
    r"|available|retrieved|from|at|online|doi|url"
)
# A preprint goes with any venue, and so does a series that prints many conferences.
_ANYWHERE = re.compile(r"rxiv|\bcorr\b|preprint|ssrn|lecture notes|proceedings of machine learning")


def same_venue(cited: str, recorded: str) -> bool | None:
    """None if it cannot be told. `cited` may hold editors, a publisher and pages too."""
    if not recorded:
        return None
    a, b = (" ".join(re.findall(r"[^\W\d_]+", fold(text))) for text in (cited, recorded))
    own_a, own_b = ([w for w in text.split() if not _COMMON.fullmatch(w)] for text in (a, b))
    if not own_a or not own_b or _ANYWHERE.search(a) or _ANYWHERE.search(b):
        return None
    if any(_spells(word, b) for word in _acronyms(cited)):
        return True
    if any(_spells(word, a) for word in _acronyms(recorded)):
        return True
    few, many = sorted((own_a, own_b), key=len)
    shared = sum(any(_shortens(x, y) or _shortens(y, x) for y in many) for x in few)
    return shared > len(few) / 2 or sum(word in own_a for word in own_b) > len(own_b) / 2


def _acronyms(text: str) -> list[str]:
    words = map(str.lower, re.findall(r"\b[A-Z][a-z]{0,4}[A-Z]{2,8}(?![a-z])", text))
    return [word for word in words if not _COMMON.fullmatch(word)]


def _spells(acronym: str, name: str) -> bool:
    """As "neurips" takes the openings of "neural information processing systems"."""
    return bool(re.search(r"\b" + rf"(?:\w* (?:{_SMALL} )*)?".join(acronym), name))


def _shortens(short: str, word: str) -> bool:
    """As "natl" does "national"."""
    letters = iter(word)
    contracts = short[0] + short[-1] == word[0] + word[-1] and all(one in letters for one in short)
    return word.startswith(short) or (contracts and len(short) > 3)
