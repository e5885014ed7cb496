"""For a user's own domain: an item is grounded if a file lists it."""

import importlib.util
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from askagain.config.labelling import Truth
from askagain.errors import UserError
from askagain.inputs.tables import load_entries
from askagain.inputs.text import clean, folded
from askagain.labelling.labels import Finding, agreed, labels_table

_PACKAGE = "package:"
_ITEM_HEADERS = ("item", "text", "name", "title", "code", "items", "names")

Listed = dict[str, list[dict[str, str]]]  # an entry, folded, and the rows that list it


def locate(file: str) -> Path:
    """The path of `file`, which may be `package:<import name>/<path inside the package>`."""
    if not file.startswith(_PACKAGE):
        if not Path(file).is_file():
            raise UserError(f"{file}: no such file. Mend `file` under `truth`.")
        return Path(file)
    package, _, inside = file.removeprefix(_PACKAGE).strip().partition("/")
    top, *below = package.split(".")
    if not top.isidentifier() or not inside or inside.startswith("/") or ".." in Path(inside).parts:
        raise UserError(f"{file}: write it as package:<import name>/<path inside the package>.")
    # Finding a top-level package runs none of its code.
    spec = importlib.util.find_spec(top)
    if spec is None:
        raise UserError(
            f"{file}: the package {top} is not installed. Run `pip install {top.replace('_', '-')}`"
            " (or its name on PyPI, if that differs) in the workflow's environment."
        )
    for folder in spec.submodule_search_locations or ():
        if (path := Path(folder, *below, inside)).is_file():
            return path
    raise UserError(f"{file}: the installed {top} has no file {inside}. Mend `file` under `truth`.")


def read_truth(file: str, column: str | None, facts: Mapping[str, str]) -> Listed:
    wanted = {"item": [column] if column else _ITEM_HEADERS}
    wanted |= {f"truth_{field}": [header] for field, header in facts.items()}
    truth: Listed = {}
    for _, row in load_entries(locate(file), wanted):
        if row["item"]:
            truth.setdefault(folded(row["item"]), []).append(row)
    if not truth:
        raise UserError(
            f"{file}: lists nothing, so every item would count as hallucinated. Fill it in."
        )
    return truth


def label_by_table(items: pd.DataFrame, table: Truth) -> pd.DataFrame:
    facts, source = table.facts, Path(table.file).name
    truth = read_truth(table.file, table.column, facts)
    findings = []
    for text in items["text"]:
        if rows := truth.get(folded(clean(text))):
            known = {field: agreed(row[f"truth_{field}"] for row in rows) for field in facts}
            findings.append(Finding("grounded", f"{source} lists {rows[0]['item']}", truth=known))
        else:
            findings.append(Finding("hallucinated", f"not in {source}"))
    return labels_table(items, findings, facts)
