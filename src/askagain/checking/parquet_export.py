"""Rows with a user's own columns as Parquet, each column in the type that its values have."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from askagain.checking.exports import SPELT, Rows, flattened


def write_parquet(columns: Sequence[str], rows: Rows, draft: Path) -> None:
    arrays = {_typed(name): _arrow([row.get(name) for row in rows()]) for name in columns}
    pq.write_table(pa.table(arrays), draft)


def _arrow(values: list[Any]) -> pa.Array:
    """With the values' own type if they have one, else as text."""
    for floats in (True, False):
        with suppress(pa.ArrowException, OverflowError):
            array = pa.array(_typed(values, floats))
            lost = bool in map(type, values) and array.type != pa.bool_()  # true would become 1.0
            if not lost and "struct<>" not in str(array.type):  # which Parquet cannot store
                return array
    return pa.array(
        [None if one is None else _typed(str(flattened(one))) for one in values], "string"
    )


def _typed(value: Any, floats: bool = False) -> Any:
    """With `floats`, a decimal is a float if that has the same digits, as most in JSON have."""
    if isinstance(value, Mapping):
        return {_typed(str(key)): _typed(inner, floats) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_typed(inner, floats) for inner in value]
    if isinstance(value, pd.Timestamp):  # Arrow would take these two for microseconds
        return pa.scalar(value, pa.timestamp("ns", value.tz))
    if isinstance(value, pd.Timedelta):
        return pa.scalar(value, pa.duration("ns"))
    if floats and type(value) is Decimal and not value.compare_total(Decimal(str(float(value)))):
        return float(value)
    return value.encode(errors=SPELT).decode() if isinstance(value, str) else value
