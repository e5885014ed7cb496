"""Items and replies, packed for the page's item view.

A full grid has some 100 MB of replies. They travel as gzipped JSON in base64, in chunks that the
browser unpacks only when an item is opened. Base64 also has no character that could end a tag.
"""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from askagain.reporting.cells import Cell
from askagain.reporting.detectors import ids_of, readable_name
from askagain.reporting.grid import GROUPS, group_of
from askagain.reporting.wording import Row, is_set, known

_ITEMS_PER_CHUNK = 200


def pack_items(cell: Cell) -> tuple[str, list[str]]:
    """The index of the items, and the chunks of their replies."""
    items = cell.required("detectors")
    detectors = [row for row in cell.detectors if row["detector"] in items]
    own = [row for row in detectors if is_set(row.get("own"))]
    ranking = next(iter(own or [row for row in detectors if row["kind"] == "query"]), None)
    notes = _by_item(cell.optional("labels"), "note")
    published = _by_item(cell.published.required("labels"), "label") if cell.published else {}
    index = {
        "model": cell.model,
        "task": cell.task,
        "ranking": ranking and readable_name(ranking["detector"]),
        "detectors": [
            {
                "name": readable_name(row["detector"]),
                "ids": ids_of(row).split(" = "),
                "group": GROUPS[group_of(row)],
            }
            for row in detectors
        ],
        "chunkSize": _ITEMS_PER_CHUNK,
        "items": [
            _item(row, detectors, ranking)
            | {"note": notes.get(row["item_id"], ""), "published": published.get(row["item_id"])}
            for row in items.to_dict("records")
        ],
    }
    queries = [_asked(cell, row["query"]) for row in cell.queries]
    replies = [[asked[id_] for asked in queries if id_ in asked] for id_ in items["item_id"]]
    starts = range(0, len(replies), _ITEMS_PER_CHUNK)
    return _pack(index), [_pack(replies[start : start + _ITEMS_PER_CHUNK]) for start in starts]


def _item(row: Row, detectors: Sequence[Row], ranking: Row | None) -> dict[str, Any]:
    return {
        "id": row["item_id"],
        **{key: _text(row.get(key)) for key in ("subject", "text", "label", "evidence")},
        "reply": _text(row.get("reply")) if _text(row.get("reply")).strip() != row["text"] else "",
        "counted": row["label"] != "unknown" and bool(row.get("comparable", True)),
        "score": _score(row.get(ranking["detector"])) if ranking else None,
        "scores": [_score(row[detector["detector"]]) for detector in detectors],
    }


def _by_item(table: pd.DataFrame, column: str) -> dict[str, str]:
    if column not in table:
        return {}
    return dict(zip(table["item_id"], map(_text, table[column]), strict=True))


def _asked(cell: Cell, query: str) -> dict[str, dict[str, Any]]:
    """For each item, its question and its replies, as [text, how it was read, how it ended]."""
    table = cell.optional(f"replies/{query}")
    if table.empty:
        return {}
    # A recording holds no question, but it does hold the answer that a probe offered.
    names = ["item_id", "text", "finish", "question", "offered"]
    table = table.sort_values("sample").reindex(columns=names)
    asked: dict[str, dict[str, Any]] = {}
    columns = (table[name].astype("str").fillna("").tolist() for name in names)
    for item, text, finish, question, offered in zip(*columns, strict=True):
        if item not in asked:
            asked[item] = {"query": query, "question": question, "offered": offered, "replies": []}
        asked[item]["replies"].append([text, "", finish])

    scores = cell.optional(f"scores/{query}")
    if "readings" in scores:
        for item, readings in scores[["item_id", "readings"]].dropna().itertuples(index=False):
            # With any other count, a reading could land beside a reply that it is not about.
            if item in asked and len(readings) == len(asked[item]["replies"]):
                for reply, reading in zip(asked[item]["replies"], readings, strict=True):
                    reply[1] = _text(reading)
    return asked


def _text(value: Any) -> str:
    return str(value) if known(value) else ""


def _score(value: Any) -> float | None:
    return round(float(value), 4) if known(value) else None


def _pack(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()
