"""How likely a person is to accept a wordy reply: a logistic model over measures of its words.

`python -m benchmarks.accuracy.grader --refit` fits the weights to people's grades.
"""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from rapidfuzz import fuzz

from askagain.comparing.phrases import Fit, phrase_fit
from askagain.comparing.terms import KINDS, same_term, stem, stems, terms
from askagain.comparing.values import stated_value
from askagain.logistic import Measures, chance, logistic_in
from askagain.reading.people import has_given_name
from askagain.reading.text import FILLERS, english_words, fold, word_set, words

WEIGHTS = Path(__file__).with_name("wordy_weights.json")

_NAME = re.compile(r"(?:\b(?:(?:[A-Z]\.)+|[A-Z][^\W\d]*)[ -]?)+")
_MOST_WORDS = 40
_LITTLE = frozenset(map(stem, FILLERS)) | KINDS
_ENDINGS = word_set(
    "a ain al an ation e ed er es ian ic ing ion ish ism ist land ly ment on s tish um ure us y"
)


def probability(measures: Measures) -> float:
    return chance(measures, logistic_in(WEIGHTS).weights)


def measure(text: str, keys: Sequence[str], question: str) -> Measures:
    """The measures of a text, one sentence a line, against the key that it comes closest to."""
    said, asked = terms(text), stems(question)
    own = [term for term in said if stem(term) not in asked][:_MOST_WORDS]
    roots = _roots(own)

    def closeness(key: str) -> tuple[bool, float, bool, int]:
        value, share = stated_value(text, key, question), _share(_new(key, asked), said)
        found = {"same": 1, "near": 0.9, "other": 0}.get(value or "", share)
        is_akin = fold(key) in fold(text) if found else bool(roots & _roots(terms(key)))
        return found > 0 and not stems(key) <= asked, found, is_akin, len(key)

    key = max(keys, key=closeness) if keys[1:] else keys[0]
    new, value = _new(key, asked), stated_value(text, key, question)
    found = 1.0 if value == "same" else _share(new, said)
    whole, missed = float(found == 1), float(found < 1)
    opening = text.partition("\n")[0]
    in_opening = _share(new, terms(opening))
    opens = in_opening == 1 or stated_value(opening, key, question) == "same"
    key_length, reply_length = math.log(len(new) or 1), math.log(1 + len(own))
    is_asked, is_description = stems(key) <= asked, key[1:].islower()
    related = [term for term in new if roots & _roots([term]) and not _share([term], said)]
    precision = _share(own, (*terms(key), *(term for term in own if _roots([term]) & _roots(new))))
    last = "".join(words(key)[-1:])
    names = [n.strip(" -") for n in _NAME.findall(text) if key.istitle() and last in words(n)]
    is_named = any(phrase_fit(name, key, question) > Fit.UNLIKELY for name in names)
    is_offered = is_asked and " or " in question and " or " not in opening
    is_mistaken = value is None and _is_mistaken(terms(key), said)
    # Walter Cornell is not Walter Pauk, though he has half of the key.
    namesake = _is_full_name(key) and re.search(rf"{re.escape(key.split()[0])} [A-Z][a-z]+", text)
    is_namesake = bool(namesake) and not _share(terms(key)[-1:], said)
    return {
        "constant": 1,
        "whole key": whole,
        "whole key as written": whole * (fold(key) in fold(text)),
        "whole key in the first sentence": whole * opens,
        "whole key, which the question holds": whole * is_asked,
        "whole key, by its length": whole * key_length,
        "whole key, by the reply's length": whole * reply_length,
        "part of the key": missed * found,
        "part of the key, by its length": missed * found * key_length,
        "part of the key in the first sentence": missed * in_opening,
        "part of the key, with the question's words": missed * _share(terms(key), said),
        "part of the key, by the reply's share in it": missed * precision,
        "the key's last word": missed * _share(new[-1:], said),
        "words of the same root": missed * len(related) / (len(new) or 1),
        "a description missed": missed * is_description,
        "missed, by the reply's length": missed * reply_length,
        "near value": value == "near",
        "other value": value == "other",
        "a name that gives the key": missed * is_named,
        "near miss": missed * (not (value or is_named) and _is_replaced(key, opening, asked)),
        "picked from the question": whole * is_offered * opens,
        "rival": _names_another(names, text, key, question) or is_mistaken or is_namesake,
    }


def _new(key: str, asked: frozenset[str]) -> Sequence[str]:
    """The key's words that tell something: not the question's, and not a kind of thing."""
    new = [term for term in terms(key) if stem(term) not in asked]
    return [term for term in new if stem(term) not in KINDS] or new or terms(key)


def _share(wanted: Sequence[str], said: tuple[str, ...]) -> float:
    there = _stems(said)
    if wanted[1:] and not wanted[0].isdigit() and stem("".join(wanted)) in there:
        return 1
    found = (stem(due) in there or any(same_term(term, due) for term in said) for due in wanted)
    return sum(found) / (len(wanted) or 1)


@lru_cache(maxsize=64)
def _stems(said: tuple[str, ...]) -> set[str]:
    return {*map(stem, said), *(stem(a + b) for a, b in pairwise(said))}


def _roots(found: Sequence[str]) -> set[str]:
    """Allied and Allies have one, but not ureter and urethra."""
    return {
        t[:at] for t in found for at in range(4, len(t) + 1) if t[at:] in _ENDINGS or not t[at:]
    }


def _names_another(names: Sequence[str], text: str, key: str, question: str) -> bool:
    """Whether the key's name stands only in others: West Virginia, or Nancy for Ronald Reagan."""
    like = (name for name in names if key in name or (_is_full_name(key) and _is_full_name(name)))
    least = Fit.UNLIKELY if " " in key else Fit.OTHER  # One word is in many names by chance.
    others = [name for name in like if phrase_fit(name, key, question) in (Fit.OTHER, least)]
    return bool(others) and len(others) == text.count(key.split()[-1])


def _is_full_name(name: str) -> bool:
    return name.count(" ") == 1 and "." not in name and has_given_name(name)


def _is_mistaken(wanted: Sequence[str], said: tuple[str, ...]) -> bool:
    """Whether a look-alike stands in the place of a word of the key: nuclear fission, Apollo 13."""
    missed = {first: due for first, due in pairwise(wanted) if not _share([due], said)}
    return any(_looks_like(missed[a], b) for a, b in pairwise(said) if a in missed)


def _is_replaced(key: str, opening: str, asked: frozenset[str]) -> bool:
    """Whether a word of a two-word key stands in another compound: whale shark, for blue whale."""
    due, said = [*map(stem, terms(key))], [stem(word) for word in words(opening) if word != "and"]
    if len(due) != 2 or len(said) > _MOST_WORDS / 2:
        return False
    known = {*due, *asked, *_LITTLE}
    return any(
        (a in due and b not in known) or (b == due[1] and a not in known) for a, b in pairwise(said)
    )


def _looks_like(due: str, said: str) -> bool:
    if due.isdigit() and said.isdigit():
        return len(due + said) < 6
    is_alike = due[-3:] == said[-3:] and fuzz.ratio(due, said) > 70
    return is_alike and due in english_words() and said in english_words()
