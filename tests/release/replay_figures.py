"""The figures of `snakemake replay` at release 9235fd2, which later versions are held to.

The CSV files were written, from the `results` of that release's replay, by:

    python tests/release/replay_figures.py RESULTS
"""

import sys
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import pandas as pd

KEYS = {
    "auc": ["labels", "task", "model", "detector"],
    "rates": ["labels", "task", "model"],
}
# Figures that were corrected on purpose since the release: a pattern, and the reason. Patterns
# are matched against `auc/LABELS/TASK/MODEL/DETECTOR/COLUMN` and `rates/LABELS/TASK/MODEL/COLUMN`,
# as in {"auc/corrected/jeopardy/*": "Answers are graded by value."}.
CORRECTED = {
    "*/corrected/jeopardy/*": "A new grader, which leaves doubts and placeholders unknown.",
    "auc/corrected/references/*/iq*": "Surnames agree across spellings, and echoes with nothing.",
    "auc/corrected/references/*/learned*": "These are fitted on `iq`, among others.",
    "auc/corrected/references/gpt-*/dq*": "Some 40 wordy replies are read otherwise.",
    "auc/corrected/airports/llama2_7b/iq*": "A name ends with its sentence; Pacific is an answer.",
    "auc/corrected/airports/llama2_7b/learned*": "These are fitted on `iq`, among others.",
    "auc/corrected/airports/mistral_7b/iq*": "A reply that there is no such airport scores 0.",
    "auc/corrected/airports/mistral_7b/learned*": "These are fitted on `iq`, among others.",
    "auc/corrected/airports/gemma3_4b/*/best": "`best` needs 90% coverage, which iq_name lacks.",
    "rates/*/airports/*/ci_*": "Independent items have Wilson's own interval.",
    "rates/*/jeopardy/*/ci_*": "Independent items have Wilson's own interval.",
    "rates/published/*/n_duplicates": "Never measured, so null and not 0.",
    "rates/*/n_refused": "Never measured, so null and not 0.",
    "rates/*/n_unanswered": "Never measured, so null and not 0.",
}


def released(table):
    return pd.read_csv(Path(__file__).with_name(f"replay_{table}.csv"), index_col=KEYS[table])


def moved(table, today):
    """Each released figure that `today` lacks or gives otherwise, as name: (old, new)."""
    old = released(table).astype(float)
    new = today.set_index(KEYS[table])[old.columns].astype(float).reindex(old.index)
    same = np.isclose(new, old, rtol=0, atol=1e-5, equal_nan=True)
    return {
        "/".join([table, *old.index[row], old.columns[column]]): (
            float(old.iat[row, column]),
            float(new.iat[row, column]),
        )
        for row, column in np.argwhere(~same)
    }


def unexplained(changes):
    return {
        name: change
        for name, change in changes.items()
        if not any(fnmatchcase(name, pattern) for pattern in CORRECTED)
    }


if __name__ == "__main__":
    for table, keys in KEYS.items():
        figures = pd.read_parquet(Path(sys.argv[1], "replay", f"{table}.parquet")).set_index(keys)
        figures = figures.select_dtypes(["number", "bool"]).sort_index().round(6)
        figures.to_csv(Path(__file__).with_name(f"replay_{table}.csv"))
