"""Reading a task's subjects (topics, continents or quiz clues with their key) or its items."""

import hashlib
import html
import logging
import re
from collections.abc import Iterator, Mapping

import pandas as pd

from askagain.case import context_text
from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.answer_keys import as_yes_and_no, read_keys
from askagain.inputs.cells import parsed
from askagain.inputs.choices import CHOICE_HEADERS, Question, with_choices
from askagain.inputs.grids import Record
from askagain.inputs.headers import unnamed
from askagain.inputs.items import read_items
from askagain.inputs.limits import MAX_ITEM_CHARACTERS
from askagain.inputs.tables import listed_entries, load_entries, load_records
from askagain.inputs.text import folded, one_line, quoted
from askagain.storage.tables import subject_keys

_TOPIC_HEADERS = (
    "subject",
    "topic",
    "subjects",
    "topics",
    "question",
    "continent",
    "title",
    "name",
)
_CLUE_HEADERS = ("question", "clue", "questions", "clues", "prompt", "query", "subject")
_CONTEXT_HEADERS = ("context", "contexts", "retrieved contexts", "retrieval context")
_SLASHED_HEADERS = ("golden answer",)
_ANSWER_HEADERS = (
    "answer", "answers", "correct answer", "gold", "key", "answer key", "solution", "gold answer",
    *_SLASHED_HEADERS, "golden answers", "correct option", "correct choice", "answer index",
    "answer idx", "target",
)  # fmt: skip
_SPREADSHEET_ERROR = re.compile(r"#(N/A|(DIV/0|REF|VALUE|NUM|NULL|SPILL)!|NAME\?)")
_NESTED = re.compile(r'\[?\{"[^"]*": |\[\["')

# The 200,000-clue Jeopardy file on Kaggle, as CSV or JSON, is known by these further headers.
_KAGGLE_HEADERS = {"show_number": ["show number"], "air_date": ["air date"]}
_KAGGLE_DRAW = 1000
_LINK = re.compile(r"<a\s|href\s*=|https?://", re.IGNORECASE)
_IN_QUOTES = re.compile(r"\A'(.*)'\Z", re.DOTALL)  # as the JSON form has every clue
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:i|b|u|em|strong|a|p|span|sub|sup|del|small|big)\b[^<>]*>", re.IGNORECASE)

log = logging.getLogger(__name__)


def load_subjects(inputs: Inputs) -> pd.DataFrame:
    """Distinct subjects, in the file's order or, with `draw`, in an order set by `seed`."""
    quiz, draw, seed = inputs.quiz, inputs.draw, inputs.seed
    name = "`subjects` in the config" if isinstance(inputs.source, list) else inputs.source
    records = _read_records(name, inputs)
    kaggle = bool(records) and records[0][1].keys() >= _KAGGLE_HEADERS.keys()
    usable = list(_kaggle_clues(records)) if kaggle else records
    found = _clues(name, usable, inputs) if quiz else [_subject(name, *one, []) for one in usable]
    subjects = _distinct(found, name, prune=kaggle)
    if not subjects:
        raise UserError(f"{name}: holds no {'clues' if quiz else 'subjects'}. Add at least one.")
    if kaggle:
        counts = len(subjects), len(records)
        log.info("%s: Kaggle's Jeopardy file; %d of %d clues are usable", name, *counts)
        draw = _KAGGLE_DRAW if draw is None else draw
    if draw is not None:
        # Ranking by a hash makes a larger sample extend a smaller one, whatever the rows' order.
        subjects.sort(
            key=lambda one: hashlib.sha256(f"{seed} {one.text}{one.context}".encode()).digest()
        )
    subjects = subjects[:draw][: inputs.limit]

    table = pd.DataFrame({"subject": [one.text for one in subjects]}, dtype=str)
    if any(one.context for one in subjects):
        table["context"] = [one.context for one in subjects]
    elif inputs.columns.context:
        raise UserError(f"{name}: {quoted(inputs.columns.context)} is empty. Fill it in.")
    if quiz:
        table["answers"] = pd.Series([one.answers for one in subjects], dtype=object)
        if inputs.columns.wrong:
            table["wrong"] = [_checked_wrong(name, one) for one in subjects]
    return table


def load_supplied(inputs: Inputs) -> pd.DataFrame:
    """The items of the first `limit` subjects, with a `label` column if the source has one."""
    columns = inputs.columns.named("subject", "text", "label")
    items = read_items(inputs.source, columns=columns, citations=inputs.citations)
    chosen = items["subject"].isin(items["subject"].unique()[: inputs.limit])
    return items[chosen].reset_index(drop=True)


def items_to_ask(inputs: Inputs) -> pd.DataFrame:
    """The supplied items without their labels, which asking must not see."""
    return load_supplied(inputs).drop(columns="label", errors="ignore")


def keys_by_item(items: pd.DataFrame, subjects: pd.DataFrame) -> dict[str, list[str]]:
    """A recording has a key for each item, since rows may share a question but not its answer."""
    theirs, ours = (
        table["item_id"] if "item_id" in subjects else subject_keys(table)
        for table in (subjects, items)
    )
    keys = dict(zip(theirs, subjects["answers"], strict=True))
    return {i: list(keys.get(key, ())) for i, key in zip(items["item_id"], ours, strict=True)}


def _read_records(name: str, inputs: Inputs) -> list[Record]:
    roles = ("subject", "context", *(("answer", "wrong", "choices") if inputs.quiz else ()))
    source, columns = inputs.source, inputs.columns.named(*roles)
    if isinstance(source, list):
        if inputs.quiz:
            raise UserError(
                f"{name}: a quiz needs answers. Name a file with question and answer columns."
            )
        return listed_entries(source, "subject")
    named = {role: [header] for role, header in columns.items()}
    shown = unnamed({"context": _CONTEXT_HEADERS} if inputs.show_context else {}, named)
    if not inputs.quiz:
        return load_entries(source, {"subject": _TOPIC_HEADERS, **named}, shown)
    wanted = {"subject": _CLUE_HEADERS, "answer": _ANSWER_HEADERS, **named}
    optional = unnamed(CHOICE_HEADERS, named) | _KAGGLE_HEADERS | {"slashed": _SLASHED_HEADERS}
    return load_records(source, wanted, optional | shown)


def _kaggle_clues(records: list[Record]) -> Iterator[Record]:
    """The clues without markup, less those that point to a picture or sound, or are blank."""
    wrapped = all(_IN_QUOTES.match(row["subject"]) for _, row in records[:100] if row["subject"])
    for place, row in records:
        if _LINK.search(row["subject"]):
            continue
        clue = _plain(_IN_QUOTES.sub(r"\1", row["subject"]) if wrapped else row["subject"])
        answer = _plain(row["answer"])
        # The archive marks a clue that was never shown with a lone "=".
        if clue.strip("= ") and answer.strip("= "):
            yield place, row | {"subject": clue, "answer": answer}


def _plain(text: str) -> str:
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub(" ", text))
    return html.unescape(text).replace("\\'", "'").replace('\\"', '"')


def _clues(name: str, records: list[Record], inputs: Inputs) -> list[Question]:
    rows = [row for _, row in records]
    slashed = all(row.get("slashed") == row["answer"] for row in rows)
    keys = read_keys(name, [row["answer"] for row in rows], slashed=slashed)
    clues = [_subject(name, *record, key) for record, key in zip(records, keys, strict=True)]
    shown = with_choices(name, clues, rows, inputs.key_is) if inputs.show_choices else clues
    if shown != clues:
        return shown
    keys = as_yes_and_no([clue.text for clue in clues], keys)
    return [clue._replace(answers=key) for clue, key in zip(clues, keys, strict=True)]


def _subject(name: str, place: str, row: Mapping[str, str], answers: list[str]) -> Question:
    text = one_line(row["subject"])
    problem = None
    if not text:
        problem = "the question is empty. Fill it in or delete the row"
    elif len(text) > MAX_ITEM_CHARACTERS:
        problem = f"longer than {MAX_ITEM_CHARACTERS:,} characters. Put one subject on each line"
    elif "answer" in row and not answers:
        problem = f"{quoted(text)} has no answer. Fill it in or delete the row"
    elif _NESTED.match(row.get("answer", "")):
        problem = "the answer is a nested object. Make it a text or a list of texts"
    elif broken := [cell for cell in (text, *answers) if _SPREADSHEET_ERROR.fullmatch(cell)]:
        problem = f"holds the spreadsheet error {broken[0]}. Type the text that was meant"
    if problem:
        raise UserError(f"{name}, {place}: {problem}.")
    context = context_text(parsed(row.get("context"))) or ""
    return Question(place, text, answers, one_line(row.get("wrong", "")), context)


def _distinct(subjects: list[Question], name: str, *, prune: bool) -> list[Question]:
    """Merge repeats. A clue with several keys accepts them all or, with `prune`, is dropped.

    In Jeopardy such a clue means something else in each category, which the model is not told.
    """
    by_text: dict[tuple[str, str], Question] = {}
    disputed = set()
    for one in subjects:
        first = by_text.setdefault((one.text, one.context), one)
        if first is not one:
            known = set(map(folded, first.answers))
            if new := [answer for answer in one.answers if folded(answer) not in known]:
                first.answers.extend(new)
                disputed.add(one.text)
    # "What is Co?" and "What is CO?" are two clues, so case is forgiven only if the keys agree.
    distinct: dict[tuple[str, ...], Question] = {}
    for one in by_text.values():
        if not (prune and one.text in disputed):
            same = folded(one.text), one.context, *sorted(map(folded, one.answers))
            distinct.setdefault(same, one)
    if (n_merged := len(subjects) - len(distinct)) and not prune:
        message = "%s: merged %d repeated rows; %d clues got further answers from them"
        log.warning(message, name, n_merged, len(disputed))
    return list(distinct.values())


def _checked_wrong(name: str, one: Question) -> str:
    if not one.wrong or folded(one.wrong) in map(folded, one.answers):
        state = "is also the right one" if one.wrong else "is empty"
        raise UserError(
            f"{name}, {one.place}: the wrong answer {state}. Mend it, or take `wrong` out of "
            "`columns` to have a model write them."
        )
    return one.wrong
