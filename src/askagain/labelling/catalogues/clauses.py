"""A title's search as one clause of a batch, and which works of the reply are its own."""

import heapq
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from askagain.comparing.same_title import Title, parse_title, relate, title_key
from askagain.labelling.catalogues.query_words import words_of
from askagain.labelling.catalogues.records import Record

# Lucene's, which OpenAlex leaves out of its index.
_STOP_WORD = re.compile(
    "a|an|and|are|as|at|be|but|by|for|if|in|into|is|it|no|not|of|on|or|such|that|the|their|then"
    "|there|these|they|this|to|was|will|with"
)
_ENDING = re.compile(r"(?<=..)(?:ing|ed?)$|[+#]+$")
_MOST_WORDS = 7

Clause = tuple[str, ...]


@lru_cache(maxsize=50_000)
def clause_of(text: str) -> Clause:
    """Fewer words can only find more."""
    plain = dict.fromkeys(filter(str.isascii, _indexed(text)))
    return tuple(heapq.nlargest(_MOST_WORDS, plain, key=len))


def any_of(clauses: Iterable[Clause]) -> str:
    return " OR ".join(f"({' '.join(clause)})" for clause in clauses)


def may_bring(text: str, record: Record) -> bool:
    return _stems(" ".join(clause_of(text))) <= _stems(record.title)


def own_records(text: str, claims: list[Title], records: Sequence[Record]) -> list[Record] | None:
    """What a search for `text` alone would bring.

    None if a record matters, and only the service knows whether it takes its spelling for ours.
    """
    terms, stems, titles = _terms(text), _stems(text), [*claims, parse_title(text)]
    for record in records:
        is_doubtful = stems <= _stems(record.title) and not terms <= _terms(record.title)
        if is_doubtful and any(relate(title, parse_title(record.title)) for title in titles):
            return None
    return [record for record in records if terms <= _terms(record.title)]


@lru_cache(maxsize=50_000)
def _terms(text: str) -> frozenset[str]:
    return frozenset(re.sub("ies$", "y", word).removesuffix("s") for word in _indexed(text))


@lru_cache(maxsize=50_000)
def _stems(text: str) -> frozenset[str]:
    """Rough, so as to hold together whatever a service may take for one word."""
    words = (word for word in parse_title(text).everything if not _STOP_WORD.fullmatch(word))
    return frozenset(_ENDING.sub("", title_key([word]))[:4] for word in words)


def _indexed(text: str) -> list[str]:
    return [word for word in words_of(text.replace("-", " ")) if not _STOP_WORD.fullmatch(word)]
