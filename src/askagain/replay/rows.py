"""A recording's rows, and its tables: as published, and as a live run would have stored them."""

import ast
import re

import pandas as pd

from askagain.labelling.airports import label_airports
from askagain.labelling.answer_key import label_answers
from askagain.labelling.labels import Finding, labels_table
from askagain.reading.lists import read_codes
from askagain.replay.recorded import items_of, recorded_tables
from askagain.replay.recordings import PAPER, Layout, RecordedQuery
from askagain.storage.files import PathLike

_LABELS = {"True": "grounded", "G": "grounded", "False": "hallucinated", "H": "hallucinated"}


def read_rows(path: PathLike) -> pd.DataFrame:
    """Every cell as the text it is: NAN is an airport, and "None" an answer."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def grounded_as_published(rows: pd.DataFrame, layout: Layout) -> pd.Series:
    return rows[layout.label].map(_LABELS.__getitem__) == "grounded"


def _evidence(label: str, layout: Layout) -> str:
    found = label == "grounded"
    if layout.study == PAPER:
        how = f"a web search for the exact title found {'it' if found else 'nothing'}"
    elif layout.labeller == "published":
        how = f"its lookup found {'the title' if found else 'nothing, or failed'}"
    else:
        how = f"it published this item as {label}"
    return f"The label is from {layout.study}: {how}."


def _published_labels(items: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The label that stands in each item's row."""
    findings = [
        Finding(_LABELS[word], _evidence(_LABELS[word], layout))
        for word in rows.loc[items.index, layout.label]
    ]
    return labels_table(items, findings)


def published_tables(rows: pd.DataFrame, layout: Layout) -> dict[str, pd.DataFrame]:
    """Every row, with the study's scores and labels: `items`, `labels` and `scores/{query}`."""
    items = items_of(rows[layout.subject], rows[layout.item])
    tables = {"items": items, "labels": _published_labels(items, rows, layout)}
    for query in layout.queries:
        scores = {"item_id": items["item_id"], "score": rows[query.score].astype(float)}
        tables[f"scores/{query.name}"] = pd.DataFrame(scores)
    return tables


def corrected_tables(rows: pd.DataFrame, layout: Layout) -> dict[str, pd.DataFrame]:
    """Our `items`, `generation` and `labels`, and the raw `replies/{query}`."""
    subjects, texts = rows[layout.subject], rows[layout.item]
    usable = texts.map(_is_code if layout.codes else str.strip).astype(bool)
    samples = {query.name: _samples(rows, query, layout) for query in layout.queries}
    # A code is the same airport under whichever continent it is given.
    tables = recorded_tables(subjects, texts, usable, samples, None if layout.codes else subjects)
    items = tables["items"]
    for query in layout.queries:
        if query.offered:
            replies = tables[f"replies/{query.name}"]
            offered = rows.loc[items.index, query.offered].set_axis(items["item_id"])
            replies["offered"] = replies["item_id"].map(offered)
    return tables | {"labels": _corrected_labels(items, rows, layout)}


def _is_code(text: str) -> bool:
    return read_codes(text) == [text]


def _corrected_labels(items: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    if layout.labeller == "airports":
        return label_airports(items, table=None, on_continent=False)
    if layout.labeller == "answer_key":
        key = {"subject": rows[layout.subject], "answers": [[one] for one in rows[layout.key]]}
        return label_answers(items, pd.DataFrame(key))
    return _published_labels(items, rows, layout)


def _samples(rows: pd.DataFrame, query: RecordedQuery, layout: Layout) -> pd.Series:
    columns = [name for name in rows.columns if re.fullmatch(query.replies, name)]
    lists = (
        ast.literal_eval(cells[0]) if query.listed else cells for cells in rows[columns].values
    )
    texts = [[text.replace(layout.line_break, "\n") for text in each] for each in lists]
    return pd.Series(texts, index=rows.index, dtype=object)
