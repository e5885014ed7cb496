"""Lining up two pieces of JSON, and comparing their leaves."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from askagain.comparing.identifiers import IDENTIFIER, identifier_key, placeholders
from askagain.comparing.short_answers import Verdict, are_other_identifiers, match_answers
from askagain.comparing.terms import terms
from askagain.comparing.values import same_value
from askagain.reading.fields import Path, leaf_text, leaves, path_name
from askagain.reading.text import fold

_MOST_HOLDERS = 8  # A value that more entries hold does not tell which is which.
_IN_ORDER = re.compile(r"(?<![a-z])(?:steps|rank|sort(?!s? of)|sequence|in order(?! to))", re.I)
# `terms` drops these, though one may be all that tells "to Oslo" from "from Oslo".
_SIGN = re.compile(r"\b(?:to|from|and|or|in|on)\b|[<>=*+|^~]|!(?=\S)|(?<!\S)-(?=\S)")


def counterparts(ours: Any, theirs: Any, name: str, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """What they have in the place of each of our leaves. `name` is their key, or the question."""
    if next(leaves(ours, path))[0] == path:
        yield path, theirs
    elif isinstance(ours, dict) and isinstance(theirs, dict):
        by_name = {_name(key): value for key, value in theirs.items()}
        for key, value in ours.items():
            if _name(key) in by_name:
                other = theirs.get(key, by_name[_name(key)])
                yield from counterparts(value, other, key, (*path, key))
    elif isinstance(ours, list) and isinstance(theirs, list):
        for at, place in _paired(ours, theirs, name).items():
            yield from counterparts(ours[at], theirs[place], "", (*path, at))


def _paired(ours: list[Any], theirs: list[Any], name: str) -> dict[int, int]:
    """Entries may come in any order, but for steps, ranks, and numbers, as those of a point."""
    is_bare = not any(isinstance(entry, dict) for entry in ours)  # A record may hold its own rank.
    if (is_bare and _IN_ORDER.search(name)) or all(isinstance(one, int | float) for one in ours):
        return {at: at for at in range(min(len(ours), len(theirs)))}
    marks, their_marks = ([_marks(entry) for entry in side] for side in (ours, theirs))
    equal, holders = defaultdict(list), defaultdict(list)
    for other, held in reversed(list(enumerate(their_marks))):
        equal[held].append(other)
    pairs = {at: equal[held].pop() for at, held in enumerate(marks) if equal[held]}
    free = dict.fromkeys(sorted(other for others in equal.values() for other in others))
    for other in free:
        for mark in their_marks[other]:
            holders[mark].append(other)
    shared = Counter(
        (at, other)
        for at, held in enumerate(marks)
        if at not in pairs
        for mark in held
        for other in holders[mark][:_MOST_HOLDERS]
    )
    for at, other in sorted(shared, key=lambda pair: (-shared[pair], pair)):
        if at not in pairs and other in free:
            pairs[at] = other
            del free[other]
    return pairs | dict(zip((at for at in range(len(ours)) if at not in pairs), free, strict=False))


def _marks(entry: Any) -> frozenset[tuple[tuple[str, ...], str]]:
    return frozenset(
        (tuple(_name(step) for step in path if isinstance(step, str)), fold(leaf_text(value)))
        for path, value in leaves(entry)
    )


def _name(key: str) -> str:
    return "".join(filter(str.isalnum, fold(key))) or key


def match_data(ours: Any, theirs: Any) -> Verdict:
    """The worst verdict on any leaf of ours. Further leaves of theirs leave it in doubt."""
    fields, found = dict(leaves(ours)), dict(counterparts(ours, theirs, ""))
    verdicts = {match_leaves(fields[path], value, path_name(path)) for path, value in found.items()}
    if 0 < len(found) < len(fields) or "contradicted" in verdicts:
        return "contradicted"
    is_all = len(dict(leaves(theirs))) == len(found)
    return "same" if is_all and verdicts == {"same"} else "cannot tell"


def match_leaves(ours: Any, theirs: Any, name: str) -> Verdict:
    """Case, punctuation and the way to write a value do not count. Any other difference does."""
    a, b = leaf_text(ours).strip(), leaf_text(theirs).strip()
    if placeholders(a, question="") and not a[0].isalpha():
        return "contradicted"
    if fold(a) == fold(b):
        return "same"
    is_plain = all(isinstance(value, str | int | float) for value in (ours, theirs))
    if not is_plain or are_other_identifiers(a, b, name):
        return "contradicted"
    is_code = any(text[:1] == "0" and text[1:].isdigit() for text in (a, b))  # 007 is not 7
    if not is_code and (same := same_value(a, b)) is not None:
        # In text, the last zero of a price may be dropped, but not that of a version.
        is_text = type(ours) is type(theirs) is str and are_other_identifiers(a, b, "version")
        return "contradicted" if not same else "cannot tell" if is_text else "same"
    if is_code or (IDENTIFIER.fullmatch(a) and IDENTIFIER.fullmatch(b)):
        return "same" if identifier_key(a) == identifier_key(b) else "contradicted"
    signs = [_SIGN.findall(fold(text).replace("&", " and ").replace("_", " ")) for text in (a, b)]
    if terms(a) == terms(b) and any(map(str.isalnum, a)):
        return "same" if signs[0] == signs[1] else "contradicted" if all(signs) else "cannot tell"
    return "cannot tell" if match_answers(a, b, "") in ("same", "cannot tell") else "contradicted"
