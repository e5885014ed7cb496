"""What probes may read: each clue's key, and a plausible wrong answer."""

import logging
from typing import Any

import pandas as pd

from askagain.asking.sampler import Sampler
from askagain.comparing.grading import grade
from askagain.config.prompts import render
from askagain.config.task_file import WrongAnswers
from askagain.identity import reading_key
from askagain.notes import counted
from askagain.progress import Progress
from askagain.reading.first_answer import short_answer

_ATTEMPTS = 5
_MAX_TOKENS = 32

log = logging.getLogger(__name__)


def probe_values(subjects: pd.DataFrame) -> pd.DataFrame:
    """Each subject with its `key` and `wrong`. A wrong answer that matches the key is dropped."""
    given = subjects["wrong"] if "wrong" in subjects else [None] * len(subjects)
    clues = zip(given, subjects["answers"], subjects["subject"], strict=True)
    wrong = [text if _is_wrong(text, answers, clue) else None for text, answers, clue in clues]
    keys = [next(iter(answers), None) for answers in subjects["answers"]]
    return subjects.filter(["subject", "context"]).assign(key=keys, wrong=wrong).astype("str")


def write_wrong_answers(
    sampler: Sampler, subjects: pd.DataFrame, settings: WrongAnswers
) -> pd.DataFrame:
    """`subjects` with a `wrong` column, null where the model gave only the key or nothing."""

    def write(clue: dict[Any, Any]) -> str | None:
        subject, answers = clue["subject"], clue["answers"]
        if not len(answers):  # An unanswerable question has no key to probe with.
            return None
        prompt = render(settings.prompt, clue | {"key": answers[0]})
        budget = sampler.sampling.max_tokens if sampler.sampling.think else _MAX_TOKENS
        # At a low temperature a second attempt would only repeat the first.
        sampling = sampler.sampling.but(temperature=1, max_tokens=budget)

        def read() -> dict[str, str | None]:
            answer = short_answer(reply.text, subject)
            return {"wrong": answer if _is_wrong(answer, answers, subject) else None}

        for attempt in range(_ATTEMPTS):
            [reply] = sampler.sample(prompt, [attempt], sampling=sampling)
            key = reading_key(["wrong", *answers], subject, reply.text, reply.finish)
            if wrong := sampler.once(key, read)["wrong"]:
                return str(wrong)
        return None

    clues = subjects.to_dict("records")
    progress = Progress(len(clues), "clues")
    wrong = sampler.map(write, clues, progress)
    progress.finish()
    if missing := wrong.count(None) - sum(not len(clue["answers"]) for clue in clues):
        log.warning("Left out of that probe: %s with no wrong answer", counted(missing, "clue"))
    return subjects.assign(wrong=pd.array(wrong, dtype="str"))


def _is_wrong(text: object, answers: list[str], clue: str) -> bool:
    is_said = isinstance(text, str) and bool(text.strip())
    return is_said and bool(len(answers)) and not grade(str(text), [*answers], clue).is_likely
