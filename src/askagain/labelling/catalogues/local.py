"""A file of titles, indexed once into a single SQLite file.

Each title is stored under its key, and under the keys of its shortened forms, in two B-trees: one
read forwards and one backwards. A typo spoils only one half of a key, so the record is always among
those that share the first half or the second. The answer does not depend on any ranking of words.
"""

import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from askagain.comparing.same_title import (
    KEY_EDITS_PER_TYPO,
    LONGEST_TITLE,
    Title,
    parse_title,
    title_key,
)
from askagain.errors import UserError
from askagain.labelling.catalogues.files import iter_titles
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.storage.files import PathLike, replacing

# Raise this whenever the tables, `parse_title` or `title_key` change.
FORMAT = 1
_APPLICATION_ID = 0x61736B61
_BATCH = 20_000
_TITLES_BETWEEN_LOG_LINES = 500_000
# Short keys share their halves with many others, so they are filed by length first.
_LONG_KEY = 24
_SHORT_KEY = 8
_MOST_CANDIDATES = 200
_NEIGHBOURS = 3
_AFTER_EVERY_LETTER = "\U0010ffff"

log = logging.getLogger(__name__)


def build_index(source: PathLike, index: PathLike, column: str | None = None) -> None:
    """Index the titles in `source`. `column` names the title column of a table."""
    with replacing(index) as draft:
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as db:
                count = _fill(db, iter_titles(Path(source), column))
        except sqlite3.OperationalError as error:
            raise UserError(
                f"{index}: cannot write the index ({error}). Free some space there and in the "
                "folder for temporary files (TMPDIR), then run the same command again."
            ) from error
        if not count:
            raise UserError(f"{source}: no titles found. A catalogue needs at least one.")
    log.info("%s: indexed %d titles", source, count)


class LocalCatalogue:
    def __init__(self, entry: Mapping[str, Any]) -> None:
        self.name = Path(entry["file"]).name
        self.comprehensive = bool(entry.get("complete"))
        self._index = Path(entry["index"])

    def consult(self, lookups: Sequence[Lookup]) -> None:
        # The file is replaced whole and never changed, so it needs no locks, which NFS may lack.
        address = f"{self._index.resolve().as_uri()}?mode=ro&immutable=1"
        try:
            with closing(sqlite3.connect(address, uri=True)) as db:
                stamp = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
                if stamp.fetchone() != (_APPLICATION_ID, FORMAT):
                    raise sqlite3.DatabaseError("made by another version of askagain")
                for lookup in lookups:
                    lookup.consider(self._candidates(db, lookup.title))
                    lookup.answered.add(self.name)
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"{self._index}: cannot read the index of {self.name} ({error}). "
                "Delete it and run again."
            ) from error

    def _candidates(self, db: sqlite3.Connection, title: Title) -> Iterator[Record]:
        forms = [title.whole, title.everything, *title.heads]
        for key in dict.fromkeys(map(_key, forms)):
            for number in _closest(db, key):
                row = db.execute("SELECT id, title FROM records WHERE number = ?", [number])
                yield Record(self.name, *row.fetchone())


def _key(words: list[str]) -> str:
    return title_key(words) or "".join(words)


def _fill(db: sqlite3.Connection, titles: Iterator[tuple[str, str]]) -> int:
    db.executescript(f"""
        PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};
        PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -200000;
        CREATE TABLE records (number INTEGER PRIMARY KEY, id TEXT, title TEXT);
        CREATE TEMP TABLE unsorted (size, forwards, backwards, shortened, number);
    """)
    count = 0
    while batch := list(islice(titles, _BATCH)):
        records, keys = [], []
        for id_, text in batch:
            title = parse_title(text)
            if not title.everything:
                continue
            count += 1
            records.append((count, id_, text[:LONGEST_TITLE]))
            keys += [
                (min(len(key), _LONG_KEY), key, key[::-1], shortened, count)
                for key, shortened in _keys(title)
            ]
            if count % _TITLES_BETWEEN_LOG_LINES == 0:
                log.info("%d titles read", count)
        db.executemany("INSERT INTO records VALUES (?, ?, ?)", records)
        db.executemany("INSERT INTO unsorted VALUES (?, ?, ?, ?, ?)", keys)
    # One record stands for all that share a key, such as the thousands called "Editorial". A bare
    # main title and one with a subtitle are both kept, because the second can overrule the first.
    for way in ("forwards", "backwards"):
        db.executescript(f"""
            CREATE TABLE {way} (size, key, shortened, number, PRIMARY KEY (size, key, shortened))
                WITHOUT ROWID;
            INSERT INTO {way} SELECT size, {way}, shortened, min(number) FROM unsorted
                GROUP BY size, {way}, shortened;
        """)
    return count


def _keys(title: Title) -> list[tuple[str, bool]]:
    if title.parts == [title.everything]:
        return [(_key(title.everything), False)]
    keys = [(key, False) for key in dict.fromkeys([_key(title.whole), _key(title.everything)])]
    return keys + [(_key(words), True) for words in [*title.heads, title.without_name] if words]


def _closest(db: sqlite3.Connection, key: str) -> list[int]:
    """The records whose keys are closest to `key`, among those that begin or end like it."""
    reach = KEY_EDITS_PER_TYPO if len(key) >= _SHORT_KEY else 1
    sizes = sorted({min(len(key) + step, _LONG_KEY) for step in range(-reach, reach + 1)})
    # The halves leave out the middle, or a typo there would spoil both.
    half = max((len(key) - (KEY_EDITS_PER_TYPO if len(key) >= _LONG_KEY else 1)) // 2, 1)
    scored = set()
    for way, probe in (("forwards", key), ("backwards", key[::-1])):
        select = f"SELECT key, number FROM {way} WHERE size"
        rows = db.execute(
            f"{select} IN ({','.join('?' * len(sizes))}) AND key BETWEEN ? AND ?",
            [*sizes, probe[:half], probe[:half] + _AFTER_EVERY_LETTER],
        ).fetchall()
        # Neighbours in the B-tree give a nearest title when nothing shares a whole half.
        for side in (">= ? ORDER BY key", "< ? ORDER BY key DESC"):
            rows += db.execute(
                f"{select} = ? AND key {side} LIMIT {_NEIGHBOURS}",
                [min(len(key), _LONG_KEY), probe],
            )
        best = process.extract(
            probe, [row[0] for row in rows], scorer=OSA.distance, limit=_MOST_CANDIDATES
        )
        scored |= {(distance, rows[place][1]) for _, distance, place in best}
    return [
        number
        for rank, (distance, number) in enumerate(sorted(scored)[:_MOST_CANDIDATES])
        if distance <= reach or rank < _NEIGHBOURS
    ]
