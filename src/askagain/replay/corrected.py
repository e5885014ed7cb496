"""A recording as a live run would have stored it: our items, our labels and the raw replies."""

import ast
import re

import pandas as pd

from askagain.labelling.airports import label_airports
from askagain.labelling.answer_key import label_answers
from askagain.reading.lists import read_codes
from askagain.replay.recordings import Layout, RecordedQuery
from askagain.replay.rows import items_of, published_labels
from askagain.storage.tables import typed_table

_REPLIES = {"item_id": "str", "sample": "int64", "text": "str"}
_NOT_RECORDED = dict.fromkeys(("prompt_tokens", "reply_tokens", "seconds"), float("nan"))


def corrected_tables(rows: pd.DataFrame, layout: Layout) -> dict[str, pd.DataFrame]:
    """`items`, `generation`, `labels` and `replies/{query}`. A repeat keeps its first row."""
    subjects, texts = rows[layout.subject], rows[layout.item]
    # An item's text is never tidied, because the recorded replies are about that very text.
    usable = texts.map(_is_code if layout.codes else str.strip).astype(bool)
    keys = pd.DataFrame({"text": texts.str.casefold()})[usable]
    first = ~(keys if layout.distinct == "task" else keys.join(subjects)).duplicated()
    kept = first.reindex(rows.index, fill_value=False)
    items = items_of(subjects[kept], texts[kept])
    return {
        "items": items,
        "generation": _generation(subjects, texts, usable, kept),
        "labels": _labels(items, rows, layout),
        **{f"replies/{q.name}": _replies(items, rows, q, layout) for q in layout.queries},
    }


def _is_code(text: str) -> bool:
    return read_codes(text) == [text]


def _generation(
    subjects: pd.Series, texts: pd.Series, usable: pd.Series, kept: pd.Series
) -> pd.DataFrame:
    """One row for each recorded row, so that what was left out is counted."""
    columns = {
        "subject": subjects,
        "round": subjects.groupby(subjects).cumcount(),
        "text": texts,
        "outcome": usable.map({True: "answered", False: "unreadable"}),
        "n_items": kept.astype(int),
        "n_duplicates": (usable & ~kept).astype(int),
        "finish": pd.Series(index=texts.index, dtype="str"),
    }
    return pd.DataFrame(columns).assign(**_NOT_RECORDED)


def _labels(items: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    if layout.labeller == "airports":
        return label_airports(items, table=None, on_continent=False)
    if layout.labeller == "answer_key":
        answers = [[key] for key in rows[layout.key]]
        return label_answers(
            items, pd.DataFrame({"subject": rows[layout.subject], "answers": answers})
        )
    return published_labels(items, rows, layout)


def _replies(
    items: pd.DataFrame, rows: pd.DataFrame, query: RecordedQuery, layout: Layout
) -> pd.DataFrame:
    columns = [name for name in rows.columns if re.fullmatch(query.replies, name)]
    replies = []
    for item, cells in zip(items["item_id"], rows.loc[items.index, columns].values, strict=True):
        texts = ast.literal_eval(cells[0]) if query.listed else cells
        replies += [
            {"item_id": item, "sample": sample, "text": text.replace(layout.line_break, "\n")}
            for sample, text in enumerate(texts)
        ]
    table = typed_table(replies, _REPLIES)
    if query.offered:
        offered = rows.loc[items.index, query.offered].set_axis(items["item_id"])
        table["offered"] = table["item_id"].map(offered)
    unknown = pd.Series(index=table.index, dtype="str")
    return table.assign(finish=unknown, **_NOT_RECORDED, logprobs=unknown)
