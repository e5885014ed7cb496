"""Check references that people wrote, and HALLMARK's true and false entries, and count findings.

python -m benchmarks.accuracy.citations [--half first|second] [--list] [--speed]

Each file is halved by a seeded shuffle.
"""

import argparse
import random
import sys
import tempfile
import textwrap
import time
from itertools import chain, cycle, islice
from pathlib import Path

import pandas as pd

from askagain.config.labelling import FileCatalogue
from askagain.inputs.reference_lists import read_references, references_in
from askagain.labelling.catalogues.local import LocalCatalogue, build_index
from askagain.labelling.citation_findings import Outcome, find_citations
from benchmarks.data import public, rows_of

TIMED = 10_000
CATALOGUE = "citations/hallmark_catalogue.jsonl"


def half_of(name, half):
    rows = rows_of(f"citations/{name}.jsonl")
    order = list(range(len(rows)))
    random.Random(0).shuffle(order)
    middle = len(rows) // 2
    chosen = {"first": order[:middle], "second": order[middle:], None: order}[half]
    return pd.DataFrame([rows[place] for place in sorted(chosen)])


def catalogue(path, folder):
    build_index(path, index := folder / f"{path.stem}.index")
    return [LocalCatalogue(FileCatalogue(file=str(path), complete=True), index)]


def listed(citations, folder):
    (folder / "list.txt").write_text("\n\n".join(citations), encoding="utf-8")
    return read_references(folder / "list.txt")


def checked(table, references, sources):
    found = find_citations(references, sources)
    return table.assign(
        read=[one.reference.title for one in found],
        finding=[one.outcome for one in found],
        reason=[one.reason for one in found],
        label=[one.label for one in found],
    )


def report(name, table, holds, shown=None):
    print(f"{name}: {holds.mean():.1%} ({holds.sum()} of {len(table)})")
    for row in table[shown].itertuples() if shown is not None else ():
        print(f"    {row.citation[:260]}")
        print(f"      -> {row.read[:70]!r} {row.label}: {row.reason[:110]}")


def anystyle(half, folder, listing):
    table = half_of("anystyle", half)
    titled = table["title"] != ""
    own = folder / "own.jsonl"
    table.loc[titled, ["title", "authors", "year"]].to_json(own, orient="records", lines=True)
    references, sources = listed(table["citation"], folder), catalogue(own, folder)
    found = checked(table, references, sources)[titled]
    is_found = found["finding"] == Outcome.FOUND
    report("In the catalogue, found", found, is_found, ~is_found if listing else None)
    report("In the catalogue, called invented", found, found["label"] == "hallucinated")
    wrapped(table["citation"][titled], sources)
    absent = checked(table, references, catalogue(public(CATALOGUE), folder))
    flagged = absent["label"] == "hallucinated"
    unflagged = ~flagged[titled] if listing else None
    report("Not in the catalogue, called invented", absent[titled], flagged[titled], unflagged)
    report("Without a title, called invented", absent[~titled], *[flagged[~titled]] * (1 + listing))


def wrapped(citations, sources):
    """In lists of 30 in mixed styles, with no indent or blank line to part them."""
    found = []
    for start in range(0, len(citations), 30):
        whole = {"break_on_hyphens": False, "break_long_words": False}
        lines = [textwrap.wrap(one, 80, **whole) for one in citations[start : start + 30]]
        found += find_citations(references_in(list(chain(*lines))), sources)
    for name, label in (("found", "grounded"), ("called invented", "hallucinated")):
        count = sum(one.label == label for one in found)
        print(f"Wrapped, {name}: {count / len(citations):.1%} ({count} of {len(citations)})")
    openings = {one.reference.written[:20] for one in found}
    hidden = sum(" ".join(one.split())[:20] not in openings for one in citations)
    print(f"Wrapped, opening no row: {hidden / len(citations):.1%}")


def speed(folder):
    """Half of them are in the catalogue."""
    table = half_of("anystyle", None)
    table[["title", "authors", "year"]][::2].to_json(
        folder / "half.jsonl", orient="records", lines=True
    )
    sources = catalogue(folder / "half.jsonl", folder)
    started = time.process_time()
    find_citations(listed(islice(cycle(table["citation"]), TIMED), folder), sources)
    print(f"{TIMED:,} references: {time.process_time() - started:.1f} s of CPU time")


def hallmark(half, folder):
    table = half_of("hallmark", half)
    (folder / "all.bib").write_text("\n".join(table["bibtex"]), encoding="utf-8")
    sources = catalogue(public(CATALOGUE), folder)
    found = checked(table, read_references(folder / "all.bib"), sources)
    print(pd.crosstab(found["type"], found["label"]).to_string())
    valid, grounded = found["type"] == "valid", found["label"] == "grounded"
    report("Valid entries found", found[valid], grounded[valid])
    report("False entries grounded", found[~valid], grounded[~valid])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["first", "second"])
    parser.add_argument("--list", action="store_true", help="show the citations that go wrong")
    parser.add_argument("--speed", action="store_true", help="time a long list instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.speed:
            sys.exit(speed(Path(scratch)))
        anystyle(options.half, Path(scratch), options.list)
        hallmark(options.half, Path(scratch))
