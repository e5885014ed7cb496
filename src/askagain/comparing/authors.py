"""How far two lists of authors overlap."""

import re
from collections.abc import Sequence

_UMLAUT = re.compile(r"(?<=[aou])e(?=[^aeiou])")


def author_overlap(first: Sequence[str], second: Sequence[str]) -> float:
    """The Jaccard index of two lists of surnames, as `read_surnames` gives them."""
    ours, theirs = ({_spellings(surname) for surname in names} for names in (first, second))
    shared = min(
        sum(any(one & other for other in others) for one in names)
        for names, others in ((ours, theirs), (theirs, ours))
    )
    return shared / (len(ours) + len(theirs) - shared) if shared else 0.0


def without_umlauts(name: str) -> str:
    """The form that Mueller shares with Müller, once both are folded."""
    return _UMLAUT.sub("", name)


def _spellings(surname: str) -> frozenset[str]:
    """ONeil is O'Neil. Without its hyphen, a name is joined or cut."""
    plain = without_umlauts(surname.replace("'", "")) if len(surname) > 4 else surname
    return frozenset({plain.replace("-", ""), plain.rpartition("-")[2]})
