"""Differences between models on one task: in hallucination rate, and in each detector's AUC."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from askagain.evaluation.comparisons import Pair, simultaneous
from askagain.evaluation.detectors import PROBABILITIES
from askagain.evaluation.resampling import Bootstrap, Estimate

Cell = Mapping[str, pd.DataFrame]
_Family = dict[tuple[str, str, str, bool], Pair]  # by measure, first, second, paired
_KEYS = {"task": "str", "measure": "str", "first": "str", "second": "str", "paired": "bool"}


def compare_models(cells: Sequence[Cell], seed: int = 0) -> pd.DataFrame:
    """First minus second, for every two models of a task. The verdict names the larger figure.

    A task's rates are one family of simultaneous intervals, and its AUCs another.
    """
    by_task: dict[str, dict[str, Cell]] = {}
    for cell in cells:
        model, task = cell["rate"].iloc[0][["model", "task"]]
        by_task.setdefault(task, {})[model] = cell
    parts = [_table("", {})]
    for task, by_model in sorted(by_task.items()):
        if len(by_model) > 1:
            parts += [_table(task, family) for family in _families(by_model, seed)]
    return pd.concat(parts, ignore_index=True)


def _table(task: str, family: _Family) -> pd.DataFrame:
    keys = pd.DataFrame([(task, *key) for key in family], columns=list(_KEYS)).astype(_KEYS)
    return keys.join(simultaneous(list(family.values())))


def _families(cells: Mapping[str, Cell], seed: int) -> tuple[_Family, _Family]:
    """All models' labelled items go under one bootstrap, which pairs whatever they share."""
    items = pd.concat([cell["detectors"] for cell in cells.values()], ignore_index=True)
    items = items[items["comparable"].astype(bool) & (items["label"] != "unknown")]
    grounded = (items["label"] == "grounded").to_numpy(bool)
    whole_population = all(cell["rate"]["whole_population"].all() for cell in cells.values())
    bootstrap = Bootstrap(items, seed, whole_population)
    rows = {m: (items["model"] == m).to_numpy(bool) for m in sorted(items["model"].unique())}

    @cache
    def auc(name: str, model: str, scored_by: str) -> Estimate | None:
        ids = items.loc[rows[scored_by] & items[name].notna(), "item_id"]
        score = items[name].where(rows[model] & items["item_id"].isin(ids))
        return bootstrap.auc(score.to_numpy(float), grounded)

    rate = {m: bootstrap.share(np.flatnonzero(own), ~grounded[own]) for m, own in rows.items()}
    rates: _Family = {}
    aucs: _Family = {}
    for first, second in combinations(rows, 2):
        ids = [set(cells[model]["detectors"]["item_id"]) for model in (first, second)]
        paired = ids[0] == ids[1]
        # A model that was examined on others' items has no rate of its own.
        if all(cells[model]["rate"]["items_by"].iloc[0] == model for model in (first, second)):
            rates["rate", first, second, paired] = rate[first], rate[second]
        for name in filter(_measures(cells[second]).__contains__, _measures(cells[first])):
            one = auc(name, first, second if paired else first)
            other = auc(name, second, first if paired else second)
            if one and other:
                aucs[name, first, second, paired] = one, other
    return rates, aucs


def _measures(cell: Cell) -> list[str]:
    auc = cell["auc"].dropna(subset="auc")
    of_the_model = auc["kind"].isin(["query", "ensemble"]) | auc["detector"].isin(PROBABILITIES)
    return auc.loc[of_the_model, "detector"].tolist()
