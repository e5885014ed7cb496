"""Reading one fact from a reply."""

import re
from functools import lru_cache
from itertools import takewhile

from askagain.reading.airport_names import read_airport_name
from askagain.reading.denials import asserted
from askagain.reading.first_answer import first_answer, short_answer
from askagain.reading.json_replies import answer_text
from askagain.reading.places import country_code, country_name, find_country, read_continent
from askagain.reading.refusals import NO_SUCH_THING
from askagain.reading.sentences import split_sentences
from askagain.reading.text import NEXT_QUESTION, visible, word_set, words

_REMARK = re.compile(
    r" ?\((?:[^()]{40,400}(?:\)|$)|[^()]{0,40}(?i:fictional|unknown|not |hypo)[^()]{0,40}\))"
)
_CODE = re.compile(r"(?<=[Cc]ode):? [\"'*]{0,2}[A-Z]{3}\b")
# A place that follows these words counts before any other, the conclusion first.
_CUES = ("answer", "actually", "located in", "located on", "is in", "country is", "continent is")
_OF_A_SENTENCE = word_set("is was has located airport country continent")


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
    claims = _CODE.sub("", claims).replace(field.upper(), " ")
    for part in (*(claims.partition(cue)[2] for cue in _CUES), claims):
        if field == "continent" and (continent := read_continent(part)):
            return continent
        if field == "country" and (code := find_country(part)):
            return country_name(code)
    return _unlisted_place(claims, field)


def _claims(text: str) -> str:
    """What a reply asserts. What follows "there is no such airport" is about some other one."""
    text = _REMARK.sub("", NEXT_QUESTION.split(text, maxsplit=1)[0])
    sentences = [part for one in split_sentences(text) for part in one.split(", but ")]
    kept = takewhile(lambda sentence: not NO_SUCH_THING.search(sentence), sentences)
    return asserted(
        "\n\n".join(one for one in kept if not one.lower().startswith(("which", "what")))
    )


def _unlisted_place(claims: str, field: str) -> str | None:
    """A bare answer that is no known place is still an answer, which another reply can repeat."""
    claims = claims.removeprefix(f"{field.title()}:").removeprefix(f"The {field} of ")
    answer = (first_answer(claims, "") or "").partition(":")[0].strip().removeprefix("The ")
    if not answer or len(answer.split()) > 4 or (len(answer) == 3 and answer.isupper()):
        return None
    if field == "country" and (code := country_code(answer)):
        return country_name(code)
    return (
        answer if _OF_A_SENTENCE.isdisjoint(words(claims.partition(answer)[0] + answer)) else None
    )
