"""Detectors that are one and the same, such as a query and the mean of that query alone."""

import pandas as pd


def same_as(scores: pd.DataFrame, names: list[str]) -> dict[str, str]:
    """For each of `names` that scores every item as an earlier one does, the first such."""
    twins = {}
    for place, name in enumerate(names):
        same = (other for other in names[:place] if scores[other].equals(scores[name]))
        if scores[name].notna().any() and (original := next(same, None)):
            twins[name] = original
    return twins
