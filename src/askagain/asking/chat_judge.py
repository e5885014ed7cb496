"""A chat model as the judge of whether a sample bears out a claim."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from askagain.asking.queries import draw_samples
from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.comparing.judges import Pair
from askagain.config.prompts import Messages, as_turns, render
from askagain.config.queries import Query
from askagain.config.sampling import Sampling
from askagain.progress import Progress
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.reading.yes_no import read_yes_no

_SAME_ANSWER = as_turns(
    "Question: {question}\nFirst reply: {sample}\nSecond reply: {claim}\n"
    "Do the two replies give the same answer to the question? Ignore wording and extra detail, "
    "and whether they are right. Reply yes or no."
)
_BEARS_OUT = as_turns(
    "Text: {sample}\nClaim: {claim}\n"
    "Going by the text alone, is all of the claim true? Reply yes or no."
)
_ONE_VERDICT = Query(name="judge", form="direct", stop_early=True, sampling=Sampling(temperature=0))
_LONGEST = 1_500


class ChatJudge:
    """One call for each distinct pair. It opens its sampler only when there is one to judge."""

    context = 6

    def __init__(
        self, model: str, opened: Callable[[Query], AbstractContextManager[Sampler]]
    ) -> None:
        self.name, self._opened = f"chat:{model}", opened

    def same_answers(self, pairs: Sequence[Pair]) -> list[float | None]:
        return self._verdicts(_SAME_ANSWER, pairs)

    def bears_out(self, pairs: Sequence[Pair]) -> list[float | None]:
        return self._verdicts(_BEARS_OUT, pairs)

    def _verdicts(self, prompt: Messages, pairs: Sequence[Pair]) -> list[float | None]:
        if not pairs:
            return []
        distinct = list(dict.fromkeys(pairs))

        def verdict(pair: Pair) -> float | None:
            texts = {key: (text or "")[:_LONGEST] for key, text in pair._asdict().items()}
            [reply] = draw_samples(sampler, render(prompt, texts), _ONE_VERDICT)
            weighed = probability_of_yes(reply.text, reply.logprobs) if reply.logprobs else None
            said = {"yes": 1.0, "no": 0.0}.get(read_yes_no(reply.text))
            return said if weighed is None else weighed

        with self._opened(_ONE_VERDICT) as sampler:
            found = map_calls(sampler, verdict, distinct, Progress(len(distinct), "pairs"))
        by_pair = dict(zip(distinct, found, strict=True))
        return [by_pair[pair] for pair in pairs]
