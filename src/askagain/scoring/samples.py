"""A reply as the support scores read it, and what a set of samples leaves in doubt."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.mentions import Mention, as_written
from askagain.reading.answers import final_answer
from askagain.reading.first_answer import CORRECTION
from askagain.reading.statements import Statement, is_phrase, plain_text, read_statement
from askagain.reading.text import words
from askagain.scoring.evidence import REFUSAL, UNREADABLE, Doubt

_SUM = re.compile(r"\d\)? ?[-+*/×÷x] ?[$(]?[\d.,]{1,20}\)? ?= ?\$?-?\d")
_NUMBER = re.compile(r"(?:(?<![\w)])-)?\d+(?:[.,/]\d+)*")
_SHORTEST_ECHO = 4
_MOST_DOUBTS = 10


class Reply(NamedTuple):
    text: str
    clauses: tuple[str, ...]
    refused: bool

    @property
    def counts(self) -> bool:
        """A refusal counts, against the answer. A reply with nothing in it is left out."""
        return self.refused or bool(self.clauses)

    @property
    def reading(self) -> str:
        return " ".join(self.clauses) or (REFUSAL if self.refused else UNREADABLE)

    @property
    def why_unscored(self) -> str | None:
        if self.clauses:
            return None
        return "It is a refusal." if self.refused else "It states nothing."


def read_reply(text: str, question: str | None) -> Reply:
    """All that a reply states, in its order."""
    return _reply(text, read_statement(plain_text(text)), question)


def read_answer_first(text: str, question: str | None) -> Reply:
    """A marked final answer alone, or else all that a reply states, with its answer first."""
    plain = plain_text(text)
    if not is_phrase(text) and (final := final_answer(text) or _last_word(plain)):
        reply = _reply(text, read_statement(plain_text(final)), question)
        if reply.counts:
            return reply
    statement = read_statement(plain)
    reply = _reply(text, statement, question)
    return reply._replace(clauses=reply.clauses[::-1]) if statement.answers_last else reply


def _last_word(text: str) -> str | None:
    """What follows the last self-correction, or the last number of a worked sum."""
    if corrections := [found for found in CORRECTION.finditer(text) if found.start()]:
        return text[corrections[-1].end() :]
    return _NUMBER.findall(text)[-1] if "=" in text and _SUM.search(text) else None


def _reply(text: str, statement: Statement, question: str | None) -> Reply:
    clauses = tuple(clause for clause in statement.clauses if not _echoes(clause, question))
    return Reply(text, clauses, statement.declined and not clauses)


def _echoes(clause: str, question: str | None) -> bool:
    """Echoes of the question would agree with each other perfectly."""
    if not question or clause.count(" ") + 1 < _SHORTEST_ECHO:
        return False
    said, asked = _spaced(clause), _spaced(question)
    return said in asked and (clause.endswith("?") or 2 * len(said) > len(asked))


@lru_cache(maxsize=64)
def _spaced(text: str) -> str:
    return " ".join(words(text))


def why_no_samples(samples: Sequence[Reply]) -> str | None:
    if any(sample.counts for sample in samples):
        return None
    return "No sample states anything." if samples else "There are no samples."


def doubts(text: str, found_in: Mapping[Mention, int], of: int) -> tuple[Doubt, ...]:
    """The names and numbers that few samples have; failing those, the other words."""
    rare = [mention for mention, count in found_in.items() if 2 * count <= of]
    if any(mention.kind != "word" for mention in rare):
        rare = [mention for mention in rare if mention.kind != "word"]
    rare.sort(key=found_in.__getitem__)
    named = (Doubt(as_written(m, text), found_in[m], of, m.kind) for m in rare[:_MOST_DOUBTS])
    return tuple(dict.fromkeys(named))
