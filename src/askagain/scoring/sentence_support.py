"""How far the samples support each sentence of a passage."""

import math
from collections.abc import Sequence, Set
from statistics import fmean

from askagain.comparing.judges import SENTENCES_SHOWN, Judge, Pair
from askagain.comparing.mentions import Mention, Mentions, mentions
from askagain.scoring.evidence import Evidence, SampleEvidence, Support
from askagain.scoring.samples import Reply, doubts, read_reply, why_no_samples

# The share of samples that a mention is credited with even if none has it.
_FLOOR = 0.05
_FLOOR_OF_A_WORD = 0.1
# A model that does not know its subject invents throughout, so the passage bears on each sentence.
_PASSAGE_SHARE = 0.5
_JUDGE_SHARE = 0.7
_TYPICAL_MENTIONS = 10


def score_sentences(
    question: str | None,
    sentences: Sequence[str],
    samples: Sequence[str],
    judge: Judge | None = None,
) -> list[Support]:
    """One result for each sentence of one passage."""
    replies = [read_reply(sample, question) for sample in samples]
    stated = [_Sample(reply) for reply in replies]
    read = [read_reply(sentence, question) for sentence in sentences]
    no_samples = why_no_samples(replies)
    alone = [
        Support(None, Evidence(unscored=unscored))
        if (unscored := sentence.why_unscored or no_samples)
        else _by_words(sentence, stated, SENTENCES_SHOWN[judge.kind] if judge else 1)
        for sentence in read
    ]
    if judge:
        alone = _judged(read, alone, replies, judge)
    logs = [math.log(score) for score, _ in alone if score is not None]
    passage = math.exp(fmean(logs)) if logs else 1.0
    return [
        Support(None if score is None else _in_passage(score, passage), evidence)
        for score, evidence in alone
    ]


class _Sample:
    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.mentions = Mentions(reply.clauses)
        self._keys = [mentions(clause).keys() for clause in reply.clauses]

    def nearest(self, keys: Set[str], count: int) -> list[str]:
        """Its clauses that are most like these mentions, in its own order."""
        places = sorted(range(len(self._keys)), key=lambda i: -_closeness(keys, self._keys[i]))
        return [self.reply.clauses[place] for place in sorted(places[:count])]


def _closeness(ours: Set[str], theirs: Set[str]) -> float:
    return len(ours & theirs) / (len(theirs) + _TYPICAL_MENTIONS)


def _by_words(sentence: Reply, samples: Sequence[_Sample], context: int) -> Support:
    ours = Mentions(sentence.clauses).by_key
    found = [[m for key, m in ours.items() if sample.mentions.find(key, m)] for sample in samples]
    of = sum(sample.reply.counts for sample in samples)
    found_in = {mention: sum(mention in each for each in found) for mention in ours.values()}
    total = sum(mention.weight for mention in found_in)
    # A harmonic mean, since one invented year is enough to make a sentence false.
    score = total / sum(m.weight / _floored(count / of, m) for m, count in found_in.items())

    nearest = [sample.nearest(ours.keys(), context) for sample in samples]
    listed = tuple(
        SampleEvidence(
            sample.reply.text,
            " ".join(near) or sample.reply.reading,
            sum(mention.weight for mention in each) / total if sample.reply.counts else None,
        )
        for sample, near, each in zip(samples, nearest, found, strict=True)
    )
    candidates = [c for near in nearest for c in near if ours.keys() & mentions(c).keys()]
    best = max(candidates, key=lambda c: _closeness(ours.keys(), mentions(c).keys()), default=None)
    return Support(score, Evidence(listed, doubts(sentence.text, found_in, of), best))


def _floored(share: float, mention: Mention | None = None) -> float:
    floor = _FLOOR_OF_A_WORD if mention and mention.kind == "word" else _FLOOR
    return floor + (1 - floor) * share


def _judged(
    sentences: Sequence[Reply], by_words: list[Support], replies: Sequence[Reply], judge: Judge
) -> list[Support]:
    """The judge gets all of a passage's pairs at once, so that it can batch them."""
    pairs = {
        (row, column): Pair(sample.reading, sentence.reading)
        for row, (sentence, (_, evidence)) in enumerate(zip(sentences, by_words, strict=True))
        for column, sample in enumerate(evidence.samples)
        if replies[column].clauses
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
