"""What a catalogue gives back, and what its records say about a title."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rapidfuzz import fuzz

from askagain.comparing.authorship import persons, strangers
from askagain.comparing.same_title import Relation, Title, parse_title, relate
from askagain.inputs.citations import YEAR
from askagain.inputs.reference import Reference

PROOF = (Relation.SAME, Relation.LACKS_SUBTITLE, Relation.LACKS_NAME)


class Record(NamedTuple):
    source: str
    id: str
    title: str
    authors: tuple[str, ...] = ()
    years: tuple[int, ...] = ()  # a book has editions, and a paper is online before it is in print
    doi: str = ""
    venue: str = ""
    abridged: bool = False  # it names only the first authors

    def __str__(self) -> str:
        return f'"{self.title}" ({self.source}, {self.id})'


class Gap(NamedTuple):
    """Why a catalogue gave no answer for a title."""

    reason: str
    fix: str
    pending: bool = True  # the same command may get the answer later
    cut_short: bool = True  # the catalogue stopped answering, rather than failed on this title


@dataclass
class Lookup:
    """One title, and all that the catalogues have said about it so far."""

    # Where it claims authors or a year, catalogues are asked until a record bears that out too.
    reading: Reference
    answered: set[str] = field(default_factory=set)
    gaps: list[Gap] = field(default_factory=list)
    exact: bool = False  # a less likely reading of a citation, which only the whole title proves
    identified: list[Record] = field(default_factory=list)  # the records of its DOI
    lack_doi: list[str] = field(default_factory=list)  # the comprehensive catalogues without it
    _seen: dict[Record, tuple[Title, Relation | None]] = field(default_factory=dict)

    @cached_property
    def title(self) -> Title:
        return parse_title(self.reading.title)

    def consider(self, records: Iterable[Record]) -> None:
        for record in records:
            if record not in self._seen:
                parsed = parse_title(record.title)
                self._seen[record] = parsed, relate(self.title, parsed)

    def identify(self, records: list[Record], source: str, comprehensive: bool) -> None:
        self.identified += records
        self.lack_doi += [source] if comprehensive and not records else []
        self.consider(records)

    @property
    def seen(self) -> list[Record]:
        return list(self._seen)

    def proofs(self) -> list[Record]:
        """The records that settle the title, whatever any other catalogue says, the best first."""
        relations = PROOF[:1] if self.exact else PROOF
        return [record for relation in relations for record in self._related(relation)]

    def settled(self) -> bool:
        """Whether no further search could change the outcome."""
        if not (proofs := self.proofs()):
            return False
        records = self.by_its_authors() if self.reading.authors else proofs
        return any(not self.reading.year or self.has_year(record) for record in records)

    def has_year(self, record: Record) -> bool:
        """After its title, a citation may give several: a conference's, or a reprint's."""
        later = list(map(int, YEAR.findall(self.reading.venue))) if self.reading.written else []
        cited = later if self.reading.year in later else [self.reading.year]
        return any(year in record.years for year in cited)

    def by_its_authors(self) -> list[Record]:
        """The matching records that have all of the claimed authors."""
        matches = self.matches() if self.reading.authors else []
        return [one for one in matches if one.authors and not self.strangers(one)]

    def strangers(self, record: Record) -> list[str]:
        claimed = persons(self.reading.authors)[: len(record.authors) if record.abridged else None]
        return strangers(claimed, record.authors) if persons(record.authors) else []

    def has_other_authors(self) -> bool:
        credited = any(record.authors for record in self.matches())
        return bool(self.reading.authors) and credited and not self.by_its_authors()

    def matches(self) -> list[Record]:
        """The proofs, or else the records of the bare main title for which no subtitle is known.

        Catalogues often drop subtitles, so a bare record has to count. It stops counting once
        any record shows that main title with a subtitle, which then is not the claimed one.
        """
        bare = [] if self.exact else self._related(Relation.ADDS_SUBTITLE)
        return self.proofs() or [record for record in bare if not self._has_subtitle(record)]

    def namesakes(self) -> list[Record]:
        """The records of this very title, or failing those, all that match it."""
        return self._related(Relation.SAME) or self.matches()

    def nearest(self) -> Record | None:
        claim = " ".join(self.title.whole)
        seen = {record: " ".join(title.whole) for record, (title, _) in self._seen.items()}
        return max(seen, key=lambda record: fuzz.ratio(claim, seen[record]), default=None)

    def _related(self, relation: Relation) -> list[Record]:
        return [record for record, (_, found) in self._seen.items() if found is relation]

    def _has_subtitle(self, bare: Record) -> bool:
        main = self._seen[bare][0]
        return any(
            relate(main, other) is Relation.LACKS_SUBTITLE for other, _ in self._seen.values()
        )


def with_subtitle(title: str, subtitle: str | None) -> str:
    if not title or not subtitle or title.lower().endswith(subtitle.lower()):
        return title
    return f"{title}: {subtitle}"
