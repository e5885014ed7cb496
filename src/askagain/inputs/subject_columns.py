"""Finding the columns of a file of subjects: topics, questions, or a quiz with its key."""

from collections.abc import Mapping
from contextlib import suppress

from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.answer_keys import FLAG_HEADERS, nested_key
from askagain.inputs.choices import CHOICE_HEADERS
from askagain.inputs.headers import MissingColumns, PlacedCells, unnamed
from askagain.inputs.kaggle import KAGGLE_HEADERS
from askagain.inputs.paths import beginnings
from askagain.inputs.tables import is_table, listed_entries, load_entries, load_records

_TOPIC_HEADERS = (
    "subject", "topic", "subjects", "topics", "question", "continent", "title", "name",
)  # fmt: skip
# Beside any of the others, `subject` is a field of study.
_CLUE_HEADERS = ("question", "clue", "questions", "clues", "prompt", "query", "problem", "subject")
_CONTEXT_HEADERS = ("context", "contexts", "retrieved contexts", "retrieval context")
_SLASHED_HEADERS = ("golden answer",)
_ANSWER_HEADERS = (
    "answer", "answers", "correct answer", "gold", "key", "answer key", "solution", "gold answer",
    *_SLASHED_HEADERS, "golden answers", "correct option", "correct choice", "answer index",
    "answer idx", "target", "possible answers",
)  # fmt: skip
_BENCHMARK_HEADERS = {"subject": "problem", "answer": "possible answers"}  # SimpleQA's and PopQA's
_OF_A_QUIZ = ("answer", "answerable", "wrong")


def subject_rows(name: str, inputs: Inputs) -> list[PlacedCells]:
    source, has_questions = inputs.source, inputs.quiz or inputs.questions
    if isinstance(source, list):
        if inputs.quiz:
            raise UserError(
                f"{name}: a quiz needs answers. Name a file with question and answer columns."
            )
        return listed_entries(source, "subject")
    roles = ("subject", "context", *("choices",) * has_questions, *_OF_A_QUIZ * inputs.quiz)
    named = {role: [header] for role, header in inputs.columns.named(*roles).items()}
    context = unnamed({"context": _CONTEXT_HEADERS} if inputs.show_context else {}, named)
    wanted = {"subject": _CLUE_HEADERS, **(context if inputs.needs_context else {}), **named}
    optional = context | unnamed(CHOICE_HEADERS if has_questions else {}, named)
    if not inputs.quiz:
        if has_questions and is_table(source):
            with suppress(MissingColumns):  # a prompt may also make a question of a topic
                return load_records(source, wanted, optional)
        return load_entries(source, wanted | {"subject": _TOPIC_HEADERS} | named, optional)
    own = inputs.columns.answer  # which may go on to a field of that column
    wanted["answer"] = [own, *beginnings(own)] if own else _ANSWER_HEADERS
    signs = {f"benchmark's {role}": [header] for role, header in _BENCHMARK_HEADERS.items()}
    optional |= unnamed(FLAG_HEADERS | signs, named) | {"slashed": _SLASHED_HEADERS}
    return load_records(source, wanted, optional | KAGGLE_HEADERS)


def is_of_a_benchmark(row: Mapping[str, str]) -> bool:
    by_header = any(row.get(f"benchmark's {role}") == row[role] for role in _BENCHMARK_HEADERS)
    return by_header or nested_key(row["answer"]) is not None
