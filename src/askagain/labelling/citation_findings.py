"""Which of a citation's fields the catalogues' records bear out, and what is certainly false."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from askagain.comparing.authorship import persons, unheard_of
from askagain.comparing.venues import same_venue
from askagain.inputs.reference import ARXIV, Reference
from askagain.labelling.catalogues.records import Lookup, Record
from askagain.labelling.catalogues.search import Source, search


class Outcome(StrEnum):
    """Worst first."""

    MISSING = "not in the catalogues"
    OTHER_WORK = "identifier of another work"
    OTHER_AUTHORS = "real title, other authors"
    FUTURE = "year in the future"
    UNKNOWN_ID = "identifier not in the catalogues"
    OTHER_YEAR = "real title, other year"
    OTHER_VENUE = "real title, other venue"
    FEWER_AUTHORS = "real title, authors left out"
    FOUND = "found"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class CitationFinding:
    reference: Reference
    outcome: Outcome
    reason: str
    record: Record | None = None  # the work's record, or the nearest to a missing one
    fix: str = ""  # how to have it checked, where a catalogue did not answer
    label: str = "unknown"
    checked: tuple[str, ...] = ()  # the fields that were compared, whatever came of it

    @property
    def unchecked(self) -> list[str]:
        return [name for name in _cited_fields(self.reference) if name not in self.checked]


class _Check(NamedTuple):
    field: str
    outcome: Outcome = Outcome.FOUND
    reason: str = ""
    certain: bool = False  # no real reference could come to this


def find_citations(
    references: Sequence[Reference], sources: Sequence[Source]
) -> list[CitationFinding]:
    return [_finding(lookup, sources) for lookup in search(references, sources)]


def why_untitled(reference: Reference) -> str:
    unread = "cannot be read as a citation" if reference.written else "no title can be read"
    return reference.doubt or unread


def _finding(lookup: Lookup, sources: Sequence[Source]) -> CitationFinding:
    cited, has_title = lookup.reading, bool(lookup.title.everything)
    records = lookup.matches() if has_title else lookup.identified
    if has_title and cited.doubt and lookup.has_other_authors() and not lookup.identified:
        # A web page, or a field that may be no title, easily has a namesake.
        records = [one for one in records if len(lookup.strangers(one)) < len(cited.authors)]
    causes = "; ".join(dict.fromkeys(gap.reason for gap in lookup.gaps))
    fix = "; ".join(dict.fromkeys(gap.fix for gap in lookup.gaps))
    if records and lookup.exact and cited.doubt:
        reason = "more words follow the record's title, which may be its venue or another title"
        return CitationFinding(cited, Outcome.NOT_CHECKED, reason, records[0])
    if records:
        compared = {one: list(_against(lookup, one)) for one in records}
        record: Record | None = (best := max(records, key=lambda one: _merit(compared[one])))
        checks = compared[best]
    else:
        record, checks = next(iter(lookup.identified), None), list(_identifier(lookup, None))
        # A DOI's record by the same people may be this work, under an earlier or translated title.
        if has_title and not (cited.doubt or causes or (record and not checks[0].certain)):
            reason = f"no such title in {', '.join(source.name for source in sources)}"
            certain = any(source.comprehensive for source in sources)
            checks.append(_Check("title", Outcome.MISSING, reason, certain))
            record = lookup.nearest()
    year = cited.year or 0
    if has_title and year > date.today().year + 1 and all(year not in r.years for r in records):
        checks = [one for one in checks if one.field != "year"]
        checks.append(_Check("year", Outcome.FUTURE, f"cited as {year}", not cited.doubt))
    if not checks:
        reason = causes or (f"not found, but {cited.doubt}" if has_title else why_untitled(cited))
        reason = "its title has no word" if cited.title and not has_title else reason
        return CitationFinding(cited, Outcome.NOT_CHECKED, reason, None, fix)
    fields = tuple(name for name in _cited_fields(cited) if any(c.field == name for c in checks))
    if not (faults := sorted((one for one in checks if one.reason), key=_rank)):
        reason = f"the record has this {fields[0]}"
        if fields[1:]:
            reason = f"{', '.join(fields[:-1])} and {fields[-1]} agree"
        if has_title and not lookup.proofs():
            reason += "; the record gives no subtitle"
        return CitationFinding(cited, Outcome.FOUND, reason, record, "", "grounded", fields)
    reason = "; ".join(one.reason for one in faults) + (f", but {causes}" if causes else "")
    # A catalogue that did not answer may have a namesake by these authors.
    label = "hallucinated" if any(one.certain for one in faults) and not causes else "unknown"
    return CitationFinding(cited, faults[0].outcome, reason, record, fix, label, fields)


def _cited_fields(cited: Reference) -> list[str]:
    given = cited.title, cited.authors, cited.year, cited.venue, cited.doi
    names = "title", "authors", "year", "venue", "identifier"
    return [name for name, value in zip(names, given, strict=True) if value]


def _rank(check: _Check) -> int:
    return list(Outcome).index(check.outcome)


def _merit(checks: list[_Check]) -> tuple[bool, int, int]:
    """A record that names no authors must not excuse those that another record contradicts."""
    credited = any(one.field == "authors" for one in checks)
    return credited, min(map(_rank, checks)), sum(not one.reason for one in checks)


def _against(lookup: Lookup, record: Record) -> Iterator[_Check]:
    cited = lookup.reading
    yield from [_Check("title")] if cited.title else []
    yield from _identifier(lookup, record)
    if (claimed := persons(cited.authors)) and (recorded := persons(record.authors)):
        if others := lookup.strangers(record):
            reason = f"not in the record: {'; '.join(others)}"
            if len(others) == len(set(claimed)):
                reason = "none of the cited authors is in the record"
            # A lone word may be an organisation, and another script another spelling.
            unheard = [one for one in unheard_of(others, recorded) if " " in one]
            scripts = {
                any(letter > "\u036f" for letter in one[:2]) for one in [*unheard, *recorded]
            }
            # A long list changes a little between a work's versions.
            certain = len(unheard) >= len(claimed) / 4 and len(scripts) == 1 and not cited.doubt
            if not lookup.has_year(record):  # it may be a namesake of a work with no known authors
                certain &= not any(lookup.has_year(r) for r in lookup.matches() if not r.authors)
            outcome = Outcome.OTHER_AUTHORS if cited.title else Outcome.OTHER_WORK
            yield _Check("authors", outcome, reason, certain)
        elif claimed == list(cited.authors) and len(claimed) < len(recorded) and not cited.abridged:
            left_out = unheard_of(recorded, [*claimed, cited.written])
            reason = f'left out with no "et al.": {"; ".join(left_out[:8])}'
            yield (
                _Check("authors", Outcome.FEWER_AUTHORS, reason) if left_out else _Check("authors")
            )
        else:
            yield _Check("authors")
    if (year := cited.year) and record.years:
        nearest = min(record.years, key=lambda other: abs(year - other))
        aside = ", as a preprint and its paper often differ" if abs(year - nearest) == 1 else ""
        other = _Check("year", Outcome.OTHER_YEAR, f"cited as {year}, recorded as {nearest}{aside}")
        yield _Check("year") if lookup.has_year(record) else other
    if (agrees := same_venue(cited.venue, record.venue)) is not None:
        other = _Check("venue", Outcome.OTHER_VENUE, f"recorded in {record.venue}")
        yield _Check("venue") if agrees else other


def _identifier(lookup: Lookup, record: Record | None) -> Iterator[_Check]:
    """`record` is the cited work's, if it has one."""
    cited, doi = lookup.reading, lookup.reading.doi
    is_preprint, name = doi.startswith(ARXIV), doi.replace(ARXIV, "arXiv:")
    owners = lookup.identified
    if (
        doi
        and record
        and (record.doi == doi or record in owners or {*owners} & {*lookup.matches()})
    ):
        yield _Check("identifier")
    elif owners:
        claimed, recorded = persons(cited.authors), persons(owners[0].authors)
        strange = bool(claimed and recorded) and unheard_of(claimed, recorded) == claimed
        # A chapter is often cited with its book's DOI.
        certain = strange and not cited.doubt and not same_venue(cited.venue, owners[0].title)
        if strange or record or not cited.doubt:
            yield _Check(
                "identifier", Outcome.OTHER_WORK, f'{name} is "{owners[0].title}"', certain
            )
    elif doi and record and record.doi and record.doi.startswith(ARXIV) == is_preprint:
        yield _Check("identifier", Outcome.UNKNOWN_ID, f"cited as {name}, recorded as {record.doi}")
    # Catalogues file a preprint under its paper's DOI, and no catalogue has every DOI.
    elif lookup.lack_doi and not (is_preprint and cited.title):
        reason = f"{name} is not in {', '.join(lookup.lack_doi)}"
        yield _Check("identifier", Outcome.UNKNOWN_ID, reason)
