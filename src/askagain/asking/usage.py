"""What one step's replies cost, whenever they were first asked for, and how they were got."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from askagain.notes import Note
from askagain.serving.calls import FILTERED, Reply


@dataclass(frozen=True)
class Usage:
    model: str
    task: str
    query: str  # the step: a query's name, `generate`, or the like
    calls: int  # requests, some of which bring several replies
    prompt_tokens: int
    reply_tokens: int
    seconds: float
    served_by: dict[str, int]  # how many replies each server gave
    options: list[dict[str, Any]]  # each distinct set that was really sent
    notes: list[Note] = field(default_factory=list)
    served_as: list[str] = field(default_factory=list)  # the models that the replies name


def notes_of(usages: Sequence[Usage]) -> list[Note]:
    """Of all the steps that asked one model."""
    notes = [Note(*note) for usage in usages for note in usage.notes]
    if len(served := served_as(usages)) > 1:
        text = f"the endpoint's model changed during the study: replies name {' and '.join(served)}"
        notes.append(Note("model_changed", f"{text}. To ask one model anew, set a new `revision`"))
    return notes


def served_as(usages: Sequence[Usage]) -> tuple[str, ...]:
    return tuple(sorted({name for usage in usages for name in usage.served_as}))


def notes_on(reply: Reply, sent: dict[str, Any]) -> Iterator[Note]:
    """What a reader of the results must know about a reply that was asked for with `sent`."""
    if sent.get("temperature") is None:
        yield Note(
            "temperature",
            "the temperature could not be set, so replies were drawn at the server's own",
        )
    for name, instead in reply.adapted.items():
        if name != "temperature" and name not in instead:
            what = "".join(f"`{other}` was sent in its place" for other in instead)
            yield Note("adapted", f"the server refuses `{name}`, so {what or 'it was left out'}")
    if reply.room:
        yield Note(
            "thinking",
            f"the model thinks before it answers, so it was given {reply.room} more tokens for "
            "that (`sampling.thinking_tokens`), and no reply was stopped early",
        )
    if reply.cut_off_by_thinking:
        limit = "`sampling.thinking_tokens`" if reply.room else "the limit in `extra_body`"
        yield Note(
            "thinking_cut_off",
            f"thinking used up the token limit of some replies, likely hard ones: raise {limit}",
        )
    if reply.finish == FILTERED:
        yield Note(
            "filtered", "the service's content filter withheld some replies, which are left out"
        )
