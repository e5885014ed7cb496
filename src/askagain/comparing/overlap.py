"""How far one reply bears out another, from what each adds to the question."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.mentions import Mention, Mentions, mentions, mentions_of
from askagain.comparing.sources import Source
from askagain.reading.answers import opening_word
from askagain.reading.choices import without_options

_ASIDE = re.compile(r"[;(]|, (?!\d)| (?:but|although|while|whereas|because|which|who) ")
_WANTS_NUMBER = re.compile(
    r"^when [^,]*$|\bhow (?:many|much|old|long|far)\b|\b(?:what|which) (?:year|age|date)\b", re.I
)
# One sentence, which neither offers its answer nor takes a yes or no.
_IS_OPEN = re.compile(r"(?!.*\b(?:which|or)\b)[^.:\n]*\b(?:what|who|where|when)\b[^.:\n]*", re.I)
_QUESTION_WINDOW, _MAX_MENTIONS = 600, 200
# A reply gives its answer first and details later, so weight falls with each mention and claim.
_PER_MENTION, _PER_CLAIM = 0.9, 0.6
# Against 1 for a mention that is shared. Leaving a thing out is mild; naming another is not.
_DETAIL_OMITTED, _OMITTED, _REPLACED = 0.15, 0.5, 4.0
_OPPOSED, _FEW_WORDS = 0.1, 4

Weights = Mapping[Mention, float]


class _Content(NamedTuple):
    """What a reply adds to the question."""

    whole: Weights
    lead: Weights  # the first new names and numbers, which are mostly the answer
    is_echo: bool


def overlap(answer: Source, sample: Source, question: str) -> float:
    """0..1: the geometric mean of the match of the answer's lead, and of all of it."""
    ours, theirs = _content(answer, question), _content(sample, question)
    missing = {
        m for m in ours.whole if not sample.mentions.holds(m, as_said=m.kind != "word" or m.opens)
    }
    extra = {m: weight for m, weight in theirs.whole.items() if not answer.mentions.holds(m)}
    if any(m.value and m.value.step > 1 and m not in missing for m in ours.lead):
        extra = {m: weight for m, weight in extra.items() if not m.value}  # It rounds theirs.
    rivals = {m: weight for m, weight in theirs.lead.items() if m in extra}
    lead = _tversky(ours.lead, missing, rivals, _OMITTED)
    if not lead and not (_has_value(theirs.lead) if _has_value(ours.lead) else rivals):
        lead = _OMITTED  # The answer was not the name of "an American photographer", or came later.
    elif rivals == theirs.lead and _has_value(rivals):
        lead *= _OPPOSED  # "Canberra. Sydney is larger" names Sydney, but gives another answer.
    whole = _tversky(ours.whole, missing, extra, _DETAIL_OMITTED)
    if len(ours.whole) > 2 * _FEW_WORDS:  # Among so much, its first names may be no answer.
        lead = max(lead, _OMITTED * whole)
    if rivals and not theirs.is_echo and ours.is_echo:
        lead *= _OPPOSED  # It only repeats the question, which the sample goes on to answer.
    return (lead * whole) ** 0.5


@lru_cache(maxsize=64)
def _content(reply: Source, question: str) -> _Content:
    question = question[-_QUESTION_WINDOW:]
    given = mentions_of(without_options(question))  # The choice among options is the answer.
    added = _weights(reply, given)
    whole = added or _weights(reply, Mentions([]))
    is_echo = not added and bool(_IS_OPEN.fullmatch(question))
    telling = (c for c in reply.claims if whole.keys() & mentions(c).values())
    claim = min(telling, key=lambda claim: claim.endswith(":"), default="")  # not a heading
    wants_name = not {"who", "whom", "which"}.isdisjoint(question.lower().split())
    for kinds in [("number",)] * bool(_WANTS_NUMBER.search(question)) + [("name", "number")]:
        for part in _ASIDE.split(claim):
            stated = [m for m in whole if not m.denied and mentions_of(part).holds(m)]
            new = [m for m in stated if m.kind in kinds]
            if "name" in kinds and (wants_name or not new):
                new += [m for m in stated if m.opens]  # A first word may be the name asked for.
            if new:
                return _Content(whole, {m: whole[m] for m in new}, is_echo)
    return _Content(whole, {m: whole[m] for m in mentions(claim).values() if m in whole}, is_echo)


def _weights(reply: Source, given: Mentions) -> Weights:
    weights: dict[Mention, float] = {}
    scale = 1.0
    for claim in reply.claims:
        before, verdict = len(weights), (opening_word(claim) or "").lower()
        for key, mention in mentions(claim).items():
            is_first = reply.mentions.by_key[key] == mention and mention not in weights
            is_first = is_first and mention.term != verdict  # which is no rival of a name
            if is_first and len(weights) < _MAX_MENTIONS and not given.find(key, mention):
                weights[mention] = scale * mention.weight
                scale *= _PER_MENTION**mention.weight
        scale *= _PER_CLAIM if len(weights) > before else 1
    return weights


def _has_value(weights: Weights) -> bool:
    return any(mention.kind != "word" or mention.opens for mention in weights)


def _tversky(ours: Weights, missing: set[Mention], extra: Weights, omitted: float) -> float:
    """The share that is there. A missing mention costs more if one of its kind stands instead."""
    lacking = {m: weight for m, weight in ours.items() if m in missing}
    # Among many plain words, one for another is mostly a paraphrase.
    of_words = _REPLACED if len(ours) <= _FEW_WORDS and all(m.kind == "word" for m in ours) else 1
    replaced = sum(
        min(sum(w for m, w in side.items() if m.kind == kind) for side in (lacking, extra)) * cost
        for kind, cost in {"name": _REPLACED, "number": _REPLACED, "word": of_words}.items()
    )
    shared = sum(weight for m, weight in ours.items() if m not in missing)
    return shared and shared / (shared + omitted * sum(lacking.values()) + replaced)
