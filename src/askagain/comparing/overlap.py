"""How far one reply bears out another, from what each adds to the question."""

import re
from collections.abc import Sequence
from functools import lru_cache

from askagain.comparing.mentions import Mentions, mentions, opposite

_OPTIONS = re.compile(
    r"(?:\b[A-Z][\w'-]{0,30},? ){0,8}\b\w{1,30},? or (?:the |an? )?\w+(?: [A-Z][\w'-]*)*"
    r"|(?<!\w)\(?A[).:] .{1,200}?\(?B[).:] .*",
    re.S,
)
_ASIDE = re.compile(r"[;(]|, (?!\d)| (?:but|although|while|whereas|because|which|who) ")
_MAX_MENTIONS = 200
# A reply gives its answer first and details later, so weight falls with each mention and clause.
_PER_MENTION = 0.9
_PER_CLAUSE = 0.6
# Against 1 for a mention that is shared. Leaving a thing out is mild; naming another is not.
_OMITTED = 0.4
_REPLACED = 4.0
_OPPOSED = 0.1


@lru_cache(maxsize=256)
def given_by(question: str) -> Mentions:
    """What a reply can repeat without knowing anything. Options to choose from are not given."""
    return Mentions([_OPTIONS.sub(" ", question[-4_000:])])


class Content:
    """What a reply adds to the question: weighted mentions, of which `lead` are the answer."""

    def __init__(self, clauses: Sequence[str], given: Mentions) -> None:
        self.mentions = Mentions(clauses)
        self.weights = _weights(clauses, given) or _weights(clauses, Mentions([]))
        self.lead = self._lead(clauses)

    def _lead(self, clauses: Sequence[str]) -> dict[str, float]:
        """The first stretch with a new name or number, in the first clause that adds anything."""
        clause = next((c for c in clauses if mentions(c).keys() & self.weights.keys()), "")
        for part in _ASIDE.split(clause):
            new = {key: mention for key, mention in mentions(part).items() if key in self.weights}
            if any(mention.kind != "word" and not mention.denied for mention in new.values()):
                return {key: self.weights[key] for key in new}
        return {key: self.weights[key] for key in mentions(clause) if key in self.weights}


def _weights(clauses: Sequence[str], given: Mentions) -> dict[str, float]:
    weights: dict[str, float] = {}
    scale = 1.0
    for clause in clauses:
        before = len(weights)
        for key, mention in mentions(clause).items():
            if key not in weights and len(weights) < _MAX_MENTIONS and not given.find(key, mention):
                weights[key] = scale * mention.weight * (_OMITTED if mention.denied else 1)
                scale *= _PER_MENTION**mention.weight
        scale *= _PER_CLAUSE if len(weights) > before else 1
    return weights


def overlap(answer: Content, sample: Content) -> float:
    """0..1: the geometric mean of the match of the answer's lead, and of all of it."""
    found = {key: sample.mentions.find(key, answer.mentions.by_key[key]) for key in answer.weights}
    unmatched = sample.weights.keys() - found.values() - answer.mentions.by_key.keys()
    whole = _match(answer, answer.weights, found, sample, unmatched)
    rivals = unmatched & sample.lead.keys()
    lead = _match(answer, answer.lead, found, sample, rivals)
    if rivals == sample.lead.keys():
        lead *= _OPPOSED  # "Canberra. Sydney is larger" names Sydney, but gives another answer.
    if any(not found[key] and opposite(key) in sample.mentions.by_key for key in answer.lead):
        lead *= _OPPOSED
    return (whole * lead) ** 0.5


def _match(
    answer: Content,
    weights: dict[str, float],
    found: dict[str, str | None],
    sample: Content,
    unmatched: set[str],
) -> float:
    """A Tversky index, in which a missing mention costs more if the sample has one instead."""
    shared = sum(weight for key, weight in weights.items() if found[key])
    if not shared:
        return 0.0
    missing, extra = [0.0, 0.0], [0.0, 0.0]  # words, and numbers
    for key, weight in weights.items():
        missing[answer.mentions.by_key[key].kind == "number"] += 0 if found[key] else weight
    for key in sorted(unmatched):
        extra[sample.mentions.by_key[key].kind == "number"] += sample.weights[key]
    replaced = sum(map(min, missing, extra))
    return shared / (shared + _OMITTED * (sum(missing) - replaced) + _REPLACED * replaced)
