"""A recording as a live run would have stored it: our items, our labels and the raw replies."""

import ast
import re

import pandas as pd

from askagain.asking.recorded import Recorded
from askagain.labelling.airports import label_airports
from askagain.labelling.answer_key import label_answers
from askagain.reading.lists import read_codes
from askagain.replay.recordings import Layout, RecordedQuery
from askagain.replay.rows import published_labels


def corrected_tables(rows: pd.DataFrame, layout: Layout) -> dict[str, pd.DataFrame]:
    """`items`, `generation`, `labels` and `replies/{query}`."""
    texts = rows[layout.item]
    usable = texts.map(_is_code if layout.codes else str.strip).astype(bool)
    samples = {query.name: _samples(rows, query, layout) for query in layout.queries}
    tables = Recorded(rows[layout.subject], texts, usable, samples, layout.distinct).tables()
    items = tables["items"]
    for query in layout.queries:
        if query.offered:
            replies = tables[f"replies/{query.name}"]
            offered = rows.loc[items.index, query.offered].set_axis(items["item_id"])
            replies["offered"] = replies["item_id"].map(offered)
    return tables | {"labels": _labels(items, rows, layout)}


def _is_code(text: str) -> bool:
    return read_codes(text) == [text]


def _labels(items: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    if layout.labeller == "airports":
        return label_airports(items, table=None, on_continent=False)
    if layout.labeller == "answer_key":
        answers = [[key] for key in rows[layout.key]]
        return label_answers(
            items, pd.DataFrame({"subject": rows[layout.subject], "answers": answers})
        )
    return published_labels(items, rows, layout)


def _samples(rows: pd.DataFrame, query: RecordedQuery, layout: Layout) -> pd.Series:
    columns = [name for name in rows.columns if re.fullmatch(query.replies, name)]
    lists = (
        ast.literal_eval(cells[0]) if query.listed else cells for cells in rows[columns].values
    )
    texts = [[text.replace(layout.line_break, "\n") for text in each] for each in lists]
    return pd.Series(texts, index=rows.index, dtype=object)
