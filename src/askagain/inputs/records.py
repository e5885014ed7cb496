"""JSON, JSON Lines and Parquet: formats in which each value comes with its column's name."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

import ijson
import pyarrow as pa
import pyarrow.parquet as pq

from askagain.errors import UserError
from askagain.inputs.grids import Record
from askagain.inputs.headers import Wanted
from askagain.inputs.text import (
    MAX_LINE_CHARACTERS,
    clean,
    detect_encoding,
    is_remark,
    open_text,
    raw_lines,
)
from askagain.storage.files import PathLike

_BATCH_ROWS = 10_000
_COLUMNS_WITHIN_RECORDS = 1000


def parquet_records(wanted: Wanted) -> Iterator[Record]:
    try:
        with pq.ParquetFile(wanted.path, pre_buffer=False, buffer_size=1 << 20) as file:
            headers = file.schema_arrow.names
            if not wanted.is_header(headers):
                raise wanted.missing(headers)
            picked = {name: headers[at] for name, at in wanted.pick(headers).items()}
            needed = None if wanted.whole else sorted(set(picked.values()))
            batches = file.iter_batches(_BATCH_ROWS, columns=needed)
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                cells = ((name, _as_text(row[key])) for name, key in picked.items())
                yield f"row {number}", row if wanted.whole else dict(cells)
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{wanted.path}: a damaged Parquet file. Write it again.") from error


def json_records(wanted: Wanted, max_bytes: int) -> Iterator[Record]:
    objects = _json_objects(wanted, max_bytes)
    top = list(islice(objects, _COLUMNS_WITHIN_RECORDS))
    headers = list(dict.fromkeys(key for _, value in top for key in value))
    if not wanted.is_header(headers):
        raise wanted.missing(headers)
    keys: list[str] = []
    picked: dict[str, int] = {}
    for place, value in chain(top, objects):
        if list(value) != keys:
            keys = list(value)
            picked = wanted.pick(keys)
        if wanted.whole:
            yield place, value
            continue
        cells = {name: _as_text(value[keys[at]]) for name, at in picked.items()}
        yield place, dict.fromkeys(wanted.required, "") | cells


def _json_objects(wanted: Wanted, max_bytes: int) -> Iterator[tuple[str, dict[str, Any]]]:
    for place, value in _json_values(wanted.path, max_bytes, numbers=wanted.whole):
        if not isinstance(value, dict):
            raise UserError(
                f"{wanted.path}, {place}: not a JSON object. Write each entry with its column "
                'names, as in {"column": "text"}.'
            )
        yield place, value


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return clean(value)
    if value is None or value != value:  # NaN is how pandas writes a gap
        return ""
    if isinstance(value, bytes):
        return clean(value.decode(errors="replace"))
    if isinstance(value, list):
        # In quotes, since a text such as `[2, 5]` is an interval and not a list.
        value = [str(entry) if type(entry) in (int, float) else entry for entry in value]
    if isinstance(value, list | dict):
        return clean(json.dumps(value, ensure_ascii=False, default=str))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _json_values(path: PathLike, max_bytes: int, *, numbers: bool) -> Iterator[tuple[str, Any]]:
    """Content tells JSON from JSON Lines, since each gets saved under the other's name."""
    encoding = detect_encoding(path, max_bytes)
    try:
        with open_text(path, encoding) as stream:
            first, second = _next_line(stream), _next_line(stream)
        if not first:
            return
        if _is_json_lines(first, more=bool(second)):
            yield from _line_values(path, encoding, numbers)
            return
        prefix = "item" if first.startswith("[") else _table_prefix(path, encoding)
        with open_text(path, encoding) as stream:
            for number, value in enumerate(ijson.items(_Utf8(stream), prefix), 1):
                yield f"entry {number}", value
    except (ijson.JSONError, UnicodeError, RecursionError) as error:
        reason = error.args[0] if error.args and isinstance(error.args[0], bytes) else error
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        said = " ".join(str(reason).replace("(right here) ------^", "").split())[:150]
        raise UserError(f"{path}: not valid JSON ({said}). Mend it or export it again.") from error


def _next_line(stream: TextIO) -> str:
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if line.strip() and not is_remark(line):
            return line.strip()
    return ""


def _is_json_lines(first_line: str, *, more: bool) -> bool:
    try:
        value = json.loads(first_line)
    except ValueError:
        # A broken first record is still best reported by its line.
        return (
            more
            and first_line.startswith("{")
            and first_line.endswith("}")
            and len(first_line) < MAX_LINE_CHARACTERS
        )
    if not isinstance(value, dict):
        return more
    return more or not any(
        isinstance(inner, list) and inner and isinstance(inner[0], dict) for inner in value.values()
    )


def _line_values(path: PathLike, encoding: str, numbers: bool) -> Iterator[tuple[str, Any]]:
    as_float, as_int = (Decimal, int) if numbers else (str, str)  # 1.10 stays 1.10
    decoder = json.JSONDecoder(parse_float=as_float, parse_int=as_int, strict=False)
    for number, line in enumerate(raw_lines(path, encoding), 1):
        if line.strip(" \t\n\x00\x1a") and not is_remark(line):
            try:
                yield f"line {number}", decoder.decode(line.lstrip("\ufeff"))
            except RecursionError as error:
                raise UserError(f"{path}, line {number}: nested too deeply for a table.") from error
            except json.JSONDecodeError as error:
                raise UserError(
                    f"{path}, line {number}: not valid JSON ({error.msg}, column {error.colno}). "
                    "Each line must hold one whole object."
                ) from error


def _table_prefix(path: PathLike, encoding: str) -> str:
    """Where the array of objects is, in a file that wraps it in an object."""
    tables: dict[str, None] = {}
    key = ""
    with open_text(path, encoding) as stream:
        for prefix, event, value in ijson.parse(_Utf8(stream)):
            if event == "map_key" and not prefix:
                key = value
            elif event == "start_map" and prefix == f"{key}.item":
                tables[key] = None
    if len(tables) != 1:
        held = f"several ({', '.join(map(repr, list(tables)[:5]))})" if tables else "none"
        raise UserError(f"{path}: must hold one array of objects, but holds {held}.")
    return f"{next(iter(tables))}.item"


class _Utf8:
    """Decoded text as the bytes that ijson reads."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        return self._stream.read(size).encode()
