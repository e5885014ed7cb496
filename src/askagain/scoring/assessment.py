"""What `assess` and `Checker` return."""

from dataclasses import dataclass, field

from askagain.notes import Note
from askagain.scoring.default import Signals
from askagain.scoring.evidence import Evidence
from askagain.scoring.method import Method

_LIKELY_RIGHT = 0.9
_LOW = {"answer": 0.5, "sentence": 0.25}


@dataclass(frozen=True)
class Sentence:
    text: str
    score: float | None  # None for a sentence that states nothing, such as a disclaimer
    method: Method = field(repr=False)
    evidence: Evidence = field(repr=False)
    probability: float | None = None
    keep: bool | None = None

    @property
    def doubtful(self) -> bool:
        """What the marked output marks: a filter's verdict, or else a rule of thumb."""
        if self.score is None:
            return False
        if self.keep is not None:
            # A filter with too few labels to certify a threshold keeps nothing at all.
            return not self.keep and (self.probability or 0) < _LIKELY_RIGHT
        unheard_of = any(d.kind != "word" and not d.found_in for d in self.evidence.doubts)
        return self.score < _LOW[self.method.unit] or unheard_of


@dataclass(frozen=True)
class Assessment:
    question: str | None = field(repr=False)
    answer: str
    score: float | None  # 0..1: how far the samples support the answer
    method: Method = field(repr=False)
    evidence: Evidence = field(repr=False)
    sentences: tuple[Sentence, ...] = field(default=(), repr=False)
    notes: tuple[Note, ...] = ()
    probability: float | None = None  # that it is right; it takes a filter, as `keep` does
    keep: bool | None = None
    # Of JSON and tool calls, by path: "items[0].sku".
    fields: dict[str, Sentence] = field(default_factory=dict, repr=False, hash=False)
    signals: Signals = field(kw_only=True, repr=False, compare=False)
