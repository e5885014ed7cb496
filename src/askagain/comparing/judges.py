"""A judge: a further model that sees contradiction and paraphrase, which words alone do not."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

# What a judge may be asked of a pair. config/judge_prompts.yaml puts each in words.
Matter = Literal["same_answer", "bears_out", "gives_key", "confirms", "same_authors"]
JudgeKind = Literal["chat", "nli"]

# How many of a sample's sentences a judge is shown: those nearest to the claim.
SENTENCES_SHOWN = {"chat": 6, "nli": 2}


class Pair(NamedTuple):
    sample: str  # or whatever else the claim is held against, such as a key
    claim: str
    question: str | None = None


class Verdict(NamedTuple):
    value: float | None  # from 0 to 1; None if the judge cannot tell
    text: str = ""
    prompt_tokens: int | None = 0
    reply_tokens: int | None = 0


class Judge(Protocol):
    kind: JudgeKind
    model: str

    def weigh(self, matter: Matter, pairs: Sequence[Pair]) -> Sequence[Verdict]: ...


def is_nli(judge: object) -> bool:
    return isinstance(judge, str) and judge.partition(":")[0] == "nli"
