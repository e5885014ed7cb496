"""A value inside a row, named by a dotted path such as `response.choices.0.message`."""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import accumulate
from typing import Any

from askagain.errors import UserError
from askagain.inputs.cells import as_list, as_object, as_objects, is_empty
from askagain.inputs.headers import header_key
from askagain.inputs.text import quoted

_EACH = "*"
_BRACKETS = re.compile(r"\[(-?\d+|\*)?\]")


def inner_paths(
    name: str, named: Iterable[str], headers: Collection[str], top: Iterable[tuple[str, Any]]
) -> list[str]:
    """Those of the named columns that lie inside another. `top` holds the first rows."""
    keys = set(map(header_key, headers))
    paths = [p for p in named if header_key(p) not in keys and {*beginnings(p)} & {*headers}]
    for path in paths:
        reached = ((start, at_path(row, start)) for start in beginnings(path) for _, row in top)
        start, held = next((one for one in reached if not is_empty(one[1])), ("", None))
        if start and start != _dotted(path):
            inner = ", ".join(map(quoted, list(_fields(held))[:12]))
            holds = inner or ("a list: go on with 0, -1 or *" if as_list(held) else "no keys")
            raise UserError(
                f"{name}: no row has anything at {quoted(path)}, and {quoted(start)} holds "
                f"{holds}. Mend the path that you gave with --column."
            )
    return paths


def beginnings(path: str) -> list[str]:
    """Each may be the column that it starts in, since a name may hold dots. The longest first."""
    return list(accumulate(_dotted(path).split("."), "{}.{}".format))[::-1]


def at_path(value: Any, path: str) -> Any:
    """None where there is nothing."""
    if not (path := _dotted(path)):
        return value
    entries, step, rest = as_list(value), *path.partition(".")[::2]
    if entries is not None and step == _EACH:
        return [found for one in entries if (found := at_path(one, rest)) is not None]
    if entries is not None and re.fullmatch(r"-?\d+", step):
        is_there = -len(entries) <= int(step) < len(entries)
        return at_path(entries[int(step)], rest) if is_there else None
    fields = _fields(value)
    key = next((key for key in beginnings(path) if key in fields), None)
    return None if key is None else at_path(fields[key], path[len(key) + 1 :])


def _fields(value: Any) -> Mapping[str, Any]:
    """Of an object, or of OpenTelemetry's list of keys and typed values."""
    pairs = [one for one in as_objects(value) if one.keys() == {"key", "value"}]
    typed = {str(one["key"]): [*as_object(one["value"]).values(), one["value"]] for one in pairs}
    return as_object(value) or {key: values[0] for key, values in typed.items()}


def _dotted(path: str) -> str:
    return _BRACKETS.sub(lambda found: f".{found[1] or _EACH}", path)
