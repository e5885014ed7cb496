"""Reading what a task names as its subjects or its items."""

import pandas as pd

from askagain.config.tasks import Inputs
from askagain.inputs.items import read_items
from askagain.inputs.subjects import read_subjects


def load_subjects(inputs: Inputs) -> pd.DataFrame:
    return read_subjects(
        inputs.source,
        quiz=inputs.quiz,
        columns=inputs.columns.named("subject", "answer", "wrong", "choices"),
        sample=inputs.draw,
        limit=inputs.limit,
        seed=inputs.seed,
        key_is=inputs.key_is,
        show_choices=inputs.show_choices,
    )


def load_supplied(inputs: Inputs) -> pd.DataFrame:
    """The items of the first `limit` subjects, with a `label` column if the source has one."""
    items = read_items(
        inputs.source,
        columns=inputs.columns.named("subject", "text", "label"),
        citations=inputs.citations,
    )
    chosen = items["subject"].isin(items["subject"].unique()[: inputs.limit])
    return items[chosen].reset_index(drop=True)


def items_to_ask(inputs: Inputs) -> pd.DataFrame:
    """The supplied items without their labels, which asking must not see."""
    return load_supplied(inputs).drop(columns="label", errors="ignore")


def keys_by_item(items: pd.DataFrame, subjects: pd.DataFrame) -> dict[str, list[str]]:
    """A recording has a key for each item, since rows may share a question but not its answer."""
    by = "item_id" if "item_id" in subjects else "subject"
    keys = dict(zip(subjects[by], subjects["answers"], strict=True))
    return {i: list(keys.get(key, ())) for i, key in zip(items["item_id"], items[by], strict=True)}
