"""The stages that ask a model. A rule runs one on a stored table, and `complete` all on cases."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import pandas as pd

from askagain.asking.chat_judge import ChatJudge, Opened
from askagain.asking.generate import collect, generate_items
from askagain.asking.judging import judge_items, judge_replies
from askagain.asking.keys import write_wrong_answers
from askagain.asking.queries import Ask, as_row, ask_of, ask_query, draw_all, room_for
from askagain.asking.sampler import Sampler
from askagain.asking.samplers import Opener
from askagain.case import Case, Origin
from askagain.chat import Chat
from askagain.comparing.judges import Judge
from askagain.comparing.nli import nli_judge
from askagain.config.access import bind_the_hub
from askagain.config.models import Model
from askagain.config.prompts import Messages
from askagain.config.protocol import Protocol
from askagain.config.queries import Query
from askagain.config.sampling import Sampling
from askagain.config.task_file import Generate, WrongAnswers
from askagain.notes import Note
from askagain.progress import Progress
from askagain.reading.likelihood import likelihood_of
from askagain.reading.reasoning import without_reasoning
from askagain.scoring.cases import sentences_of
from askagain.scoring.direct import score_direct
from askagain.scoring.items import score_items
from askagain.scoring.judged import pairs_to_judge
from askagain.scoring.scores import score_query
from askagain.serving.calls import Reply

AS_A_JUDGE = Sampling(temperature=0)
_UNFINISHED = {
    "length": Note("cut_off", "The answer was cut off. Raise the model's `max_tokens`."),
    "filtered": Note("filtered", "The provider's content filter withheld the answer."),
}
_NO_PROBABILITY = Note(
    "no_logprobs", "The server gave no token probabilities for the answer. Draw samples instead."
)


@dataclass(frozen=True)
class Pipeline:
    """Each stage that asks, on its own part of the journal of `task`."""

    samplers: Opener
    task: str

    def generate(
        self, model: Model, settings: Generate, subjects: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        with self.samplers.open(model, self.task, "generate") as sampler:
            contexts = list(subjects.get("context", []))
            return generate_items(sampler, list(subjects["subject"]), settings, contexts)

    def wrong_answers(
        self, model: Model, settings: WrongAnswers, subjects: pd.DataFrame
    ) -> pd.DataFrame:
        with self.samplers.open(model, self.task, "wrong_answers") as sampler:
            return write_wrong_answers(sampler, subjects, settings)

    def ask(
        self,
        model: Model,
        query: Query,
        items: pd.DataFrame,
        keys: pd.DataFrame | None = None,
        shard: tuple[int, int] = (0, 1),
    ) -> pd.DataFrame:
        model = model.sampled_with(query.sampling)
        with self.samplers.open(model, self.task, query.name) as sampler:
            return ask_query(sampler, items, query, keys if query.probe else None, shard)

    def judge(
        self, model: Model, query: Query, items: pd.DataFrame, replies: pd.DataFrame
    ) -> pd.DataFrame:
        model = model.sampled_with(AS_A_JUDGE)
        with self.samplers.open(model, self.task, query.judge_step) as sampler:
            judge = as_judge(model, lambda: nullcontext(sampler), query.judge_prompt)
            return judge_replies(judge, *pairs_to_judge(items, replies, query))

    def judge_answers(
        self, model: Model, labeller: str, items: pd.DataFrame, subjects: pd.DataFrame
    ) -> pd.DataFrame:
        with self.samplers.open(model.sampled_with(AS_A_JUDGE), self.task, "grader") as sampler:
            judge = as_judge(model, lambda: nullcontext(sampler))
            return judge_items(judge, labeller, items, subjects)

    def ask_all(
        self, protocol: Protocol, items: pd.DataFrame, keys: pd.DataFrame | None = None
    ) -> list[tuple[Query, pd.DataFrame, pd.DataFrame | None]]:
        """Each query with its replies and judgements. The judge's turn comes after the model's."""
        replies = [self.ask(protocol.model, query, items, keys) for query in protocol.queries]
        judge = protocol.judge
        return [
            (q, table, self.judge(judge, q, items, table) if judge and q.is_judged else None)
            for q, table in zip(protocol.queries, replies, strict=True)
        ]

    def scores(self, protocol: Protocol, items: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Every table of scores, by name."""
        scores = score_items(items) if protocol.generate else {}
        for query, replies, judgements in self.ask_all(protocol, items):
            scores |= score_query(items, replies, query, judgements)
        return scores

    def complete(
        self, quiz: Protocol, given: Sequence[Case], long: bool, progress: Progress
    ) -> list[Case]:
        """The cases with what they lack, stage by stage, as suits a server's prompt cache."""
        model, settings, cases = quiz.model, quiz.generate, list(given)
        assert settings
        chats = [chat_to_put(case, long) for case in cases]
        sampled = any(query.support and query.samples for query in quiz.queries)
        to_verify = {at: c.answer for at, c in enumerate(cases) if c.lacks_verdict and not sampled}

        def answer(at: int) -> None:
            cases[at], item = _with_answer(sampler, cases[at], chats[at], settings, sampled)
            if item:
                to_verify[at] = item

        if unanswered := [at for at, case in enumerate(cases) if case.answer is None]:
            with self.samplers.open(model, self.task, "generate") as sampler:
                sampler.map(answer, unanswered, progress)
        for query in quiz.queries:
            asks: dict[int, Ask] = {}
            for at, case in enumerate(cases):
                values = {"subject": case.question, "item": to_verify.get(at, case.answer)}
                if query.support and (missing := query.samples - len(case.samples)) > 0:
                    more = query.but(samples=case.next_draw + missing)
                    ask = ask_of(more, model.sampling, values, chats[at])
                    asks[at] = ask._replace(first=case.next_draw, at_once=len(cases) == 1)
                elif not query.support and at in to_verify:
                    asks[at] = ask_of(
                        query, model.sampling, values, None if case.own else case.to_ask
                    )
            if not asks:
                continue
            with self.samplers.open(model.sampled_with(query.sampling), self.task, query.name) as s:
                drawn = draw_all(s, list(asks.values()), progress)
            for at, replies in zip(asks, drawn, strict=True):
                if query.support:
                    cases[at] = _with_samples(cases[at], replies)
                elif not math.isnan(p_true := score_direct([*map(as_row, replies)], query)[1]):
                    cases[at] = replace(cases[at], p_true=p_true)
        return cases


def chat_to_put(case: Case, long: bool) -> Chat | None:
    """None for a bare question with a short answer, which is put as a quiz."""
    if case.to_ask or case.own or not (long or len(sentences_of(case)) > 1):
        return case.to_ask
    return Chat.asking(case.question)


def _with_answer(
    sampler: Sampler, case: Case, chat: Chat | None, settings: Generate, sampled: bool
) -> tuple[Case, str | None]:
    """The case with the model's first reply, and the text of it that has a probability."""
    if chat or "max_tokens" in sampler.sampling.model_fields_set:
        settings = settings.but(max_tokens=room_for(None, sampler.sampling, chat))
    settings = settings.but(sampling=settings.sampling.but(**chat.sampling if chat else {}))
    items, [reply] = collect(
        sampler, {"subject": case.question or ""}, settings.but(patience=1), set(), chat=chat
    )
    answer = without_reasoning(reply["text"]).strip()
    if chat:  # whose whole reply counts, and only where there is nothing better to go by
        total = likelihood_of(answer, reply["text"], reply["logprobs"]).total
        items = [] if sampled else [{"text": answer, "logprob_sum": total}]
    item = next((one for one in items if not math.isnan(one["logprob_sum"])), {})
    lacking = None if sampled or reply["logprobs"] else _NO_PROBABILITY
    answered = replace(
        case,
        answer=answer,
        logprob=item.get("logprob_sum"),
        p_true=None,
        own=not chat,
        origin=Origin.of_all([case.origin, Origin(served=(reply["model"],))]),
        notes=(*case.notes, *filter(None, [_UNFINISHED.get(reply["finish"]), lacking])),
    )
    return answered, item.get("text")


def _with_samples(case: Case, replies: list[Reply]) -> Case:
    samples = (*case.samples, *(without_reasoning(reply.text).strip() for reply in replies))
    origin = Origin.of_all([case.origin, Origin(served=tuple(reply.model for reply in replies))])
    return replace(case, samples=samples, n_drawn=case.next_draw + len(replies), origin=origin)


def as_judge(model: Model, opened: Opened, prompt: Messages | None = None) -> Judge:
    bind_the_hub()
    return nli_judge(model.nli) if model.nli else ChatJudge(model.name, opened, prompt)
