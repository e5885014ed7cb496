"""How likely a person is to accept a wordy reply: a logistic model over measures of its words.

`python benchmarks/grader.py ../shared --refit` fits the weights to people's grades.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from rapidfuzz import fuzz

from askagain.comparing.near_misses import is_inside_a_name
from askagain.comparing.phrases import KINDS, is_same_person
from askagain.comparing.terms import QUALIFIERS, english_words, same_term, stem, stems, terms
from askagain.comparing.values import stated_value
from askagain.reading.people import has_given_name, looks_like_names
from askagain.reading.text import fold

WEIGHTS = Path(__file__).with_name("wordy_weights.json")
_MOST_WORDS = 40
Measures = Mapping[str, float]


def probability(measures: Measures) -> float:
    total = sum(weight * measures[name] for name, weight in _weights().items())
    return 1 / (1 + math.exp(-total))


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_text(encoding="utf-8"))["weights"]


def measure(text: str, keys: Sequence[str], question: str) -> Measures:
    """The measures of a text, one sentence a line, against the key that it comes closest to."""
    said = _Words(text)
    asked = stems(question)

    def closeness(key: str) -> tuple[bool, float, bool, int]:
        value, share = stated_value(text, key, question), said.share(_new(terms(key), asked))
        found = {"same": 1, "near": 0.9, "other": 0}.get(value or "", share)
        telling = not stems(key) <= asked
        return telling and found > 0, found, fold(key) in fold(text), len(terms(key))

    key = max(keys, key=closeness) if keys[1:] else keys[0]
    wanted = terms(key)
    new = _new(wanted, asked)
    value = stated_value(text, key, question)
    found = 1.0 if value == "same" else said.share(new)
    opening = text.partition("\n")[0]
    in_opening = (said if opening == text else _Words(opening)).share(new)
    opens = in_opening == 1 or stated_value(opening, key, question) == "same"
    numbers = [term for term in new if term[0].isdigit()]
    whole, part = float(found == 1), found * (found < 1)
    is_name, is_description = looks_like_names(key), key[1:].islower() and not numbers
    replaced = [] if whole else said.replacements(wanted, asked)
    is_asked = stems(key) <= asked
    offered = " or " in question and is_asked
    key_length = math.log(len(new) or 1)
    own = [term for term in said.terms if stem(term) not in asked]
    reply_length = math.log(1 + len(own))
    precision = _Words(key).share(own[:_MOST_WORDS]) if found and own[1:] else 0
    return {
        "constant": 1,
        "whole key": whole,
        "whole key as written": whole * (fold(key) in fold(text)),
        "whole key in the first sentence": whole * opens,
        "whole key, which the question holds": whole * is_asked,
        "whole key, by its length": whole * key_length,
        "whole key, by the reply's length": whole * reply_length,
        "part of the key": part,
        "part of the key, by its length": part * key_length,
        "part of the key in the first sentence": (1 - whole) * in_opening,
        "part of a description": part * is_description,
        "part of a name, with its last word": (1 - whole) * is_name * said.share(new[-1:]),
        "part of the key, with the question's words": (1 - whole) * said.share(wanted),
        "its words with other endings": (1 - whole) * said.share_derived(new),
        "a description missed": (1 - whole) * is_description,
        "missed, by the key's length": (1 - whole) * key_length,
        "missed, by the reply's length": (1 - whole) * reply_length,
        "part of the key, and nothing else": (1 - whole) * (0 < precision == 1),
        "part of the key, by the reply's share in it": (1 - whole) * precision,
        "numbers missed": (1 - whole) * bool(numbers) * (1 - said.share(numbers)),
        "same value": value == "same",
        "near value": value == "near",
        "other value": value == "other",
        "another word in a missed one's place": bool(replaced),
        "another word in a name": bool(replaced) * is_name,
        "picked from the question": whole * (offered and " or " not in opening and opens),
        "rival": any(_is_rival(*pair, key) for pair in replaced)
        or is_inside_a_name(text, key, question),
    }


def _new(wanted: Sequence[str], asked: set[str]) -> Sequence[str]:
    """The key's words that tell something: not the question's, and not a kind of thing."""
    new = [term for term in wanted if stem(term) not in asked]
    return [term for term in new if stem(term) not in KINDS] or new or wanted


class _Words:
    def __init__(self, text: str):
        self.terms = terms(text)
        self._stems = stems(text) | {stem(a + b) for a, b in pairwise(self.terms)}

    def has(self, wanted: str) -> bool:
        return stem(wanted) in self._stems or any(same_term(t, wanted) for t in self.terms)

    def share(self, wanted: Sequence[str]) -> float:
        if wanted[1:] and not wanted[0].isdigit() and stem("".join(wanted)) in self._stems:
            return 1
        return sum(map(self.has, wanted)) / (len(wanted) or 1)

    def share_derived(self, wanted: Sequence[str]) -> float:
        """The share that is there with another ending: "cephalopods" for "Cephalopoda"."""

        def is_derived(term: str) -> bool:
            pairs = (sorted((term, other), key=len) for other in self.terms if len(other) > 6)
            return len(term) > 6 and any(
                b.startswith(a[:-1]) and len(b) < len(a) + 4 for a, b in pairs
            )

        return sum(not self.has(term) and is_derived(term) for term in wanted) / (len(wanted) or 1)

    def replacements(self, wanted: Sequence[str], asked: set[str]) -> list[tuple[str, str]]:
        """Each missed word of the key, with a new word that stands where it should."""
        found = []
        for ours, theirs in ((self.terms, wanted), (self.terms[::-1], wanted[::-1])):
            missed = {a: b for a, b in pairwise(theirs) if not self.has(b)}
            found += [(missed[a], b) for a, b in pairwise(ours) if a in missed and b not in wanted]
        return [(due, said) for due, said in found if stem(said) not in asked]


def _is_rival(due: str, said: str, key: str) -> bool:
    """Whether one word for another makes another thing: fission for fusion, Nancy for Ronald."""
    if due in QUALIFIERS and said in QUALIFIERS:
        return due[:4] != said[:4]
    if has_given_name(key) and due == terms(key)[0] and has_given_name(said):
        return not is_same_person((said, "x"), (due, "x"))
    alike = len(due) > 4 and due[-3:] == said[-3:] and fuzz.ratio(due, said) > 70
    if due[0].isdigit() and said[0].isdigit():
        return key[0].isalpha() and not key.islower() and len(due) < 4  # Apollo 11, Apollo 13
    return alike and due in english_words() and said in english_words()
