"""Whether two replies give the same answer."""

from askagain.comparing.airport_names import same_airport_name
from askagain.comparing.phrases import gives
from askagain.comparing.values import same_value
from askagain.reading.facts import read_fact
from askagain.reading.text import words

_MAX_ANSWER = 400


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
    a, b = a[:_MAX_ANSWER], b[:_MAX_ANSWER]
    if (same := a == b or same_value(a, b)) is not None:
        return same
    return bool(gives(a, b, "") or gives(b, a, ""))
