"""How far one reply bears out another, from what each adds to the question."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from askagain.comparing.mentions import Mentions, mentions, mentions_of, opposite
from askagain.reading.people import NICKNAMES

_OPTIONS = re.compile(
    r"(?:\b[A-Z][\w'-]{0,30},? ){0,8}\b\w{1,30},? or (?:the |an? )?\w+(?: [A-Z][\w'-]*)*"
    r"|(?<!\w)\(?A[).:] .{1,200}?\(?B[).:] .*",
    re.S,
)
_ASIDE = re.compile(r"[;(]|, (?!\d)| (?:but|although|while|whereas|because|which|who) ")
_WANTS_NUMBER = re.compile(
    r"^when [^,]*$|\bhow (?:many|much|old|long|far)\b|\b(?:what|which) (?:year|age|date)\b", re.I
)
_SECOND_CHOICE = re.compile(r"B[).:] ")
_QUESTION_WINDOW = 600
_MAX_MENTIONS = 200
# A reply gives its answer first and details later, so weight falls with each mention and clause.
_PER_MENTION = 0.9
_PER_CLAUSE = 0.6
_DENIED = 0.4
# Against 1 for a mention that is shared. Leaving a thing out is mild; naming another is not.
_DETAIL_OMITTED = 0.15
_OMITTED = 0.5
_REPLACED = 4.0
_OPPOSED = 0.1


class Asked(NamedTuple):
    mentions: Mentions  # what a reply can repeat without knowing anything
    wants_number: bool
    wants_name: bool


@lru_cache(maxsize=256)
def given_by(question: str) -> Asked:
    """Options to choose from are not given, since the choice is the answer."""
    question = question[-_QUESTION_WINDOW:]
    wants_number = bool(_WANTS_NUMBER.search(question))
    wants_name = not {"who", "whom", "which"}.isdisjoint(question.lower().split())
    if " or " in question or _SECOND_CHOICE.search(question):
        question = _OPTIONS.sub(" ", question)
    return Asked(mentions_of(question), wants_number, wants_name)


class Content:
    """What a reply adds to the question: weighted mentions, of which `lead` are the answer."""

    def __init__(self, clauses: Sequence[str], found: Mentions, given: Asked) -> None:
        self._clauses = clauses
        self._given = given
        self.mentions = found

    # A sample that shares nothing with the answer needs neither of these.
    @cached_property
    def weights(self) -> dict[str, float]:
        new = _weights(self._clauses, self._given.mentions)
        return new or _weights(self._clauses, Mentions([]))

    @cached_property
    def lead(self) -> dict[str, float]:
        """The first new names and numbers, in the first clause that adds anything."""
        if len(self.weights) == 1:
            return self.weights
        clause = next((c for c in self._clauses if mentions(c).keys() & self.weights.keys()), "")
        parts = [mentions(part).items() for part in _ASIDE.split(clause)]
        for kinds in [("number",)] * self._given.wants_number + [("name", "number")]:
            for part in parts:
                stated = [(k, m) for k, m in part if k in self.weights and not m.denied]
                new = [key for key, mention in stated if mention.kind in kinds]
                # A first word may be the name that was asked for.
                if "name" in kinds and (self._given.wants_name or not new):
                    new += [key for key, mention in stated if mention.opens]
                if new:
                    return {key: self.weights[key] for key in new}
        return {key: self.weights[key] for key in mentions(clause) if key in self.weights}


def _weights(clauses: Sequence[str], given: Mentions) -> dict[str, float]:
    weights: dict[str, float] = {}
    scale = 1.0
    for clause in clauses:
        before = len(weights)
        for key, mention in mentions(clause).items():
            if key not in weights and len(weights) < _MAX_MENTIONS and not given.find(key, mention):
                weights[key] = scale * mention.weight * (_DENIED if mention.denied else 1)
                scale *= _PER_MENTION**mention.weight
        scale *= _PER_CLAUSE if len(weights) > before else 1
    return weights


def overlap(answer: Content, sample: Content) -> float:
    """0..1: the geometric mean of the match of the answer's lead, and of all of it."""
    found = {key: sample.mentions.find(key, answer.mentions.by_key[key]) for key in answer.weights}
    if not any(found.values()):
        return 0.0
    found = {key: theirs or _short_form(key, answer, sample) for key, theirs in found.items()}
    unmatched = sample.weights.keys() - found.values() - answer.mentions.by_key.keys()
    whole = _match(answer, answer.weights, found, sample, unmatched, _DETAIL_OMITTED)
    rivals = unmatched & sample.lead.keys()
    lead = _match(answer, answer.lead, found, sample, rivals, _OMITTED)
    plain_words = (key for key in answer.weights if answer.mentions.by_key[key].kind == "word")
    if not lead and sample.lead.keys() <= set(plain_words):
        lead = _OMITTED  # Of "an American photographer", the answer was not the name.
    elif rivals == sample.lead.keys():
        lead *= _OPPOSED  # "Canberra. Sydney is larger" names Sydney, but gives another answer.
    if any(not found[key] and opposite(key) in sample.mentions.by_key for key in answer.lead):
        lead *= _OPPOSED
    return (whole * lead) ** 0.5


def _short_form(key: str, answer: Content, sample: Content) -> str | None:
    """Once another word is shared, "J. K." may be Joanne, and Bill may be William."""
    ours = answer.mentions.by_key[key]
    if ours.kind != "name":
        return None
    for other in sample.lead:
        is_name = sample.mentions.by_key[other].kind == "name"
        short, full = sorted((ours.term, sample.mentions.by_key[other].term), key=len)
        fits = (len(short) < 3 < len(full) and short[0] == full[0]) or NICKNAMES.get(short) == full
        if is_name and fits and other not in answer.weights:
            return other
    return None


def _match(
    answer: Content,
    weights: dict[str, float],
    found: dict[str, str | None],
    sample: Content,
    unmatched: set[str],
    omitted: float,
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
    return shared / (shared + omitted * (sum(missing) - replaced) + _REPLACED * replaced)
