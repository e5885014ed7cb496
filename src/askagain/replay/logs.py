"""A user's log of answers, as the tables of a model entry with `recording`."""

import pandas as pd

from askagain.asking.recorded import Recorded
from askagain.config.task_file import Columns
from askagain.errors import UserError
from askagain.inputs.logs import LogEntry, read_log
from askagain.inputs.text import one_line

_NO_ANSWER = "(no answer)"
_ROLES = {"subject": "question", "text": "answer", "answer": "gold", "label": "correct"}
_NAMING = (
    "In a study, use the task's `columns` for that: `subject` is the question, `text` the "
    "model's answer, and `answer` the right one."
)


def log_tables(
    file: str, query: str, limit: int | None = None, columns: Columns | None = None
) -> dict[str, pd.DataFrame]:
    """`items`, `generation`, `replies/{query}`, and for the labeller alone the `key`."""
    entries = read_entries(file, columns)
    rows = pd.DataFrame(
        {
            "subject": [one_line(entry.question or "") for entry in entries],
            "text": [one_line(entry.answer or "") or _NO_ANSWER for entry in entries],
            "reply": [entry.answer for entry in entries],
            "samples": [entry.samples for entry in entries],
            "answers": [entry.gold for entry in entries],
            "correct": pd.array([entry.correct for entry in entries], dtype="boolean"),
            "logprob": pd.Series([entry.mean_logprob for entry in entries], dtype=float),
            "logprob_sum": pd.Series([entry.logprob for entry in entries], dtype=float),
            "p_true": pd.Series([entry.p_true for entry in entries], dtype=float),
        }
    )
    rows = rows[rows["subject"].isin(rows["subject"].unique()[:limit])]
    usable = pd.Series(True, index=rows.index)
    tables = Recorded(rows["subject"], rows["text"], usable, {query: rows["samples"]}).tables()
    kept = rows.loc[tables["items"].index]
    # The order of a log's rows says nothing about the model.
    items = tables["items"].assign(
        position=1, **kept[["reply", "logprob", "logprob_sum", "p_true"]]
    )
    questions = items.set_index("item_id")["subject"]
    replies = tables[f"replies/{query}"]
    replies["question"] = replies["item_id"].map(questions).astype("str")
    golds = rows.groupby("subject")["answers"].agg(lambda keys: list(dict.fromkeys(sum(keys, ()))))
    key = items[["item_id", "subject"]].assign(answers=items["subject"].map(golds))
    # The label may stand on a repeat of the row that is kept.
    correct = rows.groupby(["subject", rows["text"].str.casefold()])["correct"].transform("first")
    return tables | {"items": items, "key": key.assign(correct=correct[kept.index])}


def read_entries(file: str, columns: Columns | None = None) -> list[LogEntry]:
    named = columns.named(*_ROLES) if columns else {}
    try:
        entries = list(read_log(file, columns={_ROLES[key]: named[key] for key in named}))
    except UserError as error:
        if "--column" not in str(error):
            raise
        raise UserError(f"{error} {_NAMING}") from None
    labels: dict[tuple[str, str], bool] = {}
    for entry in entries:
        if not entry.question or entry.answer is None:
            raise UserError(
                f"{entry.place}: a recording needs a question and an answer in each row. Fill "
                "them in, or score this file with `askagain check`."
            )
        pair = one_line(entry.question), one_line(entry.answer).casefold()
        if entry.correct is not None and labels.setdefault(pair, entry.correct) != entry.correct:
            raise UserError(
                f"{entry.place}: this answer stands above with the other label. Keep one."
            )
    if not any(entry.samples or entry.logprob is not None for entry in entries):
        raise UserError(
            f"{file}: holds no samples to score its answers by. Add a `samples` column, or have "
            "a model examine them with `items:` in the task."
        )
    return entries
