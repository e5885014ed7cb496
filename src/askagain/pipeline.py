"""The stages from subjects to scores, run in memory. A rule runs one of them on stored tables."""

from dataclasses import dataclass

import pandas as pd

from askagain.asking.generate import generate_items
from askagain.asking.grader import judge_doubts
from askagain.asking.judge import judge_pairs
from askagain.asking.keys import write_wrong_answers
from askagain.asking.queries import ask_query
from askagain.asking.reference_judge import judge_sentences
from askagain.asking.samplers import Samplers
from askagain.config.models import Model
from askagain.config.protocol import Protocol
from askagain.config.queries import Query
from askagain.config.task_file import Generate, WrongAnswers
from askagain.scoring.items import score_items
from askagain.scoring.scores import score_query


@dataclass(frozen=True)
class Pipeline:
    """Each stage that asks, on its own part of the journal of `task`."""

    samplers: Samplers
    task: str

    def generate(
        self, model: Model, settings: Generate, subjects: pd.DataFrame
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        with self.samplers.open(model, self.task, "generate") as sampler:
            return generate_items(sampler, list(subjects["subject"]), settings)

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

    def judge(self, model: Model, query: Query, replies: pd.DataFrame) -> pd.DataFrame:
        with self.samplers.open(model, self.task, query.judge_step) as sampler:
            return judge_pairs(sampler, replies, query)

    def judge_answers(
        self, model: Model, labeller: str, items: pd.DataFrame, subjects: pd.DataFrame
    ) -> pd.DataFrame:
        judge = judge_sentences if labeller == "reference" else judge_doubts
        with self.samplers.open(model, self.task, "grader") as sampler:
            return judge(sampler, items, subjects)

    def ask_all(
        self, protocol: Protocol, items: pd.DataFrame, keys: pd.DataFrame | None = None
    ) -> list[tuple[Query, pd.DataFrame, pd.DataFrame | None]]:
        """Each query with its replies and judgements. The judge's turn comes after the model's."""
        replies = [self.ask(protocol.model, query, items, keys) for query in protocol.queries]
        judge = protocol.judge or protocol.model
        return [
            (query, table, self.judge(judge, query, table) if query.judge_prompt else None)
            for query, table in zip(protocol.queries, replies, strict=True)
        ]

    def scores(self, protocol: Protocol, items: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Every table of scores, by name."""
        scores = score_items(items) if protocol.generate else {}
        for query, replies, judgements in self.ask_all(protocol, items):
            scores |= score_query(items, replies, query, judgements)
        return scores
