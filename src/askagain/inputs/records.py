"""JSON and JSON Lines, in which each value comes with its column's name."""

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import ijson

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.cells import as_text
from askagain.inputs.headers import PlacedCells, Wanted
from askagain.inputs.text import clean, detect_encoding, is_remark, pieces, raw_lines

_COLUMNS_WITHIN_RECORDS = 1000
_PIECE_CHARACTERS = 1 << 20
_MOST_KEYS = 10_000


def json_records(wanted: Wanted) -> Iterator[PlacedCells]:
    path, encoding = wanted.path, detect_encoding(wanted.path)
    prefix = None if _is_json_lines(wanted, encoding) else _table_prefix(wanted, encoding)

    def objects() -> Iterator[tuple[str, dict[str, Any]]]:
        source = ijson.from_iter(map(str.encode, pieces(path, encoding, _PIECE_CHARACTERS)))
        items = enumerate(ijson.items(source, prefix or ""), 1)
        entries = ((f"entry {number}", one) for number, one in items)
        for place, value in _lines(wanted, encoding) if prefix is None else entries:
            if not isinstance(value, dict):
                raise UserError(
                    f"{path}, {place}: not a JSON object. Write each entry with its column "
                    'names, as in {"column": "text"}.'
                )
            yield place, value

    def inner_objects() -> Iterator[tuple[str, dict[str, Any]]]:
        return (row for place, value in objects() for row in _rows_within(wanted, place, value))

    # Read twice, since a thousand rows may not fit in memory.
    rows = objects
    if not wanted.is_header(headers := _headers(objects())):
        rows = inner_objects
        if wanted.whole or not wanted.is_header(_headers(rows())):
            raise wanted.missing(headers)
    named = lru_cache(wanted.named)
    for place, value in rows():
        picked = named(tuple(value))
        if not wanted.whole:
            cells = {name: cell_text(value[key]) for name, key in picked.items()}
            value = dict.fromkeys(wanted.required, "") | cells
        yield place, value


def _headers(rows: Iterator[tuple[str, dict[str, Any]]]) -> list[str]:
    top = islice(rows, _COLUMNS_WITHIN_RECORDS)
    return list(dict.fromkeys(key for _, value in top for key in value))


def _rows_within(
    wanted: Wanted, place: str, value: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Rows that are grouped, as SQuAD's questions by passage, each with its groups' fields."""
    groups = {key: inner for key, inner in value.items() if isinstance(inner, list)}
    groups = {
        key: inner for key, inner in groups.items() if all(type(one) is dict for one in inner)
    }
    if wanted.is_header(list(value)) or len(groups) != 1:
        yield place, value
        return
    [(name, inner)] = groups.items()
    shared = {key: field for key, field in value.items() if key != name}
    for number, one in enumerate(inner, 1):
        yield from _rows_within(wanted, f"{place}, {name} {number}", shared | one)


def cell_text(value: Any) -> str:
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
    return all(_fit(wanted, row) < _fit(wanted, only) for row in _first_entries(only))


def _first_entries(value: dict[str, Any]) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        for inner in waiting.pop().values():
            if isinstance(inner, dict):
                waiting.append(inner)
            elif isinstance(inner, list) and inner and isinstance(inner[0], dict):
                yield inner[0]


def _fit(wanted: Wanted, keys: Iterable[str]) -> int:
    """How well objects with these keys would do as the rows."""
    return len(wanted.find(list(keys))) if wanted.whole else wanted.is_header(list(keys))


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


def _table_prefix(wanted: Wanted, encoding: str) -> str:
    """Where the rows are. On the way, this shows that they are safe to build."""
    keys: dict[str, set[str]] = {}  # of the whole, and of the entries of each outermost array
    opened: list[str] = []  # the steps to the value at hand
    path, prefix, line, size = wanted.path, "", 1, 0
    array_at = 0  # the depth of the outermost open array

    def source() -> Iterator[bytes]:
        nonlocal line, size
        for piece in pieces(path, encoding, _PIECE_CHARACTERS):
            if (size := size + len(piece)) > limits.MAX_ROW_CHARACTERS:
                raise UserError(f"{path}, line {line}: {limits.LONG_ROW}.")
            yield piece.encode()
            line += piece.endswith("\n")

    try:
        # Not `ijson.parse`, whose prefixes take memory by the square of the depth.
        for event, value in ijson.basic_parse(ijson.from_iter(source())):
            if event.startswith("start"):
                opened.append("item")
                if len(opened) > limits.MAX_NESTING + 3:  # the table and the row are no nesting
                    raise UserError(f"{path}, line {line}: {limits.TOO_DEEP}.")
                if event == "start_array" and not array_at:
                    array_at, prefix = len(opened), ".".join(opened)
            elif event.startswith("end"):
                array_at = 0 if array_at == len(opened) else array_at
                opened.pop()
            elif event == "map_key":
                opened[-1] = value
                if len(opened) == array_at + 1:
                    held = keys.setdefault(prefix if array_at else "", set())
                    held.update([value] * (len(held) < _MOST_KEYS))
            if array_at in (0, len(opened)):  # between two entries
                size = 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        reason = error.args[0].decode(errors="replace") if type(error.args[0]) is bytes else error
        said = " ".join(str(reason).replace("(right here) ------^", "").split())[:150]
        raise UserError(
            f"{path}, line {line}: not valid JSON ({said}). Mend it or export it again."
        ) from error
    if prefix == "item":
        return prefix
    fits = {prefix: _fit(wanted, held) for prefix, held in keys.items() if prefix}
    best = max(fits.values(), default=0)
    is_small = Path(path).stat().st_size <= limits.MAX_ROW_CHARACTERS
    if wanted.whole and is_small and _fit(wanted, keys.get("", ())) > best:
        return ""  # one row, over several lines
    if len(found := [prefix for prefix in fits if fits[prefix] == best]) != 1:
        names = ", ".join(repr(prefix.removesuffix(".item")) for prefix in found[:5])
        has = f"several ({names})" if found else "none"
        raise UserError(f"{path}: must hold one array of objects, but holds {has}.")
    return found[0]
