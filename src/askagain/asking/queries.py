"""Asking about each item again."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from askagain.asking.early_stop import TOP_LOGPROBS, corrects_itself, draw_stopping_early, on_trial
from askagain.asking.sampler import OPENING_TOKENS, Sampler
from askagain.asking.verdicts import weighs_yes_against_no
from askagain.chat import Chat, said
from askagain.config.prompts import placeholders, render
from askagain.config.queries import Query
from askagain.config.sampling import Sampling
from askagain.progress import Progress
from askagain.serving.calls import Reply
from askagain.storage.tables import subject_keys, typed_table

_REPLIES = {
    "item_id": "str",
    "sample": "int64",
    "text": "str",
    "finish": "str",
    "prompt_tokens": "float64",
    "reply_tokens": "float64",
    "seconds": "float64",
    "logprobs": "str",
    "question": "str",
}
_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD = 400, 2
_ANSWERS = {"direct": {"enum": ["yes", "no", "unsure"]}, "indirect": {}}
_JSON_HINTS = {
    "direct": ' Reply in JSON: {"answer": ...}, with "yes", "no" or "unsure".',
    "indirect": ' Reply in JSON: {"answer": ...}.',
}

log = logging.getLogger(__name__)


class Ask(NamedTuple):
    chat: Chat
    query: Query
    first: int = 0  # the samples before this one are at hand already
    at_once: bool = False  # someone waits for this prompt alone


def ask_query(
    sampler: Sampler,
    items: pd.DataFrame,
    query: Query,
    keys: pd.DataFrame | None = None,
    shard: tuple[int, int] = (0, 1),
) -> pd.DataFrame:
    """The replies to `query`. `keys` holds each subject's `key` and `wrong`, for probes alone."""
    asks = item_asks(items, query, sampler.sampling, keys)
    # Items with the same prompt fall in one shard, so that it is asked once.
    distinct = {repr(ask): ask for ask in asks.values()}
    mine = dict(list(distinct.items())[shard[0] :: shard[1]])
    if _stops_early(sampler, query):
        tried = on_trial(sampler, [str(ask.chat.messages) for ask in distinct.values()], shard[1])
        prompts = [ask.chat.messages for ask in mine.values() if str(ask.chat.messages) in tried]
        # An endpoint gives a prompt's samples in one request.
        first = range(
            query.samples if sampler.connection.source.openai and not query.by_prob else 1
        )
        hear = partial(corrects_itself, sampler, samples=first)
        if any(sampler.map(hear, prompts)):
            log.info("The model takes some verdicts back, so no reply is stopped early")
            whole = query.but(stop_early=False)
            mine = {key: ask._replace(query=whole) for key, ask in mine.items()}
    progress = Progress(len(mine))
    replies = dict(zip(mine, draw_all(sampler, list(mine.values()), progress), strict=True))
    progress.finish()
    rows = [
        as_row(reply) | {"item_id": item, "sample": sample, "question": said(ask.chat.messages[-1])}
        for item, ask in asks.items()
        for sample, reply in enumerate(replies.get(repr(ask), []))
    ]
    return typed_table(rows, _REPLIES)


def as_row(reply: Reply) -> dict[str, Any]:
    return vars(reply) | {"logprobs": json.dumps(reply.logprobs) if reply.logprobs else None}


def item_asks(
    items: pd.DataFrame, query: Query, sampling: Sampling, keys: pd.DataFrame | None = None
) -> dict[str, Ask]:
    """By id. An item that lacks something the prompt needs is not asked about."""
    table = items[items["answered"].ne(False)] if "answered" in items else items
    table = table.rename(columns={"text": "item"})
    needed = sorted(placeholders(query.prompt))
    if "list" in needed:
        ordered = table.sort_values("position", kind="stable")
        lines = ordered["position"].astype("str") + ". " + ordered["item"]
        lists = lines.groupby(subject_keys(ordered)).agg("\n".join)
        table["list"] = subject_keys(table).map(lists)
    if keys is not None:
        by = list(keys.filter(["subject", "context"]))
        table = table.merge(keys, on=by, how="left", validate="many_to_one")
    return {
        row["item_id"]: ask_of(query, sampling, row, Chat.stored(row.get("chat")))
        for row in table.dropna(subset=needed).to_dict("records")
    }


def ask_of(query: Query, sampling: Sampling, values: Mapping[Any, Any], chat: Chat | None) -> Ask:
    """An item that answers a `chat` is sampled by that very request, and has it as its subject."""
    if chat and query.support:
        room = room_for(values["item"], sampling, chat)
        return Ask(chat, query.but(max_tokens=room, structured=False))
    template = query.prompt
    if query.structured:
        hinted = template[-1]["content"] + _JSON_HINTS[query.form]
        template = [*template[:-1], template[-1] | {"content": hinted}]
    subject = {"subject": chat.transcript, "context": ""} if chat else {}
    return Ask(Chat(render(template, {**values, **subject})), query)


def room_for(answer: str | None, sampling: Sampling, chat: Chat | None) -> int:
    """A sample that stops short of the answer's length could not bear out its end."""
    wanted = max(_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD * len((answer or "").split()))
    if chat and (limit := chat.sampling.get("max_tokens")):
        return int(limit if answer is None else min(wanted, limit))
    if "max_tokens" in sampling.model_fields_set:
        return sampling.max_tokens
    return min(wanted, sampling.num_ctx // 2)


def draw_all(sampler: Sampler, asks: Sequence[Ask], progress: Progress) -> list[list[Reply]]:
    def units() -> Iterator[tuple[int, Sequence[int]]]:
        for at, (_, query, first, at_once) in enumerate(asks):
            samples = range(first, query.samples)
            if query.by_prob or at_once or sampler.takes_prompts_whole:
                # One prompt keeps one slot for all its samples, so that the server reads it once.
                yield at, samples
            else:
                # A server with fewer slots than calls in flight would lose its prompt cache
                # between them, unless they all carry the same prompt.
                yield from ((at, [sample]) for sample in samples)

    def work(unit: tuple[int, Sequence[int]]) -> tuple[int, list[Reply]]:
        at, samples = unit
        chat, query, _, at_once = asks[at]
        return at, draw_samples(sampler, chat, query, samples, at_once)

    def share(unit: tuple[int, Sequence[int]]) -> float:
        return len(unit[1]) / (asks[unit[0]].query.samples - asks[unit[0]].first)

    drawn: list[list[Reply]] = [[] for _ in asks]
    for at, replies in sampler.map(work, units(), progress, share):
        drawn[at] += replies
    return drawn


def draw_samples(
    sampler: Sampler, chat: Chat, query: Query, samples: Sequence[int] = (0,), at_once: bool = False
) -> list[Reply]:
    prompt, schema = chat.messages, _schema(query.form) if query.structured else None
    if query.form == "indirect":
        # Of the request's own sampling, a low temperature or top_p would hide the model's doubt.
        sampling = sampler.sampling.but(think=chat.sampling.get("think", sampler.sampling.think))
        # Thinking needs the whole budget.
        cap = None if sampler.sampling.think else query.max_tokens
        if query.reasons and not cap:
            cap = sampling.max_tokens + (query.max_tokens or 0)
        sampling = sampling.but(max_tokens=cap or sampling.max_tokens)
        return sampler.sample(
            prompt, samples, sampling=sampling, schema=schema, fields=chat.fields, at_once=at_once
        )
    draw = partial(sampler.sample, prompt, schema=schema, top_logprobs=TOP_LOGPROBS)
    if _stops_early(sampler, query):
        draw = partial(draw_stopping_early, sampler, prompt)
    if not query.by_prob:
        return draw(samples)
    first = draw(samples[:1])
    return first if weighs_yes_against_no(first[0]) else first + draw(samples[1:])


def _stops_early(sampler: Sampler, query: Query) -> bool:
    short_already = sampler.sampling.max_tokens <= OPENING_TOKENS
    return query.stop_early and not (query.structured or short_already or sampler.sampling.think)


def _schema(form: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", **_ANSWERS[form]}},
        "required": ["answer"],
        "additionalProperties": False,
    }
