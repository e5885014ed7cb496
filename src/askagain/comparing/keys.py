"""The ways to give a key that is written as quizzes write them: "(Joe) Lieberman", "A or B"."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from askagain.comparing.formulas import as_formula, has_operator
from askagain.comparing.quantities import as_quantity
from askagain.reading.answers import worked_result
from askagain.reading.people import has_given_name
from askagain.reading.text import has_digit

_BRACKETS = re.compile(r"\(([^()]*)\)")
_ONE_OF = re.compile(r"\((?:\d|one|two|any) of\b[^()]*\)", re.I)
_ALSO_ACCEPTED = re.compile(
    r"(?:or|also|accept(?:ed)?|a\.?k\.?a\.?)\b(?: accept\w*)?:? (.+)|(.+?)(?: also)? accept\w+$",
    re.I,
)
_ALTERNATIVE = re.compile(r",? or |(?<=[^\W\d]{3})/(?=[^\W\d]{3})|(?<=[^\W\d]) / ")
_NICKNAME_OR_JUNIOR = re.compile(r'(?<=\w) "\w+"(?= [A-Z])|,? Jr\.?$')
_CODE_OR_WORD = re.compile(r"\b(?:a[mst]|and|are|b[ey]|can|do|i[nst]|m[ey]|nor?|per|[st]o)\b", re.I)
_MAX_KEY, _MAX_KEYS = 400, 200


def keys_of(gold: str | Sequence[str]) -> list[str]:
    listed = [gold] if isinstance(gold, str | int | float) else list(gold)[:_MAX_KEYS]
    return [key for key in (worked_result(str(key)).strip()[:_MAX_KEY] for key in listed) if key]


def without_codes(keys: Sequence[str], reply: str) -> list[str]:
    """Among a country's aliases is its code, but "it can be" does not name Canada."""
    main, *aliases = keys
    codes = {word for word in _CODE_OR_WORD.findall(reply) if not word.islower()}
    return [main, *(one for one in aliases if one in codes or not _CODE_OR_WORD.fullmatch(one))]


@lru_cache(maxsize=8192)
def key_forms(key: str) -> tuple[str, ...]:
    formula = as_formula(key)
    if formula and has_operator(formula):
        return (key,)
    return tuple(dict.fromkeys(form for form in _forms(key) if form.strip())) or (key,)


def _forms(key: str) -> Iterator[str]:
    key = key.replace("\\", "").replace("\xa0", " ")
    value, _, remark = key.partition(", ")
    if remark.islower() and not has_digit(remark) and as_quantity(value):
        key = value  # "40, the same"
    one_of = bool(_ONE_OF.search(key))
    key = _ONE_OF.sub("", key).strip()
    bare = " ".join(_BRACKETS.sub(" ", key).split())
    if key.startswith("(") or not key.endswith(")"):
        yield key.replace("(", "").replace(")", "")
    if not has_given_name(key.removeprefix("(").replace(")", "")) or not key.startswith("("):
        yield bare  # The Curie of "(Marie) Curie" would let Pierre Curie in.
        yield _NICKNAME_OR_JUNIOR.sub("", bare)
    for aside in _BRACKETS.findall(key):
        if accepted := _ALSO_ACCEPTED.match(aside):
            yield from _ALTERNATIVE.split(accepted[1] or accepted[2])
        elif aside.isdigit() or _is_acronym(bare, aside) or _is_acronym(aside, bare):
            yield aside
    if one_of or (_ALTERNATIVE.search(bare) and not bare.startswith('"')):
        for alternative in _ALTERNATIVE.split(bare):
            yield from re.split(r", | & | and " if one_of else ", ", alternative)


def _is_acronym(short: str, long: str) -> bool:
    short, long = short.removeprefix("the "), long.lower().removeprefix("the ")
    return len(short) > 1 and short.isupper() and long.startswith(short[0].lower())
