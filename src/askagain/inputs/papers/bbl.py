"""The .bbl file that BibTeX or biber writes, which is what arXiv's sources hold."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from askagain.errors import UserError
from askagain.inputs.bibtex import braced, reference_of, without_latex
from askagain.inputs.limits import LONG_CELL, MAX_CELL_CHARACTERS
from askagain.inputs.reference import Reference
from askagain.inputs.text import one_line
from askagain.inputs.wrapping import Line
from askagain.storage.files import PathLike

_COMMENT = re.compile(r"(?<!\\)%(?![\dA-F]{2}).*\n?[ \t]*")  # not the %20 of a link
_ITEM = re.compile(r"\\bibitem\b\s*(?:\[.*?\]\s*)?\{([^{}]*)\}", re.S)
_FOOTNOTE = re.compile(r"Note\d+")  # REVTeX lists the paper's own among the references
_ENTRY = re.compile(r"\\entry\{([^{}]*)\}")
_LINK = re.compile(r"\\(?:url|path|(?:show)?(doi))\s*\{([^{}]*)\}", re.I)
_UNPRINTED = re.compile(r"\\penalty-?\d+ ?|\\hskip[^\\]*\\relax|\\end\{\w*bibliography\}.*")
_RULE = re.compile(r"\\[hv]rule(?: ?[a-z]+ ?[-\d.]+[a-z]{2})+|\\rule(?:\[.*?\])?(?:\{.*?\}){2}")
_MACRO = re.compile(r"\\([A-Za-z@]+)\s*")
# What the styles' own macros print. Each takes as many arguments as its text has fields.
_PRINTS = {
    **dict.fromkeys(["bibinfo", "bibfield", "BibitemShut", "Eprint", "href@noop"], "{:.0}"),
    **dict.fromkeys(["natexlab", "BIBforeignlanguage", "APACinsertmetastar", "BCnt"], "{:.0}"),
    **{"PrintBackRefs": "{:.0}", "APACbVolEdTR": "{:.0}({})", "BTR": "Tech. Rep.", "BNUM": "No."},
    **{"newblock": " ", "bysame": "———", "BBA": r"\&", "BCBT": ",", "BCBL": ","},
    **{"og": "“", "fg": "”"},
    **dict.fromkeys(["btxandlong", "btxandshort", "smfandname"], r" \& "),
    **{"btxifchangecase": "{}{:.0}", "btxauthorcolon": ":", "btxandcomma": ","},
    **{"BOthers": "et al.{:.0}", "BOthersPeriod": "et al.{:.0}", "BIn": "In", "BPGS": "pp."},
    **{"APACrefYear": "({})", "APACrefYearMonthDay": "({}){:.0}{:.0}"},
    **{"APACrefatitle": "{:.0}{}", "APACrefbtitle": "{:.0}{}", "APACaddressPublisher": "{}: {}"},
    **{"APACjournalVolNumPages": "{}, {}{:.0}, {}"},
}
_FIELD = re.compile(r"\\(?:field|list)\{(\w+)\}(?:\{\d+\})?(?=\{)")
_VERBATIM = re.compile(r"\\verb\{(\w+)\}(.*?)\\endverb", re.S)
_AUTHORS = re.compile(r"\\name\{author\}\{\d+\}\{[^{}]*\}(?=\{)")
_NAME_PART = re.compile(r"\b(family|given|prefix)=(?=\{)")


def is_bbl(path: PathLike) -> bool:
    return Path(path).suffix.lower() in (".bbl", ".tex")


def bibitems(path: PathLike, lines: Sequence[str]) -> list[Line]:
    """BibTeX's entries as they would be printed, each with its key for a place."""
    items = [
        Line(0, 0, _printed(text), key)
        for key, text in _split(path, lines, _ITEM)
        if not _FOOTNOTE.fullmatch(key)
    ]
    if not items:
        raise UserError(
            f"{path}: holds no references. Run bibtex or biber again, or give the .bib."
        )
    return items


def biblatex_references(path: PathLike, lines: Sequence[str]) -> list[Reference]:
    """An entry is written once for each order that the paper uses."""
    entries = dict(_split(path, lines, _ENTRY))
    return [reference_of(key, dict(_fields(text))) for key, text in entries.items()]


def _split(
    path: PathLike, lines: Sequence[str], opening: re.Pattern[str]
) -> Iterator[tuple[str, str]]:
    _, *parts = opening.split(_COMMENT.sub("", "".join(lines)))
    for key, text in zip(parts[::2], parts[1::2], strict=True):
        if len(text) > MAX_CELL_CHARACTERS:
            raise UserError(f"{path}, entry {key}: {LONG_CELL}.")
        yield one_line(key), one_line(text)


def _expanded(latex: str, depth: int = 0) -> str:
    parts, at = [], 0
    while macro := _MACRO.search(latex, at):
        printed, arguments = _PRINTS.get(macro[1]), []
        parts.append(latex[at : macro.start()])
        at = macro.end()
        try:
            for _ in range((printed or "").count("{")):
                argument, at = braced(latex, latex.index("{", at))
                arguments.append(argument if depth > 5 else _expanded(argument, depth + 1))
        except ValueError:  # a file that was cut short
            break
        parts.append(macro[0] if printed is None else "{" + printed.format(*arguments) + "}")
    return "".join(parts) + latex[at:]


def _printed(latex: str) -> str:
    latex = _expanded(_RULE.sub("———", _UNPRINTED.sub("", latex)))
    latex = _LINK.sub(lambda link: "{" + "doi:" * bool(link[1]) + link[2] + "}", latex)
    return one_line(without_latex(latex)).replace("( ", "(")


def _fields(entry: str) -> Iterator[tuple[str, str]]:
    yield "@", entry[1:].partition("}")[0]  # its kind
    for verbatim in _VERBATIM.finditer(entry):
        yield verbatim[1], "".join(verbatim[2].replace(r"\verb", "").split())
    with suppress(ValueError):  # a file that was cut short
        if authors := _AUTHORS.search(entry):
            others = ["others"] * (r"\true{moreauthor}" in entry)
            yield "author", " and ".join([*_names(braced(entry, authors.end())[0]), *others])
        for field in _FIELD.finditer(entry):
            yield field[1], braced(entry, field.end())[0].strip()


def _names(listed: str) -> Iterator[str]:
    at = 0
    while (start := listed.find("{", at)) >= 0:
        person, at = braced(listed, start)
        person = re.sub(r"\\bibnamedelim\w ?", " ", person)
        parts = {part[1]: braced(person, part.end())[0] for part in _NAME_PART.finditer(person)}
        family = f"{parts.get('prefix', '')} {parts.get('family', '')}".strip()
        if family:
            yield f"{family}, {parts['given']}" if "given" in parts else family
