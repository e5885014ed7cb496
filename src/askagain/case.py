"""A case: all that a model was asked, what it answered, and what it said when asked again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from askagain.chat import Chat
from askagain.identity import fingerprint
from askagain.notes import Note


class Origin(NamedTuple):
    """Where replies came from, as far as that is known."""

    models: tuple[str, ...] = ()  # the names that were asked for, or that a log gives
    served: tuple[str, ...] = ()  # those that an endpoint's replies gave
    weights: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()  # fingerprints of our prompts and sampling
    answered_by: tuple[str, ...] = ()  # a log's models, where we drew only the samples

    @classmethod
    def of_all(cls, origins: Iterable["Origin"]) -> "Origin":
        parts = zip(*set(origins), strict=True)
        return cls(*(tuple(sorted(set().union(*part) - {""})) for part in parts))


@dataclass(frozen=True)  # With slots, it would be several times as slow to unpickle.
class Case:
    question: str | None  # of a chat, the user's last turn
    answer: str | None = None  # None: it was never asked for; an empty one is what the model said
    samples: tuple[str, ...] = ()
    n_drawn: int = 0  # by us so far, though some may have been taken out since
    n_failed: int = 0  # of the samples, which are empty, since their calls failed
    chat: Chat | None = None  # None for a bare question
    context: str | None = None
    sentences: tuple[str, ...] | None = None
    logprob: float | None = None  # summed over the answer's tokens
    mean_logprob: float | None = None
    p_true: float | None = None
    own: bool = False  # we asked for a short answer, and the probabilities are of that alone
    origin: Origin = Origin()  # noqa: RUF009
    notes: tuple[Note, ...] = ()

    @property
    def n_samples(self) -> int:
        return len(self.samples) - self.n_failed

    @property
    def lacks_verdict(self) -> bool:
        """P(True) is asked only of an answer that its probability shows to be the model's own."""
        return self.logprob is not None and self.p_true is None

    @property
    def next_draw(self) -> int:
        """The number of a sample that cannot be one of those at hand."""
        return max(self.n_drawn, len(self.samples))

    @property
    def request_id(self) -> str:
        """Equal for two cases only if the model was asked the same, with the same context."""
        asked = vars(self.chat) if self.chat else " ".join((self.question or "").split())
        return fingerprint(asked, self.context)

    @property
    def to_ask(self) -> Chat | None:
        """The request to repeat. None for a bare question, which a task's prompt has to put."""
        if self.chat or not (self.context and self.question):
            return self.chat
        return Chat.asking(self.context, self.question)

    @property
    def samples_are_copies(self) -> bool:
        texts = (self.answer or "", *self.samples)
        return bool(self.samples) and len({text.casefold().strip(" .!\n") for text in texts}) == 1
