"""What a claim has in the very place where its passage has another number, name or an opposite.

Any other word in that place is as often a synonym, and says nothing.
"""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from askagain.comparing.mentions import keys_of_word, word_keys
from askagain.comparing.opposites import are_opposite
from askagain.comparing.phrases import is_short_for
from askagain.comparing.short_answers import Verdict
from askagain.comparing.terms import same_term
from askagain.reading.denials import denies
from askagain.reading.text import english_words
from askagain.scoring.documents import Documents

Keys = tuple[str, ...]

_FEWEST_AROUND = 2  # words that both have next to the place
_MOST_CHANGED = 2
_ALIKE = 0.5  # the share of the claim's words that line up


def substituted(claim: str, passage: str, documents: Documents, names: bool) -> dict[str, Verdict]:
    """By their keys. To join passages moves `names` about, so those only leave doubt."""
    found: dict[str, Verdict] = {}
    for said, other in _changes(word_keys(claim), word_keys(passage), documents):
        ours, theirs, is_one = said[0], other[0], len(said) == len(other) == 1
        if is_one and ours[0].isdigit() and theirs[0].isdigit():
            found[ours] = "contradicted"
        elif is_one and names and _is_name(ours, claim) and _is_name(theirs, passage):
            if not (same_term(ours, theirs) or is_short_for(ours, theirs)):
                found[ours] = "cannot tell"
        else:
            found |= {key: "contradicted" for key in said if are_opposite({key}, {*other})}
    return found if found and denies(claim) == denies(passage) else {}


def _changes(ours: Keys, theirs: Keys, documents: Documents) -> Iterator[tuple[Keys, Keys]]:
    """The few words that each has between, before or after the same words."""
    blocks = LCSseq.editops(ours, theirs).as_matching_blocks()
    if sum(block.size for block in blocks) < _ALIKE * len(ours):
        return
    runs = [(0, 0, 0), *((block.a, block.b, block.size) for block in blocks)]
    for (start, their_start, before), (end, their_end, after) in pairwise(runs):
        said, other = ours[start + before : end], theirs[their_start + before : their_end]
        if not (before and after):  # The passage may go on.
            other = other[: len(said)] if before else other[-len(said) :]
        is_few = said and other and max(len(said), len(other)) <= _MOST_CHANGED
        if not is_few or before + after < _FEWEST_AROUND:
            continue
        # It may only be told in another order, or by another passage.
        around = ours[max(start + before - 1, 0) : end + 1]
        is_turned = not documents.pairs.isdisjoint(pairwise(reversed(around)))
        if not (is_turned or documents.pairs.issuperset(pairwise(around))):
            yield said, other


def _is_name(key: str, text: str) -> bool:
    """A first word's capital says nothing, unless it is no word of the language."""
    first, *later = (word.strip(":,") for word in text.split())
    names = (word for word in (first, *later) if word.istitle() or word[:1] == "`")
    found = (name for name in names if key in keys_of_word(name.lower()))
    return any(name in later or name.lower() not in english_words() for name in found)
