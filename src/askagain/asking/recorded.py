"""Replies that were recorded elsewhere, as the tables that a live run would have stored."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from askagain.identity import item_id
from askagain.storage.tables import typed_table

_REPLIES = {"item_id": "str", "sample": "int64", "text": "str"}
_NOT_RECORDED = dict.fromkeys(("prompt_tokens", "reply_tokens", "seconds"), float("nan"))


@dataclass(frozen=True)
class Recorded:
    """Series with one index: a row for each item that the model gave.

    Recorded replies belong to a row and not to a prompt, so no sampler is asked for them.
    """

    subjects: pd.Series
    texts: pd.Series  # never tidied, because the replies are about that very text
    usable: pd.Series  # whether the text is an item at all
    samples: Mapping[str, pd.Series]  # by query: each row's list of replies
    distinct: Literal["subject", "task"] = "subject"
    identities: pd.Series | None = None  # where more than these tells one item from another

    def tables(self) -> dict[str, pd.DataFrame]:
        """`items` (under the rows' index), `generation` and `replies/{query}`.

        A repeated item keeps its first row.
        """
        keys = pd.DataFrame({"text": self.texts.str.casefold()})
        if self.distinct == "subject":
            keys["subject"] = self.subjects
        keys["identity"] = self.identities
        kept = (~keys[self.usable].duplicated()).reindex(self.texts.index, fill_value=False)
        items = items_of(self.subjects[kept], self.texts[kept])
        replies = {f"replies/{name}": _replies(items, each) for name, each in self.samples.items()}
        return {"items": items, "generation": self._generation(kept), **replies}

    def _generation(self, kept: pd.Series) -> pd.DataFrame:
        """One row for each recorded row, so that what was left out is counted."""
        columns = {
            "subject": self.subjects,
            "round": self.subjects.groupby(self.subjects).cumcount(),
            "text": self.texts,
            "outcome": self.usable.map({True: "answered", False: "unreadable"}),
            "n_items": kept.astype(int),
            "n_duplicates": (self.usable & ~kept).astype(int),
            "finish": pd.Series(index=self.texts.index, dtype="str"),
        }
        return pd.DataFrame(columns).assign(**_NOT_RECORDED)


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
