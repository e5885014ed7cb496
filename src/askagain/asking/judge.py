"""A model as the judge of how far two author lists overlap, as in the 2024 paper."""

from itertools import combinations
from typing import Any

import pandas as pd

from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.config.prompts import render
from askagain.config.queries import Query
from askagain.progress import Progress
from askagain.reading.surnames import read_surnames
from askagain.storage.tables import typed_table

_JUDGEMENTS = {
    "item_id": "str",
    "first": "int64",
    "second": "int64",
    "text": "str",
    "prompt_tokens": "float64",
    "reply_tokens": "float64",
}


def judge_pairs(sampler: Sampler, replies: pd.DataFrame, query: Query) -> pd.DataFrame:
    """The judge's reply for each pair of an item's samples that both name authors."""
    named = replies.loc[[bool(read_surnames(text)) for text in replies["text"]]]
    pairs = [
        (item, *pair)
        for item, group in named.sort_values("sample").groupby("item_id")
        for pair in combinations(zip(group["sample"], group["text"], strict=True), 2)
    ]

    def judge(pair: tuple[Any, ...]) -> dict[str, Any]:
        item, (first, first_text), (second, second_text) = pair
        prompt = render(query.judge_prompt or [], {"first": first_text, "second": second_text})
        [reply] = sampler.sample(prompt, [0], sampling=sampler.sampling.but(temperature=0))
        return vars(reply) | {"item_id": item, "first": first, "second": second}

    progress = Progress(len(pairs), "pairs")
    rows = map_calls(sampler, judge, pairs, progress)
    progress.finish()
    return typed_table(rows, _JUDGEMENTS)
