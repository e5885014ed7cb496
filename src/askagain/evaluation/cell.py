"""Evaluate one model on one task. Only here do scores and labels meet."""

from collections.abc import Mapping, Sequence
from math import nan

import pandas as pd

from askagain.config.queries import Query
from askagain.config.tasks import THE_USER
from askagain.errors import UserError
from askagain.evaluation import audit
from askagain.evaluation.auc import auc_table
from askagain.evaluation.calibration import out_of_fold, reliability_table
from askagain.evaluation.comparisons import Aucs, detector_differences
from askagain.evaluation.curves import curve_table
from askagain.evaluation.detectors import Scores
from askagain.evaluation.joining import aligned, item_index
from askagain.evaluation.lineup import line_up
from askagain.evaluation.outcomes import Outcomes, outcome_columns
from askagain.evaluation.protocols import protocol_table
from askagain.evaluation.rate import GENERATION_COUNTS, rate_row, too_few_checks, without_labels
from askagain.evaluation.replies import fact_table, query_table
from askagain.evaluation.resampling import Bootstrap, clusters
from askagain.notes import Note, note_columns

_LABELS = ("grounded", "hallucinated", "unknown")
_MAY_BE_NULL = (*GENERATION_COUNTS, "n_questions")
_ABOUT_AN_ITEM = (
    *("subject", "context", "text", "label", "comparable", "evidence", "reply"),
    *("not_attempted", "answerable"),
)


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
    claims = (each.name for each in lineup.detectors if each.probability)
    probabilities = {(name, False): aucs.scores[name] for name in claims}
    subjects, own = clusters(counted), aucs.scores[lineup.own]
    probabilities[lineup.own, True] = out_of_fold(own, aucs.grounded, subjects, seed)

    # A question that was declined is neither right nor hallucinated.
    answers = labelled[~labelled["declined"]]
    rate = rate_row(labelled, generation, aucs.bootstrap, seed)
    repeats = audit.duplicates(rate["n_duplicates"] or 0, len(items))
    warnings = audit.unknown_labels(answers) if len(counted) else []
    few = audit.few_subjects(len(set(subjects))) if rate["resampled"] == "subjects" else None
    doubts = audit.self_graded(answers), audit.swayed(labelled)
    warnings += filter(None, [*doubts, *asking_notes, repeats, few])
    # Only a quiz's labeller can tell whether an answer was attempted.
    questions = labelled if "not_attempted" in labelled else labelled[:0]
    of_questions = Bootstrap(questions.reset_index(), seed, whole_population)
    rate |= outcome_columns(Outcomes.of(questions), of_questions)
    rate["items_by"] = items_by or model
    not_own = Note("not_own_items", f"the rate is not this model's: the items come from {items_by}")
    reason = without_labels(labelled)
    notes = [Note("no_rate", f"no rate: {reason}")] if reason else _rate_notes(answers, aucs)
    rate |= note_columns([not_own if items_by else None, *notes, *warnings])
    rate["whole_population"] = whole_population

    about = labelled.filter(_ABOUT_AN_ITEM)
    tables = {
        "auc": auc_table(lineup, aucs, probabilities, labelled, warnings),
        "rate": pd.DataFrame([rate]).astype(dict.fromkeys(_MAY_BE_NULL, "Int64")),
        "curves": curve_table(aucs, lineup.detectors),
        "reliability": reliability_table(probabilities, aucs),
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
    for column in items.filter(["subject", "context", "text", "reply"]):
        table[column] = items[column].set_axis(table.index).astype("str")
    words = ["label", "note", "evidence"]
    table[words] = table[words].astype("str").fillna("")
    table["comparable"] = table["comparable"].astype("boolean").fillna(False).astype(bool)
    outcomes = Outcomes.of(table)
    return table.assign(counted=outcomes.graded, declined=outcomes.declined)


def _rate_notes(labelled: pd.DataFrame, aucs: Aucs) -> list[Note | None]:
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
