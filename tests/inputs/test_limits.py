import csv
import json
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.cells import BadCell, required_list
from askagain.inputs.tables import iter_whole_rows, load_entries

ANSWER = {"answer": ["answer"]}
TEXT_FORMATS = ["csv", "tsv", "jsonl", "json"]


@pytest.fixture
def saved(tmp_path):
    """A log of two rows, the second with `value`, which is JSON if `raw`."""

    def save(suffix, value, raw=False):
        path = tmp_path / f"log.{suffix}"
        if suffix == "parquet":
            pq.write_table(pa.table({"answer": ["a", "b"], "x": [None, value]}), path)
        elif suffix in ("csv", "tsv"):
            with path.open("w", newline="", encoding="utf-8") as file:
                writer = csv.writer(file, delimiter="," if suffix == "csv" else "\t")
                writer.writerows([["answer", "x"], ["a", ""], ["b", value]])
        else:
            rows = [
                '{"answer": "a"}',
                f'{{"answer": "b", "x": {value if raw else json.dumps(value)}}}',
            ]
            path.write_text("\n".join(rows) if suffix == "jsonl" else f"[{','.join(rows)}]")
        return path

    return save


def rows(path):
    return [row for _, row in iter_whole_rows(path, ANSWER)]


@pytest.mark.parametrize("suffix", [*TEXT_FORMATS, "parquet"])
def test_a_cell_holds_a_models_whole_window_in_any_script(saved, suffix):
    window = "語" * 4_000_000
    assert rows(saved(suffix, window))[1]["x"] == window


@pytest.mark.parametrize("suffix", [*TEXT_FORMATS, "parquet"])
def test_a_longer_cell_is_refused_with_its_place(saved, suffix):
    with pytest.raises(UserError, match=r"log\.\w+, \w+ [23], column 'x': .* limit for a cell"):
        rows(saved(suffix, "a" * (limits.MAX_CELL_CHARACTERS + 1)))


def test_numbers_fill_a_cell_too(saved):
    with pytest.raises(UserError, match="limit for a cell"):
        rows(saved("jsonl", [0] * (limits.MAX_CELL_CHARACTERS // 4 + 1)))


def test_a_plain_line_is_a_cell(tmp_path):
    (tmp_path / "q.txt").write_text("a" * (limits.MAX_CELL_CHARACTERS + 1))
    with pytest.raises(UserError, match=r"line 1, .* limit for a cell"):
        load_entries(tmp_path / "q.txt", ANSWER)


@pytest.mark.parametrize("suffix", TEXT_FORMATS)
@pytest.mark.parametrize("word", ["a" * 100, "a" * 99 + "\n"], ids=["one line", "many lines"])
def test_a_huge_row_is_refused_for_its_length(saved, suffix, word):
    with pytest.raises(UserError, match=r"line \d: holds over .* characters, the limit"):
        rows(saved(suffix, word * (limits.MAX_ROW_CHARACTERS // 90)))


def test_a_json_array_on_one_line_may_be_longer_than_a_row(tmp_path):
    entries = [{"answer": "a" * 4_000_000}] * 9
    for document in (entries, {"data": entries}):
        (tmp_path / "log.json").write_text(json.dumps(document))
        assert rows(tmp_path / "log.json") == entries


@pytest.mark.parametrize("suffix", TEXT_FORMATS)
@pytest.mark.parametrize("depth", [limits.MAX_NESTING + 1, 600, 100_000])
def test_nesting(saved, suffix, depth):
    assert rows(saved(suffix, "[" * limits.MAX_NESTING + "]" * limits.MAX_NESTING, raw=True))
    with pytest.raises(UserError, match=r"log\.\w+, \w+ \d.* nested over 40 levels"):
        rows(saved(suffix, "[" * depth + "]" * depth, raw=True))


def test_a_reply_that_only_opens_brackets_is_text(saved):
    assert rows(saved("csv", "[" * 5000))[1]["x"] == "[" * 5000


def test_entries_of_a_list():
    most = ["a"] * limits.MAX_LIST_ENTRIES
    assert required_list(most) == most
    for token in (-0.5, {"token": "a", "logprob": -0.5}):
        assert len(required_list([token] * 100_000)) == 100_000
    with pytest.raises(BadCell, match="limit for a list"):
        required_list(json.dumps([*most, "a"]))


def test_a_workbook_that_unpacks_too_far(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "log.xlsx", "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(251):
            part.write(b" " * 10**6)
    with pytest.raises(UserError, match="unpacks to over 250 MB"):
        rows(tmp_path / "log.xlsx")


def test_a_parquet_column_that_unpacks_too_far(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10**6)
    with pytest.raises(UserError, match="unpacks to over 1 MB"):
        rows(saved("parquet", [0] * 200_000))


def repeated(text, times):
    return pa.DictionaryArray.from_arrays([0] * times, [text])


def test_a_parquet_value_counts_for_each_row_that_refers_to_it(tmp_path):
    table = pa.table({"answer": repeated("a" * 5_000_000, 10_000)})
    pq.write_table(table, tmp_path / "log.parquet", store_schema=False, write_statistics=False)
    with pytest.raises(UserError, match="unpacks to over 1,000 MB"):
        sum(1 for _ in iter_whole_rows(tmp_path / "log.parquet", ANSWER))


def test_a_parquet_row_is_measured_before_it_is_unpacked(tmp_path):
    samples = pa.ListArray.from_arrays([0, 10_000], repeated("a" * 5_000_000, 10_000))
    table = pa.table({"answer": ["a"], "samples": samples})
    pq.write_table(table, tmp_path / "log.parquet", store_schema=False, write_statistics=False)
    with pytest.raises(UserError, match=r"row 1: .* limit for a row"):
        rows(tmp_path / "log.parquet")


def test_a_shared_string_counts_for_each_cell_that_refers_to_it(tmp_path):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    cells = "".join(f'<row><c t="s"><v>{min(n, 1)}</v></c></row>' for n in range(1000))
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    listed = f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>'
    with zipfile.ZipFile(tmp_path / "empty.xlsx") as empty:
        parts = {name: empty.read(name).decode() for name in empty.namelist()}
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("</Types>", listed)
    parts["xl/worksheets/sheet1.xml"] = (
        f"<worksheet {space}><sheetData>{cells}</sheetData></worksheet>"
    )
    parts["xl/strings.xml"] = (
        f"<sst {space}><si><t>answer</t></si><si><t>{'a' * 5_000_000}</t></si></sst>"
    )
    with zipfile.ZipFile(tmp_path / "log.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    with pytest.raises(UserError, match="unpacks to over 1,000 MB"):
        sum(1 for _ in iter_whole_rows(tmp_path / "log.xlsx", ANSWER))


def test_rows_that_are_loaded(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LOADED_ROWS", 1)
    with pytest.raises(UserError, match="over 1 rows"):
        load_entries(saved("csv", "c"), ANSWER)
