"""Holding one claim against another text: the same, contradicted, absent, or cannot tell.

The claim is lined up with the nearest part of the text, and what differs there is the evidence.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from askagain.comparing.identifiers import placeholders
from askagain.comparing.languages import is_foreign
from askagain.comparing.mentions import Mention, Mentions, mentions, mentions_of, opposite
from askagain.comparing.phrases import KINDS
from askagain.comparing.sources import Source, bare_keys, clauses_of, relations_in, tokens_of
from askagain.comparing.terms import same_term, stem
from askagain.reading.people import NICKNAMES
from askagain.reading.text import FILLERS, word_set

Verdict = Literal["same", "contradicted", "absent", "cannot tell"]

# Two things may change places around these.
_EITHER_WAY = word_set("and or , ; : ( is was are were with und et y e и 和 与 是 と")
_IDLE = FILLERS - {"to", "from", "and", "or"} | word_set(", ; : ( also just please simply")
_MOST_VALUES = 30  # of a clause
# How alike two clauses must be for a value in one to stand in the place of a value in the other.
_ALIKE = {"number": 0.4, "name": 0.7}


class Match(NamedTuple):
    verdict: Verdict
    missing: tuple[Mention, ...] = ()  # the claim's mentions that the text lacks, or contradicts
    unread: bool = False  # they differ in a language whose denials we do not know


def match(claim: str, source: Source, question: str = "") -> Match:
    ours = mentions(claim)
    if placeholders(claim, question):
        return Match("contradicted", tuple(m for m in ours.values() if m.kind != "word"))
    if claim in source.verbatim:
        return Match("same")
    if source.is_unrelated(claim):
        return Match("absent", tuple(ours.values()))
    missing = _missing(ours, source.mentions)
    nearest = next(iter(source.nearest(claim)), "")
    if replaced := tuple(_replaced(claim, source)):
        return Match("contradicted", tuple(dict.fromkeys((*replaced, *missing))))
    if nearest and (_is_denied(claim, nearest) or _is_reversed(claim, source)):
        return Match("contradicted", missing)
    if nearest and _differs_in_another_language(claim, nearest, question):
        return Match("cannot tell", missing, unread=True)
    if nearest and (_differs_in_one_place(claim, nearest) or _is_a_guess(claim, nearest)):
        return Match("cannot tell", missing)
    is_absent = any(m.kind != "word" for m in missing) or 2 * len(missing) > len(ours)
    return Match("absent" if is_absent else "same", missing)


def _missing(ours: dict[str, Mention], theirs: Mentions) -> tuple[Mention, ...]:
    """A given name before a surname, or a kind such as River, is no claim of its own."""
    missing, is_named = [], False
    for key, mention in reversed(ours.items()):
        is_there = theirs.has(key, mention)
        is_named = is_there or (is_named and mention.leads)
        if not is_there:
            is_minor = is_named or stem(mention.term) in KINDS
            missing.append(mention._replace(kind="word") if is_minor else mention)
    return tuple(reversed(missing))


def _replaced(claim: str, source: Source) -> Iterator[Mention]:
    """The values in whose place the source has another: a value belongs to its clause's words."""
    for clause in clauses_of(claim):
        values = [(k, m) for k, m in mentions(clause).items() if m.kind != "word" and not m.denied]
        for key, value in values[:_MOST_VALUES]:
            owners = bare_keys(clause) - {key}
            places = source.clauses.nearest(owners, 3) if owners else []
            texts = [source.clauses.texts[at] for at in places]
            if value.value and value.value.measure and not texts:
                # With no word in common, the unit is all that there is to go by.
                texts = source.clauses.holding(value.value, is_bare=not owners)
            if texts and _has_rival(key, value, clause, texts, source):
                yield value


def _has_rival(key: str, value: Mention, clause: str, nearest: list[str], source: Source) -> bool:
    ours, theirs = mentions_of(clause), mentions_of(nearest[0])
    owners = bare_keys(clause) - {key}
    shared = len(owners & bare_keys(nearest[0]))
    ties = (text for text in nearest if len(owners & bare_keys(text)) == shared)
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
    shared = bare_keys(claim) & bare_keys(nearest)
    return 2 * len(flipped) >= len(denied) > 0 and 2 * len(shared) >= min(len(ours), len(theirs))


def _is_reversed(claim: str, source: Source) -> bool:
    """Spain beat Italy, or Italy beat Spain."""
    ours = relations_in(claim)
    return any(
        (last, link, first) in source.relations and (last, link, first) not in ours
        for first, link, last in ours
        if (first, link, last) not in source.relations
        if _EITHER_WAY.isdisjoint(link) or "than" in link
    )


def _is_a_guess(claim: str, nearest: str) -> bool:
    """Whether the source has one of its values only beside another: "Oslo or Bergen"."""
    if " or " not in nearest or " or " in claim:
        return False
    said = set(tokens_of(claim))
    pairs = ((a, b) for a, link, b in relations_in(nearest) if link == ("or",))
    return any((a in said) != (b in said) for a, b in pairs)


def _differs_in_one_place(claim: str, nearest: str) -> bool:
    """One word for another in the same frame may be its synonym, or its opposite."""
    ours, theirs = ([t for t in tokens_of(text) if t not in _IDLE] for text in (claim, nearest))
    if min(len(ours), len(theirs)) < 2 or abs(len(ours) - len(theirs)) > 1:
        return False
    if len(ours) == len(theirs) > 2 and sorted(ours) == sorted(theirs):
        moved = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
        is_active = ("by" in tokens_of(claim)) == ("by" in tokens_of(nearest))
        is_swap = len(moved) == 2 and moved[1] - moved[0] > 1
        return is_swap and is_active and _EITHER_WAY.isdisjoint(tokens_of(claim))
    gone, come = set(ours) - set(theirs), set(theirs) - set(ours)
    if len(gone) != 1 or len(come) != 1:
        return False
    a, b = gone.pop(), come.pop()
    is_respelt = mentions(claim).keys() == mentions(nearest).keys() and min(a, b)[0].isdigit()
    is_initial = a.isalpha() and min(len(a), len(b)) == 1
    is_alike = is_respelt or is_initial or same_term(a, b, names=True)
    return ours.index(a) == theirs.index(b) and not is_alike


def _differs_in_another_language(claim: str, nearest: str, question: str) -> bool:
    """There, any word that only one of them has may be a denial."""
    ours, theirs = ([t for t in tokens_of(text) if t not in ",;:("] for text in (claim, nearest))
    differing = set(ours) ^ set(theirs)
    if not differing or len(set(ours) & set(theirs)) < 2 or min(len(ours), len(theirs)) < 3:
        return False
    # What the question holds is only repeated, unless it is slipped in between the same words.
    has_same_ends = (ours[0], ours[-1]) == (theirs[0], theirs[-1])
    is_slipped_in = has_same_ends and len(differing) <= 2
    is_new = is_slipped_in or not differing <= set(tokens_of(question))
    return is_new and is_foreign(f"{claim} {nearest}", question)
