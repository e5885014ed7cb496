"""Holding one claim against another text: the same, contradicted, absent, or cannot tell.

The claim is lined up with the nearest part of the text, and what differs there is the evidence.
"""

import re
from collections.abc import Container, Iterator
from itertools import takewhile, zip_longest
from typing import NamedTuple

from askagain.comparing.denied import is_denied
from askagain.comparing.identifiers import placeholders
from askagain.comparing.languages import is_foreign
from askagain.comparing.mentions import Mention, mentions, mentions_of
from askagain.comparing.opposites import IN_OR_OUT, OPPOSITES, UP_OR_DOWN, are_opposite
from askagain.comparing.phrases import is_short_for
from askagain.comparing.quantities import CLOCK
from askagain.comparing.short_answers import Verdict, is_short, match_answers
from askagain.comparing.sources import Source, bare_keys, clauses_of, relations_in, tokens_of
from askagain.comparing.terms import DAYS, KINDS, same_term, stem, stems
from askagain.reading.people import has_given_name
from askagain.reading.text import FILLERS, word_set

# Two things may change places around these.
_EITHER_WAY = word_set("and or , ; : ( is was are were with in on at und et y e и 和 与 是 と")
_IDLE = FILLERS - {"to", "from", "and", "or"} | word_set(", ; : ( also just please simply i we you")
# Of a stem. Only before an adjective does in- deny: not in "inform" or "improve".
_NEGATIVE = re.compile(
    r"(?:un|non|i[nmlr](?=\w+(?:bl|a[lrt]|[ae]nt|iv|ct|id|ur|et)$)|dis(?!play|co[uv]))(\w{3,})"
)
# What the word beside it shows to be a name, whose ending then counts.
_NAMED = re.compile(
    r"\b(?:[A-Z]\w+|version|section) v?(\d+\.\d*[1-9]0*)\b"
    r"|\b([A-Za-z]{3,})(?=`? (?:library|package|module)\b)"
    r"|\b(?:library|package|module) (?:called |named )?`?([a-z]{3,})\b"
)
_OPENS_WITH_A_NAME = re.compile("[A-Z][a-z]+ [a-z]")
_MOST_MENTIONS = 60  # of a clause
_FEW_CLAIMS = 2
# How alike two clauses must be for a value in one to stand in the place of a value in the other.
_ALIKE = {"number": 0.4, "name": 0.7}


class Match(NamedTuple):
    verdict: Verdict
    missing: tuple[Mention, ...] = ()  # the claim's mentions that the text lacks, or contradicts
    unread: bool = False  # they differ in a language whose denials we do not know


def match(claim: str, source: Source, question: str = "", as_prose: bool = False) -> Match:
    ours = mentions(claim)
    if placeholders(claim, question):
        return Match("contradicted", tuple(m for m in ours.values() if m.kind != "word"))
    if claim in source.places:
        return Match("same")
    are_short = not as_prose and is_short((claim,)) and is_short(source.claims)
    verdict = match_answers(claim, source.claims[0], question) if are_short else "absent"
    if source.lacks(claim):
        return Match(verdict, tuple(ours.values()))
    missing = _missing(ours, source, stems(source.claims[0]) if are_short else ())
    nearest = source.claims[0] if are_short else "".join(source.nearest(claim))
    if not are_short and (replaced := tuple(_replaced(claim, source))):
        return Match("contradicted", tuple(dict.fromkeys((*replaced, *missing))))
    if not are_short and (is_denied(claim, nearest, source) or _is_reversed(claim, source)):
        return Match("contradicted", missing)
    if not are_short and (opposed := _opposed(claim, nearest)):
        return Match(opposed, missing)
    if _differs_in_another_language(claim, nearest, question):
        return Match("cannot tell", missing, unread=True)
    if are_short:  # Mentions also see through the case endings of other languages.
        is_inflected = verdict == "absent" and ours.keys() == mentions(nearest).keys()
        return Match("same" if is_inflected else verdict, missing)
    # A first word may be a name, which a later clause shows to be another's: "..., and Tom did".
    parts = (nearest, *filter(_OPENS_WITH_A_NAME.match, clauses_of(nearest)[1:_MOST_MENTIONS]))
    if any(_differs_in_one_place(claim, part) for part in parts) or _is_a_guess(claim, nearest):
        return Match("cannot tell", missing)
    is_absent = any(m.kind != "word" for m in missing) or 2 * len(missing) > len(ours)
    return Match("absent" if is_absent else "same", missing)


def _missing(ours: dict[str, Mention], source: Source, seen: Container[str]) -> tuple[Mention, ...]:
    """A given name before a surname, or a kind such as River, is no claim of its own."""
    missing, is_named = [], False
    for key, mention in reversed(ours.items()):
        is_there = key in seen or (source.may_have(mention) and source.mentions.has(key, mention))
        is_named = is_there or (is_named and mention.leads)
        if not is_there:
            is_minor = is_named or stem(mention.term) in KINDS
            missing.append(mention._replace(kind="word") if is_minor else mention)
    return tuple(reversed(missing))


def _replaced(claim: str, source: Source) -> Iterator[Mention]:
    """The values in whose place the source has another: a value belongs to its clause's words."""
    for clause in clauses_of(claim):
        for key, found in list(mentions(clause).items())[:_MOST_MENTIONS]:
            value = mentions(claim).get(key, found) if found.opens else found
            is_opener = value.leads and claim.lower().startswith(value.term)  # "Open Settings"
            if value.kind == "word" or value.denied or (is_opener and not has_given_name(claim)):
                continue
            if value.measure and not source.mentions.has(key, value):
                # The unit says what the two are about, wherever they stand in like claims.
                near = source.nearest(claim) if source.claims[_FEW_CLAIMS:] else source.claims
                if any(m.measure for text in near for m in _rivals(value, claim, text)):
                    yield value
                    continue
            if _has_rival(key, value, clause, claim, source):
                yield value


def _has_rival(key: str, value: Mention, clause: str, claim: str, source: Source) -> bool:
    owners = bare_keys(clause) - {key}
    nearest = [t for t in source.clauses.nearest(owners, 3) if not _is_anothers(t, clause, claim)]
    shares = {text: len(owners & bare_keys(text)) for text in nearest}
    ties = [text for text in nearest if shares[text] == shares[nearest[0]]]
    if not ties or any(mentions_of(text).has(key, value) for text in ties):
        return False
    holding = (t for t in source.clauses.holding(key) if not _is_anothers(t, clause, claim))
    unowned = (text for text in holding if bare_keys(text) <= {key, *owners})
    # A name by itself may be a heading, but a number by itself says nothing of whose it is.
    if any(not value.value or t not in source.places or bare_keys(t) & owners for t in unowned):
        return False  # It stands there with no other owner, as in "between 2030 and 2050".
    sizes = len(owners), len(mentions(ties[0])) - 1
    shared, rivals = shares[ties[0]], _rivals(value, clause, ties[0])
    shared += bool(value.measure and any(m.measure for m in rivals))
    likeness = shared / max((max if value.kind == "name" else min)(sizes), 1)
    # What the source has elsewhere may only be told in another order.
    return bool(rivals) and likeness >= (source.mentions.has(key, value) or _ALIKE[value.kind])


def _is_anothers(text: str, clause: str, claim: str) -> bool:
    """Whether small words show that a like clause has another owner: check-out, and not check-in.

    They do if they are opposites, or if another clause of the claim has just the same words.
    """
    ours, theirs = _frame(clause), _frame(text)
    if ours == theirs or bare_keys(clause).isdisjoint(bare_keys(text) & {*theirs}):
        return False
    if theirs in map(_frame, clauses_of(claim)[:_MOST_MENTIONS]):
        return True
    said, other = set(ours) - {":"}, set(theirs)
    is_like = 2 * len(said & other) >= len(said)
    return is_like and are_opposite(said - other, other - said, [*OPPOSITES, IN_OR_OUT])


def _rivals(value: Mention, ours: str, theirs: str) -> list[Mention]:
    """What only they have, and could answer the same question as our value."""

    def is_rival(other: Mention) -> bool:
        if value.value and other.value:
            return value.value.rivals(other.value) or _frame(ours) == _frame(theirs)
        is_alike = value.kind == ("name" if other.opens else other.kind)
        is_alike = is_alike and (stem(value.term) in DAYS) == (stem(other.term) in DAYS)
        return is_alike and value.whole == other.whole and not is_short_for(value.term, other.term)

    stated = (m for m in mentions(theirs).values() if not m.denied and is_rival(m))
    return [mention for mention in stated if not mentions_of(ours).holds(mention)]


def _frame(text: str) -> list[str]:
    """Between the same words, even what looks like a year is a rival of a count."""
    return [token for token in tokens_of(text) if not token[0].isdigit() and token not in CLOCK]


def _opposed(claim: str, nearest: str) -> Verdict | None:
    """Of like claims, one of which has the opposite of the other's word."""
    said, other = bare_keys(claim), bare_keys(nearest)
    if 2 * len(said & other) < min(len(said), len(other)):
        return None
    if any(key.startswith("¬") for key in mentions(claim).keys() ^ mentions(nearest).keys()):
        return None  # "Unsafe" is "not safe".
    first, second = set(tokens_of(claim)), set(tokens_of(nearest))
    sides = (first - second, second - first), (second - first, first - second)
    for ours, theirs in sides:
        negated = (found[1] for found in map(_NEGATIVE.fullmatch, ours) if found)
        # `stem` takes the e from "unsafe", but not from "safe".
        if any(f"{word}e" in theirs or (word[3:] and word in theirs) for word in negated):
            return "contradicted"
    if are_opposite(*sides[0]):
        # With more than that changed, "A is over B" may have become "B is under A".
        changes = sum(a != b for a, b in zip_longest(tokens_of(claim), tokens_of(nearest)))
        is_plain = len(said ^ other) == 2 and are_opposite(*sides[0], [UP_OR_DOWN])
        return "contradicted" if changes == 1 or is_plain else "cannot tell"
    return "cannot tell" if _ends_otherwise(claim, nearest) else None


def _ends_otherwise(claim: str, nearest: str) -> bool:
    """Python 3.10 is not Python 3.1, nor is the request library the requests library."""
    ours, theirs = ({"".join(one).lower() for one in _NAMED.findall(t)} for t in (claim, nearest))
    bare = {name.rstrip("s0") for name in theirs - ours}
    return any(name.rstrip("s0") in bare for name in ours - theirs)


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
    pairs = ((a, b) for a, link, b in relations_in(nearest) if link == ("or",))
    return " or " not in claim and any(len({a, b} & {*tokens_of(claim)}) == 1 for a, b in pairs)


def _differs_in_one_place(claim: str, nearest: str) -> bool:
    """One word for another in the same frame may be its synonym, or its opposite."""
    ours, theirs = ([t for t in tokens_of(text) if t not in _IDLE] for text in (claim, nearest))
    changes = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    if len(ours) != len(theirs) or len(ours) < 2 or not 0 < len(changes) < 3:
        return False
    (a, b), *other = changes
    if other and other != [(b, a)]:  # A label is one place: "Star Wars:" or "Close Encounters:".
        return ours[2:] == theirs[2:] and tokens_of(claim)[2:3] == (":",)
    if other:  # The dog bit the man.
        tokens = tokens_of(claim)
        is_apart = abs(ours.index(a) - ours.index(b)) > 1
        # In a list they may change places, unless each takes other words with it.
        first, second = (_words_after(one, tokens) for one in (a, b))
        is_active = ("by" in tokens) == ("by" in tokens_of(nearest))
        is_bound = _EITHER_WAY.isdisjoint(tokens) or bool(first and second and first != second)
        return is_apart and is_active and is_bound
    is_respelt = a[0].isdigit() or b[0].isdigit()  # Values are compared as values.
    return not (is_respelt or is_short_for(a, b) or same_term(a, b))


def _words_after(token: str, tokens: tuple[str, ...]) -> list[str]:
    later = tokens[tokens.index(token) + 1 :] if token in tokens else ()
    return [*takewhile(lambda one: one not in _EITHER_WAY, later)]


def _differs_in_another_language(claim: str, nearest: str, question: str) -> bool:
    """There, any word that only one of them has may be a denial."""
    if claim.isascii() and min(claim.count(" "), nearest.count(" ")) < 2:
        return False
    ours, theirs = ([t for t in tokens_of(text) if t not in ",;:("] for text in (claim, nearest))
    differing = set(ours) ^ set(theirs)
    if not differing or len(set(ours) & set(theirs)) < 2 or min(len(ours), len(theirs)) < 3:
        return False
    # What the question holds is only repeated, unless it is slipped in between the same words.
    has_same_ends = (ours[0], ours[-1]) == (theirs[0], theirs[-1])
    is_slipped_in = has_same_ends and len(differing) <= 2
    is_new = is_slipped_in or not differing <= set(tokens_of(question))
    return is_new and is_foreign(f"{claim} {nearest}", question)
