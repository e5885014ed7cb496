"""Asking a model for what an entry lacks: its answer, or samples."""

from dataclasses import dataclass, replace

from askagain.asking.generate import ask_round
from askagain.asking.queries import draw_samples
from askagain.asking.sampler import Sampler
from askagain.config.prompts import as_turns, render
from askagain.config.tasks import Task
from askagain.inputs.logs import LogEntry
from askagain.notes import Note
from askagain.reading.sentences import split_sentences
from askagain.reading.statements import plain_text

TASK = "jeopardy"
_SAMPLES = "iq_answer"
_AS_ASKED = as_turns("{subject}")
_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD = 400, 2


@dataclass(frozen=True)
class Completer:
    """Short answers are asked for as the quiz task does, and long ones by the question alone."""

    sampler: Sampler
    task: Task
    long: bool

    def __call__(self, entry: LogEntry, n_samples: int) -> LogEntry:
        if not entry.question:
            return entry
        long = self.long or _is_long(entry)
        if entry.answer is None:
            entry = self._answered(entry, long)
        if (missing := n_samples - len(entry.samples)) > 0:
            entry = replace(entry, samples=(*entry.samples, *self._samples(entry, missing, long)))
        return entry

    def _answered(self, entry: LogEntry, long: bool) -> LogEntry:
        settings = self.task.generate
        assert settings and entry.question
        if long:
            settings = settings.but(prompt=_AS_ASKED, max_tokens=self._room(""))
        reply = ask_round(self.sampler, entry.question, settings, 0, [])
        cut_off = Note("cut_off", "The answer was cut off. Raise the model's `max_tokens`.")
        return replace(
            entry, answer=reply.text.strip(), notes=(cut_off,) * (reply.finish == "length")
        )

    def _samples(self, entry: LogEntry, count: int, long: bool) -> list[str]:
        query = self.task.query(_SAMPLES).but(samples=count)
        if long:
            query = query.but(prompt=_AS_ASKED, max_tokens=self._room(entry.answer or ""))
        prompt = render(query.prompt, {"subject": entry.question})
        return [reply.text.strip() for reply in draw_samples(self.sampler, prompt, query)]

    def _room(self, answer: str) -> int:
        """A sample that stops short of the answer's length could not bear out its end."""
        sampling = self.sampler.sampling
        if "max_tokens" in sampling.model_fields_set:
            return sampling.max_tokens
        wanted = max(_TOKENS_OF_A_PARAGRAPH, _TOKENS_A_WORD * len(answer.split()))
        return min(wanted, sampling.num_ctx // 2)


def _is_long(entry: LogEntry) -> bool:
    return len(entry.sentences or split_sentences(plain_text(entry.answer or ""))) > 1
