"""A model as the judge of whether a reference text bears out each sentence of a passage."""

import pandas as pd

from askagain.asking.grader import JUDGEMENTS, ask_verdict
from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.config.prompts import as_turns, render
from askagain.progress import Progress
from askagain.storage.tables import typed_table

# The reference comes first, so that a server reads it once for all of a subject's sentences.
_PROMPT = as_turns(
    "Reference on {subject}:\n{reference}\n\nSentence on {subject}: {text}\n"
    "Does the reference confirm all that the sentence says? Reply yes or no."
)


def judge_sentences(sampler: Sampler, items: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    """How the judge's reply reads, for each item whose subject has a reference."""
    references = subjects.set_index("subject")["answers"].map("\n".join)
    rows = items.assign(reference=items["subject"].map(references)).dropna(subset="reference")

    def judge(row: dict[str, str]) -> dict[str, str]:
        return {"item_id": row["item_id"], "verdict": ask_verdict(sampler, render(_PROMPT, row))}

    progress = Progress(len(rows), "sentences")
    verdicts = map_calls(sampler, judge, rows.to_dict("records"), progress)
    progress.finish()
    return typed_table(verdicts, JUDGEMENTS)
