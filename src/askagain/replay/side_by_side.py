"""Published, reproduced and corrected figures in one table."""

import math

import pandas as pd

from askagain.evaluation.detectors import fixed_detectors
from askagain.replay import explanations
from askagain.replay.recordings import RATE, Recording
from askagain.replay.replayed import Replayed, Tables

FIGURES = ["published", "reproduced", "corrected"]
ITEMS = "items"

_INTERVALS = [f"{figure}_{end}" for figure in FIGURES[1:] for end in ("low", "high")]
_COLUMNS = ["study", "model", "task", "measure", *FIGURES, "explanation", *_INTERVALS, "leak"]


def side_by_side(replays: list[Replayed]) -> pd.DataFrame:
    return pd.DataFrame([row for replay in replays for row in _rows(replay)], columns=_COLUMNS)


def _rows(replay: Replayed) -> list[dict[str, object]]:
    recording = replay.recording
    printed = recording.printed
    reproduced = _figures(replay.published, "reproduced")
    corrected = _figures(replay.corrected, "corrected")
    reasons = {ITEMS: explanations.explain_items(replay), RATE: explanations.explain_rate(replay)}
    for name in _detectors(recording):
        sentences = (
            explanations.explain_gap(printed.get(name, math.nan), reproduced[name]["reproduced"]),
            explanations.explain_detector(name, replay),
            explanations.explain_doubt(replay),
        )
        reasons[name] = " ".join(filter(None, sentences))
    rows: list[dict[str, object]] = [
        {
            "measure": measure,
            "published": printed.get(measure, math.nan),
            **reproduced[measure],
            **corrected[measure],
            "explanation": why,
            "leak": replay.leaks(measure),
        }
        for measure, why in reasons.items()
    ]
    if recording.layout.key:
        rows += [_answers_only(q.name, replay) for q in recording.layout.queries if not q.probe]
    about = {"study": recording.layout.study, "model": recording.model, "task": recording.task}
    return [about | row for row in rows]


def _figures(results: Tables, column: str) -> dict[str, dict[str, float]]:
    """By measure, the figure and the ends of its interval."""
    (rate,) = results["rate"].to_dict("records")
    rows = {row["detector"]: (row["auc"], row) for row in results["auc"].to_dict("records")}
    rows[RATE] = rate["rate"], rate
    return {ITEMS: {column: float(rate["n_items"])}} | {
        measure: {column: value, f"{column}_low": row["ci_low"], f"{column}_high": row["ci_high"]}
        for measure, (value, row) in rows.items()
    }


def _detectors(recording: Recording) -> list[str]:
    """Those that the studies show, each under one name, and the length baseline."""
    detectors = fixed_detectors({}, recording.roles)
    # A mean of one query is that query. The paper's name for its indirect one is `iq`.
    hidden = {
        each.members[0] if each.name == "iq" else each.name
        for each in detectors
        if len(each.members) == 1
    }
    hidden |= {f"iq+{query.name}" for query in recording.layout.queries}
    names = [each.name for each in detectors if each.name not in hidden]
    # The length of a code says nothing.
    return names if recording.layout.codes else [*names, "length"]


def _answers_only(name: str, replay: Replayed) -> dict[str, object]:
    auc, left_out = explanations.auc_without_non_answers(name, replay.corrected["detectors"])
    explanation = (
        f"A live run would also leave out the {left_out:,} recorded answers that hold none "
        "(placeholders, bare prices, preambles, refusals), which are unknown or wrong above."
    )
    measure = f"{name}, answers only"
    return {"measure": measure, "corrected": auc, "explanation": explanation, "leak": False}
