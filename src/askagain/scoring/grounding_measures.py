"""One claim held against the documents: what they lack of it, and the measures of that."""

import math
from itertools import accumulate, pairwise
from operator import or_
from typing import NamedTuple

from askagain.comparing.match import Match, match
from askagain.comparing.mentions import Mention, mentions, word_keys
from askagain.comparing.sources import Source
from askagain.comparing.terms import terms
from askagain.scoring.documents import ROOT, Documents

_OF_GRAMMAR = ("ed", "ing", "ly")  # Such words are mostly the writer's own, and claim little.


class Held(NamedTuple):
    claim: str
    lacking: list[Mention]  # in all of the documents, and in the question
    nearest: str | None
    found: Match  # against the nearest passages
    is_alone: bool  # or nearly, in its answer. Among many, a short claim is mostly a heading.
    n_words: int  # that are not the question's
    n_missing: int
    measures: dict[str, float]


def hold(claim: str, documents: Documents, question: str, is_alone: bool) -> Held:
    """The question's words are neither missing nor borne out, unless the claim has no others."""
    words, asked = word_keys(claim), set(word_keys(question))
    asked = set() if asked.issuperset(words) else asked
    new = [word for word in words if word not in asked]
    missing = {word for word in new if word not in documents.words}
    n_missing, pairs = sum(word in missing for word in new), list(pairwise(words))
    nearest = documents.sentences.nearest(set(words))
    near = set(word_keys("".join(nearest)))
    covered = sum(word in near for word in new) / (len(new) or 1)
    said = list(mentions(claim).values())
    lacking = [mention for mention in said if missing and _is_lacking(mention, missing)]
    found = Match("absent")
    if 2 * len(near.intersection(words)) >= len(set(words)) or any(m.measure for m in lacking):
        others = documents.sentences.nearest(set(words) - near)
        found = match(claim, Source((*nearest, *others)), question)
    # An amount may be there in other units.
    lacking = [m for m in lacking if not m.value or found == Match("absent") or m in found.missing]
    numbers, names = (min(2, sum(m.kind == k for m in lacking)) for k in ("number", "name"))
    own = [t for t in set(terms(claim)) if missing.intersection(word_keys(t))] if missing else []
    # A denial of a field reaches to the end of its sentence: "no WiFi, music or parking".
    denials = accumulate((mention.denied for mention in said), or_)
    flags = [
        (documents.flags[word], denied)
        for mention, denied in zip(said, denials, strict=True)
        for word in (word_keys(mention.term) if documents.flags else ())
        if word in documents.flags
    ]
    measures = {
        "constant": 1,
        "share of its words missing": n_missing / (len(new) or 1),
        "missing words of grammar": math.log1p(sum(term.endswith(_OF_GRAMMAR) for term in own)),
        "other missing words": math.log1p(sum(not term.endswith(_OF_GRAMMAR) for term in own)),
        "missing roots": math.log1p(sum(word[:ROOT] not in documents.roots for word in missing)),
        "share of its pairs missing": sum(p not in documents.pairs for p in pairs)
        / (len(pairs) or 1),
        "missing numbers": numbers,
        "missing numbers, in prose": numbers * (not documents.is_data),
        "missing names": names,
        "has a name": any(mention.kind == "name" for mention in said),
        "share in the nearest passage": covered,
        "contradicted": found.verdict == "contradicted",
        "affirms a false field": math.log1p(flags.count((False, False))),
        "speaks of an empty field": math.log1p(sum(flag is None for flag, _ in flags)),
        "length": math.log(len(words) or 1),
        "introduces": claim.endswith(":"),
        "answers a question": bool(question),
        "rests on data": documents.is_data,
    }
    return Held(claim, lacking, next(iter(nearest), None), found, is_alone, len(new), n_missing, measures)


def _is_lacking(mention: Mention, missing: set[str]) -> bool:
    keys = word_keys(mention.term)
    return any(key in missing and (mention.kind != "number" or key[0].isdigit()) for key in keys)
