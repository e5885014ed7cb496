"""Reference lists as they are copied from two columns. The citations are model-written."""

import textwrap
from itertools import chain, zip_longest
from pathlib import Path

import pandas as pd
import pytest

from askagain.checking.references import check_references
from askagain.config.labelling import FileCatalogue
from askagain.inputs.items import read_items
from askagain.inputs.reference import TANGLED
from askagain.inputs.reference_lists import read_references
from askagain.labelling.references import references_of

NAMES = ["Lorn", "Vask", "Okafor", "Brandt", "Ortega", "Fenwick", "Roth", "Castellano", "Ward"]
BIRDS = ["owls", "herons", "marsh wrens", "nightjars", "storm petrels", "larks", "rooks", "terns"]
TITLES = [f"Counting {bird} by the sound of their calls in changing weather" for bird in BIRDS]
CITED = [
    f"I. {NAMES[n]} and P. {NAMES[n + 1]}. {title}. In Proceedings of the Conference on "
    f"Bioacoustics, pages {100 + 10 * n}–{108 + 10 * n}, {2010 + n}."
    for n, title in enumerate(TITLES)
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"title": TITLES[1:]}).to_csv("works.csv")


def wrapped(citations, width=48):
    return [line for text in citations for line in textwrap.wrap(text, width)]


def accused(lines):
    Path("refs.txt").write_text("\n".join(lines), "utf-8")
    checked = check_references(Path("refs.txt"), [FileCatalogue(file="works.csv", complete=True)])
    findings = (one.finding for one in checked.references)
    return [one.reference.title for one in findings if one.label == "hallucinated"]


@pytest.mark.parametrize("width", [40, 48, 60])
@pytest.mark.parametrize("shift", [0, 1, 2])
def test_columns_that_run_together_accuse_nobody(width, shift):
    left, right = wrapped(CITED[1:5], width), wrapped(CITED[5:], width)[shift:]
    rows = list(zip_longest(left, right, fillvalue=""))
    assert accused(map("   ".join, rows)) == []
    assert accused(filter(None, chain(*rows))) == []
    assert accused(wrapped(CITED, width)) == TITLES[:1]


@pytest.mark.parametrize("figure", [["Recall", "Ours"], ["Figure 2: Calls that we heard by night"]])
def test_a_figure_within_an_entry_spares_that_entry_alone(figure):
    first, *rest = wrapped(CITED[-1:])
    assert accused([*wrapped(CITED[:-1]), first, *figure, *rest]) == TITLES[:1]
    cited = references_of(read_items("refs.txt", columns={}, citations=True))
    assert [one.doubt for one in cited.values()] == [""] * 7 + [TANGLED]


def test_a_citation_without_a_number_is_not_lost_in_a_numbered_one():
    numbered = [f"[{n}] {text}" for n, text in enumerate(CITED[1:4], 1)]
    assert accused(wrapped([*numbered, CITED[0]])) == TITLES[:1]


@pytest.mark.parametrize(
    "rest",
    [
        ["changing weather. Notes from 120 northern coasts. In P.", "Roth & I. Ward (Eds.), The "
         "handbook of birds at night.", "Oslo: Tern, 2011."],
        ["changing weather: a reply in eleven short chapters to", "Roth's (1997) notes on the "
         "songs of birds at night.", "Coasts, 4(1), 29-37."],
    ],
)  # fmt: skip
def test_names_at_the_start_of_a_line_do_not_make_an_invented_reference(rest):
    first = "Lorn, I. (2011). Counting herons by the sound of their calls in"
    assert accused([*wrapped(CITED[2:], 55), first, *rest]) == []


def test_a_citation_that_may_end_another_gets_a_row_and_is_not_accused(tmp_path, caplog):
    lines = [
        "[7] P. Vask, Sands of the Southern Shore and the Bay, Harbour",
        "and Sons Press, 2003.",
        "Voss, Maren. Winds over the Eastern Marshes and the Far",
        "Lowlands. Selby: Reed Books, 2010.",
        "Lorn, I., & Vask, P. (2019). Tides of the north and their",
        "causes. Coasts, 4, 11-19.",
    ]
    (file := tmp_path / "refs.txt").write_text("\n".join(lines), encoding="utf-8")
    found = [(one.id, one.doubt) for one in read_references(file)]
    assert "If it does not have 3, put a blank line" in caplog.text
    assert found == [("line 1", ""), ("line 3", TANGLED), ("line 5", "")]
