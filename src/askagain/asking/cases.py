"""A case put to a quiz's steps, and their replies put into the case."""

import math
from collections.abc import Iterable
from dataclasses import replace

from askagain.asking.generate import collect
from askagain.asking.queries import room_for
from askagain.asking.sampler import Sampler
from askagain.case import Case, Chat, Origin
from askagain.config.sampling import Sampling
from askagain.config.task_file import Generate
from askagain.notes import Note
from askagain.reading.reasoning import without_reasoning
from askagain.serving.calls import Reply

_UNFINISHED = {
    "length": Note("cut_off", "The answer was cut off. Raise the model's `max_tokens`."),
    "filtered": Note("filtered", "The provider's content filter withheld the answer."),
}


def with_answer(
    sampler: Sampler, case: Case, chat: Chat | None, settings: Generate, sampling: Sampling
) -> tuple[Case, str | None]:
    """The case with the model's first reply, and its short answer if that has a probability."""
    if chat or "max_tokens" in sampling.model_fields_set:
        settings = settings.but(max_tokens=room_for("", sampling))
    items, [reply] = collect(
        sampler, case.question or "", settings.but(patience=1), set(), chat=chat
    )
    item = next((one for one in items if not chat and not math.isnan(one["logprob_sum"])), {})
    answered = replace(
        case,
        answer=without_reasoning(reply["text"]).strip(),
        logprob=item.get("logprob_sum"),
        p_true=None,
        own=not chat,
        origin=_served_by(case, [reply["model"]]),
        notes=(*case.notes, *filter(None, [_UNFINISHED.get(reply["finish"])])),
    )
    return answered, item.get("text")


def with_samples(case: Case, replies: list[Reply]) -> Case:
    samples = (*case.samples, *(without_reasoning(reply.text).strip() for reply in replies))
    origin = _served_by(case, (reply.model for reply in replies))
    return replace(case, samples=samples, n_drawn=case.next_draw + len(replies), origin=origin)


def _served_by(case: Case, names: Iterable[str]) -> Origin:
    return Origin.of_all([case.origin, Origin(served=tuple(names))])
