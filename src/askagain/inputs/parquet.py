"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from askagain.errors import UserError
from askagain.inputs import limits
from askagain.inputs.headers import PlacedCells, Wanted, distinct_names
from askagain.inputs.records import cell_text
from askagain.storage.files import PathLike

_BATCH_ROWS = 10_000


def parquet_records(wanted: Wanted) -> Iterator[PlacedCells]:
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
            # Texts that share their beginnings cannot be measured first, so few are read at once.
            shared = any("DELTA_BYTE_ARRAY" in one.encodings for one in chunks)
            for batch in file.iter_batches(32 if shared else _BATCH_ROWS, columns=needed):
                named = batch.rename_columns(distinct_names(headers)) if wanted.whole else batch
                for row in _parquet_rows(path, named, number + 1):
                    number += 1
                    cells = ((name, cell_text(row[key])) for name, key in picked.items())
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
        yield from batch.cast(pa.schema(map(_exact, batch.schema))).to_pylist()
    elif half := len(batch) // 2:
        yield from _parquet_rows(path, batch[:half], first)
        yield from _parquet_rows(path, batch[half:], first + half)
    else:
        raise UserError(f"{path}, row {first}: {limits.LONG_ROW}.")


def _exact(field: pa.Field) -> pa.Field:
    """Python's time of day has no nanoseconds, so such a column is read as text."""
    kind = field.type
    if kind == pa.time64("ns"):
        return field.with_type(pa.string())
    if "time64[ns]" not in str(kind):
        return field
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(_exact, kind)))
    if pa.types.is_map(kind):
        return field.with_type(pa.map_(_exact(kind.key_field), _exact(kind.item_field)))
    return field.with_type(pa.large_list(_exact(kind.value_field)))


def _unpacked_size(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if isinstance(array, pa.StructArray):
        return sum(map(_unpacked_size, array.flatten()))
    if isinstance(array, pa.MapArray):  # which cannot be flattened as it is
        array = array.cast(pa.list_(array.values.type))
    return _unpacked_size(array.flatten()) if pa.types.is_nested(array.type) else array.nbytes
