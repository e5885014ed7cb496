"""The AUC table as Markdown and as LaTeX."""

import re
from collections.abc import Iterator, Sequence

import pandas as pd

from askagain.reporting import wording
from askagain.reporting.grid import Block, Line, task_blocks
from askagain.reporting.wording import MISSING, Row, is_set, known, n_counted, one_line

_KEY = (
    "AUC [95% interval]; 0.5 is chance. "
    "Bold: the model's best detector that is not learned, picked afterwards."
)
_NOTHING = "No model has been evaluated."

_LATEX_MODELS_ACROSS = 3

# An underscore inside a word means nothing in Markdown, and most detectors' names have one.
_MARKDOWN_SPECIALS = re.compile(r"[\\`*\[\]|~$#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": "{`}",
        # At the start of a row, these would be read as an option of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


def auc_markdown(auc: pd.DataFrame, rates: pd.DataFrame) -> str:
    if auc.empty:
        return _NOTHING + "\n"
    lines = [_KEY, ""]
    for block in task_blocks(auc, rates):
        header = [_markdown(model) + _marks(marks) for model, marks in block.models.items()]
        rows = [["Detector", *header], [":--"] * (len(header) + 1)]
        rows += _about_items(block, list(block.models))
        for heading, group in block.groups.items():
            rows.append([f"*{heading}*"] + [""] * len(header))
            for line in group:
                entries = [_markdown_entry(line.entries.get(model)) for model in block.models]
                rows.append([_markdown(_title(line)) + _marks(line.notes), *entries])
        lines += [f"### {_markdown(block.task)}", ""]
        lines += [f"| {' | '.join(row)} |" for row in rows] + [""]
        for number, note in enumerate(block.notes, 1):
            lines += [f"({number}) {_markdown(note)}", ""]
    return "\n".join(lines)


def auc_latex(auc: pd.DataFrame, rates: pd.DataFrame) -> str:
    if auc.empty:
        return f"% {_NOTHING}\n"
    lines = [r"% Needs \usepackage{booktabs}."]
    for block in task_blocks(auc, rates):
        models = list(block.models)
        for start in range(0, len(models), _LATEX_MODELS_ACROSS):
            shown = models[start : start + _LATEX_MODELS_ACROSS]
            lines += [
                r"\begin{table}[htbp]",
                r"\centering\footnotesize\setlength{\tabcolsep}{2.5pt}",
                rf"\caption{{{_latex(f'{block.task}: {_KEY}')}}}",
                *_latex_tabular(block, shown),
            ]
            for number, (note, places) in enumerate(block.notes.items(), 1):
                if any(model in shown for model, _, _ in places):
                    lines.append(rf"\par\raggedright{_latex_marks([number])}{_latex(note)}")
            lines += [r"\end{table}", ""]
    return "\n".join(lines)


def _title(line: Line) -> str:
    return f"{line.name} ({line.ids})"


def _about_items(block: Block, models: Sequence[str]) -> list[list[str]]:
    """The rows without which an AUC cannot be judged."""
    rates = [block.rates[model] for model in models]
    rows = [
        ["Items", *(wording.count(rate.get("n_items")) for rate in rates)],
        ["Labelled", *(wording.count(n_counted(rate) if rate else None) for rate in rates)],
        ["Hallucinated", *map(wording.rate_with_interval, rates)],
    ]
    checked = [known(rate.get("checked_rate")) and wording.checked_rate(rate) for rate in rates]
    if any(checked):
        rows.append(["Hallucinated, by checked labels", *(each or MISSING for each in checked)])
    if any(map(wording.not_attempted, rates)):
        rows.append(["Not attempted", *(wording.percent(r.get("not_attempted")) for r in rates)])
    if block.groups:
        rows.append(["The model", *(block.verdicts[model].knows.short for model in models)])
        rows.append(
            ["Asking again adds to the baselines", *(block.verdicts[m].adds for m in models)]
        )
    return rows


def _marks(numbers: Sequence[int]) -> str:
    return f" ({','.join(map(str, numbers))})" if numbers else ""


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", one_line(text)).translate(_MARKDOWN_ENTITIES)


def _markdown_entry(entry: Row | None) -> str:
    if entry is None:
        return ""
    value = wording.decimal(entry["auc"])
    text = f"**{value}**" if is_set(entry.get("best")) else value
    spread = wording.interval(entry["ci_low"], entry["ci_high"])
    return f"{text} {spread}".strip() + _marks(entry["marks"])


def _latex(text: str) -> str:
    return one_line(text).translate(_LATEX_ESCAPES)


def _latex_marks(numbers: Sequence[int]) -> str:
    return rf"\textsuperscript{{{','.join(map(str, numbers))}}}" if numbers else ""


def _latex_entry(entry: Row | None) -> str:
    if entry is None:
        return ""
    value = wording.decimal(entry["auc"])
    text = rf"\textbf{{{value}}}" if is_set(entry.get("best")) else value
    if spread := wording.interval(entry["ci_low"], entry["ci_high"]):
        text += rf" {{\scriptsize{spread.replace('0.', '.')}}}"
    return text + _latex_marks(entry["marks"])


def _latex_tabular(block: Block, models: Sequence[str]) -> Iterator[str]:
    header = [_latex(model) + _latex_marks(block.models[model]) for model in models]
    # Beside several models, a long name must wrap for the table to fit the page.
    first = "l" if len(models) == 1 else r"p{0.38\linewidth}"
    yield rf"\begin{{tabular}}{{@{{}}{first}{'l' * len(models)}@{{}}}}"
    yield r"\toprule"
    yield " & ".join(["Detector", *header]) + r" \\"
    yield r"\midrule"
    for row in _about_items(block, models):
        yield " & ".join(map(_latex, row)) + r" \\"
    for heading, group in block.groups.items():
        yield r"\midrule"
        yield rf"\multicolumn{{{len(models) + 1}}}{{@{{}}l}}{{\emph{{{heading}}}}} \\"
        for line in group:
            entries = [_latex_entry(line.entries.get(model)) for model in models]
            name = rf"\raggedright {_latex(_title(line))}{_latex_marks(line.notes)}"
            yield " & ".join([name, *entries]) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}\smallskip"
