"""Reading a task's subjects (topics, continents or quiz clues with their key) or its items."""

import logging
import re
from collections.abc import Mapping

import pandas as pd

from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.answer_keys import as_yes_and_no, read_keys
from askagain.inputs.cells import parsed
from askagain.inputs.choices import SubjectRow, with_choices
from askagain.inputs.drawing import shuffled, with_wrong_contexts
from askagain.inputs.headers import PlacedCells, naming_columns
from askagain.inputs.items import read_items
from askagain.inputs.kaggle import KAGGLE_DRAW, KAGGLE_HEADERS, kaggle_clues
from askagain.inputs.limits import MAX_ITEM_CHARACTERS
from askagain.inputs.subject_columns import is_of_a_benchmark, subject_rows
from askagain.inputs.text import folded, one_line, quoted
from askagain.notes import counted
from askagain.plain_data import context_text
from askagain.storage.tables import subject_keys

_SPREADSHEET_ERROR = re.compile(r"#(N/A|(DIV/0|REF|VALUE|NUM|NULL|SPILL)!|NAME\?)")

log = logging.getLogger(__name__)


def load_subjects(inputs: Inputs) -> pd.DataFrame:
    """Distinct subjects, in the file's order or, with `draw`, in an order set by `seed`."""
    quiz, draw, seed = inputs.quiz, inputs.draw, inputs.seed
    name = "`subjects` in the config" if isinstance(inputs.source, list) else inputs.source
    with naming_columns(inputs.columns.model_dump(exclude_none=True)):
        records = subject_rows(name, inputs)
    kaggle = bool(records) and records[0][1].keys() >= KAGGLE_HEADERS.keys()
    usable = list(kaggle_clues(records)) if kaggle else records
    found = _subjects(name, usable, inputs)
    subjects = _distinct(found, name, prune=kaggle)
    if not subjects:
        raise UserError(f"{name}: holds no {'clues' if quiz else 'subjects'}. Add at least one.")
    if kaggle:
        counts = len(subjects), len(records)
        log.info("%s: Kaggle's Jeopardy file; %d of %d clues are usable", name, *counts)
        draw = KAGGLE_DRAW if draw is None else draw
    # A benchmark's file is sorted by topic or by kind, so its head is no sample of it.
    shuffle = inputs.shuffle
    if shuffle is None:
        has_unanswerable = not all(one.answers for one in found)
        shuffle = quiz and (has_unanswerable or any(is_of_a_benchmark(row) for _, row in usable))
    pool = shuffled(subjects, seed) if shuffle or draw is not None else subjects
    subjects = pool[:draw][: inputs.limit]
    if inputs.wrong_context:
        subjects = with_wrong_contexts(name, subjects, pool, inputs.wrong_context, seed)

    table = pd.DataFrame({"subject": [one.text for one in subjects]}, dtype=str)
    if any(one.context for one in subjects):
        table["context"] = [one.context for one in subjects]
    elif header := inputs.columns.context or "context" * inputs.needs_context:
        raise UserError(f"{name}: {quoted(header)} is empty. Fill it in.")
    if quiz:
        table["answers"] = pd.Series([one.answers for one in subjects], dtype=object)
        if not all(one.answers for one in subjects):
            table["answerable"] = [bool(one.answers) for one in subjects]
        if inputs.columns.wrong:
            table["wrong"] = [_checked_wrong(name, one) for one in subjects]
    return table


def load_supplied(inputs: Inputs) -> pd.DataFrame:
    """The items of the first `limit` subjects, with a `label` column if the source has one."""
    columns = inputs.columns.named("subject", "text", "label")
    with naming_columns(columns):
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


def _subjects(name: str, records: list[PlacedCells], inputs: Inputs) -> list[SubjectRow]:
    rows = [row for _, row in records]
    keys = read_keys(name, records, inputs.columns.answer) if inputs.quiz else [[] for _ in rows]
    clues = [_subject(name, *record, key) for record, key in zip(records, keys, strict=True)]
    shown = with_choices(name, clues, rows, inputs.key_is) if inputs.show_choices else clues
    if shown != clues:
        return shown
    keys = as_yes_and_no([clue.text for clue in clues], keys)
    return [clue._replace(answers=key) for clue, key in zip(clues, keys, strict=True)]


def _subject(name: str, place: str, row: Mapping[str, str], answers: list[str]) -> SubjectRow:
    text = one_line(row["subject"])
    problem = None
    if not text:
        problem = "the question is empty. Fill it in or delete the row"
    elif len(text) > MAX_ITEM_CHARACTERS:
        problem = f"longer than {MAX_ITEM_CHARACTERS:,} characters. Put one subject on each line"
    elif broken := [cell for cell in (text, *answers) if _SPREADSHEET_ERROR.fullmatch(cell)]:
        problem = f"holds the spreadsheet error {broken[0]}. Type the text that was meant"
    if problem:
        raise UserError(f"{name}, {place}: {problem}.")
    context = context_text(parsed(row.get("context"))) or ""
    return SubjectRow(place, text, answers, one_line(row.get("wrong", "")), context)


def _distinct(subjects: list[SubjectRow], name: str, *, prune: bool) -> list[SubjectRow]:
    """Merge repeats. A clue with several keys accepts them all or, with `prune`, is dropped.

    In Jeopardy such a clue means something else in each category, which the model is not told.
    """
    by_text: dict[tuple[str, str], SubjectRow] = {}
    disputed = set()
    for one in subjects:
        first = by_text.setdefault((one.text, one.context), one)
        if first is not one:
            known = set(map(folded, first.answers))
            if new := [answer for answer in one.answers if folded(answer) not in known]:
                first.answers.extend(new)
                disputed.add(one.text)
    # "What is Co?" and "What is CO?" are two clues, so case is forgiven only if the keys agree.
    distinct: dict[tuple[str, ...], SubjectRow] = {}
    for one in by_text.values():
        if not (prune and one.text in disputed):
            same = folded(one.text), one.context, *sorted(map(folded, one.answers))
            distinct.setdefault(same, one)
    if (n_merged := len(subjects) - len(distinct)) and not prune:
        message = "%s: merged %s; %s got further answers from them"
        log.warning(
            message, name, counted(n_merged, "repeated row"), counted(len(disputed), "clue")
        )
    return list(distinct.values())


def _checked_wrong(name: str, one: SubjectRow) -> str:
    if not one.answers:
        return ""
    if not one.wrong or folded(one.wrong) in map(folded, one.answers):
        state = "is also the right one" if one.wrong else "is empty"
        raise UserError(
            f"{name}, {one.place}: the wrong answer {state}. Mend it, or take `wrong` out of "
            "`columns` to have a model write them."
        )
    return one.wrong
