"""A text that claims are held against, indexed so that its nearest part is found at once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from heapq import nsmallest
from itertools import groupby

from askagain.comparing.dates import with_plain_dates, with_plain_times
from askagain.comparing.mentions import Mention, Mentions, mentions, mentions_of
from askagain.comparing.terms import UNSPACED, same_term, stem, terms
from askagain.reading.text import WORD, fold

_CLAUSE_END = re.compile(r"[;，；、(]|,(?! ?\d{3,4}\b)(?= )| (?:and|but|while|whereas|und|et|y|и) ")
_TOKEN = re.compile(
    rf"(?={UNSPACED.pattern}).|\d+(?:[.,]\d+)*|{WORD}|[<>!=]=|(?<= )[-+*/](?= \w)|[<>≤≥,;:(]"
)
_MOST_HOLDERS = 30  # A key that more parts hold tells nothing of where to look.
_LONGEST_RELATION = 6
_BEGINNING = 2  # letters, which all spellings of a word share


class Parts:
    """Sentences or clauses, of which the nearest to a claim is found without a pass over all."""

    def __init__(self, texts: Sequence[str], keys: Sequence[set[str]] = ()) -> None:
        self._texts = texts
        self._keys = keys or [bare_keys(text) for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for place, held in enumerate(self._keys):
            for key in held:
                self._holders[key].append(place)

    def holding(self, key: str) -> list[str]:
        return [self._texts[at] for at in self._holders.get(key, [])[:_MOST_HOLDERS]]

    def nearest(self, keys: set[str], count: int = 1) -> list[str]:
        """Those that share any of the keys, the likest first."""
        held = [places for key in keys if (places := self._holders.get(key))]
        telling = [places for places in held if len(places) <= _MOST_HOLDERS]
        found = {place for places in telling or held[:1] for place in places[:_MOST_HOLDERS]}
        ranked = ((-len(self._keys[at] & keys), len(self._keys[at]), at) for at in found)
        return [self._texts[at] for *_, at in nsmallest(count, ranked)]


class Source:
    """What claims are held against, such as a sample."""

    def __init__(self, claims: tuple[str, ...]) -> None:
        self.claims, self.places = claims, {claim: at for at, claim in enumerate(claims)}
        self._terms: dict[str, set[str]] = defaultdict(set)  # by their beginnings
        for term in (term for claim in claims for term in terms(with_plain_dates(claim))):
            self._terms[term[:_BEGINNING] if term.isalpha() else "0"].add(term)

    @cached_property
    def mentions(self) -> Mentions:
        return mentions_of(self.claims[0]) if len(self.claims) == 1 else Mentions(self.claims)

    @cached_property
    def sentences(self) -> Parts:
        return Parts(self.claims)

    @cached_property
    def clauses(self) -> Parts:
        return Parts([clause for claim in self.claims for clause in clauses_of(claim)])

    @cached_property
    def relations(self) -> set[tuple[str, tuple[str, ...], str]]:
        return {relation for claim in self.claims for relation in relations_in(claim)}

    def may_have(self, mention: Mention) -> bool:
        """Saves time, as most wrong answers share nothing. A quantity may be in other units."""
        if mention.value:
            return "0" in self._terms
        term = mention.term.lower()
        alike = self._terms.get(term[:_BEGINNING], ())
        is_plain = term.isascii() and term.isalpha() and not mention.whole
        return not is_plain or term in alike or any(same_term(term, one) for one in alike)

    def lacks(self, claim: str) -> bool:
        return not any(map(self.may_have, mentions(claim).values()))

    def nearest(self, claim: str, count: int = 1) -> list[str]:
        """In its own order."""
        return sorted(self.sentences.nearest(bare_keys(claim), count), key=self.places.__getitem__)


@lru_cache(maxsize=4096)
def relations_in(claim: str) -> frozenset[tuple[str, tuple[str, ...], str]]:
    """Each two names or numbers in a row, with the words between them in the active voice."""
    written = [token for token in _TOKEN.findall(claim) if token.lower() not in ("the", "a", "an")]
    runs = [
        (is_value, tuple(stem(fold(token)) for token in run))
        for is_value, run in groupby(written, lambda t: t[0].isupper() or t[0].isdigit())
    ]
    found = (
        (first[-1], link, last[-1])
        for (is_value, first), (_, link), (_, last) in zip(runs, runs[1:], runs[2:], strict=False)
        if is_value and len(link) <= _LONGEST_RELATION
    )
    return frozenset((b, v[-2:-1], a) if v[1:][-1:] == ("by",) else (a, v, b) for a, v, b in found)


@lru_cache(maxsize=4096)
def tokens_of(text: str) -> tuple[str, ...]:
    spelt_out = fold(with_plain_times(text)).replace("can't", "cannot").replace("n't", " not")
    spelt_out = spelt_out.replace("'ll", " will")
    return tuple(map(stem, _TOKEN.findall(spelt_out.replace("'", "").replace("non-", "non"))))


@lru_cache(maxsize=4096)
def clauses_of(claim: str) -> tuple[str, ...]:
    return tuple(clause.strip() for clause in _CLAUSE_END.split(claim) if clause.strip())


def verdict_on(question: str, claim: str) -> bool | None:
    """To "Is Oslo in Norway?", "Oslo is in Norway" is a yes."""
    asked = bare_keys(question)
    restating = (one for one in (*clauses_of(claim), claim) if asked and asked <= bare_keys(one))
    return next((mentions(question).keys() <= mentions(one).keys() for one in restating), None)


@lru_cache(maxsize=4096)
def bare_keys(text: str) -> set[str]:
    """The keys of what it mentions, denied or not. Callers must not change them."""
    return {key.removeprefix("¬") for key in mentions(text)}
