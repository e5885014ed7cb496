"""The files of OpenAI's Batch API: its input, its output, or both in one, joined by `custom_id`."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

from askagain.inputs.cells import as_object, numeric
from askagain.inputs.formats.entries import Entry, Rows

ROW = "a line of the Batch API"

log = logging.getLogger(__name__)


def fits(row: Mapping[str, Any]) -> bool:
    has_id = isinstance(row.get("custom_id"), str)
    is_output = "status_code" in as_object(row.get("response"))
    has_failed = row.get("error") and not row.get("response") and "request" not in row
    return has_id and bool("body" in row or is_output or has_failed)


def entries(name: str, rows: Rows) -> Iterator[Entry]:
    asked, answered = set[str](), set[str]()
    for place, row in rows:
        columns = {key: value for key, value in row.items() if key not in ("body", "method", "url")}
        if is_input := "body" in row:
            columns["request"] = row["body"]
        else:
            response = as_object(row.get("response"))
            body, status = as_object(response.get("body")), numeric(response.get("status_code"))
            error = row.get("error") or body.get("error") or (status != 200 and f"HTTP {status}")
            columns |= {"response": None if error else body, "error": error or None}
        (asked if is_input else answered).add(row["custom_id"])
        yield Entry(place, row["custom_id"], is_input, columns)
    if n_alone := len(answered - asked):
        log.warning(
            "%s: %s of its replies lack their requests, which the Batch API keeps in the batch's "
            "input file. Check both as one file: cat input.jsonl %s > both.jsonl",
            *(name, f"{n_alone:,}", name),
        )
