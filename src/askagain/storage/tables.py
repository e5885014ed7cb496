"""Result tables on disk: Parquet with a format stamp, and CSV that is safe in a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from askagain.errors import UserError
from askagain.identity import subject_key
from askagain.storage.files import PathLike, damaged, replacing, spreadsheet_text

FORMAT = 1
_STAMP = b"askagain_format"


def whole_reply(item: Mapping) -> str:
    """An item that was supplied has only its text."""
    return str(item["reply"] if isinstance(item.get("reply"), str) else item["text"])


def subject_keys(table: pd.DataFrame) -> pd.Series:
    rows = table.filter(["subject", "context"]).to_dict("records")
    return pd.Series(map(subject_key, rows), table.index, dtype="str")


def typed_table(rows: Sequence[Mapping[str, Any]], columns: Mapping[str, str]) -> pd.DataFrame:
    """A table with just these columns and types, even when it has no rows."""
    return pd.DataFrame(
        {name: pd.Series([row[name] for row in rows], dtype=kind) for name, kind in columns.items()}
    )


def write_parquet(table: pd.DataFrame, path: PathLike) -> None:
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    stamped = arrow.replace_schema_metadata({**arrow.schema.metadata, _STAMP: str(FORMAT)})
    with replacing(path) as draft:
        pq.write_table(stamped, draft, write_page_checksum=True)


def read_parquet(path: PathLike) -> pd.DataFrame:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            arrow = file.read()
        arrow.validate(full=True)
        table = arrow.to_pandas()
    except (FileNotFoundError, PermissionError) as error:
        raise UserError(f"{path}: cannot be read. Check the path and its permissions.") from error
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error
    if int((arrow.schema.metadata or {}).get(_STAMP, FORMAT)) > FORMAT:
        raise UserError(f"{path}: written by a newer askagain. Upgrade askagain to read it.")
    return table


def read_by_name(paths: Iterable[PathLike]) -> dict[str, pd.DataFrame]:
    return {Path(path).stem: read_parquet(path) for path in paths}


def read_by_entry(paths: Iterable[PathLike]) -> dict[str, dict[str, pd.DataFrame]]:
    """Files {model}/{task}/scores/{name}.parquet, by model and then by name."""
    tables: dict[str, dict[str, pd.DataFrame]] = {}
    for path in map(Path, paths):
        tables.setdefault(path.parts[-4], {})[path.stem] = read_parquet(path)
    return tables


def write_csv(table: pd.DataFrame, path: PathLike) -> None:
    """Write `table`, with an apostrophe before any text that a spreadsheet would run."""
    safe = table.rename(columns=spreadsheet_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].astype(object).map(spreadsheet_text)
    with replacing(path) as draft:
        # With CRLF as the line end, a lone carriage return in a cell is quoted too.
        safe.to_csv(draft, index=False, lineterminator="\r\n")
