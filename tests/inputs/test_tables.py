import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.tables import iter_lines, iter_records, load_entries, load_records

COLUMNS = {"q": ["question", "clue"], "a": ["answer"]}
TOPIC = {"t": ["topic"]}
ROWS = [
    ["Bond, James?", "007"],
    ["Namibia; code", "NA"],
    ['Say "Nadi"', "NAN"],
    ["Gödel’s year", "1984"],
    ["Nothing", "None"],
]
OBJECTS = [{" Question": q, "ANSWER": a} for q, a in ROWS]


def read_table(path, columns, optional=None):
    rows = [row for _, row in load_records(path, columns, optional or {})]
    return pd.DataFrame(rows, dtype=str).fillna("")


def delimited(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([[" Question", "ANSWER"], *rows])
    return out.getvalue()


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cells(path, columns=COLUMNS):
    return read_table(path, columns).values.tolist()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_every_separator_and_encoding_gives_the_same_text(tmp_path, encoding, separator):
    assert cells(saved(tmp_path, delimited(delimiter=separator).encode(encoding))) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "My quiz,\n,\n" + delimited(),
        "# Exported today\n# by a tool\n" + delimited(),
        "sep=;\n" + delimited(delimiter=";"),
        "```csv\n" + delimited() + "```\n",
        delimited(lineterminator="\r"),
        delimited(lineterminator="\n\n"),
        delimited() + ",\n   \nTotal,12\n",
        delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:]),
    ],
)
def test_what_surrounds_a_table_is_skipped(tmp_path, text):
    assert cells(saved(tmp_path, text)) == ROWS


@pytest.mark.parametrize("name", ["quiz.json", "quiz.JSONL"])
@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        json.dumps({"3166-1": OBJECTS}),
        json.dumps({"version": 2, "data": OBJECTS}, indent=1),
    ],
)
def test_json_in_any_layout(tmp_path, text, name):
    assert cells(saved(tmp_path, text, name)) == ROWS


def test_json_numbers_keep_their_digits_and_late_columns_are_found(tmp_path):
    text = '{"answer": 1.10}\n{"question": "b", "answer": null, "id": 7}'
    table = read_table(saved(tmp_path, text, "t.jsonl"), COLUMNS, {"id": ["id"], "no": ["no"]})
    assert table.to_dict("list") == {"q": ["", "b"], "a": ["1.10", ""], "id": ["", "7"]}


def test_parquet(tmp_path):
    pd.DataFrame({"Clue": ["a", "b"], "answer": [1984, None]}).to_parquet(tmp_path / "t.parquet")
    assert cells(tmp_path / "t.parquet") == [["a", "1984"], ["b", ""]]


def test_a_workbook_is_read_as_shown_from_the_sheet_that_has_the_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Quiz")
    for row in [["Title"], [], [None, "Question", "Answer"]]:
        sheet.append(row)
    for value, style in [(7, "000"), (1984.0, "General"), (0.25, "0%")]:
        sheet.append([None, "q", value])
        sheet.cell(sheet.max_row, 3).number_format = style
    book.save(tmp_path / "t.xlsx")
    assert [a for _, a in cells(tmp_path / "t.xlsx")] == ["007", "1984", "25%"]

    book.copy_worksheet(sheet)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(UserError, match="Hide or delete all but one"):
        cells(tmp_path / "t.xlsx")


def test_quotation_marks_in_unquoted_tsv_are_text(tmp_path):
    path = saved(tmp_path, 'question\tanswer\n"Help" is by\tthem\n', "t.tsv")
    assert cells(path) == [['"Help" is by', "them"]]


def test_a_lone_column_keeps_its_commas(tmp_path):
    path = saved(tmp_path, 'Topic\nLaw, society\n"Art, craft"\nLogic\n')
    assert cells(path, TOPIC) == [["Law, society"], ["Art, craft"], ["Logic"]]


@pytest.mark.parametrize(
    "text",
    ["Topic\n\nid,topic\n1,a\n2,b\n", ",topic\n0,a\n1,b\n", "Group,More\ntopic,n\na,1\nb,2\n"],
)
def test_one_wanted_column_among_several(tmp_path, text):
    assert cells(saved(tmp_path, text), TOPIC) == [["a"], ["b"]]


@pytest.mark.parametrize(
    "text", ["a\nb\ntopic\nc\n", "Topic\nid,area\n1,a\n", "Topic,\nid,area\n1,a\n"]
)
def test_a_cell_that_only_looks_like_the_header_is_not_taken_for_it(tmp_path, text):
    with pytest.raises(UserError, match="cannot tell the header"):
        cells(saved(tmp_path, text), TOPIC)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "question,reply\na,b", "no column named 'answer'.*'question', 'reply'"),
        ("t.csv", "question,answer,Answer\na,b,c", "two columns are named"),
        ("t.csv", "question,answer\na,b\nBond, James,007", "line 3: 3 cells under 2"),
        ("t.csv", 'question,answer\n"a,b\nc,d', "line 2: a quotation mark"),
        ("t.csv", delimited().encode("utf-16")[:-1], "damaged"),
        ("t.csv.gz", gzip.compress(b"a", mtime=0), "Unpack"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        ("t.txt", b"{\\rtf1 question,answer}", "not plain text"),
        ("t.xlsx", b"PK\x03\x04", "not a readable"),
        ("t.parquet", b"PAR1", "damaged"),
        ("t.jsonl", '{"question": "a", "answer": "b"}\n{"question"', "line 2: not valid JSON"),
        ("t.json", '[{"question": "a"', "not valid JSON"),
        ("t.json", '["a"]', "not a JSON object"),
        ("t.json", json.dumps({"train": OBJECTS, "test": OBJECTS}), "several"),
    ],
)
def test_a_file_that_cannot_be_read_gets_one_line_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(UserError, match=message) as raised:
        cells(saved(tmp_path, content, name))
    assert name in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_file_too_large_to_load_can_still_be_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOADED_BYTES", 10)
    path = saved(tmp_path, delimited())
    with pytest.raises(UserError, match="over the limit"):
        read_table(path, COLUMNS)
    assert next(iter_records(path, COLUMNS))[1] == {"q": "Bond, James?", "a": "007"}


def test_plain_lines_with_any_line_end(tmp_path):
    content = "# notes\n#SAT, again \r\n\nCafe\u0301\rGödel"
    assert list(iter_lines(saved(tmp_path, content, "t.txt"))) == ["#SAT, again", "Café", "Gödel"]


@pytest.mark.parametrize("text", ["a, b\nc", "Topic\na, b\nc", "n\ttopic\n1\ta, b\n2\tc"])
def test_a_text_file_may_be_lines_or_a_table(tmp_path, text):
    entries = load_entries(saved(tmp_path, text, "t.txt"), TOPIC)
    assert [row["t"] for _, row in entries] == ["a, b", "c"]


CELL = st.text("ab ,;|\t\"'\né", max_size=8).map(lambda middle: f"x{middle}y")


@given(st.lists(st.lists(CELL, min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t"))
def test_any_cells_survive_a_csv_writer(tmp_path_factory, rows, separator):
    path = saved(tmp_path_factory.getbasetemp(), delimited(rows, delimiter=separator))
    assert cells(path) == rows


@given(
    st.sampled_from([b"", b"question,answer\n", b'[{"question":', b"\xff\xfe", b'{"a":1}\n']),
    st.binary(),
    st.sampled_from(["t.csv", "t.json", "t.xlsx"]),
)
def test_any_bytes_give_a_table_or_a_message(tmp_path_factory, start, rest, name):
    try:
        table = read_table(saved(tmp_path_factory.getbasetemp(), start + rest, name), COLUMNS)
    except UserError as error:
        assert name in str(error)
    else:
        assert list(table) == ["q", "a"]


def test_public_latin_1_catalogue(shared):
    table = read_table(shared / "data/dblp-acm/dblp.csv", {"title": ["title"], "by": ["authors"]})
    assert len(table) == 2616
    assert table["by"].str.contains("ü").any()
