"""Items that the user supplies, so that a model is examined on someone else's claims."""

import logging
from collections.abc import Mapping

import pandas as pd

from askagain.errors import UserError
from askagain.identity import item_id
from askagain.inputs.bibliography import is_bibliography, iter_titled_entries
from askagain.inputs.cells import BadCell, as_correct
from askagain.inputs.citations import opens_citation, parse_citation
from askagain.inputs.headers import PlacedCells, unnamed
from askagain.inputs.label_words import says_the_opposite, truth_value
from askagain.inputs.limits import MAX_ITEM_CHARACTERS, MAX_LOADED_BYTES
from askagain.inputs.reference_lists import references_in
from askagain.inputs.tables import is_table, listed_entries, load_entries
from askagain.inputs.text import first_bytes, folded, one_line, quoted, raw_lines
from askagain.notes import counted

_TEXT_HEADERS = (
    "text", "item", "title", "reference", "claim", "items", "titles", "references", "claims",
    "iata", "iata code", "code", "answer", "name",
)  # fmt: skip
_SUBJECT_HEADERS = ("subject", "topic", "question", "clue")
# Under the first headers a yes means grounded, and under the inverse ones hallucinated.
_LABEL_HEADERS = {
    "label": (
        "label", "grounded", "is grounded", "real", "is real", "exists", "correct", "verdict",
        "labels",
    ),
    "inverse": ("hallucinated", "is hallucinated", "hallucination", "fake", "is fake", "invented"),
}  # fmt: skip

log = logging.getLogger(__name__)


def read_items(
    source: str | list[str], *, columns: Mapping[str, str], citations: bool = False
) -> pd.DataFrame:
    """The items table, with a `label` column only if the source has labels.

    `columns` may name the user's headers for `text`, `subject` and `label`. With `citations`, a
    list of citations gives their titles as items, and each as it was written in `citation`,
    with any `doubt` that its list casts on it.
    """
    name = "`items` in the config" if isinstance(source, list) else str(source)
    records = _read_records(source, columns)
    labelled = any(row.get("label") or row.get("inverse") for _, row in records)
    if citations and not labelled:
        records = _titles_if_citations(name, source, records)
    distinct: dict[tuple[str, str], dict[str, str]] = {}
    spellings: dict[str, str] = {}
    for place, row in records:
        where = f"{name}, {place}"
        if not (text := one_line(row["text"])):
            raise UserError(f"{where}: the item is empty. Fill it in or delete the row.")
        if len(text) > MAX_ITEM_CHARACTERS:
            limit = f"{MAX_ITEM_CHARACTERS:,} characters"
            raise UserError(f"{where}: longer than {limit}. Put one item on each line.")
        # With no subject given, each item is its own unit of resampling.
        subject = one_line(row.get("subject", "")) or text
        label = _label(where, row)
        # Spellings of one subject are one subject, or its items would be resampled apart.
        subject = spellings.setdefault(_key(subject), subject)
        item = distinct.setdefault(
            (subject, _key(text)), {"subject": subject, "text": text, "label": label}
        )
        for about in (about for about in ("citation", "doubt") if about in row):
            item.setdefault(about, row[about])
        if item["label"] == "unknown":
            item["label"] = label
        elif label not in ("unknown", item["label"]):
            raise UserError(f"{where}: {quoted(text)} stands above with the other label. Keep one.")
    if not distinct:
        raise UserError(f"{name}: holds no items. Add at least one.")
    if len(distinct) < len(records):
        log.warning("%s: merged %s", name, counted(len(records) - len(distinct), "repeated item"))
    if any(truth_value(row.get("label", "")) is not None for _, row in records):
        log.warning(
            "%s: labels 1, true and yes are read as grounded (real, correct). If they mean the "
            "opposite, name the column `hallucinated`.",
            name,
        )

    items = pd.DataFrame(list(distinct.values()), dtype=str)
    items.insert(0, "item_id", list(map(item_id, items["subject"], items["text"])))
    items.insert(2, "position", items.groupby("subject").cumcount() + 1)
    items.insert(4, "logprob", float("nan"))
    return items if labelled else items.drop(columns="label")


def _titles_if_citations(
    name: str, source: str | list[str], records: list[PlacedCells]
) -> list[PlacedCells]:
    """A query that showed the whole citation would give the model the authors that it asks for."""
    if isinstance(source, list) or is_table(source) or is_bibliography(source):
        references = [parse_citation(one_line(row["text"])) for _, row in records]
        rows = records
    else:  # plain lines, over which a citation may be wrapped
        references = references_in(list(raw_lines(source)))
        rows = [(one.id, {}) for one in references]
    sure = sum(bool(one.title) and opens_citation(one.written) for one in references)
    if not sure or sure < len(references) / 2:
        return records
    log.info("%s: a list of citations, whose titles are the items", name)
    return [
        (
            place,
            row | {"text": one.title or one.written, "citation": one.written, "doubt": one.doubt},
        )
        for (place, row), one in zip(rows, references, strict=True)
    ]


def _key(text: str) -> str:
    return folded(text).removesuffix(".")


def _read_records(source: str | list[str], columns: Mapping[str, str]) -> list[PlacedCells]:
    if isinstance(source, list):
        return listed_entries(source, "text")
    if is_bibliography(source):
        first_bytes(source, MAX_LOADED_BYTES)
        return [(f"entry {one.id}", {"text": one.title}) for one in iter_titled_entries(source)]
    named = {role: [header] for role, header in columns.items()}
    usual: dict[str, tuple[str, ...]] = {"text": _TEXT_HEADERS, "subject": _SUBJECT_HEADERS}
    if "label" not in named:
        usual |= _LABEL_HEADERS
    elif says_the_opposite(columns["label"]):
        named["inverse"] = named.pop("label")
    optional = unnamed(usual, named)
    required = named if "text" in named else {"text": optional.pop("text"), **named}
    return load_entries(source, required, optional)


def _label(where: str, row: Mapping[str, str]) -> str:
    try:
        verdicts = {as_correct(row.get(r), yes_is_right=r == "label") for r in ("label", "inverse")}
    except BadCell as error:
        raise UserError(f"{where}: {error}. If the column holds no labels, rename it.") from None
    if verdicts >= {True, False}:
        raise UserError(f"{where}: its two label columns disagree. Name one in `columns`.")
    return "grounded" if True in verdicts else "hallucinated" if False in verdicts else "unknown"
