"""A random sample of labels for the user to check, and the corrections that come back."""

import logging
from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.label_words import named_label
from askagain.inputs.tables import load_records
from askagain.inputs.text import clean, folded, quoted
from askagain.storage.files import PathLike

# `label` comes last: beside a `correction` column it holds the label that is being checked.
_VERDICT = {"verdict": ("correction", "corrected label", "corrected", "verdict", "label")}
_KEYS = {
    "item_id": ("item_id",),
    "text": ("text", "title", "item", "code", "answer"),
    "subject": ("subject", "topic", "question"),
}
_SET_UNKNOWN = "Some labels were set to unknown in `corrections`."
_NOT_A_FAIR_SAMPLE = (
    "Some corrected items are not a random sample of this model's. Fill in a copy of its "
    "labels_to_check.csv from the top, leaving no gap, or label all the unknown items."
)
_CORRECTED = "set in corrections"

log = logging.getLogger(__name__)


class Correction(NamedTuple):
    place: str
    key: tuple[str, ...]  # the item's id, or else its text and its subject
    label: str


def review_sample(
    items: pd.DataFrame, labels: pd.DataFrame, seed: int, size: int = 50
) -> pd.DataFrame:
    """The start of a random order, which grows by a row for each item that was corrected."""
    table = items.filter(["item_id", "subject", "text", "reply", "context"]).merge(
        labels[["item_id", "label", "evidence"]], on="item_id", validate="one_to_one"
    )
    corrected = table["evidence"].astype("str").str.startswith(_CORRECTED)
    # Filled in as before, so that a fresh copy carries on where the last one ended.
    table["correction"] = table["label"].where(corrected, "")
    return _shuffled(table, seed).head(size + corrected.sum()).reset_index(drop=True)


def _shuffled(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    """By item alone, so that correcting a label never changes the order."""
    return table.sort_values("item_id", key=lambda ids: ids.map(lambda one: fingerprint(seed, one)))


def read_corrections(path: PathLike) -> list[Correction]:
    corrections = []
    for place, row in load_records(path, _VERDICT, _KEYS):
        if not row["verdict"]:
            continue
        # "yes" or "correct" could be said of the item or of its old label, so neither is taken.
        if not (label := named_label(row["verdict"])):
            raise UserError(
                f"{path}, {place}: {quoted(row['verdict'])} is not a label. Write grounded, "
                "hallucinated or unknown, or leave the cell empty."
            )
        item_id, text, subject = (_key(row.get(name, "")) for name in _KEYS)
        if not item_id and not text:
            raise UserError(f"{path}, {place}: names no item. Give its item_id or its text.")
        corrections.append(Correction(place, (item_id,) if item_id else (text, subject), label))
    return corrections


def apply_corrections(
    labels: pd.DataFrame, items: pd.DataFrame, path: PathLike, seed: int = 0
) -> pd.DataFrame:
    verdicts = labels["item_id"].map(_verdicts(items, path))
    changed = verdicts.notna()
    if not changed.any():
        return labels
    # Below the first blank, a file may hold only the rows that the user disagreed with. A reply
    # that attempts no answer is outside the rate, so may be left blank.
    checked = changed & _unbroken(labels, changed | labels.get("not_attempted", False), seed)
    result = labels.assign(automatic_label=labels["label"], checked=checked)
    result.loc[changed, "label"] = verdicts[changed]
    result.loc[changed, "evidence"] = (
        f"{_CORRECTED}; was " + labels["label"] + ": " + labels["evidence"].fillna("")
    )[changed]
    known = result["label"] != "unknown"

    def settle(rows: pd.Series, note: str = "") -> None:
        result.loc[rows, "comparable"] = not note
        result.loc[rows, "note"] = note

    settle(changed & ~known, _SET_UNKNOWN)
    if (known | changed).all():
        # No item was left out for being hard to label.
        settle(known & (changed | ~result["comparable"]))
    else:
        # Items that the user picked, or that another model happened to name too, are no random
        # sample. The unbroken start of the random order is one.
        fair = _unbroken(labels, changed | result["comparable"], seed)
        settle(changed & known & ~result["comparable"] & ~fair, _NOT_A_FAIR_SAMPLE)
        settle(changed & known & fair)
    return result


def _unbroken(labels: pd.DataFrame, done: pd.Series, seed: int) -> pd.Series:
    """The rows from the top of the random order, up to the first that is not `done`."""
    return _shuffled(labels.assign(done=done), seed)["done"].cummin().reindex(labels.index)


def _verdicts(items: pd.DataFrame, path: PathLike) -> dict[str, str]:
    ids_by_key: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for item_id, subject, text in items[["item_id", "subject", "text"]].itertuples(index=False):
        for key in ((_key(item_id),), (_key(text), ""), (_key(text), _key(subject))):
            ids_by_key[key].append(item_id)
    chosen: dict[str, Correction] = {}
    unmatched = 0
    for row in read_corrections(path):
        ids = ids_by_key.get(row.key, [])
        unmatched += not ids
        for item_id in ids:
            earlier = chosen.setdefault(item_id, row)
            if earlier.label != row.label:
                raise UserError(
                    f"{path}, {row.place}: says {row.label}, but {earlier.place} says "
                    f"{earlier.label} of the same item. Delete one."
                )
    level = logging.WARNING if unmatched or not chosen else logging.INFO
    message = "%s: sets %d labels; %d rows match no item of this model and are ignored"
    log.log(level, message, path, len(chosen), unmatched)
    return {item_id: row.label for item_id, row in chosen.items()}


def _key(cell: str) -> str:
    # The apostrophe that keeps a cell from running as a formula survives some spreadsheets.
    return folded(clean(cell)).lstrip("' ")
