"""Labels that a person gave in a log's page: what ties them to the log, and which `fit` may use."""

import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, Self

from askagain.errors import UserError
from askagain.identity import fingerprint, in_random_order
from askagain.inputs.cells import BadCell, as_correct
from askagain.inputs.label_words import AT_RANDOM
from askagain.inputs.logs import LogRow
from askagain.inputs.tables import load_records
from askagain.inputs.text import folded, one_line
from askagain.notes import Note, counted
from askagain.reporting.review import LABELS_FORMAT, stamp_of
from askagain.storage.files import PathLike

STAMP = "askagain_labels"

_COLUMNS = {name: (name,) for name in (STAMP, "item_id", "label", "chosen")}


class Sample(NamedTuple):
    """Samples and scores are no part of it, so labels outlast new ones, and any order of rows."""

    ids: list[str]  # of each row
    order: list[str]  # in which the answers are to be labelled
    stamp: str

    @classmethod
    def of(cls, rows: Iterable[LogRow]) -> Self:
        ids, answered, seen = [], [], Counter[str]()
        for case in (row.case for row in rows):
            texts = case.question, case.chat and case.chat.transcript, case.context, case.answer
            seen[content := fingerprint([one_line(text or "") for text in texts])] += 1
            # The letter keeps a spreadsheet from reading it as a number.
            ids.append("a" + fingerprint(content, seen[content])[:16])
            answered += ids[-1:] * bool(case.answer)
        return cls(ids, in_random_order(answered), stamp_of(sorted(ids)))


def labelled_in_page(
    rows: Sequence[LogRow], name: str, path: PathLike
) -> tuple[list[LogRow], list[Note]]:
    """The rows that are a random sample, with their labels, and what became of the other labels."""
    sample = Sample.of(rows)
    labels, n_browsed = _read(path, name, sample)
    unbroken = list(takewhile(labels.__contains__, sample.order))
    if not unbroken:
        raise UserError(
            f"{path}: lacks the start of the random sample, and other labels bear no promise. In "
            'the page, press "Label a random sample", and save again.'
        )
    skipped = sum(labels[id_] is None for id_ in unbroken)
    remarks = [
        ("skipped", skipped, "that you could not tell. They count as wrong, since leaving out the "
         "hard ones would void the bound. Labelling them may keep more"),
        ("left_out", n_browsed, "made while browsing. They are left out, since they are no random "
         "sample"),
        ("left_out", len(labels) - len(unbroken), "after a gap in the random sample. They are "
         "left out, until you save the whole sample from the page"),
    ]  # fmt: skip
    notes = [Note(code, f"{counted(n, 'label')} {text}.") for code, n, text in remarks if n]
    by_id = dict(zip(sample.ids, rows, strict=True))
    return [replace(by_id[id_], correct=bool(labels[id_])) for id_ in unbroken], notes


def _read(path: PathLike, name: str, sample: Sample) -> tuple[dict[str, bool | None], int]:
    """The labels of the random sample, with None for "cannot tell", and the number of others."""
    labels, n_browsed, known = dict[str, bool | None](), 0, set(sample.ids)
    for place, row in load_records(path, _COLUMNS):
        if not row[STAMP].startswith(f"{LABELS_FORMAT}-") or not row["item_id"]:
            raise UserError(
                f"{path}, {place}: not a row that this askagain's page saved. Take it out, or save "
                "the labels again."
            )
        if row[STAMP] != sample.stamp or row["item_id"] not in known:
            raise UserError(
                f"{path}, {place}: made for another log than {name}, or its questions, contexts "
                "or answers have changed since. Name the log as it was when its page was made, "
                "with the same --column options."
            )
        try:
            label = as_correct(row["label"])
        except BadCell as error:
            raise UserError(f"{path}, {place}: {error}.") from None
        if folded(row["chosen"]) != AT_RANDOM:
            n_browsed += 1
        elif labels.setdefault(row["item_id"], label) != label:
            raise UserError(
                f"{path}, {place}: this answer stands above with another label. Keep one."
            )
    return labels, n_browsed


def fit_command(log: str, columns: Mapping[str, str], support_only: bool, **options: object) -> str:
    words = ["askagain", "fit", "./" * log.startswith("-") + log]
    for name, value in options.items():
        if value is not None:
            words += [f"--{name}={value}"] if str(value)[:1] == "-" else [f"--{name}", str(value)]
    words += ["--support-only"] * support_only
    return shlex.join(words + [f"--column={role}={header}" for role, header in columns.items()])
