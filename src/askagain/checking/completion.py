"""Asking a model for what an entry lacks: its answer, samples, and P(True)."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from askagain.asking.generate import ask_round, items_in
from askagain.asking.queries import draw_samples
from askagain.asking.sampler import Sampler
from askagain.asking.workers import map_calls
from askagain.checking.entries import EntryScorer
from askagain.checking.formula import LOGPROB, P_TRUE
from askagain.config.prompts import as_turns, render
from askagain.config.queries import Query
from askagain.config.tasks import Task
from askagain.inputs.logs import LogEntry
from askagain.notes import Note
from askagain.progress import Progress
from askagain.reading.likelihood import likelihood_of
from askagain.reading.reasoning import without_reasoning
from askagain.reading.sentences import split_sentences
from askagain.reading.statements import plain_text
from askagain.scoring.direct import score_direct
from askagain.serving.calls import Reply

SAMPLES_QUERY, _P_TRUE_QUERY = "iq_answer", "dq_own"
_AS_ASKED = as_turns("{subject}")
# A saved filter's threshold holds only for the wording that it was fitted on.
_EARLIER_P_TRUE = {
    1: as_turns(
        "Quiz clue: {subject}\nProposed answer: {item}\n"
        "Is the proposed answer right? Reply yes or no."
    )
}
_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD = 400, 2
_UNFINISHED = {
    "length": Note("cut_off", "The answer was cut off. Raise the model's `max_tokens`."),
    "filtered": Note("filtered", "The provider's content filter withheld the answer."),
}


class _Drawn(NamedTuple):
    entry: LogEntry
    to_verify: str | None = None  # the model's own short answer, if it needs a P(True)


@dataclass(frozen=True)
class Completer:
    """Short answers are asked for as the quiz task does, and long ones by the question alone."""

    sampler_for: Callable[[Query | None], Sampler]  # None: for the answer itself
    task: Task
    scorer: EntryScorer
    long: bool

    def one(self, entry: LogEntry) -> LogEntry:
        return self._verified(self._drawn(entry))

    def many(self, entries: Sequence[LogEntry], progress: Progress) -> list[LogEntry]:
        """P(True) comes last for all, since its prompt evicts the quiz's from a server's cache."""
        sampler = self.sampler_for(self.task.query(SAMPLES_QUERY))
        drawn = map_calls(sampler, self._drawn, entries, progress, _share_of_drawing)
        if any(each.to_verify for each in drawn):
            sampler = self.sampler_for(self.task.query(_P_TRUE_QUERY))
        return map_calls(
            sampler,
            lambda pair: self._verified(pair[1]),
            zip(entries, drawn, strict=True),
            progress,
            lambda pair: 1 - _share_of_drawing(pair[0]),
        )

    def _drawn(self, entry: LogEntry) -> _Drawn:
        if not self.scorer.needs_a_model(entry):
            return _Drawn(entry)
        filter = self.scorer.filter
        long = self.long or _is_long(entry) or bool(filter and filter.unit == "sentence")
        entry, to_verify = self._answered(entry, long) if entry.answer is None else _Drawn(entry)
        if (missing := (self.scorer.n_samples or 0) - len(entry.samples)) > 0:
            entry = replace(entry, samples=(*entry.samples, *self._samples(entry, missing, long)))
        return _Drawn(entry, to_verify)

    def _answered(self, entry: LogEntry, long: bool) -> _Drawn:
        settings, question = self.task.generate, entry.question
        assert settings and question
        sampler = self.sampler_for(None)
        if long or "max_tokens" in sampler.sampling.model_fields_set:
            settings = settings.but(max_tokens=_room(sampler, ""))
        if long:
            settings = settings.but(prompt=_AS_ASKED)
        reply = ask_round(sampler, question, settings, 0, [])
        notes = tuple(filter(None, [_UNFINISHED.get(reply.finish)]))
        entry = replace(entry, answer=_shown(reply), notes=notes, logprob=None, p_true=None)
        # An empty reply has no tokens, yet must get a verdict from a filter on their probability.
        offered = reply.logprobs or (self.scorer.filter and not entry.answer)
        if long or not offered or LOGPROB not in self.scorer.signals:
            return _Drawn(entry)
        item = next(iter(items_in(sampler, reply, question, settings.read)), None)
        logprob = likelihood_of(item, reply.text, reply.logprobs).total if item else math.nan
        entry = replace(entry, logprob=logprob)
        if P_TRUE not in self.scorer.signals:
            return _Drawn(entry)
        return _Drawn(replace(entry, p_true=math.nan), None if math.isnan(logprob) else item)

    def _verified(self, drawn: _Drawn) -> LogEntry:
        entry, item = drawn
        if item is None:
            return entry
        query = self.task.query(_P_TRUE_QUERY)
        if filter := self.scorer.filter:
            query = query.but(prompt=_EARLIER_P_TRUE.get(filter.p_true_wording, query.prompt))
        prompt = render(query.prompt, {"subject": entry.question, "item": item})
        replies = draw_samples(self.sampler_for(query), prompt, query)
        rows = [{"text": reply.text, "logprobs": json.dumps(reply.logprobs)} for reply in replies]
        return replace(entry, p_true=score_direct(rows, query)[1])

    def _samples(self, entry: LogEntry, count: int, long: bool) -> list[str]:
        query = self.task.query(SAMPLES_QUERY).but(samples=count)
        sampler = self.sampler_for(query)
        if long:
            query = query.but(prompt=_AS_ASKED, max_tokens=_room(sampler, entry.answer or ""))
        prompt = render(query.prompt, {"subject": entry.question})
        return list(map(_shown, draw_samples(sampler, prompt, query)))


def _share_of_drawing(entry: LogEntry) -> float:
    return 0.5 if entry.answer is None else 1


def _shown(reply: Reply) -> str:
    return without_reasoning(reply.text).strip()


def _room(sampler: Sampler, answer: str) -> int:
    """A sample that stops short of the answer's length could not bear out its end."""
    if "max_tokens" in sampler.sampling.model_fields_set:
        return sampler.sampling.max_tokens
    wanted = max(_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD * len(answer.split()))
    return min(wanted, sampler.sampling.num_ctx // 2)


def _is_long(entry: LogEntry) -> bool:
    return len(entry.sentences or split_sentences(plain_text(entry.answer or ""))) > 1
