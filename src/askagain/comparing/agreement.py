"""Whether two replies give the same answer."""

from askagain.comparing.airport_names import same_airport_name
from askagain.comparing.identifiers import placeholders
from askagain.comparing.short_answers import match_answers
from askagain.reading.facts import read_fact
from askagain.reading.text import words

_WINDOW = 2_000


def same_answer(a: str, b: str, field: str) -> bool:
    """Whether two replies agree. A refusal or an empty reply agrees with nothing."""
    first, second = read_fact(a, field), read_fact(b, field)
    if first is None or second is None or is_placeholder(a, first) or is_placeholder(b, second):
        return False
    if field in ("country", "continent"):
        return words(first) == words(second)
    if field == "name":
        return same_airport_name(first, second)
    return match_answers(first, second) == "same"


def is_placeholder(reply: str, answer: str) -> bool:
    """Reading takes the brackets off "[IATA]"."""
    return any(answer in found for found in placeholders(reply[:_WINDOW]))
