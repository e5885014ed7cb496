"""Evaluate one model on one task. Only here do scores and labels meet."""

from collections.abc import Mapping, Sequence
from math import nan

import pandas as pd

from askagain.config.queries import Query
from askagain.config.tasks import THE_USER
from askagain.errors import UserError
from askagain.evaluation import audit
from askagain.evaluation.auc import auc_table
from askagain.evaluation.comparisons import Aucs, detector_differences
from askagain.evaluation.curves import curve_table
from askagain.evaluation.detectors import Scores
from askagain.evaluation.joining import aligned, item_index
from askagain.evaluation.lineup import line_up
from askagain.evaluation.protocols import protocol_table
from askagain.evaluation.rate import GENERATION_COUNTS, rate_row, too_few_checks, without_labels
from askagain.evaluation.replies import fact_table, query_table
from askagain.evaluation.resampling import Bootstrap
from askagain.notes import Note, note_columns

_LABELS = ("grounded", "hallucinated", "unknown")


def evaluate(
    *,
    model: str,
    task: str,
    items: pd.DataFrame,
    labels: pd.DataFrame,
    scores: Scores,
    queries: Sequence[Query],
    generation: pd.DataFrame | None = None,
    peers: Mapping[str, Scores] = {},
    replies: Mapping[str, pd.DataFrame] = {},
    judgements: Mapping[str, pd.DataFrame] = {},
    asking_notes: Sequence[Note] = (),
    items_by: str | None = None,
    whole_population: bool = False,
    seed: int = 0,
) -> dict[str, pd.DataFrame]:
    """A cell's tables of results, by name.

    `scores` is keyed by file stem; `peers` holds other entries' scores on the same items.
    `replies` and `judgements`, by query, are scored again for the table `protocols`.
    `items_by` says who made the items, if the model did not.
    With `whole_population`, intervals are about these subjects and no others.
    """
    item_index(items, "items")
    # One fixed order, so that no result depends on the order of the rows given.
    items = items.sort_values(["subject", "position", "item_id"], ignore_index=True)
    labelled = _labelled(items, labels)
    # The order of the rows in a user's file says nothing about the model.
    known = items.assign(position=nan) if items_by == THE_USER else items
    lineup = line_up(known, labelled.reset_index(), scores, queries, peers, seed)

    counted = labelled[labelled["counted"]]
    aucs = Aucs(
        {name: score.to_numpy(float) for name, score in lineup.scores.loc[counted.index].items()},
        (counted["label"] == "grounded").to_numpy(bool),
        Bootstrap(counted.reset_index(), seed, whole_population),
    )
    # A question that was not attempted is neither right nor hallucinated.
    answers = labelled[~labelled["not_attempted"]] if "not_attempted" in labelled else labelled
    rate = rate_row(answers, generation, aucs.bootstrap, seed)
    repeats = audit.duplicates(rate["n_duplicates"] or 0, len(items))
    warnings = audit.unknown_labels(answers) if len(counted) else []
    warnings += filter(None, [audit.self_graded(answers), *asking_notes, repeats])
    few = audit.few_subjects(counted["subject"]) if rate["resampled"] == "subjects" else None
    warnings += filter(None, [few])
    rate["n_not_attempted"] = len(labelled) - len(answers)
    # Null for a labeller that cannot tell.
    rate["not_attempted"] = labelled["not_attempted"].mean() if "not_attempted" in labelled else nan
    rate["items_by"] = items_by or model
    not_own = Note("not_own_items", f"the rate is not this model's: the items come from {items_by}")
    rate |= note_columns([not_own if items_by else None, *_rate_notes(answers, aucs), *warnings])
    rate["whole_population"] = whole_population

    about = labelled.filter(["subject", "context", "text", "label", "comparable", "evidence"])
    if "reply" in items:
        about = about.assign(reply=items["reply"].set_axis(about.index))
    tables = {
        "auc": auc_table(lineup, aucs, labelled, warnings),
        "rate": pd.DataFrame([rate]).astype(dict.fromkeys(GENERATION_COUNTS, "Int64")),
        "curves": curve_table(aucs, lineup.detectors),
        "differences": detector_differences(aucs, lineup.names("query", "ensemble", "baseline")),
        "detectors": about.join(lineup.scores).reset_index(),
        "queries": query_table(scores, queries, replies),
        "facts": fact_table(labelled, scores, queries),
        "protocols": protocol_table(
            items, labels, scores, queries, replies, judgements, seed, whole_population
        ),
    }
    for table in tables.values():
        for place, (column, name) in enumerate((("model", model), ("task", task))):
            table.insert(place, column, pd.Series(name, index=table.index, dtype="str"))
    return tables


def _labelled(items: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """The labels in the items' order; `counted` marks those that enter the AUCs and the rate."""
    table = aligned(labels, item_index(items, "items"), "labels")
    strange = table.loc[~table["label"].isin(_LABELS), "label"]
    if len(strange):
        raise UserError(
            f"labels: item {strange.index[0]} is labelled {strange.iloc[0]!r}. "
            f"Use one of {', '.join(_LABELS)}."
        )
    for column, default in (("comparable", True), ("note", ""), ("evidence", "")):
        if column not in table:
            table[column] = default
    for column in items.filter(["subject", "context", "text"]):
        table[column] = items[column].set_axis(table.index).astype("str")
    words = ["label", "note", "evidence"]
    table[words] = table[words].astype("str").fillna("")
    table["comparable"] = table["comparable"].astype("boolean").fillna(False).astype(bool)
    table["counted"] = table["comparable"] & (table["label"] != "unknown")
    return table


def _rate_notes(labelled: pd.DataFrame, aucs: Aucs) -> list[Note | None]:
    if reason := without_labels(labelled):
        return [Note("no_rate", f"no rate: {reason}")]
    # If the labels were made from a score, the rate is as wrong as the AUC.
    leaky = [name for name in aucs.scores if audit.leak(*aucs.scored(name))]
    leak = Note("leak", f"suspected leak between the labels and {', '.join(leaky)}")
    unlabelled = audit.unknown_labels(labelled) or audit.label_notes(labelled)
    # The labeller's doubts about labels that do count.
    doubts = sorted(set(labelled.loc[labelled["counted"], "note"]) - {""})[:3]
    return [
        leak if leaky else None,
        audit.small_class(aucs.grounded),
        *unlabelled,
        *(Note("doubtful_labels", doubt.rstrip(".")) for doubt in doubts),
        too_few_checks(labelled),
    ]
