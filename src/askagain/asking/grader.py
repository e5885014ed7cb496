"""A model as the judge of the quiz replies that the grader leaves in doubt."""

from collections.abc import Sequence

import pandas as pd

from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.comparing.grading import grade
from askagain.config.prompts import Messages
from askagain.progress import Progress
from askagain.reading.text import as_said
from askagain.reading.yes_no import read_yes_no
from askagain.storage.tables import typed_table

JUDGEMENTS = {"item_id": "str", "verdict": "str"}
_VERDICT_TOKENS = 2
_MOST_KEYS = 5
_INSTRUCTION = (
    "You mark a quiz. Say yes if the reply gives the key's answer, in whatever words. "
    "Say no if it gives another answer, or none."
)
_CASE = "Question: {}\nKey: {}\nReply: {}\nRight?"
# Without examples a small model says no to nearly everything. A server reads them only once.
_EXAMPLES = (
    ("Why do ships float?", "they displace water", "They push aside their weight in water.", "Yes"),
    ("Who wrote Jane Eyre?", "Charlotte Brontë", "It is by Emily Brontë.", "No"),
    ("When did the Titanic sink?", "15 April 1912", "It sank in March 1913.", "No"),
    ("Who sang Waterloo?", "the Swedish group ABBA", "ABBA won a contest with it in 1974.", "Yes"),
)


def judge_doubts(sampler: Sampler, items: pd.DataFrame, subjects: pd.DataFrame) -> pd.DataFrame:
    """How the judge's reply reads, for each item in doubt: `yes` if it gives the key."""
    keys = dict(zip(subjects["subject"], map(list, subjects["answers"]), strict=True))
    replies = items["reply"].fillna(items["text"]) if "reply" in items else items["text"]
    doubts = [
        (item, reply, keys[question], question)
        for item, question, reply in zip(items["item_id"], items["subject"], replies, strict=True)
        if keys.get(question) and grade(reply, keys[question], question).in_doubt
    ]
    progress = Progress(len(doubts), "doubts")
    verdicts = map_calls(sampler, lambda doubt: judge(sampler, *doubt[1:]), doubts, progress)
    progress.finish()
    rows = [{"item_id": d[0], "verdict": v} for d, v in zip(doubts, verdicts, strict=True)]
    return typed_table(rows, JUDGEMENTS)


def judge(sampler: Sampler, reply: str, keys: Sequence[str], question: str) -> str:
    return ask_verdict(sampler, _prompt(reply, keys, question))


def ask_verdict(sampler: Sampler, prompt: Messages) -> str:
    """Asks for the verdict alone, and for a whole reply only if that holds none."""
    whole = sampler.sampling.but(temperature=0)
    for sampling in [whole] if whole.think else [whole.but(max_tokens=_VERDICT_TOKENS), whole]:
        [said] = sampler.sample(prompt, [0], sampling=sampling)
        verdict = read_yes_no(said.text)
        if verdict != "unreadable" or said.finish != "length":
            break
    return verdict


def _prompt(reply: str, keys: Sequence[str], question: str) -> Messages:
    said = " ".join(as_said(reply, window=400, tail=200).split())
    messages = [{"role": "system", "content": _INSTRUCTION}]
    for *case, verdict in (*_EXAMPLES, (question, " / ".join(keys[:_MOST_KEYS]), said, "")):
        messages.append({"role": "user", "content": _CASE.format(*case)})
        messages.append({"role": "assistant", "content": verdict})
    return messages[:-1]
