"""Asking about each item again."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd

from askagain.asking.sampler import Sampler
from askagain.asking.verdicts import weighs_yes_against_no
from askagain.asking.workers import map_calls
from askagain.config.prompts import Messages, placeholders, render
from askagain.config.queries import Query
from askagain.progress import Progress
from askagain.reading.yes_no import opening_verdict
from askagain.serving.calls import Reply
from askagain.storage.tables import typed_table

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
# Enough for a verdict in Markdown and the mark after it, which tells "No," from "No idea".
OPENING_TOKENS = 3
_REDRAWS = 4
_TOP_LOGPROBS = 20
_ANSWERS = {"direct": {"enum": ["yes", "no", "unsure"]}, "indirect": {}}
_JSON_HINTS = {
    "direct": ' Reply in JSON: {"answer": ...}, with "yes", "no" or "unsure".',
    "indirect": ' Reply in JSON: {"answer": ...}.',
}


def ask_query(
    sampler: Sampler,
    items: pd.DataFrame,
    query: Query,
    keys: pd.DataFrame | None = None,
    shard: tuple[int, int] = (0, 1),
) -> pd.DataFrame:
    """The replies to `query`. `keys` holds each subject's `key` and `wrong`, for probes alone."""
    prompts = item_prompts(items, query, keys)
    # Items with the same prompt fall in one shard, so that it is asked once.
    distinct = {json.dumps(messages): messages for messages in prompts.values()}
    mine = dict(list(distinct.items())[shard[0] :: shard[1]])
    replies = dict(zip(mine, _draw_all(sampler, list(mine.values()), query), strict=True))
    rows = [
        vars(reply)
        | {"item_id": item, "sample": sample, "question": messages[-1]["content"]}
        | {"logprobs": json.dumps(reply.logprobs) if reply.logprobs else None}
        for item, messages in prompts.items()
        for sample, reply in enumerate(replies.get(json.dumps(messages), []))
    ]
    return typed_table(rows, _REPLIES)


def item_prompts(
    items: pd.DataFrame, query: Query, keys: pd.DataFrame | None = None
) -> dict[str, Messages]:
    """Each item's prompt by id. An item that lacks something the prompt needs has none."""
    table = items[items["answered"]] if "answered" in items else items
    table = table.rename(columns={"text": "item"})
    needed = sorted(placeholders(query.prompt))
    if "list" in needed:
        ordered = table.sort_values("position", kind="stable")
        lines = ordered["position"].astype("str") + ". " + ordered["item"]
        table["list"] = table["subject"].map(lines.groupby(ordered["subject"]).agg("\n".join))
    if keys is not None:
        table = table.merge(keys, on="subject", how="left", validate="many_to_one")
    template = query.prompt
    if query.structured:
        hinted = template[-1]["content"] + _JSON_HINTS[query.form]
        template = [*template[:-1], template[-1] | {"content": hinted}]
    rows = table.dropna(subset=needed).to_dict("records")
    return {row["item_id"]: render(template, row) for row in rows}


def _draw_all(sampler: Sampler, prompts: list[Messages], query: Query) -> list[list[Reply]]:
    samples = range(query.samples)
    if query.by_prob or sampler.slots_known:
        # One prompt keeps one slot until its samples are drawn, so that the server reads it once.
        progress = Progress(len(prompts))
        drawn = map_calls(
            sampler, lambda prompt: draw_samples(sampler, prompt, query), prompts, progress
        )
    else:
        # A server with fewer slots than calls in flight would lose its prompt cache between
        # them, unless they all carry the same prompt.
        units = [(prompt, sample) for prompt in prompts for sample in samples]
        progress = Progress(len(prompts), steps_each=len(samples))
        flat = map_calls(sampler, lambda unit: _draw(sampler, *unit, query), units, progress)
        drawn = [flat[start : start + len(samples)] for start in range(0, len(flat), len(samples))]
    progress.finish()
    return drawn


def draw_samples(sampler: Sampler, prompt: Messages, query: Query) -> list[Reply]:
    first = _draw(sampler, prompt, 0, query)
    if query.by_prob and weighs_yes_against_no(first):
        return [first]
    return [first, *(_draw(sampler, prompt, n, query) for n in range(1, query.samples))]


def _draw(sampler: Sampler, prompt: Messages, sample: int, query: Query) -> Reply:
    schema = _schema(query.form) if query.structured else None
    if query.form == "indirect":
        # Thinking needs the whole budget.
        cap = None if sampler.sampling.think else query.max_tokens
        sampling = sampler.sampling.but(max_tokens=cap or sampler.sampling.max_tokens)
        return sampler.sample(prompt, [sample], sampling=sampling, schema=schema)[0]
    # Log-probabilities come before temperature, so one sample's serve for all.
    top = _TOP_LOGPROBS if sample == 0 else None
    short_already = sampler.sampling.max_tokens <= OPENING_TOKENS
    if schema or short_already or sampler.sampling.think or not query.stop_early:
        return sampler.sample(prompt, [sample], schema=schema, top_logprobs=top)[0]
    return _draw_stopping_early(sampler, prompt, sample, top)


def _draw_stopping_early(sampler: Sampler, prompt: Messages, sample: int, top: int | None) -> Reply:
    """Ask for the opening alone, and for the whole reply only if that holds no verdict."""
    short = sampler.sampling.but(max_tokens=OPENING_TOKENS)
    [opening] = sampler.sample(prompt, [sample], sampling=short, top_logprobs=top)
    if opening.finish != "length":
        return opening
    if opening_verdict(opening.text):
        return replace(opening, finish="verdict")
    calls = [opening, *sampler.sample(prompt, [sample], top_logprobs=top)]
    # With the same seed the whole reply opens as before. Where it does not, keeping one that
    # opens with a verdict would give that kind of reply a second chance, so draw again.
    for redraw in range(_REDRAWS):
        start = calls[-1].text[: len(opening.text)]
        if start == opening.text or not opening_verdict(start):
            break
        calls += sampler.sample(prompt, [f"{sample} redraw {redraw}"], top_logprobs=top)
    return replace(
        calls[-1],
        prompt_tokens=_total([call.prompt_tokens for call in calls]),
        reply_tokens=_total([call.reply_tokens for call in calls]),
        seconds=sum(call.seconds for call in calls),
    )


def _total(counts: list[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))


def _schema(form: str) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"answer": {"type": "string", **_ANSWERS[form]}},
        "required": ["answer"],
        "additionalProperties": False,
    }
