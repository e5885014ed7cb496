"""What the stages that ask need of a source of replies."""

from collections.abc import Sequence
from typing import Any, Protocol

from askagain.config.prompts import Messages
from askagain.config.sampling import Sampling
from askagain.serving.calls import Reply

# Tells the replies to one prompt apart. The same number always gives the same reply.
Number = int | str


class Sampler(Protocol):
    sampling: Sampling  # the model's own
    fresh_calls: int  # how many replies have had to be asked for

    @property
    def parallel(self) -> int:
        """How many threads should ask at once."""

    @property
    def slots_known(self) -> bool:
        """Whether the server has a slot, with its own prompt cache, for each of those threads."""

    def sample(
        self,
        messages: Messages,
        numbers: Sequence[Number],
        *,
        sampling: Sampling | None = None,
        schema: dict[str, Any] | None = None,
        top_logprobs: int | None = None,
    ) -> list[Reply]:
        """One reply to `messages` for each of `numbers`."""

    def is_stored(self, messages: Messages, number: Number, *, sampling: Sampling) -> bool:
        """Whether that reply can be had without asking."""
