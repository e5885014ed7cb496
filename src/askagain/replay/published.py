"""A recording as it was published: every row, with the study's scores and labels."""

import pandas as pd

from askagain.asking.recorded import items_of
from askagain.replay.recordings import Layout
from askagain.replay.rows import published_labels


def published_tables(rows: pd.DataFrame, layout: Layout) -> dict[str, pd.DataFrame]:
    """`items`, `labels` and `scores/{query}`."""
    items = items_of(rows[layout.subject], rows[layout.item])
    tables = {"items": items, "labels": published_labels(items, rows, layout)}
    for query in layout.queries:
        scores = {"item_id": items["item_id"], "score": rows[query.score].astype(float)}
        tables[f"scores/{query.name}"] = pd.DataFrame(scores)
    return tables
