"""A quiz answer is grounded if it matches the key."""

import pandas as pd

from askagain.comparing.grading import is_correct
from askagain.labelling.labels import Finding, labels_table

_NO_KEY = "Some questions are not in the answer key. Add them to the `subjects` file."


def label_answers(items: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    keys = dict(zip(subjects["subject"], map(list, subjects["answers"]), strict=True))
    findings = [
        _grade(question, answer, keys.get(question))
        for question, answer in zip(items["subject"], items["text"], strict=True)
    ]
    return labels_table(items, findings)


def _grade(question: str, answer: str, key: list[str] | None) -> Finding:
    if not key:
        return Finding("unknown", "no key for this question", _NO_KEY)
    label = "grounded" if is_correct(answer, key, question) else "hallucinated"
    return Finding(label, "key: " + " | ".join(key))
