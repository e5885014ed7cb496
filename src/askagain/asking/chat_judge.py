"""A chat model as a judge."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from askagain.asking.queries import draw_samples
from askagain.asking.sampler import Sampler
from askagain.chat import Chat
from askagain.comparing.judges import JudgeKind, Matter, Pair, Verdict
from askagain.config.prompts import Messages, judge_prompt, render
from askagain.config.queries import Query
from askagain.progress import Progress
from askagain.reading.percentages import read_percentage
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.reading.yes_no import read_yes_no

Opened = Callable[[], AbstractContextManager[Sampler]]  # at temperature 0

_ONE_VERDICT = Query(name="judge", form="direct", stop_early=True)
_LONGEST_TO_WEIGH = 1_500
_VERDICT_TOKENS = 2


@dataclass
class ChatJudge:
    """One call for each distinct pair. It opens its sampler only when there is one to judge."""

    model: str
    opened: Opened
    own_prompt: Messages | None = None
    kind: JudgeKind = "chat"

    def weigh(self, matter: Matter, pairs: Sequence[Pair]) -> list[Verdict]:
        if not pairs:
            return []
        usual, distinct = judge_prompt(matter), list(dict.fromkeys(pairs))
        longest = _LONGEST_TO_WEIGH if usual.read == "probability" else None

        def verdict(pair: Pair) -> Verdict:
            texts = {key: (text or "")[:longest] for key, text in pair._asdict().items()}
            texts |= {"first": pair.sample, "second": pair.claim}
            return _ask(sampler, render(self.own_prompt or usual.prompt, texts), usual.read)

        with self.opened() as sampler:
            found = sampler.map(verdict, distinct, Progress(len(distinct), "pairs"))
        by_pair = dict(zip(distinct, found, strict=True))
        return [by_pair[pair] for pair in pairs]


def _ask(sampler: Sampler, prompt: Messages, read: str) -> Verdict:
    if read == "probability":
        [reply] = draw_samples(sampler, Chat(prompt), _ONE_VERDICT)
    else:
        # A verdict alone, and a whole reply only if that holds none.
        whole = sampler.sampling
        brief = read == "verdict" and not whole.think
        [reply] = sampler.sample(
            prompt, [0], sampling=whole.but(max_tokens=_VERDICT_TOKENS) if brief else whole
        )
        if brief and reply.finish == "length" and read_yes_no(reply.text) == "unreadable":
            [reply] = sampler.sample(prompt, [0])
    if read == "percentage":
        value = None if math.isnan(share := read_percentage(reply.text)) else share
    elif not reply.logprobs or (value := probability_of_yes(reply.text, reply.logprobs)) is None:
        value = {"yes": 1.0, "no": 0.0}.get(read_yes_no(reply.text))
    return Verdict(value, reply.text, reply.prompt_tokens, reply.reply_tokens)
