"""Finding a task's labeller by name, and laying the user's own labels over its verdicts."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from askagain.config.labelling import Labelling
from askagain.config.tasks import Inputs
from askagain.inputs.sources import load_supplied
from askagain.labelling.airports import label_airports
from askagain.labelling.answer_key import label_answers
from askagain.labelling.corrections import apply_corrections
from askagain.labelling.reference_texts import label_sentences
from askagain.labelling.references import label_references
from askagain.labelling.truth_table import label_by_table
from askagain.labelling.users import label_by_function

_NO_LABEL = "no label was given: fill in the supplied items' `label` column, or use `corrections`"
_WHOSE = {
    "catalogues": "the catalogues' labels",
    "airports": "the airport table's labels",
    "answer_key": "our grader's labels",
    "reference": "the `grader` model's labels",
}
_NOT_LOGGED = "Some rows of the log have neither `correct` nor `gold`. Fill one in."


@dataclass(frozen=True)
class Context:
    """All that a labeller may see beside the items. It holds no score and no reply to a query."""

    settings: Labelling
    subjects: pd.DataFrame | None  # with the answer key
    supplied: Inputs | None
    cache: Path
    writer: str  # names this process's files in the cache
    online: bool
    seed: int
    judgements: pd.DataFrame | None = None  # the `grader` model's, on answers in doubt


def label_items(items: pd.DataFrame, context: Context) -> tuple[pd.DataFrame, float | None]:
    """The labels, and the time from which asking again could settle more of them."""
    settings, due = context.settings, None
    supplied = load_supplied(context.supplied) if context.supplied else None
    if supplied is not None and "label" in supplied:
        labels = _given(items, supplied.set_index("item_id")["label"])
    elif settings.labeller == "catalogues":
        labels, due = label_references(
            items,
            settings.catalogues,
            cache=context.cache,
            writer=context.writer,
            online=context.online,
            seed=context.seed,
        )
    else:
        labels = _at_once(items, context)
    if settings.corrections:
        labels = apply_corrections(labels, items, settings.corrections, context.seed)
    if "not_attempted" in labels:  # A correction may find an answer in the reply.
        labels["not_attempted"] &= labels["label"] == "unknown"
    return labels, due


def whose_labels(labels: pd.DataFrame, labeller: str) -> str:
    """To be said wherever a promise rests on them."""
    known = labels.loc[labels["label"] != "unknown", "evidence"].astype("str")
    users = known.str.startswith(("labelled in", "set in corrections"))
    whose = {"your labels" if own else _WHOSE.get(labeller, "your labels") for own in users}
    return " and ".join(sorted(whose, reverse=True))


def _at_once(items: pd.DataFrame, context: Context) -> pd.DataFrame:
    settings, key = context.settings, context.subjects
    match settings.labeller:
        case "airports":
            table = settings.airport_table
            return label_airports(items, table=table, on_continent=settings.on_continent)
        case "answer_key":
            labels = label_answers(items, key, context.judgements)
            return _as_logged(labels, key) if key is not None and "correct" in key else labels
        case "reference":
            return label_sentences(items, context.judgements)
        case "table" if truth := settings.truth:
            return label_by_table(items, file=truth.file, column=truth.column, facts=truth.facts)
        case "none":
            return _given(items, pd.Series("unknown", index=items["item_id"]))
    return label_by_function(items, settings.labeller)


def _as_logged(labels: pd.DataFrame, key: pd.DataFrame) -> pd.DataFrame:
    """Where a log says whether its answer is correct, that is the label."""
    in_log = key.set_index("item_id").reindex(labels["item_id"]).set_axis(labels.index)
    labels = labels.assign(note=labels["note"].where(in_log["answers"].map(len) > 0, _NOT_LOGGED))
    said = in_log["correct"].dropna().astype(bool)
    logged = labels.loc[said.index].assign(
        label=said.map({True: "grounded", False: "hallucinated"}),
        evidence="labelled in the log",
        comparable=True,
        note="",
        probability=said.astype(float),
    )
    return pd.concat([labels.drop(said.index), logged]).sort_index().astype(labels.dtypes)


def _given(items: pd.DataFrame, by_id: pd.Series) -> pd.DataFrame:
    label = items["item_id"].map(by_id).astype("str")
    known = label != "unknown"
    return items[["item_id"]].assign(
        label=label,
        evidence=known.map({True: "labelled in the supplied items", False: ""}).astype("str"),
        comparable=known,
        note=known.map({True: "", False: _NO_LABEL}).astype("str"),
    )
