"""One claim held against the documents: what they lack of it, and the measures of that."""

import math
import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from askagain.comparing.identifiers import identifier_key, identifiers
from askagain.comparing.match import Match, match
from askagain.comparing.mentions import as_written, keys_of_word, without_marks, word_keys
from askagain.comparing.sources import Source
from askagain.logistic import Measures
from askagain.reading.denials import denies, split_denied
from askagain.reading.people import is_full_name
from askagain.reading.text import has_digit
from askagain.scoring.documents import ROOT, Documents
from askagain.scoring.substitutions import substituted

_OF_GRAMMAR = ("ed", "ing", "ly")  # Such words are mostly the writer's own, and claim little.
_JOINS = str.maketrans("", "", "-/")
_DENIALS = ("no", "not")  # which `match` weighs
_FEW, _FEW_WORDS = 1 / 3, 4
_BETWEEN_ENTRIES = re.compile(r",? (?:and|or) |, ")
_CLOSE = 0.6  # the share of a claim's words in a passage that says nearly the same


class Held(NamedTuple):
    nearest: str | None
    found: Match  # against the nearest passages
    is_alone: bool  # or nearly, in its answer. Among many, a short claim is mostly a heading.
    values: list[str]  # its names and numbers that neither the documents nor the question have
    words: list[str]  # and its other such words
    is_strange: bool  # The documents have hardly any of its words.
    new: Sequence[str]  # the keys of its words, without the question's
    missing: set[str]  # and those of them that the documents lack
    measures: dict[str, float]


def hold(claim: str, documents: Documents, question: str, is_alone: bool) -> Held:
    """The question's words are neither missing nor borne out, unless the claim has no others."""
    claim = without_marks(claim)
    keys, asked = word_keys(claim), set(word_keys(question))
    stated = [key for key in keys if key not in _DENIALS] or keys
    new = [key for key in stated if key not in asked] or stated
    missing = {key for key in new if key not in documents.words}
    written = [word.strip(".,;:!?()[]*\"'`") for word in claim.split()]
    lacks = {word: missing.intersection(keys_of_word(word.lower())) for word in written}
    lacking = [word for word in lacks if lacks[word]]
    numbers = [word for word in lacking if any(key[0].isdigit() for key in lacks[word])]
    # Among many claims, a number in words mostly counts the writer's own points: "two ways".
    numbers = [word for word in numbers if has_digit(word) or (is_alone and word != "one")]
    # After a colon, as at the start, a capital says nothing.
    inner = (word for a, word in zip(claim.split(), written[1:], strict=False) if a[-1] not in ":|")
    is_name = not (written[2:] or ": " in claim) or is_full_name(" ".join(written[:2]))
    capitals = [word for word in (written if is_name else inner) if word[1:] and word[0].isupper()]
    names = [word for word in lacking if word in capitals and word not in (*numbers, "AM", "PM")]
    names += _unknown_identifiers(claim, documents, question)

    # A bare number that the documents lack has only the question to show where it belongs.
    sought = asked if is_alone and numbers and missing == set(keys) else set(keys)
    nearest = documents.sentences.nearest(sought)
    near = set(word_keys("".join(nearest)))
    covered = sum(key in near for key in new) / (len(new) or 1)
    if is_alone:
        # Anna Berg and Tom Reed do not bear out Anna Reed.
        full = (" ".join(pair) for pair in pairwise(written) if {*pair} <= {*capitals})
        names += (n for n in full if not missing and n in claim and _are_apart(n, documents))
    respelt: set[str] = set()
    found, named = Match("absent"), [key for key in keys if key in documents.flags]
    # Lining up takes most of the time, and finds only other values and denials.
    may_differ = covered >= _CLOSE and _may_differ(claim, keys, "".join(nearest))
    if is_alone and (rival := _about_the_question(set(new), asked, documents)):
        nearest, found = [rival], Match("contradicted")
    elif nearest and (numbers or not named) and (is_alone or numbers or may_differ):
        passages = documents.sentences.nearest(sought, 1 + is_alone)
        passages += documents.sentences.nearest(set(keys) - near)
        found = match(claim, Source(tuple(dict.fromkeys(passages))), question, as_prose=True)
        # An amount may be there in other units.
        if numbers and all(m.kind == "word" for m in found.missing):
            respelt = missing - {key for m in found.missing for key in word_keys(m.term)}
            numbers, missing = [], missing - respelt
            lacking = [word for word in lacking if missing & lacks[word]]
    changed = substituted(claim, nearest[0], documents, is_alone) if nearest else {}
    changed = {key: verdict for key, verdict in changed.items() if key not in respelt}
    replaced = [word for word in written if changed and changed.keys() & keys_of_word(word.lower())]
    if replaced and found.verdict != "contradicted":
        found = Match("contradicted" if "contradicted" in changed.values() else "cannot tell")
    entries = _added_entries(claim, near, missing) if is_alone and missing else []
    values = list(dict.fromkeys([*replaced, *numbers, *names, *entries]))
    if found.verdict == "contradicted" and found.missing and found.missing[0].kind != "word":
        values = values or [as_written(found.missing[0], claim)]

    # A denial of a field reaches to the end of its sentence: "no WiFi, music or parking".
    affirmed, denied, *_ = map(word_keys, [*split_denied(claim), ""] if named else ["", ""])
    against = [k for k in named if k in (denied if documents.flags[k] else affirmed)]
    against = [key for key in against if documents.flags[key] is not None]
    of_grammar, pairs = sum(word.endswith(_OF_GRAMMAR) for word in lacking), list(pairwise(keys))
    found_pairs = sum(pair in documents.pairs or not respelt.isdisjoint(pair) for pair in pairs)
    measures = {
        "constant": 1,
        "share of its words missing": sum(key in missing for key in new) / (len(new) or 1),
        "missing words of grammar": math.log1p(of_grammar),
        "other missing words": math.log1p(len(lacking) - of_grammar),
        "missing roots": math.log1p(sum(key[:ROOT] not in documents.roots for key in missing)),
        "pairs missing": (len(pairs) - found_pairs) / (len(pairs) or 1),
        "pairs found": math.log1p(found_pairs),
        "missing numbers": min(2, len(numbers)),
        "missing numbers, in prose": min(2, len(numbers)) * (not documents.is_data),
        "missing names": min(2, len(names)),
        "has a name": bool(capitals),
        "share in the nearest passage": covered,
        "contradicted": found.verdict == "contradicted",
        "a word replaced": bool(replaced),
        "goes against a field": math.log1p(len(against)),
        "names an empty field": math.log1p(sum(documents.flags[key] is None for key in named)),
        "length": math.log(len(keys) or 1),
        "introduces": claim.endswith(":"),
        "answers a question": bool(question),
        "rests on data": documents.is_data,
    }
    # A label is the writer's own way to put it: "Monthly price:", for "a month".
    reworded = {k for k in word_keys(claim.rpartition(": ")[0]) if k[:ROOT] in documents.roots}
    known = [key for key in keys if key in documents.words or key in respelt or key in reworded]
    is_strange = len(known) <= _FEW * len(keys)
    passage = next(iter(nearest), None)
    return Held(passage, found, is_alone, values, lacking, is_strange, new, missing, measures)


def measures_of(one: Held, usual: Container[str]) -> Measures:
    """Writers add words such as "important" to any prose, so to lack one of those says less."""
    telling = set() if one.measures["rests on data"] else {k for k in one.new if k not in usual}
    lacking = len(telling & one.missing)
    return one.measures | {
        "missing words that writers seldom add": math.log1p(lacking),
        "share of such words missing": lacking / (len(telling) or 1),
    }


def _added_entries(claim: str, near: set[str], missing: set[str]) -> list[str]:
    """Where all that it adds to a passage is entries of a list, such as a further side effect."""
    first, *later = _BETWEEN_ENTRIES.split(claim.rstrip("."))
    entries = {one: keys for one in later if one.count(" ") < 3 and (keys := {*word_keys(one)})}
    added = {entry: keys for entry, keys in entries.items() if keys <= missing}
    listed = sum(keys <= near for keys in ({*word_keys(first)[-1:]}, *entries.values()))
    return list(added) if listed > 1 and missing == set().union(*added.values()) else []


def _unknown_identifiers(claim: str, documents: Documents, question: str) -> list[str]:
    """Each part of an invented link may be in the documents. Some marks join plain words too."""
    found = (one[0] for one in identifiers(claim))
    marked = (
        one for one in found if f"install {one}" in claim or not one.translate(_JOINS).isalnum()
    )
    known = (documents.text, question.lower())
    return [
        one
        for one in marked
        if not any(_holds(text, identifier_key(one).lower()) for text in known)
    ]


def _holds(text: str, name: str) -> bool:
    return name in text and any(not after[:1].isalnum() for after in text.split(name)[1:])


def _are_apart(name: str, documents: Documents) -> bool:
    keys = set(word_keys(name))
    return keys <= documents.words and not keys <= {
        *word_keys("".join(documents.sentences.nearest(keys)))
    }


def _about_the_question(new: set[str], asked: set[str], documents: Documents) -> str | None:
    """The passage that fits the question, if the answer is from a like one on something else."""
    about, holding = (documents.sentences.nearest(keys, 3) for keys in (asked, new | asked))
    found = {
        text: set(word_keys(text)) for text in (*about, *holding, *documents.sentences.nearest(new))
    }
    sources = [keys for keys in found.values() if new <= keys]
    if not about or not sources or any(found[about[0]] & asked <= keys for keys in sources):
        return None
    ours, theirs = sources[0] - new, found[about[0]]
    rivals = theirs - ours - asked
    is_alike = len(ours - theirs) <= 1 <= len(ours & theirs & asked)
    return about[0] if is_alike and 0 < len(rivals - new) <= len(new) <= _FEW_WORDS else None


def _may_differ(claim: str, keys: tuple[str, ...], passage: str) -> bool:
    theirs = word_keys(passage)
    is_nearly_a_copy = len({*keys} ^ {*theirs}) <= 2 and claim.rstrip(".") not in passage
    numbers = {key for key in (*keys, *theirs) if key[0].isdigit()}
    moved = {key for pair in {*pairwise(keys)} - {*pairwise(theirs)} for key in pair}
    has_moved = len(numbers) > 1 and not numbers.isdisjoint(moved)
    return is_nearly_a_copy or has_moved or denies(claim) != denies(passage)
