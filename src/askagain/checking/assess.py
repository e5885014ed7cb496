"""How far to trust one answer, from samples that the caller already has."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Number
from statistics import fmean
from typing import Any, Protocol

from askagain.checking.assessment import Assessment, Sentence
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.notes import Note
from askagain.reading.sentences import split_sentences
from askagain.reading.statements import WINDOW, plain_text
from askagain.scoring import sentence_support, support
from askagain.scoring.evidence import REFUSAL, UNREADABLE, Evidence, SampleEvidence
from askagain.scoring.method import Method, Unit

_FEW_SAMPLES = 3
_LONGEST_PHRASE = 30


class Calibrated(Protocol):
    """What `assess` needs of a `Filter`, which is slow to import."""

    @property
    def unit(self) -> Unit: ...

    @property
    def caveats(self) -> tuple[Note, ...]: ...

    def verdict(self, score: float | None, method: Method) -> Any: ...


def assess(
    question: str | None,
    answer: str,
    samples: Iterable[str],
    *,
    sentences: Iterable[str] | None = None,
    filter: Calibrated | None = None,
    judge: str | Judge | None = None,
) -> Assessment:
    """Score `answer`, and each of its sentences, by how far `samples` support it.

    `samples` are further replies of the same model to the same prompt. `question` may be None for
    a passage. `sentences` replaces our own splitting. A `filter` adds probabilities and verdicts.
    `judge="nli"` also sees contradiction and paraphrase, and needs the `nli` extra.
    """
    question = _as_text(question, "question").strip() or None
    given = _as_list(samples, "samples")
    answer, texts = _as_text(answer, "answer"), _as_texts(given, "samples")
    # A null is a call that failed. Counted, it would pass a few samples for a filter's number.
    n_drawn = sum(not _is_null(sample) for sample in given)
    if filter is not None and not hasattr(filter, "verdict"):
        raise UserError("`filter` must be a Filter. Open a saved one with Filter.load(path).")
    if sentences is None:
        parts = split_sentences(plain_text(answer))
    else:
        parts = _as_texts(sentences, "sentences")
        answer = answer or " ".join(parts)

    if isinstance(judge, str):
        from askagain.comparing.nli import nli_judge

        judge = nli_judge(judge)
    elif judge is not None and not hasattr(judge, "bears_out"):
        raise UserError('`judge` must be "nli", "nli:MODEL" or Checker(model).as_judge().')
    whole = Method(_named("support", judge), support.VERSION, n_drawn)
    each = Method(_named("sentence_support", judge), sentence_support.VERSION, n_drawn, "sentence")
    if question is None:
        whole = replace(each, name=f"mean_{each.name}", unit="answer")
    is_passage = question is None and (len(parts) > 1 or len(answer) > _LONGEST_PHRASE)

    score, evidence = support.score_support(question, answer, texts, None if is_passage else judge)
    if (
        is_passage
        or len(parts) > 1
        or sentences is not None
        or (filter and filter.unit != "answer")
    ):
        results = sentence_support.score_sentences(question, parts, texts, judge)
        scored = tuple(
            Sentence(part, result.score, each, result.evidence)
            for part, result in zip(parts, results, strict=True)
        )
        if is_passage:
            score, evidence = _of_passage(scored, evidence)
    else:
        scored = tuple(Sentence(part, score, whole, evidence) for part in parts)
    notes = tuple(_notes(answer, evidence, scored))
    assessment = Assessment(question, answer, score, whole, evidence, scored, notes)
    return assessment if filter is None else with_verdicts(assessment, filter)


def _named(score: str, judge: Judge | None) -> str:
    return f"{score}+{judge.name}" if judge else score


def _of_passage(sentences: Sequence[Sentence], whole: Evidence) -> tuple[float | None, Evidence]:
    """With no question to answer, every sentence counts alike."""
    scored = [sentence for sentence in sentences if sentence.score is not None]
    if not scored:
        return None, replace(whole, unscored=whole.unscored or "It states nothing.")
    worst = min(scored, key=lambda sentence: sentence.score or 0)
    by_sample = zip(*(sentence.evidence.samples for sentence in scored), strict=True)
    samples = tuple(
        SampleEvidence(sample.text, sample.reading, _mean(one.support for one in each))
        for sample, each in zip(whole.samples, by_sample, strict=True)
    )
    return _mean(sentence.score for sentence in scored), replace(worst.evidence, samples=samples)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 12) if known else None


def with_verdicts(assessment: Assessment, filter: Calibrated) -> Assessment:
    def judged(sentence: Sentence) -> Sentence:
        verdict = filter.verdict(sentence.score, sentence.method)
        return replace(sentence, probability=verdict.probability, keep=verdict.keep)

    assessment = replace(assessment, notes=(*assessment.notes, *filter.caveats))
    if filter.unit == "sentence":
        sentences = tuple(map(judged, assessment.sentences))
        verdicts = [sentence.keep for sentence in sentences if sentence.score is not None]
        return replace(assessment, sentences=sentences, keep=bool(verdicts) and all(verdicts))
    verdict = filter.verdict(assessment.score, assessment.method)
    sentences = tuple(
        judged(sentence) if sentence.method == assessment.method else sentence
        for sentence in assessment.sentences
    )
    return replace(
        assessment, sentences=sentences, probability=verdict.probability, keep=verdict.keep
    )


def _notes(answer: str, evidence: Evidence, sentences: Sequence[Sentence]) -> Iterator[Note]:
    if evidence.unscored:
        yield Note("no_score", f"The answer has no score. {evidence.unscored}")
        return
    readings = [sample.reading for sample in evidence.samples]
    total, left_out = len(readings), sum(sample.support is None for sample in evidence.samples)
    if refusals := readings.count(REFUSAL):
        yield Note("refusals", f"{refusals} of {total} samples refuse, and so support nothing.")
    if left_out:
        yield Note(UNREADABLE, f"{left_out} of {total} samples state nothing, and are left out.")
    if total - left_out < _FEW_SAMPLES:
        yield Note("few_samples", "The score rests on fewer than 3 samples.")
    verdicts = [v for each in sentences for v in each.evidence.verdicts]
    if unread := verdicts.count(None):
        yield Note(
            "judge_unreadable",
            f"{unread} of the judge's {len(verdicts)} replies gave no verdict. The words decided.",
        )
    if total > 1 and len(answer) > 200 and all(s.text == answer for s in evidence.samples):
        yield Note(
            "identical_samples",
            "Every sample is a copy of this long answer, as at temperature 0 or from a cache. "
            "Such samples support any answer: draw them at a temperature near 1.",
        )
    if max(len(answer), *(len(sample.text) for sample in evidence.samples)) > WINDOW:
        yield Note("long_text", f"Only the first {WINDOW:,} characters of a reply are read.")


def _as_list(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise UserError(f"`{name}` must be a list of strings, not {type(values).__name__}.")
    return list(values)


def _as_texts(values: Any, name: str) -> list[str]:
    return [_as_text(value, f"{name}[{n}]") for n, value in enumerate(_as_list(values, name))]


def _is_null(value: Any) -> bool:
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"  # pandas is slow to import


def _as_text(value: Any, name: str) -> str:
    """A table's cell may hold a number, or nothing."""
    if isinstance(value, str):
        return str(value)
    if _is_null(value):
        return ""
    if isinstance(value, Number):
        return str(value)
    raise UserError(
        f"`{name}` must be a string, not {type(value).__name__}. Pass the reply's text."
    )
