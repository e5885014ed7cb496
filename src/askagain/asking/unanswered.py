"""Keeping the replies to a question that gave no answer, so that they are labelled and counted."""

import pandas as pd

from askagain.identity import item_id, subject_key
from askagain.serving.calls import FILTERED
from askagain.storage.tables import subject_keys, typed_table


def with_unanswered(items: pd.DataFrame, rounds: pd.DataFrame) -> pd.DataFrame:
    """`items`, and for each subject that gave none its last reply. No query asks about those.

    What a content filter withheld is not the model's doing, and gives no item.
    """
    keys = subject_keys(rounds)
    last = rounds[~keys.isin(subject_keys(items)) & ~keys.duplicated(keep="last")]
    rows = [
        row
        | {"item_id": item_id(subject_key(row), row["gist"]), "text": row["gist"]}
        | {"reply": row["text"], "cut_off": row["finish"] == "length", "answered": False}
        | {"position": 1, "logprob": None, "logprob_sum": None}
        for row in last[~last["outcome"].isin(["answered", FILTERED])].to_dict("records")
    ]
    unanswered = typed_table(rows, {name: str(kind) for name, kind in items.dtypes.items()})
    return pd.concat([items, unanswered], ignore_index=True) if rows else items
