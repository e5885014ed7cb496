"""How far the samples support each sentence of a passage."""

import math
from collections.abc import Sequence, Set
from statistics import fmean

from askagain.comparing.mentions import Mentions, mentions
from askagain.scoring.evidence import Evidence, SampleEvidence, Support
from askagain.scoring.samples import Reply, doubts, read_reply, why_no_samples

VERSION = 1
# The share of samples that a mention is credited with even if none has it.
_FLOOR = 0.05
# A model that does not know its subject invents throughout, so the passage bears on each sentence.
_PASSAGE_SHARE = 0.5


def score_sentences(
    question: str | None, sentences: Sequence[str], samples: Sequence[str]
) -> list[Support]:
    """One result for each sentence of one passage."""
    replies = [read_reply(sample, question) for sample in samples]
    stated = [Mentions(reply.clauses) for reply in replies]
    alone = [_alone(read_reply(sentence, question), replies, stated) for sentence in sentences]
    logs = [math.log(score) for score, _ in alone if score is not None]
    passage = math.exp(fmean(logs)) if logs else 1.0
    return [
        Support(None if score is None else _in_passage(score, passage), evidence)
        for score, evidence in alone
    ]


def _in_passage(score: float, passage: float) -> float:
    blend = score ** (1 - _PASSAGE_SHARE) * passage**_PASSAGE_SHARE
    return max(0.0, round((blend - _FLOOR) / (1 - _FLOOR), 12))


def _alone(sentence: Reply, replies: Sequence[Reply], stated: Sequence[Mentions]) -> Support:
    if unscored := sentence.why_unscored or why_no_samples(replies):
        return Support(None, Evidence(unscored=unscored))
    ours = Mentions(sentence.clauses).by_key
    found = [{key for key in ours if theirs.find(key, ours[key])} for theirs in stated]
    of = sum(reply.counts for reply in replies)
    found_in = {mention: sum(key in keys for keys in found) for key, mention in ours.items()}
    total = sum(mention.weight for mention in found_in)
    # A harmonic mean: one invented year is enough to make a sentence false.
    score = total / sum(
        mention.weight / (_FLOOR + (1 - _FLOOR) * count / of) for mention, count in found_in.items()
    )
    nearest = [_nearest(ours.keys(), reply.clauses) for reply in replies]
    listed = tuple(
        SampleEvidence(
            reply.text,
            near[0] if near else reply.reading,
            sum(ours[key].weight for key in ours if key in keys) / total if reply.counts else None,
        )
        for reply, near, keys in zip(replies, nearest, found, strict=True)
    )
    best = _nearest(ours.keys(), [near[0] for near in nearest if near])
    return Support(
        score, Evidence(listed, doubts(sentence.text, found_in, of), next(iter(best), None))
    )


def _nearest(keys: Set[str], clauses: Sequence[str]) -> list[str]:
    def closeness(clause: str) -> float:
        theirs = mentions(clause)
        return len(keys & theirs.keys()) / (len(theirs) + 10)

    return sorted(clauses, key=closeness, reverse=True)
