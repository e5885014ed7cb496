"""The default formula on one answer: its support, its probability and P(True)."""

import math
from collections.abc import Mapping
from dataclasses import replace

from askagain.checking.assessment import Assessment, Sentence
from askagain.scoring import default
from askagain.scoring.method import Method
from askagain.scoring.samples import read_answer_first

# Each is a field of LogEntry and of Signals, and a column of a checked log.
LOGPROB, MEAN_LOGPROB, P_TRUE = SIGNALS = ("logprob", "mean_logprob", "p_true")
_PER_FORMULA = 1000  # a method's version holds the formula's, and below it the support's


def signals_of(method: Method) -> tuple[str, ...]:
    return tuple(signal for signal in SIGNALS if signal in method.name.split("+"))


def formula_of(method: Method) -> int:
    """The version of the formula that made such a score, if we have it, and else the newest."""
    first = method.version // _PER_FORMULA == default.FIRST_VERSION
    return default.FIRST_VERSION if first else default.VERSION


def with_signals(found: Assessment, offered: Mapping[str, float], formula: int) -> Assessment:
    """NaN is a signal that the source offers but this answer lacks, which the formula allows."""
    name = "+".join([found.method.name, *offered])
    method = replace(found.method, name=name, version=_PER_FORMULA * formula + found.method.version)
    score, evidence, notes = found.score, found.evidence, found.notes
    signals = default.Signals(math.nan if score is None else score, **offered)
    # However sure the model is of a refusal, it is no answer.
    if not (
        math.isnan(signals.logprob) or read_answer_first(found.answer, found.question).why_unscored
    ):
        score = default.default_score(signals, formula)
        shown = [("token probability", signals.probability)]
        if not math.isnan(signals.p_true):
            shown.append(("P(True)", signals.p_true))
        evidence = replace(evidence, unscored=None, signals=tuple(shown))
        notes = tuple(note for note in notes if note.code != "no_score")
    sentences = found.sentences
    if found.score is None or all(sentence.method == found.method for sentence in sentences):
        sentences = (Sentence(found.answer, score, method, evidence),)
    return replace(
        found, score=score, method=method, evidence=evidence, sentences=sentences, notes=notes
    )
