"""A chat model as the judge of whether a sample bears out a claim."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from askagain.asking.queries import draw_samples
from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.comparing.judges import Pair
from askagain.config.prompts import Messages, render
from askagain.config.queries import Query
from askagain.config.sampling import Sampling
from askagain.progress import Progress
from askagain.reading.verdict_tokens import probability_of_yes
from askagain.reading.yes_no import read_yes_no


def _taught(instruction: str, case: str, *examples: tuple[Pair, str]) -> Messages:
    """Without worked examples, a small model rejects whatever is worded differently."""
    turns = [{"role": "system", "content": instruction}]
    for pair, verdict in examples:
        turns.append({"role": "user", "content": case.format(**pair._asdict())})
        turns.append({"role": "assistant", "content": verdict})
    return [*turns, {"role": "user", "content": case}]


_SAME_ANSWER = _taught(
    "Say whether two replies mean the same answer, right or wrong. Ignore wording and detail.",
    "Question: {question}\nFirst: {sample}\nSecond: {claim}\nSame answer, yes or no?",
    (Pair("a car", "By automobile, in May.", "How did he travel?"), "Yes"),
    (Pair("Lima", "Quito", "Where was she born?"), "No"),
)
_BEARS_OUT = _taught(
    "Say whether the text bears out all of the claim, in any wording. Go by the text alone.",
    "Text: {sample}\nClaim: {claim}\nBorne out, yes or no?",
    (Pair("Berg, a Swedish poet, died in 1910.", "He wrote verse."), "Yes"),
    (Pair("The bridge opened in 1932.", "It opened in 1923."), "No"),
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
