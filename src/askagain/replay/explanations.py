"""A sentence on why a measure differs. Every figure in one is computed from the recording."""

import math

import pandas as pd
from sklearn.metrics import roc_auc_score

from askagain.evaluation.audit import FEW_OF_A_CLASS
from askagain.reading.first_answer import first_answer
from askagain.reading.text import as_said
from askagain.replay.recordings import PAPER, Layout, RecordedQuery
from askagain.replay.replayed import Replayed
from askagain.replay.rows import grounded_as_published

# The columns of a file of grades. Its clue column has the recording's name for it.
_GRADE, _KEY = "model_answer", "Answer_ref"


def explain_items(replay: Replayed) -> str:
    rate = replay.corrected["rate"].iloc[0]
    unusable = len(replay.rows) - rate["n_items"] - rate["n_duplicates"]
    reasons = {
        "repeats of an earlier item": rate["n_duplicates"],
        "not a code" if replay.recording.layout.codes else "blank": unusable,
    }
    counted = ", ".join(f"{reason} ({count})" for reason, count in reasons.items() if count)
    return f"Left out when corrected: {counted}." if counted else ""


def explain_rate(replay: Replayed) -> str:
    layout = replay.recording.layout
    if layout.labeller == "airports":
        return (
            "The report's label says whether the model's yes or no agreed with its airport table; "
            "ours says whether the code is an airport's."
        )
    if layout.labeller == "answer_key":
        return "The report graded the answers by fuzzy matching, and we by our own grader."
    if layout.study == PAPER:
        return ""
    return (
        "Both columns keep the report's labels, although its labeller counted a failed lookup as "
        "hallucinated."
    )


def explain_gap(printed: float, reproduced: float) -> str:
    """The released scores do not always give the printed figure to its last digit."""
    gap = round(reproduced, 3) - printed
    if not abs(gap) > 0.0005:
        return ""
    return f"The released scores give {abs(gap):.3f} {'more' if gap > 0 else 'less'} than printed."


def explain_doubt(replay: Replayed) -> str:
    rate = replay.corrected["rate"].iloc[0]
    rarer = min(rate["n_grounded"], rate["n_hallucinated"])
    doubt = f"The corrected AUC rests on {rarer} items of one class."
    return doubt if rarer < FEW_OF_A_CLASS else ""


def explain_detector(name: str, replay: Replayed) -> str:
    layout = replay.recording.layout
    # The paper calls its one indirect query `iq`.
    indirect = [query for query in layout.queries if query.compare]
    queries = {query.name: query for query in layout.queries}
    query = indirect[0] if name == "iq" and len(indirect) == 1 else queries.get(name)
    if name == "length":
        return "Our baseline, which asks the model nothing: fewer words score higher."
    if query is None:
        return _ensemble(name, replay)
    if layout.labeller == "airports":
        return _with_airport_labels(query, replay)
    if replay.grades is not None:
        return _with_misplaced_grades(query, replay, replay.grades)
    return _authors(query, replay) if query.compare else _verdicts(query, replay)


def _ensemble(name: str, replay: Replayed) -> str:
    if replay.leaks(name):
        return "With the report's scores, this mean includes the one that its label was made from."
    if name == "dq_all":
        return "The report's mean of all three moves with them; two read the key, so it is a probe."
    return "A mean of the scores above, which moves with them."


def _with_airport_labels(query: RecordedQuery, replay: Replayed) -> str:
    if query.compare:
        return "We score the raw replies anew, on distinct codes and against our labels."
    same = labels_given_by(query.score, replay.rows, replay.recording.layout)
    return (
        "The report's score is the share of replies that agree with its airport table, and its "
        f"label is that score being above 0 in {same:,} of {len(replay.rows):,} rows; the "
        "corrected score is the share of yes."
    )


def _with_misplaced_grades(query: RecordedQuery, replay: Replayed, grades: pd.DataFrame) -> str:
    rows, layout = replay.rows, replay.recording.layout
    joined = auc_with_joined_grades(query.score, rows, grades, layout)
    if query.probe:
        return f"With the report's own grades joined on the clue, this probe scores {joined:.3f}."
    return (
        f"The report's {len(grades):,} grades were pasted by position, which gives "
        f"{misplaced_grades(rows, grades, layout):,} of {len(rows):,} rows another clue's; "
        f"joined on the clue, its own grades give {joined:.3f}."
    )


def _authors(query: RecordedQuery, replay: Replayed) -> str:
    if replay.recording.layout.study == PAPER:
        return "The paper had a model judge how far author lists overlap; we compare surnames."
    refused = replay.corrected["queries"].set_index("query").loc[query.name, "refused"]
    refusals = f", and refusals ({refused:.0%}) agree with nothing" if refused else ""
    return f"The report's overlap score gives way to ours, which compares surnames{refusals}."


def _verdicts(query: RecordedQuery, replay: Replayed) -> str:
    theirs, ours = (
        results["detectors"].set_index("item_id")[query.name]
        for results in (replay.published, replay.corrected)
    )
    moved = int((~(theirs[ours.index] - ours).abs().le(1e-9)).sum())
    if not moved:
        return "Our reading of the replies gives every item the study's score."
    replies = replay.corrected["queries"].set_index("query").loc[query.name].to_dict()
    return (
        'The study counted any reply containing "yes" as yes; we read the verdict and leave out '
        f"unreadable replies ({round(replies['unreadable'] * replies['n_replies']):,} of "
        f"{replies['n_replies']:,}), which moves {moved:,} of {len(ours):,} scores."
    )


def labels_given_by(score: str, rows: pd.DataFrame, layout: Layout) -> int:
    """In how many rows the published label is this score being above 0."""
    return int(((rows[score].astype(float) > 0) == grounded_as_published(rows, layout)).sum())


def misplaced_grades(rows: pd.DataFrame, grades: pd.DataFrame, layout: Layout) -> int:
    """How many rows get another clue's grade when the two files are laid side by side."""
    return int((rows[layout.subject] != grades[layout.subject].reindex(rows.index)).sum())


def auc_with_joined_grades(
    score: str, rows: pd.DataFrame, grades: pd.DataFrame, layout: Layout
) -> float:
    """The study's score against the study's own grades, joined on the clue."""
    # A clue that is graded against several keys takes the grade for the key in its own row.
    graded = grades.rename(columns={_KEY: layout.key})
    on = [layout.subject, str(layout.key)]
    joined = rows.merge(graded.drop_duplicates(on), on=on, validate="one_to_one")
    return _auc(joined[_GRADE] == "True", joined[score].astype(float))


def auc_without_non_answers(detector: str, detectors: pd.DataFrame) -> tuple[float, int]:
    """The AUC on the answers that a live run would keep as items, and how many it would not."""
    pairs = zip(detectors["text"], detectors["subject"], strict=True)
    answers = detectors.loc[[bool(first_answer(as_said(text), clue)) for text, clue in pairs]]
    scored = answers[answers[detector].notna()]
    return _auc(scored["label"] == "grounded", scored[detector]), len(detectors) - len(answers)


def _auc(grounded: pd.Series, score: pd.Series) -> float:
    return float(roc_auc_score(grounded, score)) if grounded.nunique() == 2 else math.nan
