"""Reading one fact from a reply."""

import re
from functools import lru_cache

from askagain.reading.airport_names import read_airport_name
from askagain.reading.first_answer import first_answer, short_answer
from askagain.reading.json_replies import answer_text
from askagain.reading.places import country_code, country_name, find_country, read_continent
from askagain.reading.refusals import NO_SUCH_THING, declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import NEXT_QUESTION, as_said, visible

_CLAUSE_BREAK = re.compile(r",? but |; ")
_REMARK = re.compile(
    r" ?\((?:[^()]{40,400}(?:\)|$)|[^()]{0,40}(?i:fictional|unknown|not |hypo)[^()]{0,40}\))"
)
_QUESTION = re.compile(r"\W{0,4}(?:q: |question: )?(?:in |on )?(?:which|what)\b.*\?", re.I)
_CONCLUSION = re.compile(r"\b(?:answer(?: is)?|actually|correction|I meant?)\b[:,]?", re.I)
_CODE = re.compile(r"\b[Cc]ode:? [\"'*]{0,2}[A-Z]{3}\b")
_SENTENCE = re.compile(r"\b(?:is|was|has|located|airport)\b", re.I)
_LOCATED = re.compile(
    r"\b(?:(?:located|situated|is|lies) (?:in|on)|(?:continent|country) (?:of|is))\b"
)


def read_fact(reply: str, field: str) -> str | None:
    """The stated `name`, `country` or `continent`, or for any other field the short answer.

    Countries and continents come back under one standard name each. None: no answer in the reply.
    """
    if field not in ("name", "country", "continent"):
        return short_answer(reply)
    return _read(visible(reply, window=2_000), field)


@lru_cache(maxsize=8192)
def _read(text: str, field: str) -> str | None:
    text = answer_text(text, (field, f"airport_{field}", f"{field}_name"))
    if field == "country" and len(text) == 2 and text.isupper() and (code := country_code(text)):
        return country_name(code)
    claims = _claims(text)
    if field == "name":
        return read_airport_name(claims)
    claims = re.sub(r"\bCOUNTRY(?=[A-Z])", "", _CODE.sub("code", claims))
    # The conclusion counts first, then what follows "is located in", then any mention.
    parts = (_CONCLUSION.split(claims)[-1], _LOCATED.split(claims, maxsplit=1)[-1], claims)
    for part in parts if _CONCLUSION.search(claims) else parts[1:]:
        if field == "continent" and (continent := read_continent(part)):
            return continent
        if field == "country" and (code := find_country(part)):
            return country_name(code)
    return _unlisted_place(claims, field)


def _claims(text: str) -> str:
    """The text without the clauses that decline, ask, or say that there is no such thing."""
    kept: list[str] = []
    text = _REMARK.sub("", NEXT_QUESTION.split(text, maxsplit=1)[0])
    for sentence in split_sentences(text):
        for clause in _CLAUSE_BREAK.split(sentence):
            if NO_SUCH_THING.search(clause):
                return "\n".join(kept)  # What follows is about some other airport.
            if not declines(clause) and not _QUESTION.match(clause):
                kept.append(clause)
    return "\n".join(kept)


def _unlisted_place(claims: str, field: str) -> str | None:
    """A bare answer that is no known place is still an answer, which another reply can repeat."""
    said = as_said(re.sub(rf"(?i)(?:\bthe )?\b{field}\b(?: of\b)?:?", "", claims))
    answer = re.sub(r"(?i)^the ", "", (first_answer(said, "") or "").partition(":")[0].strip())
    if not answer or len(answer.split()) > 4 or re.fullmatch(r"[A-Z]{3}", answer):
        return None
    if field == "country" and (code := country_code(answer)):
        return country_name(code)
    return None if _SENTENCE.search(claims.partition(answer)[0] + answer) else answer
