"""The default formula on one answer: its support, its probability and P(True)."""

import math
from dataclasses import replace

from askagain.checking.assessment import Assessment, Sentence
from askagain.scoring import default
from askagain.scoring.method import Method
from askagain.scoring.samples import read_answer_first

LOGPROB, P_TRUE = SIGNALS = ("logprob", "p_true")


def signals_of(method: Method) -> tuple[str, ...]:
    return tuple(signal for signal in SIGNALS if signal in method.name.split("+"))


def with_signals(found: Assessment, logprob: float, p_true: float | None) -> Assessment:
    """NaN is a signal that the source offers but this answer lacks, which the formula allows."""
    name = "+".join([found.method.name, LOGPROB, *[P_TRUE] * (p_true is not None)])
    version = 1000 * default.VERSION + found.method.version
    method = replace(found.method, name=name, version=version)
    score, evidence, notes = found.score, found.evidence, found.notes
    # However sure the model is of a refusal, it is no answer.
    if not math.isnan(logprob) and not read_answer_first(found.answer, found.question).why_unscored:
        score = default.default_score(found.score, logprob, p_true)
        signals = [("token probability", math.exp(min(logprob, 0)))]
        if p_true is not None and not math.isnan(p_true):
            signals.append(("P(True)", p_true))
        evidence = replace(evidence, unscored=None, signals=tuple(signals))
        notes = tuple(note for note in notes if note.code != "no_score")
    sentences = found.sentences
    if found.score is None or all(sentence.method == found.method for sentence in sentences):
        sentences = (Sentence(found.answer, score, method, evidence),)
    return replace(
        found, score=score, method=method, evidence=evidence, sentences=sentences, notes=notes
    )
