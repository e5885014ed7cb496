"""Finding the wanted columns among a file's headers."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat

import yaml

from askagain.errors import UserError
from askagain.inputs.text import clean, quoted
from askagain.storage.files import PathLike

Columns = Mapping[str, Sequence[str]]
PlacedCells = tuple[str, dict[str, str]]  # a row's place, for messages, and its wanted cells


class MissingColumns(UserError):
    """No row of the file names the required columns."""

    absent: Sequence[str] = ()  # our names for them
    spare: Sequence[str] = ()  # the file's headers that are taken for nothing else


@contextmanager
def naming_columns(named: Mapping[str, str]) -> Iterator[None]:
    """Ends such an error with the line of config that mends it. `named` are there already."""
    try:
        yield
    except MissingColumns as error:
        if not error.absent:
            raise
        # A guess that is pasted unread could grade answers against a column of ids.
        is_plain = len(error.spare) == len(error.absent)
        headers = error.spare if is_plain else repeat("YOUR_HEADER")
        columns = {**named, **dict(zip(error.absent, headers, strict=False))}
        line = yaml.safe_dump(columns, default_flow_style=True, sort_keys=False, allow_unicode=True)
        raise UserError(f"{error} In the task, that is:\n  columns: {line.strip()}") from None


def header_key(header: str) -> str:
    """The form in which "IATA CODE", " iata_code" and "IataCode" are one header."""
    plain = unicodedata.normalize("NFKC", clean(header)).casefold()
    return re.sub(r"[\s_\-.:*\"'?]+", "", plain)


def distinct_names(headers: Sequence[str]) -> list[str]:
    """The headers, with a number added to each that is empty or stands twice."""
    names: dict[str, None] = {}
    for position, header in enumerate(map(clean, headers), 1):
        name = header or f"column {position}"
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)


def unnamed(usual: Columns, named: Columns) -> dict[str, Sequence[str]]:
    """The usual headers of each column that the user did not name, less those named for others."""
    taken = {header_key(header) for [header] in named.values()}
    left = {role: [h for h in usual[role] if header_key(h) not in taken] for role in usual}
    return {role: headers for role, headers in left.items() if role not in named}


@dataclass(frozen=True)
class Wanted:
    """Our column names, each with the headers that it accepts, best first."""

    path: PathLike
    required: Columns
    optional: Columns
    whole: bool = False  # a row is then all of its values as they are, under the file's headers

    def find(self, headers: Sequence[str]) -> dict[str, int]:
        """The position of each wanted column that is among `headers`."""
        keys = [header_key(header) for header in headers]
        found = {}
        for name, accepted in {**self.optional, **self.required}.items():
            if present := [key for key in map(header_key, accepted) if key and key in keys]:
                found[name] = keys.index(present[0])
        return found

    def is_header(self, cells: Sequence[str]) -> bool:
        found = self.find(cells)
        return bool(found) and found.keys() >= self.required.keys()

    def pick(self, headers: Sequence[str]) -> dict[str, int]:
        """Like `find`, but refuses a wanted header that stands twice."""
        found = self.find(headers)
        keys = [header_key(header) for header in headers]
        for position in found.values():
            if keys.count(keys[position]) > 1:
                name = quoted(headers[position].strip())
                raise UserError(f"{self.path}: two columns are named {name}. Rename one.")
        return found

    def named(self, headers: Sequence[str]) -> dict[str, str]:
        """Like `pick`, with each column's header in place of its position."""
        return {name: headers[at] for name, at in self.pick(headers).items()}

    def missing(self, headers: Sequence[str]) -> UserError:
        seen = [clean(header) for header in headers if clean(header)]
        if not seen:
            return UserError(f"{self.path}: the file is empty.")
        found = self.find(headers)
        absent = [name for name in self.required or self.optional if name not in found]
        if not absent:
            return MissingColumns(
                f"{self.path}: cannot tell the header from the rows around it. Make it the first "
                "row, with a name for each column."
            )
        accepted = {**self.optional, **self.required}
        absent = absent[:2] if self.whole else absent  # any one of them would do
        wanted = " and no column named ".join(
            " or ".join(map(quoted, accepted[name][:4])) for name in absent
        )
        shown = ", ".join(map(quoted, seen[:12])) + (", ..." if len(seen) > 12 else "")
        naming = "with --column" if self.whole else "in the config"
        error = MissingColumns(
            f"{self.path}: no column named {wanted}; the header seems to be {shown}. "
            f"Add or rename the header, or name your column {naming}."
        )
        error.absent = absent
        error.spare = [
            h for at, h in enumerate(map(clean, headers)) if h and at not in found.values()
        ]
        return error
