"""Whether one of two texts denies what the other says."""

import re
from collections.abc import Iterable
from itertools import islice

from askagain.comparing.mentions import mentions, opposite, word_keys
from askagain.comparing.sources import Source, bare_keys
from askagain.reading.denials import split_denied

_MOST_DENIALS = 10
_DETAIL = re.compile(" (?:for|to|in|on|at|with|and|or) ")
_CLAUSE_END = re.compile("[.,;:]| but | and ")
_CONDITION = re.compile(r"\b[Ii]f [^,]*\0|\0 (?:if|unless|until|when|before|after|once|while)\b")
_DENIES_OTHERWISE = re.compile(r"\b(?:avoid|prevent|stop|refus|fail|unlikely|little|hardly)", re.I)


def is_denied(claim: str, nearest: str, source: Source) -> bool:
    near = " ".join(parts := source.nearest(claim, 2))
    if _says_what_is_denied(claim, near) or _says_what_is_denied(near, claim):
        return True
    keys = list(mentions(claim))
    denied = [key for key in keys if key.startswith("¬")]
    is_denied_there = denied and any({keys[0], denied[0]} <= {*mentions(part)} for part in parts)
    return not is_denied_there and _is_mostly_denied(claim, nearest)


def _is_mostly_denied(claim: str, nearest: str) -> bool:
    """Whether just one of the two denies most of what they share."""
    ours, theirs = mentions(claim), mentions(nearest)
    if any(m.denied for m in ours.values()) == any(m.denied for m in theirs.values()):
        return False
    flipped = [key for key in ours if key not in theirs and opposite(key) in theirs]
    flipped = [key for key in flipped if f"non-{ours[key].term}" not in claim + nearest]
    denied = [key for key in (*ours, *theirs) if key.startswith("¬")]
    shared = bare_keys(claim) & bare_keys(nearest)
    return 2 * len(flipped) >= len(denied) > 0 and 2 * len(shared) >= min(len(ours), len(theirs))


def _says_what_is_denied(text: str, other: str) -> bool:
    """Word for word, of the same thing and on no condition, however much else the two say."""
    theirs = split_denied(other)
    if not theirs[1:] or _DENIES_OTHERWISE.search(text):
        return False
    ours = split_denied(text)
    # "Not allowed in the inn" says nothing of "allowed in the yard".
    limited = {word_keys(part)[-1:] for part in _DETAIL.split(text)[:-1]}
    denials = zip(theirs[::2], theirs[1::2], theirs[2::2], strict=False)
    for before, scope, after in islice(denials, _MOST_DENIALS):
        denied = word_keys(_DETAIL.split(scope)[0])
        denied = word_keys(scope) if denied[-1:] in limited else denied
        owner = word_keys(_CLAUSE_END.split(before)[-1])[-2:]
        if not denied or len(owner + denied) < 2 or _CONDITION.search(f"{before}\0{after}"):
            continue
        is_only_ours = _hold(ours[::2], denied) and not _hold(theirs[::2], denied)
        if is_only_ours and _hold([text], owner) and not _hold(ours[1::2], denied[:1]):
            return True
    return False


def _hold(texts: Iterable[str], keys: tuple[str, ...]) -> bool:
    """Whether any has these words in a row."""
    return not keys or any(f" {' '.join(keys)} " in f" {' '.join(word_keys(t))} " for t in texts)
