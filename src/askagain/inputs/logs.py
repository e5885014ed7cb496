"""A log: answers that a model has already given, with its samples and any labels."""

import logging
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard, TypeVar

from askagain.case import Case
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.inputs.answer_keys import nested_key
from askagain.inputs.cells import (
    BadCell,
    as_correct,
    as_list,
    as_number,
    as_object,
    as_text,
    is_blank,
    is_empty,
    numeric,
    required_list,
)
from askagain.inputs.formats import inspect_ai
from askagain.inputs.formats.known import TELLING_HEADERS, by_request
from askagain.inputs.headers import header_key
from askagain.inputs.log_columns import (
    ASKED_ANSWER,
    ASKED_OF,
    LABEL_ROLES,
    LogColumns,
    accepted_headers,
)
from askagain.inputs.paths import at_path, beginnings, inner_paths
from askagain.inputs.replies import GREEDY, as_answer, as_samples, choice_text, choices_in
from askagain.inputs.requests import as_we_asked, read_request
from askagain.inputs.tables import is_table, iter_whole_rows, load_entries
from askagain.inputs.text import first_bytes, one_line, quoted
from askagain.notes import Note
from askagain.reading.answers import worked_result
from askagain.storage.files import PathLike
from askagain.storage.spool import Spool

if TYPE_CHECKING:
    import pandas as pd

Log: TypeAlias = "PathLike | pd.DataFrame | Iterable[Mapping[str, Any]]"
Row = Mapping[str, Any]
T = TypeVar("T")

_COLUMNS_WITHIN_ROWS = 1000
_SPREADSHEETS = (".csv", ".tsv", ".xlsx")
_FORMULA_GUARD = re.compile(r"'\s*[-=+@]")
# TriviaQA's and SQuAD's keys. Any other object in a text is itself the right answer.
_OF_A_BENCHMARK = re.compile(r"""["'](aliases|answer_start)["']:""")
_ROUNDING = 1e-4  # servers report a certain token as slightly above 0
_COPIES = Note("greedy", "Its further choices are not used, since the temperature was 0.")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LogRow:
    place: str  # the file and the line, for messages
    values: Row  # all of the user's as they are, under the user's headers
    case: Case
    subject: str | None = None
    gold: tuple[str, ...] = ()
    correct: bool | None = None
    sentence_labels: tuple[bool | None, ...] | None = None

    @property
    def identity(self) -> str:
        """Equal for rows that repeat one answer to one request, under one key."""
        answer = one_line(self.case.answer or "").casefold()
        return fingerprint(self.case.request_id, answer, sorted(self.gold))


def is_file(source: Log) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def log_name(source: Log) -> str:
    return os.fspath(source) if is_file(source) else "The log"


def read_log(
    source: Log, *, columns: Mapping[str, str] | None = None, labels: bool = True
) -> Iterator[LogRow]:
    """Row by row, in bounded memory.

    `columns` names the header or the path of a role. Without `labels`, these are not even read.
    """
    name, named = log_name(source), columns or {}
    rows, n_greedy = by_request(name, _rows(source, named)), 0
    is_sheet = name.lower().endswith(_SPREADSHEETS)
    with Spool[tuple[str, Row]]() as spool:
        top: Any = spool if is_file(source) else []  # a file's thousand rows may not fit in memory
        for one in islice(rows, _COLUMNS_WITHIN_ROWS):
            top.append(one)
        if not (seen := dict.fromkeys(key for _, row in top for key in row)):
            raise UserError(f"{name}: holds no rows. Add at least one.")
        paths = inner_paths(name, named.values(), seen, top)
        found = LogColumns.find(name, [*seen, *paths], named)
        for place, row in chain(top, rows):
            if late := [key for key in row if key not in seen]:
                seen |= dict.fromkeys(late)
                found = found.with_late(name, late, named)
            headers = {r: h for r, h in found.headers.items() if labels or r not in LABEL_ROLES}
            cells = {**row, **{path: at_path(row, path) for path in paths}}
            if found.spare_context and is_empty(cells.get(headers["context"])):
                headers["context"] = found.spare_context
            read = _row(f"{name}, {place}", cells, headers, found.numbered_samples, is_sheet)
            n_greedy += _COPIES in read.case.notes
            yield replace(read, values=row) if paths else read
    if n_greedy:
        log.warning(GREEDY, name, n_greedy)
    if (
        labels
        and header_key(found.headers.get("correct", "")) == "label"
        and "correct" not in named
    ):
        log.warning("%s: under `label`, 1, true and yes are read as correct", name)


def _rows(source: Any, named: Mapping[str, str]) -> Iterator[tuple[str, Row]]:
    if is_file(source):
        yield from _file_rows(source, named)
        return
    if hasattr(source, "itertuples"):  # a DataFrame
        names = list(map(str, source.columns))
        cells = source.itertuples(index=False, name=None)
        source = (dict(zip(names, values, strict=True)) for values in cells)
    if isinstance(source, Mapping) or not isinstance(source, Iterable):
        raise UserError("A log is a file, a DataFrame, or a list with a dict for each answer.")
    for number, row in enumerate(source, 1):
        if not isinstance(row, Mapping):
            raise UserError(
                f"The log, row {number}: {quoted(str(row))} is not a dict. Give each row as "
                '{"question": ..., "answer": ..., "samples": [...]}.'
            )
        yield f"row {number}", {str(key): value for key, value in row.items()}


def _file_rows(path: PathLike, named: Mapping[str, str]) -> Iterator[tuple[str, Row]]:
    accepted = {**accepted_headers(named), **{r: [h, *beginnings(h)] for r, h in named.items()}}
    if os.fspath(path).lower().endswith(inspect_ai.SUFFIX):
        return inspect_ai.archived_rows(path)
    texts = {role: accepted[role] for role in ("answer", "question")}
    if not is_table(path) and not first_bytes(path).startswith((b'{"', b"[{")):
        lines = load_entries(path, {"question": accepted["question"]}, texts)
        if not any("answer" in row for _, row in lines):
            return iter(lines)
    telling = {role: accepted[role] for role in ("sentences", "messages")}
    return iter_whole_rows(path, texts | telling | {"format": TELLING_HEADERS})


def _row(
    where: str, row: Row, headers: Mapping[str, str], numbered: Iterable[str], is_sheet: bool
) -> LogRow:
    def cell(header: str, read: Callable[[Any], T]) -> T:
        value = row.get(header)
        if is_sheet and isinstance(value, str) and _FORMULA_GUARD.match(value):
            value = value[1:]
        try:
            return read(value)
        except BadCell as error:
            raise UserError(f"{where}, column {quoted(header)}: {error}.") from None

    def role(name: str, read: Callable[[Any], T]) -> T | None:
        return cell(headers[name], read) if name in headers else None

    samples = role("samples", as_samples) or tuple(cell(header, as_text) for header in numbered)
    if numbered:
        # Between others an empty cell is an empty reply, and at the end one that was not drawn.
        samples = samples[: max((n for n, text in enumerate(samples, 1) if text), default=0)]
    # A list of labels is for the sentences, whatever its header.
    if "sentences" in headers and as_list(row.get(headers.get("correct", ""))) is not None:
        headers = {("sentence_labels" if r == "correct" else r): h for r, h in headers.items()}
    sentences = role("sentences", lambda value: tuple(map(as_text, required_list(value))))
    marks = role("sentence_labels", lambda value: tuple(map(as_correct, required_list(value))))
    if marks and len(marks) != len(sentences or ()):
        raise UserError(
            f"{where}: {len(marks)} sentence labels for {len(sentences or ())} sentences. Give a "
            "`sentences` list, with one label for each."
        )
    verdicts = {role("correct", as_correct), role("hallucinated", _inverse)} - {None}
    if len(verdicts) > 1:
        raise UserError(f"{where}: its two label columns disagree. Mend one, or take it out.")
    # The row itself may be the response, with the request's fields beside its own.
    choices = role("answer", choices_in) if "answer" in headers else choices_in(row)
    replied_in = headers.get("answer", "choices")
    replies = cell(replied_in, lambda _: tuple(map(choice_text, choices or ())))
    answer = role("answer", as_answer) if choices is None else next(iter(replies), None)
    asked = (as_object(row.get(headers.get(name, ""))) for name in ("messages", "question"))
    requests = chain([row], asked)
    is_greedy = len(replies) > 1 and any(numeric(r.get("temperature")) == 0 for r in requests)
    if not answer and not is_blank(row.get(ASKED_ANSWER)):
        answer = cell(ASKED_ANSWER, as_answer)
    elif is_sheet and not answer and not samples:
        answer = None  # a spreadsheet has no null
    try:
        case = read_request(
            {name: cell(h, lambda v: v) for name, h in headers.items()}, row, answer
        )
    except BadCell as error:
        raise UserError(f"{where}: {error}.") from None
    tokens = role("token_logprobs", _token_logprobs)
    if choices and not tokens and role("logprob", _logprob) is None:
        tokens = cell(replied_in, lambda _: _token_logprobs(choices[0].get("logprobs") or None))
    case = replace(
        case,
        answer=" ".join(sentences) if sentences and not case.answer else case.answer,
        samples=samples or replies[1:] * (not is_greedy),
        notes=case.notes + (_COPIES,) * is_greedy,
        sentences=sentences or None,
        logprob=sum(tokens) if tokens else role("logprob", _logprob),
        mean_logprob=sum(tokens) / len(tokens) if tokens else role("mean_logprob", _logprob),
        p_true=role("p_true", lambda value: as_number(value, 0, 1, "a probability from 0 to 1")),
    )
    case = as_we_asked(case, row.get(ASKED_OF))
    subject, gold = role("subject", as_text) or None, role("gold", _keys) or ()
    return LogRow(
        where, row, case, subject, gold, verdicts.pop() if verdicts else None, marks or None
    )


def _inverse(value: Any) -> bool | None:
    return as_correct(value, yes_is_right=False)


def _keys(value: Any) -> tuple[str, ...]:
    if _OF_A_BENCHMARK.search(str(value)) and (nested := nested_key(value)) is not None:
        return tuple(nested)
    keys = as_list(value)
    # In a cell of text, [2, 5] is an interval.
    if keys is None or (isinstance(value, str) and not all(isinstance(key, str) for key in keys)):
        keys = [value]
    return tuple(dict.fromkeys(filter(None, map(worked_result, map(as_text, keys)))))


def _logprob(value: Any) -> float | None:
    number = as_number(value, -math.inf, _ROUNDING, "a log-probability, which is at most 0")
    return None if number is None else min(number, 0.0)


def _token_logprobs(value: Any) -> list[float]:
    """Numbers, or the objects that Ollama and OpenAI-compatible servers return."""
    if choice := as_object(value):
        value = choice.get("content", choice.get("token_logprobs"))
    tokens = required_list(value)
    numbers = [_logprob(one.get("logprob") if isinstance(one, Mapping) else one) for one in tokens]
    # With a token left out, the rest would make the answer look likelier than it was.
    return [] if None in numbers else [number for number in numbers if number is not None]
