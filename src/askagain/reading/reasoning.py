"""Taking a model's reasoning out of its reply, and out of the reply's tokens."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

_TAG_NAME = "(?:think|thinking|thought|reasoning)"
# What opens a model's reasoning and what closes it, as regular expressions that ignore case.
_MARKERS = (
    (rf"[<\[]{_TAG_NAME}[>\]]", rf"[<\[]/{_TAG_NAME}[>\]]"),  # DeepSeek, Qwen, Magistral
    (rf"<\w{{1,12}}:{_TAG_NAME}>", rf"</\w{{1,12}}:{_TAG_NAME}>"),  # Seed, MiniMax
    ("<(?:scratchpad|analysis|reflection)>", "</(?:scratchpad|analysis|reflection)>"),
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|channel\|>analysis", r"<\|channel\|>final(?:<\|message\|>)?"),  # gpt-oss
    (r"\Aanalysis(?-i:(?=[A-Z]))", "assistantfinal"),  # gpt-oss without its special tokens
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (r"<\|(?:start|begin_of)_(?:thinking|thought)\|>", r"<\|end_(?:of_)?(?:thinking|thought)\|>"),
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"\AThinking\.\.\.\n", r"\.\.\.done thinking\."),  # Ollama's command line
)
_OPENS, _CLOSES = ("|".join(side) for side in zip(*_MARKERS, strict=True))
_MARKER = re.compile(rf"(?=[<\[◁at.])(?:(?P<close>{_CLOSES})|{_OPENS})", re.I)


@lru_cache(maxsize=16)
def without_reasoning(reply: str) -> str:
    """The reply without its reasoning. Reasoning that never closes runs to the end."""
    kept: list[str] = []
    start, thinking = 0, False
    for found in _MARKER.finditer(reply):
        if not thinking and found["close"]:
            kept.clear()  # The chat template opened the block, so only its end is in the reply.
        elif not thinking:
            kept.append(reply[start : found.start()])
        start, thinking = found.end(), not found["close"]
    return "".join(kept) + ("" if thinking else reply[start:])


def spellings(logprobs: Sequence[Sequence[Any]]) -> list[str]:
    """Each token as text. Some servers give the tokeniser's own marks for white space."""
    return [step[0].replace("Ġ", " ").replace("▁", " ").replace("Ċ", "\n") for step in logprobs]


def answer_tokens(reply: str, logprobs: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    """The entries of `logprobs` from the first token of the answer on.

    A server that keeps the reasoning out of the reply still lists its tokens, and Ollama lists
    them without their markers. So the answer is looked for from the end.
    """
    answer = without_reasoning(reply).strip()
    tokens = spellings(logprobs)
    spelt = "".join(tokens)
    after_markers = without_reasoning(spelt)
    if not answer or not after_markers.strip():
        return []
    start = spelt.rfind(answer)
    if start < 0:  # A token that is part of a character is not spelt as the reply is.
        earliest = max(len(spelt) - len(after_markers), len(spelt) - 2 * len(answer) - 20)
        start = max(spelt.find(answer[:3], earliest), earliest)
    if not spelt[:start].strip():
        return logprobs
    return logprobs[bisect_right(list(accumulate(map(len, tokens))), start) :]
