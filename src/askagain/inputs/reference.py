"""What a bibliography, a citation or a catalogue file says of one publication."""

import re
from typing import NamedTuple

_YEAR = re.compile(r"(?<!\d)(?:1[4-9]|20)\d\d(?!\d)")


class Reference(NamedTuple):
    id: str  # its key, or its place in the file
    title: str  # empty if none could be read
    authors: tuple[str, ...] = ()  # each as "Ada Byron" or "Byron, Ada"
    year: int | None = None
    written: str = ""  # a citation's whole text
    other_readings: tuple["Reference", ...] = ()  # where its title might also begin or end


def year_in(text: str) -> int | None:
    found = _YEAR.search(text)
    return int(found[0]) if found else None
