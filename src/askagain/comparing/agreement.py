"""Whether two replies give the same answer."""

from askagain.comparing.airport_names import same_airport_name
from askagain.comparing.short_answers import match_answers
from askagain.reading.facts import read_fact
from askagain.reading.text import words


def same_answer(a: str, b: str, field: str) -> bool:
    """Whether two replies agree. A refusal or an empty reply agrees with nothing."""
    first, second = read_fact(a, field), read_fact(b, field)
    if first is None or second is None:
        return False
    if field in ("country", "continent"):
        return words(first) == words(second)
    return (same_airport_name if field == "name" else same_short_answer)(first, second)


def same_short_answer(a: str, b: str) -> bool:
    """Whether two answers, already read, are one value, or either would do for the other."""
    return match_answers(a, b) == "same"
