"""What the stages that ask need of a source of replies."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from askagain.config.prompts import Messages
from askagain.config.sampling import Sampling
from askagain.serving.calls import Reply

# Tells the replies to one prompt apart. The same number always gives the same reply.
Number = int | str
# How many alternatives to list for each token: of every reply, or of those numbers alone.
TopLogprobs = int | dict[Number, int] | None


class Sampler(Protocol):
    sampling: Sampling  # the model's own
    fresh_calls: int  # how many replies have had to be asked for

    @property
    def parallel(self) -> int:
        """How many threads should ask at once. It may grow as they do."""

    @property
    def takes_prompts_whole(self) -> bool:
        """Whether a prompt's samples come from one request, or each thread has its own slot."""

    def sample(
        self,
        messages: Messages,
        numbers: Sequence[Number],
        *,
        sampling: Sampling | None = None,
        schema: dict[str, Any] | None = None,
        top_logprobs: TopLogprobs = None,
        fields: dict[str, Any] | None = None,
    ) -> list[Reply]:
        """One reply to `messages` for each of `numbers`, from one request if that can be."""

    def once(self, key: str, read: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """What `read` first gave. Later prompts hold it, so a mended reader must not change it."""
