"""A user's own values come through `askagain check`, from each format into each."""

import csv
import json
import logging
import math
import sys
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.utils.escape import unescape

from askagain.cli import main
from askagain.inputs.logs import read_log

OURS = {"question": "Capital of Peru?", "answer": "Lima", "samples": '["Lima", "Lima"]'}
ID, LONG = "12345678901234567890123456789012345678", "0.12345678901234567890123"
NANOSECONDS = "2024-05-06 07:08:09.123456789"
CONTROLS = "a\x1b[0m\x01\uffffb _x0041_"

every_output = pytest.mark.parametrize("output", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"])


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The output's one row, as the usual library for its format reads it."""
    monkeypatch.chdir(tmp_path)
    log = logging.getLogger("askagain")
    for setting in ("handlers", "propagate", "level"):  # so that the command's are undone
        monkeypatch.setattr(log, setting, getattr(log, setting))

    def run(name, output):
        path = Path(f"out.{output}")
        monkeypatch.setattr(sys, "argv", ["askagain", "check", name, "--output", str(path)])
        main()
        if output == "parquet":
            return pq.read_table(path).to_pylist()[0]
        if output == "xlsx":
            header, row = openpyxl.load_workbook(path).active.values
            cells = (unescape(cell) if isinstance(cell, str) else cell for cell in row)
            return dict(zip(header, cells, strict=True))
        with path.open(encoding="utf-8", newline="") as file:
            if output in ("csv", "tsv"):
                return next(csv.DictReader(file, delimiter="," if output == "csv" else "\t"))
            found = json.load(file, parse_float=Decimal, parse_constant=pytest.fail)
        return found[0] if output == "json" else found

    return run


def texts(row, names):
    return {name: str(row[name]) for name in names}


def write_parquet(own):
    pq.write_table(pa.table({name: [value] for name, value in OURS.items()} | own), "log.parquet")


@every_output
def test_from_parquet(check, output):
    own = {
        "id": (ID, pa.array([Decimal(ID)], pa.decimal128(38, 0))),
        "price": (LONG, pa.array([Decimal(LONG)])),
        "hash": (str(2**64 - 1), pa.array([2**64 - 1], pa.uint64())),
        "at": (NANOSECONDS, pa.array([NANOSECONDS]).cast(pa.timestamp("ns"))),
        "zoned": (
            f"{NANOSECONDS}+00:00",
            pa.array(pd.Series([pd.Timestamp(NANOSECONDS, tz="UTC")])),
        ),
        "micro": ("2024-05-06 07:08:09.123456", [datetime(2024, 5, 6, 7, 8, 9, 123456)]),
        "born": ("1815-12-10", [date(1815, 12, 10)]),
        "took": ("0 days 00:00:00.000000001", pa.array([1], pa.duration("ns"))),
        "high": ("inf", [math.inf]),
        "low": ("-inf", [-math.inf]),
        "sum": ("0.30000000000000004", [0.1 + 0.2]),
        "text": (CONTROLS, [CONTROLS]),
    }
    pairs = pa.array([[("k", "v")]], pa.map_(pa.string(), pa.string()))
    arrays = {name: array for name, (_, array) in own.items()}
    write_parquet(arrays | {"raw": [b"\xff\x00"], "pairs": pairs, "inner": [{"id": Decimal(ID)}]})
    row = check("log.parquet", output)
    assert texts(row, own) == {name: text for name, (text, _) in own.items()}
    assert row["raw"] == (b"\xff\x00" if output == "parquet" else "0xff00")
    assert row["pairs"] in ([["k", "v"]], '[["k", "v"]]')
    assert ID in str(row["inner"])
    if output == "parquet":
        assert (type(row["id"]), type(row["at"])) == (Decimal, pd.Timestamp)


@every_output
@pytest.mark.parametrize("name", ["log.jsonl", "log.json"])
def test_from_json(check, name, output):
    own = {"id": ID, "long": LONG, "short": "0.25", "huge": "1E+999"}
    numbers = "".join(f', "{key}": {value}' for key, value in own.items())
    line = json.dumps(OURS | {"text": CONTROLS})[:-1] + numbers + "}"
    Path(name).write_text(line if name == "log.jsonl" else f"[{line}]")
    row = check(name, output)
    assert texts(row, [*own, "text"]) == own | {"text": CONTROLS}
    if output in ("parquet", "xlsx"):
        assert type(row["short"]) is float


@every_output
def test_half_of_a_surrogate_pair_is_spelt_out_where_it_cannot_be_stored(check, output):
    Path("log.jsonl").write_text(json.dumps(OURS | {"cut": "a\ud83d"}))
    kept = output in ("json", "jsonl", "xlsx")
    assert check("log.jsonl", output)["cut"] == ("a\ud83d" if kept else r"a\ud83d")


@every_output
@pytest.mark.parametrize("name", ["log.csv", "log.tsv", "log.xlsx"])
def test_from_a_grid_whose_last_column_has_no_header(check, name, output):
    own = {"id": 1234567890123456, "long": LONG, "code": "007", "third": 1 / 3}
    grid = [[*OURS, *own, None], [*OURS.values(), *own.values(), "my note"]]
    if name == "log.xlsx":
        book = openpyxl.Workbook()
        for cells in grid:
            book.active.append(cells)
        book.save(name)
    else:
        with Path(name).open("w", newline="") as file:
            csv.writer(file, delimiter="," if name == "log.csv" else "\t").writerows(grid)
    row = check(name, output)
    assert texts(row, own) == texts(own, own)
    assert row["column 8"] == "my note"


def test_control_characters_in_a_workbook_are_told_of_and_read_back(check, capsys):
    write_parquet({"text": [CONTROLS + "\r\n"]})
    check("log.parquet", "xlsx")
    assert "Under text, control characters" in capsys.readouterr().err
    assert next(read_log("out.xlsx")).values["text"] == CONTROLS + "\r\n"


def test_two_parquet_columns_of_one_name_both_stay(check):
    columns = [[value] for value in (*OURS.values(), 1, 2)]
    pq.write_table(pa.table(columns, names=[*OURS, "n", "n"]), "log.parquet")
    row = check("log.parquet", "jsonl")
    assert (row["n"], row["n (5)"]) == (1, 2)


def test_a_time_of_day_keeps_its_nanoseconds(check):
    clock, time = pa.time64("ns"), "00:00:00.123456789"
    kinds = {
        "at": clock,
        "laps": pa.list_(pa.struct({"at": clock})),
        "by": pa.map_(pa.utf8(), clock),
    }
    values = {"at": 123456789, "laps": [{"at": 123456789}], "by": [("a", 123456789)]}
    write_parquet({name: pa.array([values[name]], kinds[name]) for name in kinds})
    row = check("log.parquet", "jsonl")
    assert [row[name] for name in kinds] == [time, [{"at": time}], [["a", time]]]


def test_what_cannot_be_kept_gets_a_message(check):
    write_parquet({"never": pa.array([2**60], pa.timestamp("ms"))})
    with pytest.raises(SystemExit, match="a value that cannot be read"):
        check("log.parquet", "csv")
    write_parquet({"essay": ["a" * 40_000]})
    with pytest.raises(SystemExit, match=r"32,767 characters \(essay\)"):
        check("log.parquet", "xlsx")
    assert not Path("out.xlsx").exists()
