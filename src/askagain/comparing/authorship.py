"""Whether the authors that a citation claims are those of a catalogue's record."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from askagain.comparing.authors import without_umlauts
from askagain.reading.people import PARTICLES, is_initials, split_name
from askagain.reading.text import fold, words

_SHORTEST_WITH_TYPO = 6
_GROUP = re.compile(
    r"\b(?:team|group|collaboration|consortium|committee|council|association|society|institute"
    r"|university|organi[sz]ation|foundation|agency|investigators|contributors|inc|of|for)\b",
    re.I,
)


class _Person(NamedTuple):
    given: list[str]  # names and initials
    surname: str  # its last word

    @property
    def words(self) -> list[str]:
        return [*self.given, self.surname]


def is_particle(word: str) -> bool:
    return word.lower() in PARTICLES


def surname_of(name: str) -> str:
    """The surname's last word, as it is written."""
    return split_name(name)[1]


def strangers(claimed: Sequence[str], recorded: Sequence[str]) -> list[str]:
    """The claimed authors who are not among the recorded ones. Order and omissions do not count.

    People go by nicknames and middle names, so other initials are forgiven if somebody's agree.
    """
    known = [_person(name) for name in recorded]
    people = {name: _person(name) for name in claimed}
    certain = {
        name
        for name, one in people.items()
        if one in known or any(_same(one, other) for other in known)
    }
    surnames = {other.surname for other in known} if certain else set()
    return [name for name in people if name not in certain and people[name].surname not in surnames]


def persons(names: Sequence[str]) -> list[str]:
    """Catalogues credit a group's members where citations credit the group, and the reverse."""
    return [name for name in names if not _GROUP.search(name)]


def unheard_of(names: Sequence[str], others: Sequence[str]) -> list[str]:
    """The strangers who stay so however the two lists are cut into names."""
    heard = {word for name in others for word in _folded(name) if len(word) > 1}
    return [name for name in strangers(names, others) if _person(name).surname not in heard]


def share_among(named: Sequence[str], authors: Sequence[str]) -> float:
    """The share of the people whom a model names that are among `authors`."""
    return 1 - len(strangers(named, authors)) / len(set(named))


def _same(a: _Person, b: _Person) -> bool:
    if a.surname == b.surname:
        return not a.given or not b.given or _share_initial(a.given, b.given)
    if sorted("".join(a.words)) == sorted(word[:1] for word in b.words):  # "R MB" is all initials
        return True
    return _is_form_of(a, b) or _is_form_of(b, a)


def _is_form_of(a: _Person, b: _Person) -> bool:
    """Allows for surname-first order, half of a double surname, spacing and one wrong letter."""
    for place, word in enumerate(b.words):
        ending = "".join(b.words[place:])
        alike = a.surname in (word, ending) or (
            len(word) >= _SHORTEST_WITH_TYPO and OSA.distance(a.surname, word) == 1
        )
        if alike and _share_initial(a.given, b.words[:place] + b.words[place + 1 :]):
            return True
    return False


def _share_initial(a: list[str], b: list[str]) -> bool:
    return not {word[0] for word in a}.isdisjoint(word[0] for word in b)


@lru_cache(maxsize=4096)
def _person(name: str) -> _Person:
    given, surname = split_name(name)
    spelt = [list(word) if is_initials(word) else [word] for word in given]
    *others, last = _folded(surname) or [""]
    return _Person(_folded(" ".join(part for word in spelt for part in word)) + others, last)


def _folded(text: str) -> list[str]:
    return words(without_umlauts(fold(text)))
