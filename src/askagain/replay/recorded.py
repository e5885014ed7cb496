"""Replies that were recorded elsewhere, as the tables that a live run would have stored."""

from collections.abc import Mapping

import pandas as pd

from askagain.identity import item_id
from askagain.storage.tables import typed_table

_REPLIES = {"item_id": "str", "sample": "int64", "text": "str"}
_NOT_RECORDED = dict.fromkeys(("prompt_tokens", "reply_tokens", "seconds"), float("nan"))


def recorded_tables(
    subjects: pd.Series,
    texts: pd.Series,
    usable: pd.Series,
    samples: Mapping[str, pd.Series],
    distinct_by: pd.Series | None,
) -> dict[str, pd.DataFrame]:
    """`items` (under the rows' index), `generation` and `replies/{query}`.

    The series have a row for each text that the model gave, and `samples` its replies by query.
    Texts are never tidied, since the replies are about that very text. A text that is not `usable`
    is no item, and one that is repeated with the same `distinct_by` keeps its first row.
    """
    keys = pd.DataFrame({"text": texts.str.casefold(), "by": distinct_by})
    kept = (~keys[usable].duplicated()).reindex(texts.index, fill_value=False)
    items = items_of(subjects[kept], texts[kept])
    # One row for each recorded row, so that what was left out is counted.
    generation = {
        "subject": subjects,
        "round": subjects.groupby(subjects).cumcount(),
        "text": texts,
        "outcome": usable.map({True: "answered", False: "unreadable"}),
        "n_items": kept.astype(int),
        "n_duplicates": (usable & ~kept).astype(int),
        "finish": pd.Series(index=texts.index, dtype="str"),
    }
    replies = {f"replies/{name}": _replies(items, each) for name, each in samples.items()}
    return {"items": items, "generation": pd.DataFrame(generation | _NOT_RECORDED), **replies}


def items_of(subjects: pd.Series, texts: pd.Series) -> pd.DataFrame:
    """An item for each row, under the row's index. A repeat gets an id of its own."""
    items = pd.DataFrame({"subject": subjects, "text": texts}, dtype="str")
    repeats = items.groupby(["subject", "text"]).cumcount()
    ids = [
        item_id(subject, text) + (f"-{repeat + 1}" if repeat else "")
        for subject, text, repeat in zip(subjects, texts, repeats, strict=True)
    ]
    items.insert(0, "item_id", pd.Series(ids, index=items.index, dtype="str"))
    items.insert(2, "position", items.groupby("subject").cumcount() + 1)
    return items.assign(logprob=float("nan"))


def _replies(items: pd.DataFrame, samples: pd.Series) -> pd.DataFrame:
    rows = [
        {"item_id": item, "sample": sample, "text": text}
        for item, texts in zip(items["item_id"], samples[items.index], strict=True)
        for sample, text in enumerate(texts)
    ]
    table = typed_table(rows, _REPLIES)
    unknown = pd.Series(index=table.index, dtype="str")
    return table.assign(finish=unknown, **_NOT_RECORDED, logprobs=unknown)
