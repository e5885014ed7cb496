"""A user's log of answers, as the tables of a model entry with `recording`."""

import json
import logging
from dataclasses import replace
from typing import Any

import pandas as pd

from askagain.config.task_file import Columns
from askagain.errors import UserError
from askagain.inputs.label_words import says_the_opposite
from askagain.inputs.logs import LogRow, read_log
from askagain.inputs.text import one_line
from askagain.notes import counted
from askagain.replay.recorded import recorded_tables
from askagain.scoring.default import is_wordy

_NO_ANSWER = "(no answer)"
_ROLES = {"subject": "question", "text": "answer", "answer": "gold", "label": "correct"}
_NAMING = (
    "In a study, use the task's `columns` for that: `subject` is the question, `text` the "
    "model's answer, and `answer` the right one."
)

log = logging.getLogger(__name__)


def log_tables(
    file: str, query: str, limit: int | None = None, columns: Columns | None = None
) -> dict[str, pd.DataFrame]:
    """`items`, `generation`, `replies/{query}`, and for the labeller alone the `key`."""
    logged = read_rows(file, columns)
    wanted = set(list(dict.fromkeys(row.case.request_id for row in logged))[:limit])
    rows = pd.DataFrame([_item(row) for row in logged if row.case.request_id in wanted])
    rows = rows.astype(dict.fromkeys(("logprob", "logprob_sum", "p_true"), float))
    rows = rows.astype({"chat": "str", "context": "str"})
    usable, samples = pd.Series(True, index=rows.index), {query: rows.pop("samples")}
    tables = recorded_tables(rows["subject"], rows["text"], usable, samples, rows["identity"])
    # The label may stand on a repeat of the row that is kept.
    rows["correct"] = (
        rows.pop("correct").astype("boolean").groupby(rows["identity"]).transform("first")
    )
    kept = rows.loc[tables["items"].index]
    # The order of a log's rows says nothing about the model.
    items = tables["items"].assign(position=1, **kept.loc[:, "question":"wordy"])
    replies = tables[f"replies/{query}"]
    subjects = items.set_index("item_id")["subject"]
    replies["question"] = replies["item_id"].map(subjects).astype("str")
    key = items[["item_id", "subject"]].assign(**kept[["answers", "correct"]])
    return tables | {"items": items, "key": key}


def _item(row: LogRow) -> dict[str, Any]:
    case = row.case
    return {
        "subject": one_line(case.question or ""),
        "text": one_line(case.answer or "") or _NO_ANSWER,
        "question": case.question,
        "chat": json.dumps(vars(case.to_ask)) if case.to_ask else None,
        "context": case.context,
        "reply": case.answer,
        "logprob": case.mean_logprob,
        "logprob_sum": case.logprob,
        "p_true": case.p_true,
        "wordy": is_wordy(case),
        "samples": case.samples,
        "identity": row.identity,
        "answers": list(row.gold),
        "correct": row.correct,
    }


def read_rows(file: str, columns: Columns | None = None) -> list[LogRow]:
    named = columns.named(*_ROLES) if columns else {}
    roles = _ROLES | (
        {"label": "hallucinated"} if says_the_opposite(named.get("label", "")) else {}
    )
    try:
        rows = list(read_log(file, columns={roles[key]: named[key] for key in named}))
    except UserError as error:
        if "--column" not in str(error):
            raise
        raise UserError(f"{error} {_NAMING}") from None
    answered = [row for row in rows if row.case.answer is not None or not row.values.get("error")]
    if n_failed := len(rows) - len(answered):
        log.warning("%s: left out %s with an `error` and no answer", file, counted(n_failed, "row"))
    rows = answered
    # A request's key may stand in just one of its rows.
    keys = {row.case.request_id: row.gold for row in reversed(rows) if row.gold}
    rows = [replace(row, gold=row.gold or keys.get(row.case.request_id, ())) for row in rows]
    labels: dict[str, bool] = {}
    for row in rows:
        if not row.case.question or row.case.answer is None:
            raise UserError(
                f"{row.place}: a recording needs a question and an answer in each row. Fill "
                "them in, or score this file with `askagain check`."
            )
        if row.correct is not None and labels.setdefault(row.identity, row.correct) != row.correct:
            raise UserError(
                f"{row.place}: this answer stands above with the other label. Keep one, or add "
                "the `context` that tells them apart."
            )
    if not any(
        row.case.samples or row.case.context or row.case.logprob is not None for row in rows
    ):
        raise UserError(
            f"{file}: holds no samples to score its answers by. Add a `samples` column, or have "
            "a model examine them with `items:` in the task."
        )
    return rows
