"""A user's own labeller: `function(item, subject)`."""

import numpy as np
import pandas as pd

from askagain.errors import UserError
from askagain.labelling.labels import Finding, labels_table
from askagain.source_code import users_function

_LABELS = {True: "grounded", False: "hallucinated", None: "unknown"}


def label_by_function(items: pd.DataFrame, name: str) -> pd.DataFrame:
    function = users_function(name)
    pairs = zip(items["text"], items["subject"], strict=True)
    return labels_table(items, [_finding(function(*pair), name, pair[0]) for pair in pairs])


def _finding(result: object, name: str, item: str) -> Finding:
    label, evidence = result if isinstance(result, tuple) and len(result) == 2 else (result, name)
    if label is None or isinstance(label, bool | np.bool_):
        label = _LABELS[label if label is None else bool(label)]
    if not isinstance(label, str) or label not in _LABELS.values():
        raise UserError(
            f"`{name}` returned {result!r:.60} for {item!r:.60}. Return True (grounded), False "
            "(hallucinated) or None (unknown), alone or in a pair with its evidence."
        )
    return Finding(label, str(evidence), f"`{name}` could not tell." if label == "unknown" else "")
