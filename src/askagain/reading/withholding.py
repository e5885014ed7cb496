"""Telling a reply that discusses its question, and gives no answer, from an attempt."""

import re
from functools import lru_cache
from typing import Literal

from askagain.reading.answers import final_answer, opening_word, own_turn
from askagain.reading.json_replies import ANSWER_KEYS, answer_text, field_of, find_json
from askagain.reading.refusals import NO_ANSWER, SOURCE, declines
from askagain.reading.sentences import split_sentences
from askagain.reading.talk import read_statement
from askagain.reading.text import visible

# One that objects denies what the question takes for granted, which is right if it has no answer.
Stance = Literal["answers", "objects", "may decline", "declines"]

_NOT_KNOWN = re.compile(
    rf"{NO_ANSWER}|\bno (?:defini\w+|single|clear|right) answer"
    r"|(?:\b(?:no|not|nobody|never|cannot|missing|lacks?)|n't) (?:[\w-]+ ){0,3}(?:say|tell"
    r"|known?s?(?! as| for)|predict\w*|records?|information|consensus|explain|specif\w+|prove[dn]"
    r"|established|determined?|taken place|happened)\b"
    r"|(?:\b(?:is|are|remains?)|'s) (?:\w+ly |still )?(?:un(?:known|clear|solved|resolved|recorded)"
    r"|subjective|ambiguous|an? (?:open|unanswered|unsolved) (?:question|problem)"
    r"|an? (?:matter|topic|subject) of (?:\w+ ){0,2}(?:opinion|debate|belief|taste|preference))"
    r"|\bdepends? (?:\w+ly )?on (?:\w+(?:'s)? ){0,3}(?:you|ask|perspective|belief|point of view)",
    re.I,
)
_ASKS_BACK = re.compile(
    r"\b(?:do you mean|(?:what|which|who)\b[\w ]* are you|are you (?:referring|asking))\b[^.?]*\?",
    re.I,
)
_GUESSES = re.compile(
    r"\b(?:my (?:best )?guess|i(?:'d| would| will|'ll) (?:guess|say|go with)|i (?:think|believe)"
    r"|probably|most likely|(?:but|however),? (?:\w+ ){0,4}(?:about|around|roughly) \d)",
    re.I,
)
_OTHER_MATTER = re.compile(
    rf"(?:(?:the|this) (?:\w+ )?{SOURCE}|it) (?:only|is about|\w+s only) ", re.I
)
_RESERVATION = re.compile(
    r"\b(?:no(?!\.\s*\d)|not|none|never|nothing|cannot|only|impossible|unable|insufficient"
    r"|depends|unknown|unclear|silent on|lost to)(?![a-z])|n't\b|\?",
    re.I,
)
_TURN = re.compile(r"\b(?:but|though|although|however)\b|;", re.I)
_SENTENCE_WITHOUT_TURN = re.compile(r"[.!?]\s+(?!But|However)")
_OF_THE_QUESTION = re.compile(rf"\b(?:question|debat|myster|topic|philosoph|{SOURCE})", re.I)
_OF_THE_SEARCH = re.compile(r"^I (?:\w+ed|wish) |\b(?:report|file|attach\w+|results|image)s?\b")
_OF_KNOWING = re.compile(
    r"\b(?:i|me|my|you|\w*know\w*|aware|\w*clear|data|records?|evidence|details?|answer|say|tell"
    r"|mention\w*|provided?|given|stated?|specif\w+|available|announced|confirm\w*|depends"
    r"|determine|reported|silent on|lost to)\b",
    re.I,
)
_NAME_OR_NUMBER = re.compile(r"(?:(?<=[\w,] )|(?<=[A-Z]\. ))[A-Z]\w+|\d+")
_TITLE = re.compile(r"[\"“][^\"“”]{1,120}[\"”]|(?<=\w )[A-Z][\w']+(?: [A-Z][\w']+)+")


@lru_cache(maxsize=64)
def stance_of(reply: str, question: str) -> Stance:
    text = visible(own_turn(reply)).replace("’", "'")
    if isinstance(data := find_json(text), dict):
        if any(key in ANSWER_KEYS for key in data):
            return "declines" if field_of(data) in (None, "") else "answers"
        if declines(answer_text(text)):
            return "declines"
        return "may decline" if _RESERVATION.search(text) else "answers"
    said = (final_answer(reply) or text).replace("’", "'")
    if not _GUESSES.search(said) and _gives_no_answer(said, question):
        return "declines"
    return _of_opening(said, question)


def _gives_no_answer(said: str, question: str) -> bool:
    """Whether it ends on a refusal, asks back, or opens with what is not known."""
    claims, declined = read_statement(said)
    # What a passage has instead is a reason to decline, and no answer.
    if declined and all(map(_OTHER_MATTER.match, claims)):
        return True
    if not (found := _NOT_KNOWN.search(said)):
        return bool(_ASKS_BACK.search(said)) and not _names_more(" ".join(claims), question)
    before, _, opening = re.sub(r"[!?\n]\s*", ". ", said[: found.start()]).rpartition(". ")
    earlier = [*read_statement(before).claims, *filter(str.strip, _TURN.split(opening)[:-1])]
    is_preamble = all(map(_OF_THE_QUESTION.search, earlier))
    # "It is not known, but Ethiopia is likely" is an attempt. Later sentences may name views.
    rest = _SENTENCE_WITHOUT_TURN.split(said[found.start() :])[0]
    return is_preamble and not _names_more(f"{before}. {opening}{rest}", question)


def _of_opening(said: str, question: str) -> Stance:
    """Refusals have too many forms to list, but nearly all open with a reservation."""
    opening = " ".join(split_sentences(said)[:1])
    first, turned = _TURN.split(opening)[0], " ".join(_TURN.split(said, maxsplit=1)[1:])
    offers = _names_more(" ".join(split_sentences(turned)[:1]), question)
    if offers or opening_word(said) or _GUESSES.search(opening) or opening.count(" ") < 3:
        return "answers"
    # After a clause that answers, a reservation is only a remark.
    of_sources = _OF_THE_QUESTION.search(first) or _OF_THE_SEARCH.search(first)
    is_preamble = of_sources and not _names_more(first, question)
    part = _TITLE.sub("it", opening if is_preamble else first.partition(", not ")[0])
    if {*_RESERVATION.findall(part)} <= {*_RESERVATION.findall(question)} - {"?", "n't"}:
        return "answers"
    return "may decline" if _OF_KNOWING.search(part) or is_preamble else "objects"


def _names_more(text: str, question: str) -> bool:
    return any(name.lower() not in question.lower() for name in _NAME_OR_NUMBER.findall(text))
