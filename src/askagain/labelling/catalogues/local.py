"""A file of titles, indexed once into a single SQLite file.

Each title is stored under its key, and under the keys of its shortened forms, in two B-trees: one
read forwards and one backwards. A typo spoils only one half of a key, so the record is always among
those that share the first half or the second. The answer does not depend on any ranking of words.
"""

import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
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
from askagain.config.labelling import FileCatalogue
from askagain.errors import UserError
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.files import iter_catalogue
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.notes import counted
from askagain.storage.files import PathLike, replacing

# Raise this whenever the tables, `parse_title` or `title_key` change.
FORMAT = 3
_APPLICATION_ID = 0x61736B61
_BATCH = 20_000
_TITLES_BETWEEN_LOG_LINES = 500_000
# Short keys share their halves with many others, so they are filed by length first.
_LONG_KEY = 24
_SHORT_KEY = 8
_MOST_CANDIDATES = 200
_NEIGHBOURS = 3
# Thousands of records are called "Editorial". All matter only where authors or a year are claimed.
_MOST_NAMESAKES, _MOST_NAMESAKES_OF_A_CLAIM = 10, 20_000
_AFTER_EVERY_LETTER = "\U0010ffff"

log = logging.getLogger(__name__)


def build_index(source: PathLike, index: PathLike, column: str | None = None) -> None:
    """Index the titles in `source`. `column` names the title column of a table."""
    with replacing(index) as draft:
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as db:
                count = _fill(db, iter_catalogue(Path(source), column))
        except sqlite3.OperationalError as error:
            raise UserError(
                f"{index}: cannot write the index ({error}). Free some space there and in the "
                "folder for temporary files (TMPDIR), then run the same command again."
            ) from error
        if not count:
            raise UserError(f"{source}: no titles found. A catalogue needs at least one.")
    log.info("%s: indexed %s", source, counted(count, "title"))


class LocalCatalogue:
    def __init__(self, entry: FileCatalogue, index: Path) -> None:
        self.name, self.comprehensive = Path(entry.file).name, entry.complete
        self._entry, self._index = entry, index

    def consult(self, lookups: Sequence[Lookup]) -> None:
        with self._reading() as db:
            for lookup in lookups:
                lookup.consider(self._titled(db, _key(lookup.title.whole), _most(lookup)))
                if not lookup.settled():
                    lookup.consider(self._candidates(db, lookup))
                lookup.answered.add(self.name)

    def identify(self, lookups: Sequence[Lookup]) -> None:
        with self._reading() as db:
            has_dois = db.execute("SELECT 1 FROM records WHERE doi > ''").fetchone()
            for lookup in lookups if has_dois else ():
                found = self._records(db, "WHERE doi > '' AND doi = ?", [lookup.reading.doi])
                lookup.identify(list(found), self.name, self.comprehensive)

    @contextmanager
    def by_title(self) -> Iterator[Callable[[Title], list[Record] | None]]:
        """A quick look-up that forgives no typo. It gives None if no title even begins so."""

        def titled(title: Title) -> list[Record] | None:
            key = _key(title.whole)
            sizes = ",".join(map(str, range(min(len(key), _LONG_KEY), _LONG_KEY + 1)))
            select = f"SELECT key FROM forwards WHERE size IN ({sizes}) AND key BETWEEN ? AND ?"
            found = db.execute(
                f"{select} ORDER BY size, key LIMIT 1", [key, key + _AFTER_EVERY_LETTER]
            ).fetchone()
            if not found or found[0] != key:  # the key itself would come first
                return [] if found else None
            return list(self._titled(db, key, _MOST_NAMESAKES_OF_A_CLAIM))

        with self._reading() as db:
            yield titled

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._open() as db:
                stamp = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
                application, version = stamp.fetchone()
            if application != _APPLICATION_ID or version > FORMAT:
                raise sqlite3.DatabaseError("made by another version of askagain")
            if version < FORMAT:
                build_index(self._entry.file, self._index, self._entry.column)
            with self._open() as db:
                yield db
        except sqlite3.DatabaseError as error:
            raise UserError(
                f"{self._index}: cannot read the index of {self.name} ({error}). "
                "Delete it and run again."
            ) from error

    def _open(self) -> closing[sqlite3.Connection]:
        # The file is replaced whole and never changed, so it needs no locks, which NFS may lack.
        address = f"{self._index.resolve().as_uri()}?mode=ro&immutable=1"
        return closing(sqlite3.connect(address, uri=True))

    def _candidates(self, db: sqlite3.Connection, lookup: Lookup) -> Iterator[Record]:
        title = lookup.title
        for key in dict.fromkeys(map(_key, [title.whole, title.everything, *title.heads])):
            for near, shortened in _closest(db, key):
                yield from self._titled(db, near, _most(lookup), shortened)

    def _titled(
        self, db: sqlite3.Connection, key: str, most: int, shortened: int = 0
    ) -> Iterator[Record]:
        which = "JOIN forwards USING (number) WHERE size = ? AND key = ? AND shortened = ? LIMIT ?"
        return self._records(db, which, [min(len(key), _LONG_KEY), key, shortened, most])

    def _records(self, db: sqlite3.Connection, which: str, values: list[Any]) -> Iterator[Record]:
        select = f"SELECT id, title, authors, year, doi, venue, abridged FROM records {which}"
        for id_, title, authors, year, *rest in db.execute(select, values):
            names = tuple(authors.splitlines())
            yield Record(self.name, id_, title, names, (year,) if year else (), *rest)


def _most(lookup: Lookup) -> int:
    cited = lookup.reading
    return _MOST_NAMESAKES_OF_A_CLAIM if cited.authors or cited.year else _MOST_NAMESAKES


def _key(words: list[str]) -> str:
    return title_key(words) or "".join(words)


def _fill(db: sqlite3.Connection, entries: Iterator[Reference]) -> int:
    db.executescript(f"""
        PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {FORMAT};
        PRAGMA journal_mode = OFF; PRAGMA temp_store = FILE; PRAGMA cache_size = -200000;
        CREATE TABLE records (number INTEGER PRIMARY KEY, id, title, authors, year, doi, venue,
            abridged);
        CREATE TEMP TABLE unsorted (size, forwards, backwards, shortened, number);
    """)
    count = 0
    while batch := list(islice(entries, _BATCH)):
        records, keys = [], []
        for entry in batch:
            title = parse_title(entry.title)
            if not title.everything:
                continue
            count += 1
            authors = "\n".join(entry.authors)
            text = entry.title[:LONGEST_TITLE]
            details = entry.year, entry.doi, entry.venue, entry.abridged
            records.append((count, entry.id, text, authors, *details))
            keys += [
                (min(len(key), _LONG_KEY), key, key[::-1], shortened, count)
                for key, shortened in _keys(title)
            ]
            if count % _TITLES_BETWEEN_LOG_LINES == 0:
                log.info("%d titles read", count)
        db.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", records)
        db.executemany("INSERT INTO unsorted VALUES (?, ?, ?, ?, ?)", keys)
    # A bare main title and one with a subtitle are kept apart: the second can overrule the first.
    db.executescript("""
        CREATE INDEX dois ON records (doi) WHERE doi > '';
        CREATE TABLE forwards (size, key, shortened, number,
            PRIMARY KEY (size, key, shortened, number)) WITHOUT ROWID;
        INSERT INTO forwards SELECT size, forwards, shortened, number FROM unsorted
            GROUP BY size, forwards, shortened, number;
        CREATE TABLE backwards (size, key, shortened, PRIMARY KEY (size, key, shortened))
            WITHOUT ROWID;
        INSERT INTO backwards SELECT size, backwards, shortened FROM unsorted
            GROUP BY size, backwards, shortened;
    """)
    return count


def _keys(title: Title) -> list[tuple[str, bool]]:
    if title.parts == [title.everything]:
        return [(_key(title.everything), False)]
    keys = [(key, False) for key in dict.fromkeys([_key(title.whole), _key(title.everything)])]
    return keys + [(_key(words), True) for words in [*title.heads, title.without_name] if words]


def _closest(db: sqlite3.Connection, key: str) -> list[tuple[str, int]]:
    """The keys closest to `key` among those that begin or end like it, and if each is shortened."""
    reach = KEY_EDITS_PER_TYPO if len(key) >= _SHORT_KEY else 1
    sizes = sorted({min(len(key) + step, _LONG_KEY) for step in range(-reach, reach + 1)})
    # The halves leave out the middle, or a typo there would spoil both.
    half = max((len(key) - (KEY_EDITS_PER_TYPO if len(key) >= _LONG_KEY else 1)) // 2, 1)
    scored = set()
    for way, step in (("forwards", 1), ("backwards", -1)):
        probe = key[::step]
        select = f"SELECT DISTINCT key, shortened FROM {way} WHERE size"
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
        scored |= {(distance, near[::step], rows[place][1]) for near, distance, place in best}
    return [
        (near, shortened)
        for rank, (distance, near, shortened) in enumerate(sorted(scored)[:_MOST_CANDIDATES])
        if distance <= reach or rank < _NEIGHBOURS
    ]
