"""What the catalogues say of a whole citation: its title, its authors and its year."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from askagain.comparing.authorship import strangers
from askagain.inputs.reference import Reference
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.labelling.catalogues.search import Source, search

# A line this long that is no citation is not a bare title either.
_LONGEST_BARE_TITLE = 250


class Outcome(StrEnum):
    """Worst first."""

    MISSING = "not in the catalogues"
    OTHER_AUTHORS = "real title, other authors"
    OTHER_YEAR = "real title, other year"
    FOUND = "found"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class CitationFinding:
    reference: Reference
    outcome: Outcome
    reason: str
    record: Record | None = None  # the title's record, or the nearest to a missing one
    fix: str = ""  # how to have it checked, where a catalogue did not answer


def find_citations(
    references: Sequence[Reference], sources: Sequence[Source]
) -> list[CitationFinding]:
    # A line that is no citation may be a bare title. It can be found, but never be missing.
    queries = [
        one
        if one.title or len(one.written) > _LONGEST_BARE_TITLE
        else one._replace(title=one.written)
        for one in references
    ]
    names = [source.name for source in sources]
    return [
        _finding(lookup, names) if reference.title or lookup.proofs() else unparsed(reference)
        for reference, lookup in zip(references, search(queries, sources), strict=True)
    ]


def unparsed(reference: Reference) -> CitationFinding:
    reason = "cannot be read as a citation" if reference.written else "no title can be read"
    return CitationFinding(reference, Outcome.NOT_CHECKED, reason)


def _finding(lookup: Lookup, names: Sequence[str]) -> CitationFinding:
    reference = lookup.reading
    if not lookup.title.everything:
        return CitationFinding(reference, Outcome.NOT_CHECKED, "its title has no word")
    outcome, reason, record = _outcome(lookup, names)
    fix = "; ".join(dict.fromkeys(gap.fix for gap in lookup.gaps))
    if outcome is Outcome.FOUND or not lookup.gaps:
        return CitationFinding(reference, outcome, reason, record)
    causes = "; ".join(dict.fromkeys(gap.reason for gap in lookup.gaps))
    if outcome is Outcome.MISSING:
        return CitationFinding(reference, Outcome.NOT_CHECKED, causes, None, fix)
    return CitationFinding(reference, outcome, f"{reason}, but {causes}", record, fix)


def _outcome(lookup: Lookup, names: Sequence[str]) -> tuple[Outcome, str, Record | None]:
    reference, records = lookup.reading, lookup.matches()
    if not records:
        return Outcome.MISSING, f"no such title in {', '.join(names)}", lookup.nearest()
    if lookup.has_other_authors():
        credited = [record for record in records if record.authors]
        record = min(credited, key=lambda one: len(strangers(reference.authors, one.authors)))
        return Outcome.OTHER_AUTHORS, _other_authors(reference, record), record
    records = lookup.by_its_authors() or records
    year = reference.year
    dated = [record for record in records if record.years]
    if year and dated:
        record = min(dated, key=lambda one: min(abs(year - other) for other in one.years))
        if year not in record.years:
            nearest = min(record.years, key=lambda other: abs(year - other))
            aside = ", as a preprint and its paper often differ" if abs(year - nearest) == 1 else ""
            return Outcome.OTHER_YEAR, f"cited as {year}, recorded as {nearest}{aside}", record
        records = [record]
    return Outcome.FOUND, _agreement(reference, records[0], bool(lookup.proofs())), records[0]


def _other_authors(reference: Reference, record: Record) -> str:
    others = strangers(reference.authors, record.authors)
    reason = f"not in the record: {'; '.join(others)}"
    if len(others) == len(set(reference.authors)):
        reason = "none of the cited authors is in the record"
    if reference.year and record.years and reference.year not in record.years:
        reason += f"; cited as {reference.year}, recorded as {record.years[0]}"
    return reason


def _agreement(reference: Reference, record: Record, whole_title: bool) -> str:
    claims = {
        "authors": (reference.authors, record.authors),
        "year": (reference.year, record.years),
    }
    agreed = [name for name, (cited, recorded) in claims.items() if cited and recorded]
    lacking = [name for name, (cited, recorded) in claims.items() if cited and not recorded]
    if not whole_title:
        lacking.insert(0, "subtitle")
    reason = f"the record has this {'title' if whole_title else 'main title'}"
    if agreed:
        reason = f"{', '.join(['title', *agreed[:-1]])} and {agreed[-1]} agree"
    return f"{reason}; the record gives no {' or '.join(lacking)}" if lacking else reason
