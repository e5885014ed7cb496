"""What a study puts to a judge of any kind, and the tables of its verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from askagain.comparing.grading import grade
from askagain.comparing.judges import Judge, Matter, Pair
from askagain.inputs.sources import keys_by_item
from askagain.reading.text import as_said
from askagain.storage.tables import typed_table, whole_reply

_OF_REPLIES = {
    "item_id": "str",
    "first": "int64",
    "second": "int64",
    "pair": "str",
    "value": "float64",
    "text": "str",
    "prompt_tokens": "float64",
    "reply_tokens": "float64",
}
_MOST_KEYS = 5


def judge_replies(
    judge: Judge, matter: Matter, pairs: Sequence[tuple[Mapping[str, Any], Pair]]
) -> pd.DataFrame:
    """A row for each pair, which comes with its place among an item's samples."""
    verdicts = judge.weigh(matter, [pair for _, pair in pairs])
    rows = [{**place, **v._asdict()} for (place, _), v in zip(pairs, verdicts, strict=True)]
    return typed_table(rows, _OF_REPLIES)


def judge_items(
    judge: Judge, labeller: str, items: pd.DataFrame, subjects: pd.DataFrame
) -> pd.DataFrame:
    """`yes` or `no` for each sentence that has a reference, or each answer that is in doubt."""
    pairs = dict(_open_items(labeller, items, keys_by_item(items, subjects)))
    matter: Matter = "confirms" if labeller == "reference" else "gives_key"
    rows = [
        {"item_id": item, "verdict": "none" if value is None else "yes" if value > 0.5 else "no"}
        for item, (value, *_) in zip(pairs, judge.weigh(matter, [*pairs.values()]), strict=True)
    ]
    return typed_table(rows, {"item_id": "str", "verdict": "str"})


def _open_items(
    labeller: str, items: pd.DataFrame, keys: Mapping[str, list[str]]
) -> Iterator[tuple[str, Pair]]:
    for item in items.to_dict("records"):
        if not (key := keys[item["item_id"]]):
            continue
        subject, reply = item["subject"], whole_reply(item)
        if labeller == "reference":
            yield item["item_id"], Pair("\n".join(key), reply, subject)
        elif item.get("in_doubt") or grade(reply, key, subject).in_doubt:
            said = " ".join(as_said(reply, window=400, tail=200).split())
            yield item["item_id"], Pair(" / ".join(key[:_MOST_KEYS]), said, subject)
