"""JSON, JSON Lines and Parquet: formats in which each value comes with its column's name."""

import json
import logging
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

import ijson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.cells import as_text
from askagain.inputs.grids import Record
from askagain.inputs.headers import Wanted, distinct_names
from askagain.inputs.text import clean, detect_encoding, is_remark, pieces, raw_lines
from askagain.storage.files import PathLike

_BATCH_ROWS = 10_000
_COLUMNS_WITHIN_RECORDS = 1000
_PIECE_CHARACTERS = 1 << 20

log = logging.getLogger(__name__)


def parquet_records(wanted: Wanted) -> Iterator[Record]:
    path, number = wanted.path, 0
    try:
        about = pq.read_metadata(path)
        groups = map(about.row_group, range(about.num_row_groups))
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        # A run of equal values takes no room on disk, and eight bytes for each in memory.
        sizes = (max(one.total_uncompressed_size, 8 * one.num_values) for one in chunks)
        limits.check_unpacked(path, max(sizes, default=0), limits.MAX_UNPACKED_BYTES)
        # Texts stay in their dictionaries until we know how large a batch would become.
        coded = {one.path_in_schema for one in chunks if one.has_dictionary_page}
        with pq.ParquetFile(
            path, read_dictionary=list(coded), pre_buffer=False, buffer_size=1 << 20
        ) as file:
            headers = file.schema_arrow.names
            if not wanted.is_header(headers):
                raise wanted.missing(headers)
            picked = wanted.named(headers)
            needed = None if wanted.whole else sorted(set(picked.values()))
            if wanted.whole and any("time64[ns]" in str(kind) for kind in file.schema_arrow.types):
                log.warning("%s: times of day are cut to microseconds. Text would be kept", path)
            # Texts that share their beginnings cannot be measured first, so few are read at once.
            shared = any("DELTA_BYTE_ARRAY" in one.encodings for one in chunks)
            for batch in file.iter_batches(32 if shared else _BATCH_ROWS, columns=needed):
                named = batch.rename_columns(distinct_names(headers)) if wanted.whole else batch
                for row in _parquet_rows(path, named, number + 1):
                    number += 1
                    cells = ((name, _as_text(row[key])) for name, key in picked.items())
                    yield f"row {number}", row if wanted.whole else dict(cells)
    except pa.ArrowMemoryError:
        raise
    except (pa.ArrowException, OSError, OverflowError, ValueError) as error:
        raise UserError(
            f"{path}: a damaged Parquet file, or one with a value that cannot be read, after row "
            f"{number} ({str(error).splitlines()[0][:80]}). Write it again."
        ) from error


def _parquet_rows(path: PathLike, batch: pa.RecordBatch, first: int) -> Iterator[dict[str, Any]]:
    if _unpacked_size(batch.to_struct_array()) <= 4 * limits.MAX_ROW_CHARACTERS:  # in UTF-8
        yield from batch.to_pylist()
    elif half := len(batch) // 2:
        yield from _parquet_rows(path, batch[:half], first)
        yield from _parquet_rows(path, batch[half:], first + half)
    else:
        raise UserError(f"{path}, row {first}: {limits.LONG_ROW}.")


def _unpacked_size(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_unpacked_size, array.flatten()))
    if isinstance(array, pa.MapArray):  # which cannot be flattened as it is
        array = array.cast(pa.list_(array.values.type))
    return _unpacked_size(array.flatten()) if pa.types.is_nested(array.type) else array.nbytes


def json_records(wanted: Wanted) -> Iterator[Record]:
    path, encoding = wanted.path, detect_encoding(wanted.path)
    prefix = "" if _is_json_lines(wanted, encoding) else _table_prefix(path, encoding)

    def objects() -> Iterator[tuple[str, dict[str, Any]]]:
        source = ijson.from_iter(map(str.encode, pieces(path, encoding, _PIECE_CHARACTERS)))
        entries = ((f"entry {n}", one) for n, one in enumerate(ijson.items(source, prefix), 1))
        for place, value in entries if prefix else _lines(wanted, encoding):
            if not isinstance(value, dict):
                raise UserError(
                    f"{path}, {place}: not a JSON object. Write each entry with its column "
                    'names, as in {"column": "text"}.'
                )
            yield place, value

    # Read twice, since a thousand rows may not fit in memory.
    top = islice(objects(), _COLUMNS_WITHIN_RECORDS)
    headers = list(dict.fromkeys(key for _, value in top for key in value))
    if not wanted.is_header(headers):
        raise wanted.missing(headers)
    named = lru_cache(wanted.named)
    for place, value in objects():
        picked = named(tuple(value))
        if not wanted.whole:
            cells = {name: _as_text(value[key]) for name, key in picked.items()}
            value = dict.fromkeys(wanted.required, "") | cells
        yield place, value


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        # In quotes, since a text such as `[2, 5]` is an interval and not a list.
        value = [str(entry) if type(entry) in (int, float) else entry for entry in value]
    if isinstance(value, list | dict):
        return clean(json.dumps(value, ensure_ascii=False, default=str))
    return as_text(value)


def _is_json_lines(wanted: Wanted, encoding: str) -> bool:
    """Content tells JSON from JSON Lines, since each gets saved under the other's name."""
    lines = pieces(wanted.path, encoding, limits.MAX_ROW_CHARACTERS)
    filled = (line.strip() for line in lines if line.strip() and not is_remark(line))
    first, more = next(filled, ""), any(filled)
    if len(first) == limits.MAX_ROW_CHARACTERS:  # too long to tell, so the name decides
        return first.startswith("{") and not str(wanted.path).lower().endswith(".json")
    if more or not first.startswith("{"):
        return not first or (more and first[0] + first[-1] in ("{}", "[]"))
    try:
        only = json.loads(first)
    except (ValueError, RecursionError):
        return True  # which names the line
    # The one object may wrap the table, or be a row whose cell lists messages or documents.
    listed = [one[0] for one in only.values() if isinstance(one, list) and one]
    rows = [one for one in listed if isinstance(one, dict)]
    return not rows or (
        wanted.is_header(list(only)) and not any(wanted.is_header([*r]) for r in rows)
    )


def _lines(wanted: Wanted, encoding: str) -> Iterator[tuple[str, Any]]:
    as_float, as_int = (Decimal, int) if wanted.whole else (str, str)  # 1.10 stays 1.10
    decoder = json.JSONDecoder(parse_float=as_float, parse_int=as_int, strict=False)
    for number, line in enumerate(raw_lines(wanted.path, encoding), 1):
        if line.strip(" \t\n\x00\x1a") and not is_remark(line):
            try:
                yield f"line {number}", decoder.decode(line.lstrip("\ufeff"))
            except RecursionError as error:
                raise UserError(f"{wanted.path}, line {number}: {limits.TOO_DEEP}.") from error
            except (ValueError, ArithmeticError) as error:  # also a number of thousands of digits
                said = re.sub(r": line \d+ (column \d+).*", r", \1", str(error))[:80]
                raise UserError(
                    f"{wanted.path}, line {number}: not valid JSON ({said}). "
                    "Each line must hold one whole object."
                ) from error


def _table_prefix(path: PathLike, encoding: str) -> str:
    """Where the array of objects is. On the way, this shows that its entries are safe to build."""
    tables: dict[str, None] = {}
    opened: list[str] = []
    key, line, size = "", 1, 0

    def source() -> Iterator[bytes]:
        nonlocal line, size
        for piece in pieces(path, encoding, _PIECE_CHARACTERS):
            if (size := size + len(piece)) > limits.MAX_ROW_CHARACTERS:
                raise UserError(f"{path}, line {line}: {limits.LONG_ROW}.")
            yield piece.encode()
            line += piece.endswith("\n")

    try:
        for event, value in ijson.basic_parse(ijson.from_iter(source())):
            if event.startswith("start"):
                opened.append(event)
                if len(opened) > limits.MAX_NESTING + 3:  # the table and the row are no nesting
                    raise UserError(f"{path}, line {line}: {limits.TOO_DEEP}.")
                if opened == ["start_array"] or opened == ["start_map", "start_array", "start_map"]:
                    tables[key] = None
            elif event.startswith("end"):
                opened.pop()
            elif event == "map_key" and len(opened) == 1:
                key = value
            if len(opened) == 1 or opened == ["start_map", "start_array"]:  # between two entries
                size = 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        reason = error.args[0].decode(errors="replace") if type(error.args[0]) is bytes else error
        said = " ".join(str(reason).replace("(right here) ------^", "").split())[:150]
        raise UserError(
            f"{path}, line {line}: not valid JSON ({said}). Mend it or export it again."
        ) from error
    if len(tables) != 1:
        held = f"several ({', '.join(map(repr, list(tables)[:5]))})" if tables else "none"
        raise UserError(f"{path}: must hold one array of objects, but holds {held}.")
    return f"{next(iter(tables))}.item".removeprefix(".")
