"""Whether the authors that a citation claims are those of a catalogue's record."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA

_PARTICLES = re.compile(
    r"al|bin|ben|d[aeiou]|d[ao]s|de[lnr]|della|el|l[ae]|l[ao]s|te[nr]|v[ao]n|vom|y|zur?|'t"
)
_SUFFIXES = ("Jr", "Sr", "II", "III", "IV", "2nd", "3rd")
_DOTTED = re.compile(r"(?:[^\W\d_](?:\.-?|-|$))+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "a", "ı": "i", "þ": "th"})
_SHORTEST_WITH_TYPO = 6


class _Person(NamedTuple):
    given: list[str]  # names and initials
    surname: str  # its last word

    @property
    def words(self) -> list[str]:
        return [*self.given, self.surname]


def is_initials(word: str) -> bool:
    """As in "A.", "J.-P." and the medical journals' "JP"."""
    dotted = word[:1].isupper() and bool(_DOTTED.fullmatch(word))
    letters = word.rstrip(".").replace("-", "")
    return dotted or (len(letters) <= 4 and letters.isalpha() and letters.isupper())


def is_particle(word: str) -> bool:
    return bool(_PARTICLES.fullmatch(word.lower()))


def is_suffix(word: str) -> bool:
    return word.strip().removesuffix(".") in _SUFFIXES


def surname_of(name: str) -> str:
    """The surname's last word, as it is written."""
    return _split(name)[1]


def strangers(claimed: Sequence[str], recorded: Sequence[str]) -> list[str]:
    """The claimed authors who are not among the recorded ones. Order and omissions do not count.

    People go by nicknames and middle names, so other initials are forgiven if somebody's agree.
    """
    known = [_person(name) for name in recorded]
    people = {name: _person(name) for name in claimed}
    certain = {name for name, one in people.items() if any(_same(one, other) for other in known)}
    surnames = {other.surname for other in known} if certain else set()
    return [name for name in people if name not in certain and people[name].surname not in surnames]


def share_among(named: Sequence[str], authors: Sequence[str]) -> float:
    """The share of the people whom a model names that are among `authors`."""
    return 1 - len(strangers(named, authors)) / len(set(named))


def _same(a: _Person, b: _Person) -> bool:
    if a.surname == b.surname:
        return not a.given or not b.given or _share_initial(a.given, b.given)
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


def _person(name: str) -> _Person:
    given, surname = _split(name)
    spelt = [list(word) if is_initials(word) else [word] for word in given]
    *others, last = _folded(surname) or [""]
    return _Person(_folded(" ".join(part for word in spelt for part in word)) + others, last)


def _split(name: str) -> tuple[list[str], str]:
    name = re.sub(r"\.(?=[^\W\d_]{2})", ". ", name)
    parts = (
        [word for word in part.split() if not is_suffix(word) and any(map(str.isalpha, word))]
        for part in name.split(",")
    )
    words, *given = [part for part in parts if part] or [[""]]
    # Without a comma the surname comes last, unless initials do: "Hinton GE".
    last = -1 if given and not all(map(is_initials, given[0])) else _last_name_word(words)
    surname = words.pop(last)
    return [word for part in [*given, words] for word in part], surname.rstrip(".")


def _last_name_word(words: list[str]) -> int:
    if all(map(is_initials, words)):  # "LI X" or "X. LI"
        return max(range(len(words)), key=lambda place: len(words[place].replace(".", "")))
    return max(place for place, word in enumerate(words) if not is_initials(word))


def _folded(text: str) -> list[str]:
    """The words in a form that Müller, Mueller and Muller share."""
    plain = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    plain = re.sub("['’ʼ\u0300-\u036f]", "", plain)
    return [re.sub("(?<=[aou])e", "", word) for word in re.findall(r"[^\s.,\-‐–()]+", plain)]
