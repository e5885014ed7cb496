"""What one step's replies cost, whenever they were first asked for, and how they were got."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from askagain.notes import Note
from askagain.serving.calls import FILTERED, Reply

_LIMITS = ("max_tokens", "max_completion_tokens", "num_predict")
_THINKING, _OFF = ("think", "reasoning_effort"), (False, "none")
_SPARE_TOKENS = 4  # such as the one that ends a turn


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
    ignored: list[str] = field(default_factory=list)  # options that some reply went against
    thought: bool = False  # whether any reply showed thinking


def notes_of(usages: Sequence[Usage]) -> list[Note]:
    """Of all the steps that asked one model."""
    notes = [Note(*note) for usage in usages for note in usage.notes]
    if len(served := served_as(usages)) > 1:
        text = f"the endpoint's model changed during the study: replies name {' and '.join(served)}"
        notes.append(Note("model_changed", f"{text}. To ask one model anew, set a new `revision`"))
    servers = {server.partition(" on ")[0] for usage in usages for server in usage.served_by}
    if len(ollamas := sorted(name for name in servers if name.startswith("Ollama"))) > 1:
        text = f"replies came from {' and '.join(ollamas)}, which may word a prompt differently"
        fix = "For one kind alone, move the model's journal away and run again"
        notes.append(Note("server_changed", f"{text}. {fix}"))
    for name in ignored_options(usages):
        notes.append(Note("ignored", f"the replies show that `{name}` had no effect"))
    return notes


def ignored_options(usages: Sequence[Usage]) -> list[str]:
    """Of all the steps that asked one model, since an easy prompt may call for no thinking."""
    names = {name for usage in usages for name in usage.ignored}
    if not any(usage.thought for usage in usages):
        sent = [options for usage in usages for options in usage.options]
        names |= {n for o in sent for n in _THINKING if o.get(n) not in (None, "minimal", *_OFF)}
    return sorted(names)


def shown_ignored(reply: Reply, sent: dict[str, Any]) -> Iterator[str]:
    # Some services count the thinking outside the limit, and a shared count is only a guess.
    counted = reply.reply_tokens if reply.one_of == 1 and not reply.thought else 0
    written = max(counted or 0, len(reply.text.split()))
    yield from (name for name in _LIMITS if written > (sent.get(name) or written) + _SPARE_TOKENS)
    yield from (name for name in _THINKING if reply.thought and sent.get(name) in _OFF)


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
