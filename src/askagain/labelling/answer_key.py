"""A quiz answer is grounded if its whole reply gives the key."""

from collections.abc import Mapping

import pandas as pd

from askagain.comparing.grades import MAY_DECLINE, Grade
from askagain.comparing.grading import grade, grade_unanswerable
from askagain.comparing.quantities import as_quantity
from askagain.inputs.sources import keys_by_item
from askagain.labelling.labels import Finding, labels_table
from askagain.reading.answers import final_answer
from askagain.reading.choices import choices_in
from askagain.storage.tables import subject_keys, whole_reply

_LABELS = {"correct": "grounded", "incorrect": "hallucinated"}
_UNSURE_ATTEMPT = "Some replies may be declining. Label them in the report, for `corrections`."
_JUDGED = "by the judge"
_NO_KEY = "Some questions are not in the answer key. Add them to the `subjects` file."
_IN_DOUBT = "Some answers are in doubt. Name a `grader` model, or settle them in `corrections`."
_UNREAD = "Some replies hold no answer that could be read. Read them in items.parquet."
_CUT_OFF = "Some replies were cut off before their answer. Raise the task's `generate.max_tokens`."


def label_answers(
    items: pd.DataFrame, subjects: pd.DataFrame, judgements: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`judgements` holds a judge's `verdict` on the items in doubt, and `own` if it made them."""
    keys = keys_by_item(items, subjects)
    judged = {} if judgements is None else judgements.set_index("item_id")["verdict"].to_dict()
    without = subject_keys(subjects)[~subjects["answerable"]] if "answerable" in subjects else []
    answerable = ~subject_keys(items).isin(without).to_numpy()
    rows = [
        (item, keys[item["item_id"]] if has_answer else None)
        for item, has_answer in zip(items.to_dict("records"), answerable, strict=True)
    ]
    grades = [_grade(item, key, judged.get(item["item_id"])) for item, key in rows]
    findings = [_finding(*row, graded) for row, graded in zip(rows, grades, strict=True)]
    labels = labels_table(items, findings).assign(
        probability=pd.Series([one.probability for one in grades], dtype=float),
        not_attempted=pd.Series([one.label == "not_attempted" for one in grades], dtype=bool),
    )
    if "answerable" in subjects:
        labels["answerable"] = answerable
    if judgements is not None:
        labels["self_graded"] = labels["item_id"].isin(judgements["item_id"][judgements["own"]])
    return labels


def _grade(item: Mapping, key: list[str] | None, verdict: str | None) -> Grade:
    """With no `key`, the question is unanswerable."""
    reply, question = whole_reply(item), item["subject"]
    graded = grade_unanswerable(reply, question) if key is None else grade(reply, key, question)
    if item.get("cut_off") and _is_unfinished(item, key or [""], graded):
        return Grade("unknown", graded.probability, "cut off")
    if graded.in_doubt and verdict in ("yes", "no"):
        # A judge errs too, so it moves the probability only half of the way.
        probability = (graded.probability + (verdict == "yes")) / 2
        return Grade("correct" if verdict == "yes" else "incorrect", probability, _JUDGED)
    return graded


def _is_unfinished(item: Mapping, key: list[str], graded: Grade) -> bool:
    """Whether a reply that was cut off may have been working towards its answer."""
    if not item.get("answered", True):
        return graded.label != "not_attempted"
    if graded.label != "incorrect":
        return False
    is_worked = as_quantity(key[0]) or choices_in(item["subject"])
    opens_with_answer = len(item["reply"].strip().partition("\n")[0].split()) < 4 and not (
        item["text"].endswith(":") or len(item["text"].split()) > 6
    )
    return bool(is_worked) and not opens_with_answer and not final_answer(item["reply"])


def _finding(item: Mapping, key: list[str] | None, graded: Grade) -> Finding:
    if key == []:
        return Finding("unknown", "no key for this question", _NO_KEY)
    is_plain = graded.label == "correct" and graded.reason != _JUDGED
    about = "key: " + " | ".join(key) if key else "unanswerable"
    evidence = about + ("" if is_plain else f" ({graded.reason})")
    note = _IN_DOUBT if graded.in_doubt else _CUT_OFF if item.get("cut_off") else _UNREAD
    note = _UNSURE_ATTEMPT if graded == MAY_DECLINE else note
    label = _LABELS.get(graded.label, "unknown")
    return Finding(label, evidence, note if graded.label == "unknown" else "")
