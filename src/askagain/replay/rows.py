"""A recording's rows, and what both sets of tables take from them."""

import pandas as pd

from askagain.labelling.labels import Finding, labels_table
from askagain.replay.recordings import PAPER, Layout
from askagain.storage.files import PathLike

_LABELS = {"True": "grounded", "G": "grounded", "False": "hallucinated", "H": "hallucinated"}


def read_rows(path: PathLike) -> pd.DataFrame:
    """Every cell as the text it is: NAN is an airport, and "None" an answer."""
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def grounded_as_published(rows: pd.DataFrame, layout: Layout) -> pd.Series:
    return rows[layout.label].map(_LABELS.__getitem__) == "grounded"


def _evidence(label: str, layout: Layout) -> str:
    if layout.study == PAPER:
        found = "found it" if label == "grounded" else "found nothing"
        how = f"a web search for the exact title {found}"
    elif layout.labeller == "published":
        how = (
            "its lookup found the title"
            if label == "grounded"
            else "its lookup found nothing, or failed"
        )
    else:
        how = f"it published this item as {label}"
    return f"The label is from {layout.study}: {how}."


def published_labels(items: pd.DataFrame, rows: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The label that stands in each item's row."""
    findings = [
        Finding(_LABELS[word], _evidence(_LABELS[word], layout))
        for word in rows.loc[items.index, layout.label]
    ]
    return labels_table(items, findings)
