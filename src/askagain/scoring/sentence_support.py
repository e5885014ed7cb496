"""How far the samples support each sentence of a passage."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from askagain.comparing.judges import SENTENCES_SHOWN, Judge, Pair
from askagain.comparing.mentions import Mention, Mentions
from askagain.comparing.sources import Source
from askagain.reading.reply import Reading, read
from askagain.scoring.claims import Findings, source_of, why_no_samples
from askagain.scoring.evidence import Evidence, SampleEvidence, Support

# The share of samples that a mention is credited with even if none has it.
_FLOOR = 0.05
_FLOOR_OF_A_WORD = 0.1
# A model that does not know its subject invents throughout, so the passage bears on each sentence.
_PASSAGE_SHARE = 0.5
_JUDGE_SHARE = 0.7
_SLOPE = 0.5
_NO_PROSE = "It states nothing."


def score_sentences(
    question: str | None,
    sentences: Sequence[str],
    samples: Sequence[str],
    judge: Judge | None = None,
) -> list[Support]:
    """One result for each sentence of one passage."""
    replies = [read(sample, question) for sample in samples]
    stated = [read(sentence, question) for sentence in sentences]
    no_samples, context = why_no_samples(replies), SENTENCES_SHOWN[judge.kind] if judge else 1
    alone = [
        Support(None, Evidence(unscored=unscored))
        if (unscored := no_samples if sentence.prose else sentence.why_unscored or _NO_PROSE)
        else _by_words(sentence, replies, question or "", context)
        for sentence in stated
    ]
    if judge:
        alone = _judged(stated, alone, replies, judge)
    logs = [math.log(score) for score, _ in alone if score is not None]
    passage = math.exp(fmean(logs)) if logs else 1.0
    return [
        Support(None if score is None else _in_passage(score, passage), evidence)
        for score, evidence in alone
    ]


def of_passage(sentences: Sequence[Support], samples: Sequence[SampleEvidence]) -> Support:
    """The mean of its sentences, but no more than the weakest allows."""
    scored = [sentence for sentence in sentences if sentence.score is not None]
    if not scored:
        return Support(None, Evidence(tuple(samples), unscored=_NO_PROSE))
    worst = min(scored, key=lambda sentence: (sentence.evidence.ceiling, sentence.score))
    by_sample = zip(*(sentence.evidence.samples for sentence in scored), strict=True)
    listed = tuple(
        sample._replace(support=_mean(one.support for one in each))
        for sample, each in zip(samples, by_sample, strict=True)
    )
    mean = _mean(sentence.score for sentence in scored) or 0
    return Support(_under(mean, worst.evidence.ceiling), replace(worst.evidence, samples=listed))


def _under(score: float, ceiling: float) -> float:
    """Scores that reach the ceiling keep their order."""
    return round(min(score, ceiling * (1 - _SLOPE + _SLOPE * score)), 12)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 12) if known else None


def _by_words(
    sentence: Reading, samples: Sequence[Reading], question: str, context: int
) -> Support:
    claim, ours = " ".join(sentence.prose), Mentions(sentence.prose).by_key
    findings = Findings(sentence.prose, samples, question)
    counted = [sample for sample in samples if sample.counts]
    found = {
        sample: {m for key, m in ours.items() if source_of(sample).mentions.find(key, m)}
        for sample in findings.matches
    }
    shares = {m: fmean(m in found[sample] for sample in counted) for m in ours.values()}
    total = sum(mention.weight for mention in shares)
    # A harmonic mean, since one invented year is enough to make a sentence false.
    score = total / sum(m.weight / _floored(share, m) for m, share in shares.items())

    nearest = {sample: source_of(sample).nearest(claim, context) for sample in found}
    listed = tuple(
        SampleEvidence(
            sample.text,
            " ".join(nearest.get(sample, ())) or sample.summary,
            round(min(sum(m.weight for m in found[sample]) / total, findings.left(sample)), 12)
            if sample.counts
            else None,
        )
        for sample in samples
    )
    best = Source([text for texts in nearest.values() for text in texts]).nearest(claim)
    evidence = Evidence(listed, findings.doubts(), next(iter(best), None), ceiling=findings.ceiling)
    return Support(min(score, findings.ceiling), evidence)


def _floored(share: float, mention: Mention | None = None) -> float:
    floor = _FLOOR_OF_A_WORD if mention and mention.kind == "word" else _FLOOR
    return floor + (1 - floor) * share


def _judged(
    sentences: Sequence[Reading], by_words: list[Support], replies: Sequence[Reading], judge: Judge
) -> list[Support]:
    """The judge gets all of a passage's pairs at once, so that it can batch them."""
    pairs = {
        (row, column): Pair(sample.reading, sentence.summary)
        for row, (sentence, (_, evidence)) in enumerate(zip(sentences, by_words, strict=True))
        for column, sample in enumerate(evidence.samples)
        if replies[column].prose
    }
    weighed = judge.weigh("bears_out", list(pairs.values()))
    verdicts = {place: verdict.value for place, verdict in zip(pairs, weighed, strict=True)}
    results = []
    for row, (score, evidence) in enumerate(by_words):
        if score is not None:
            theirs = {c: verdicts[row, c] for c in range(len(replies)) if (row, c) in verdicts}
            evidence = evidence.judged(theirs)
            mean = fmean(s.support for s in evidence.samples if s.support is not None)
            score = score ** (1 - _JUDGE_SHARE) * _floored(mean) ** _JUDGE_SHARE
        results.append(Support(score, evidence))
    return results


def _in_passage(score: float, passage: float) -> float:
    share = _PASSAGE_SHARE * (1 - score)  # What every sample says stands, whatever is around it.
    blend = score ** (1 - share) * passage**share
    return max(0.0, round((blend - _FLOOR) / (1 - _FLOOR), 12))
