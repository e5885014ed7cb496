import pytest

from askagain.errors import UserError
from askagain.identity import item_id
from askagain.inputs.items import read_items


@pytest.fixture
def read(tmp_path):
    def read(content, name="items.csv", **columns):
        (tmp_path / name).write_text(content)
        return read_items(str(tmp_path / name), columns=columns)

    return read


def test_without_subjects_each_item_is_its_own(read):
    items = read_items(["A, b", "C", "c."], columns={})
    assert list(items) == ["item_id", "subject", "position", "text", "logprob"]
    assert items["item_id"].tolist() == [item_id("A, b", "A, b"), item_id("C", "C")]
    assert items.equals(read("A, b\nC\n", "items.txt"))
    assert items.equals(read("@book{x, title={A, b}}\n@book{y, title={C}}", "items.bib"))
    assert items.equals(read('title,label\n"A, b",\nC,\n'))


def test_positions_count_within_a_subject(read):
    items = read("title,made\nArt,a\nLaw,a\nart,b", subject="title", text="made")
    assert items[["subject", "position"]].values.tolist() == [["Art", 1], ["Law", 1], ["Art", 2]]


@pytest.mark.parametrize(
    ("header", "cells", "columns"),
    [
        ("label", ("Grounded", "hallucinated"), {}),
        ("label", ("G", "H"), {}),
        ("Is Real", ("TRUE", "0"), {}),
        ("hallucinated", ("no", "yes"), {}),
        ("hallucinated", ("real", "fake"), {}),
        ("was_invented", ("0", "1"), {"label": "was_invented"}),
        ("not_grounded", ("0", "1"), {"label": "not_grounded"}),
        ("isUnsupported", ("0", "1"), {"label": "isUnsupported"}),
        ("has error", ("0", "1"), {"label": "has error"}),
        ("incorrect", ("0", "1"), {"label": "incorrect"}),
        ("no_hallucination", ("1", "0"), {"label": "no_hallucination"}),
        ("domain correct", ("1", "0"), {"label": "domain correct"}),
        ("bing", ("True", "False"), {"label": "bing"}),
    ],
)
def test_label_spellings(read, header, cells, columns):
    items = read(f"text,{header}\na,{cells[0]}\nb,{cells[1]}\nc,", **columns)
    assert items["label"].tolist() == ["grounded", "hallucinated", "unknown"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,label\n", "holds no items"),
        ("text,label\na,maybe so", "line 2: 'maybe so' is not a label"),
        ("text,label\na,real\nA,fake", "line 3: 'A' stands above with the other label"),
        ("text,real,fake\na,1,1", "disagree"),
        ("text,label\n,real", "item is empty"),
    ],
)
def test_bad_rows_are_named(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
