"""Holding one claim against another text: the same, contradicted, absent, or cannot tell.

The claim is lined up with the nearest part of the text, and what differs there is the evidence.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel

from askagain.comparing.languages import is_foreign
from askagain.comparing.mentions import (
    Mention,
    Mentions,
    mentions,
    mentions_of,
    opposite,
    placeholders,
)
from askagain.comparing.terms import UNSPACED, same_term, stem, terms
from askagain.reading.people import NICKNAMES
from askagain.reading.text import FILLERS, WORD, fold, word_set

Verdict = Literal["same", "contradicted", "absent", "cannot tell"]

_CLAUSE_END = re.compile(r"[;，；、(]|,(?! ?\d{3,4}\b)(?= )| (?:and|but|while|whereas|und|et|y|и) ")
_TOKEN = re.compile(
    rf"(?={UNSPACED.pattern}).|\d+(?:[.,]\d+)*|{WORD}|[<>!=]=|(?<= )[-+*/](?= \w)|[<>≤≥,;:(]"
)
# Two things may change places around these.
_EITHER_WAY = word_set("and or , ; : ( is was are were with und et y e и 和 与 是 と")
_IDLE = FILLERS - {"to", "from", "and", "or"} | word_set(", ; : ( also just please simply")
_MOST_HOLDERS = 30  # A key that more clauses hold tells nothing of where to look.
_LONGEST_RELATION = 6
_FEW_CLAUSES = 4
_BEGINNING = 2  # letters, which all spellings of a word share
# How alike two clauses must be for a value in one to stand in the place of a value in the other.
_ALIKE = {"number": 0.4, "name": 0.7}


class Match(NamedTuple):
    verdict: Verdict
    missing: tuple[Mention, ...] = ()  # the claim's mentions that the text lacks, or contradicts
    nearest: str = ""
    unread: bool = False  # they differ in a language whose denials we do not know


class Parts:
    """Sentences or clauses, of which the nearest to a claim is found without a pass over all."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        self._keys = [_bare(mentions(text)) for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, keys in enumerate(self._keys):
            for key in keys:
                self._holders[key].append(place)

    def nearest(self, keys: Collection[str], count: int = 1) -> list[int]:
        """The places of those that share any of the keys, the likest first."""
        held = (self._holders.get(key, [])[:_MOST_HOLDERS] for key in keys)
        shared = Counter(place for places in held for place in places)
        return sorted(shared, key=lambda at: (-shared[at], len(self._keys[at]), at))[:count]

    def holding(self, measure: str) -> list[int]:
        """In a short text, those with a quantity of this kind."""
        held = (mentions(text).values() for text in self.texts if len(self.texts) <= _FEW_CLAUSES)
        return [
            at
            for at, each in enumerate(held)
            if any(m.value and m.value.measure == measure for m in each)
        ]


class Source:
    """What claims are held against, such as a sample."""

    def __init__(self, claims: Sequence[str]) -> None:
        self.claims, self.verbatim = claims, set(claims)
        self.beginnings = {term[:_BEGINNING] for claim in claims for term in terms(claim)}

    @cached_property
    def mentions(self) -> Mentions:
        return mentions_of(self.claims[0]) if len(self.claims) == 1 else Mentions(self.claims)

    @cached_property
    def sentences(self) -> Parts:
        return Parts(self.claims)

    @cached_property
    def clauses(self) -> Parts:
        return Parts([clause for claim in self.claims for clause in _clauses(claim)])

    @cached_property
    def relations(self) -> set[tuple[str, tuple[str, ...], str]]:
        return {relation for claim in self.claims for relation in _relations(claim)}

    def nearest(self, claim: str, count: int = 1) -> list[str]:
        """In its own order."""
        places = self.sentences.nearest(_bare(mentions(claim)), count)
        return [self.claims[place] for place in sorted(places)]


def match(claim: str, source: Source, question: str = "") -> Match:
    ours = mentions(claim)
    if placeholders(claim, question):
        return Match("contradicted", tuple(m for m in ours.values() if m.kind != "word"))
    if claim in source.verbatim:
        return Match("same", nearest=claim)
    if is_unrelated(claim, source):
        return Match("absent", tuple(ours.values()))
    missing = _missing(ours, source.mentions)
    nearest = next(iter(source.nearest(claim)), "")
    if replaced := tuple(_replaced(claim, source)):
        return Match("contradicted", tuple(dict.fromkeys((*replaced, *missing))), nearest)
    if nearest and (_is_denied(claim, nearest) or _is_reversed(claim, source)):
        return Match("contradicted", missing, nearest)
    if nearest and _differs_in_another_language(claim, nearest, question):
        return Match("cannot tell", missing, nearest, unread=True)
    if nearest and (_differs_in_one_place(claim, nearest) or _is_a_guess(claim, source)):
        return Match("cannot tell", missing, nearest)
    is_absent = any(m.kind != "word" for m in missing) or 2 * len(missing) > len(ours)
    return Match("absent" if is_absent else "same", missing, nearest)


def is_unrelated(claim: str, source: Source) -> bool:
    """Saves time, as most wrong answers are. A quantity may be the same in other units."""
    return claim.isascii() and not any(
        m.value or m.whole or m.term[:_BEGINNING] in source.beginnings or " " in m.term
        for m in mentions(claim).values()
    )


def _missing(ours: dict[str, Mention], theirs: Mentions) -> tuple[Mention, ...]:
    """A given name that is left out before a surname is no claim of its own."""
    found = [(mention, theirs.has(key, mention)) for key, mention in ours.items()]
    return tuple(
        mention._replace(kind="word") if mention.leads and next_is_there else mention
        for (mention, is_there), (_, next_is_there) in pairwise([*found, (None, False)])
        if mention and not is_there
    )


def _replaced(claim: str, source: Source) -> Iterator[Mention]:
    """The values in whose place the source has another: a value belongs to its clause's words."""
    for clause in _clauses(claim):
        ours = mentions(clause)
        values = [(key, m) for key, m in ours.items() if m.kind != "word" and not m.denied]
        for key, value in values[:_MOST_HOLDERS]:
            owners = _bare(ours) - {key}
            places = source.clauses.nearest(owners, 3) if owners else []
            if value.value and value.value.measure and not owners:
                places = source.clauses.holding(value.value.measure)
            texts = [source.clauses.texts[at] for at in places]
            if texts and _has_rival(key, value, clause, texts, source):
                yield value


def _has_rival(key: str, value: Mention, clause: str, nearest: list[str], source: Source) -> bool:
    ours, theirs, owners = (
        mentions_of(clause),
        mentions_of(nearest[0]),
        _bare(mentions(clause)) - {key},
    )
    shared = len(owners & _bare(theirs.by_key))
    ties = (text for text in nearest if len(owners & _bare(mentions(text))) == shared)
    if any(mentions_of(text).has(key, value) for text in ties):
        return False
    rivals = [
        other
        for other_key, other in theirs.by_key.items()
        if _are_rivals(value, other) and not other.denied and not ours.has(other_key, other)
    ]
    if not rivals:
        return False
    if value.value and any(o.value and o.value.measure and value.value.measure for o in rivals):
        shared += 1  # The unit, too, says that they are about one thing.
    likeness = shared / max(min(len(owners), len(theirs.by_key) - 1), 1)
    if value.kind == "name":
        likeness = shared / max(len(owners), len(theirs.by_key) - 1, 1)
    # What the source has elsewhere may only be told in another order.
    return likeness >= (1 if source.mentions.has(key, value) else _ALIKE[value.kind])


def _are_rivals(ours: Mention, theirs: Mention) -> bool:
    if ours.value and theirs.value:
        return ours.value.rivals(theirs.value)
    short, full = sorted((ours.term, theirs.term), key=len)
    is_short_form = (len(short) < 3 and full.startswith(short[0])) or NICKNAMES.get(short) == full
    return ours.kind == theirs.kind and ours.whole == theirs.whole and not is_short_form


def _is_denied(claim: str, nearest: str) -> bool:
    """Whether just one of the two denies most of what they share."""
    ours, theirs = mentions(claim), mentions(nearest)
    if any(m.denied for m in ours.values()) == any(m.denied for m in theirs.values()):
        return False
    flipped = [key for key in ours if key not in theirs and opposite(key) in theirs]
    denied = [key for key in (*ours, *theirs) if key.startswith("¬")]
    shared = _bare(ours) & _bare(theirs)
    return 2 * len(flipped) >= len(denied) > 0 and 2 * len(shared) >= min(len(ours), len(theirs))


def _is_reversed(claim: str, source: Source) -> bool:
    """Spain beat Italy, or Italy beat Spain."""
    ours = _relations(claim)
    return any(
        (last, link, first) in source.relations and (last, link, first) not in ours
        for first, link, last in ours
        if (first, link, last) not in source.relations
        if _EITHER_WAY.isdisjoint(link) or "than" in link
    )


def _is_a_guess(claim: str, source: Source) -> bool:
    """Whether the source has one of its values only beside another: "Oslo or Bergen"."""
    if not any(" or " in text for text in source.nearest(claim)) or " or " in claim:
        return False
    said = set(_tokens(claim))
    pairs = ((a, b) for a, link, b in _relations(source.nearest(claim)[0]) if link == ("or",))
    return any((a in said) != (b in said) for a, b in pairs)


def _differs_in_one_place(claim: str, nearest: str) -> bool:
    """One word for another in the same frame may be its synonym, or its opposite."""
    ours, theirs = ([t for t in _tokens(text) if t not in _IDLE] for text in (claim, nearest))
    if min(len(ours), len(theirs)) < 2 or abs(len(ours) - len(theirs)) > 1:
        return False
    if len(ours) == len(theirs) > 2 and sorted(ours) == sorted(theirs):
        moved = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
        is_active = ("by" in _tokens(claim)) == ("by" in _tokens(nearest))
        is_swap = len(moved) == 2 and moved[1] - moved[0] > 1
        return is_swap and is_active and _EITHER_WAY.isdisjoint(_tokens(claim))
    gone, come = set(ours) - set(theirs), set(theirs) - set(ours)
    if (
        len(gone) != 1
        or len(come) != 1
        or ours.index(a := gone.pop()) != theirs.index(b := come.pop())
    ):
        return False
    both = mentions(claim), mentions(nearest)
    is_respelt = both[0].keys() == both[1].keys() and (a[0].isdigit() or b[0].isdigit())
    return (
        not is_respelt and not same_term(a, b, names=True) and min(len(a), len(b)) > (a.isalpha())
    )


def _differs_in_another_language(claim: str, nearest: str, question: str) -> bool:
    """There, any word that only one of them has may be a denial."""
    ours, theirs = ([t for t in _tokens(text) if t not in ",;:("] for text in (claim, nearest))
    differing = set(ours) ^ set(theirs)
    if not differing or len(set(ours) & set(theirs)) < 2 or len(ours) + len(theirs) < 6:
        return False
    # What the question holds is only repeated, unless it is slipped in between the same words.
    is_slipped_in = Indel.distance(ours, theirs) <= 2 and (ours[0], ours[-1]) == (
        theirs[0],
        theirs[-1],
    )
    is_new = is_slipped_in or not differing <= set(_tokens(question))
    return is_new and min(len(ours), len(theirs)) > 2 and is_foreign(f"{claim} {nearest}", question)


@lru_cache(maxsize=4096)
def _relations(claim: str) -> frozenset[tuple[str, tuple[str, ...], str]]:
    """Each two names or numbers that follow each other, with the words between them."""
    written = [token for token in _TOKEN.findall(claim) if token.lower() not in ("the", "a", "an")]
    runs = [
        (is_value, tuple(stem(fold(token)) for token in run))
        for is_value, run in groupby(written, lambda t: t[0].isupper() or t[0].isdigit())
    ]
    return frozenset(
        (first[-1], link, last[-1])
        for (is_value, first), (_, link), (_, last) in zip(runs, runs[1:], runs[2:], strict=False)
        if is_value and len(link) <= _LONGEST_RELATION
    )


@lru_cache(maxsize=4096)
def _tokens(text: str) -> tuple[str, ...]:
    return tuple(map(stem, _TOKEN.findall(fold(text).replace("'", ""))))


@lru_cache(maxsize=4096)
def _clauses(claim: str) -> tuple[str, ...]:
    return tuple(clause.strip() for clause in _CLAUSE_END.split(claim) if clause.strip())


def _bare(keys: Collection[str]) -> set[str]:
    return {key.removeprefix("¬") for key in keys}
