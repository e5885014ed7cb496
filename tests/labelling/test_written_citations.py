"""Citations in many styles, against a catalogue that also has records of journals."""

from pathlib import Path

import pandas as pd
import pytest
from catalogue_servers import CatalogueServer

from askagain.checking.references import check_references
from askagain.config.labelling import FileCatalogue, ServiceCatalogue
from askagain.labelling.citation_findings import Outcome

LINES = Path(__file__).with_name("written_citations.txt").read_text(encoding="utf-8").splitlines()
ROWS = [[cell.strip() for cell in f"{line}|||||".split("|")[:7]] for line in LINES[1:]]
EXPECTED = {citation: expected for expected, citation, *_ in ROWS if citation}
RECORDS = [row[2:] for row in ROWS if row[2]]
NAMES = {Outcome.FOUND: "found", Outcome.MISSING: "missing", Outcome.NOT_CHECKED: "unchecked"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refs.txt").write_text("\n\n".join(EXPECTED), encoding="utf-8")


def wrong(catalogue):
    findings = [one.finding for one in check_references(Path("refs.txt"), [catalogue]).references]
    assert len(findings) == len(EXPECTED)
    return [
        f"{one.reference.written} -> {one.reference.title!r}, {one.outcome}: {one.reason}"
        for one in findings
        if NAMES.get(one.outcome, "flagged") != EXPECTED[one.reference.written]
    ]


def test_against_a_file():
    pd.DataFrame(RECORDS, columns=["title", "authors", "year", "venue", "doi"]).to_csv("works.csv")
    assert wrong(FileCatalogue(file="works.csv", complete=True)) == []


def test_against_a_service_in_fewer_searches_than_citations():
    works = [
        (title, names.split("; ") if names else [], int(year or 0) or None, doi.lower(), venue)
        for title, names, year, venue, doi in RECORDS
    ]
    with CatalogueServer("openalex", works) as server:
        assert wrong(ServiceCatalogue(**server.entry)) == []
    assert len(server.queries) < len(EXPECTED) / 2
