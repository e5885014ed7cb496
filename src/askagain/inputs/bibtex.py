"""BibTeX, an entry at a time so that any size fits in memory."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from askagain.errors import UserError
from askagain.inputs.limits import MAX_CELL_CHARACTERS
from askagain.inputs.reference import Reference, doi_in, doubt_of_kind, year_in
from askagain.storage.files import PathLike

_USUAL_KINDS = (
    r"article|\w*book\w*|\w*proceedings|\w*collection|\w*thesis|\w*report|conference|manual|misc"
    r"|online|unpublished|string|comment|preamble"
)
# "@ depth (40 m)" in an abstract opens nothing, so an unusual kind must touch its brace.
_ENTRY = re.compile(
    rf"(?<!\w)@(?:\s*({_USUAL_KINDS})\s*[{{(]|([a-z]+)(?:\{{|\s*[{{(](?=[^\s,]+,\s*$)))", re.I
)
_KEY = re.compile(r"\s*([^,={}\n]*?)\s*(?:,|(?=\})|(?=\)\s*$)|\n(?=\s*\w+\s*=))")
_GAP = re.compile(r"(?:[\s,]|%[^\n]*)+")
_FIELD = re.compile(r"([^\s,={}()\"]+(?: [\w-]+){0,4})\s*=\s*")
_WANTED_FIELD = re.compile(r"(?:^|,)\s*((?:sub)?title|author|year|date)\s*=\s*", re.I | re.M)
_NEXT_FIELD = re.compile(r",\s*[\w-]+\s*=\s*[{\"]")
_MORE_FIELDS = re.compile(r"[\s,]*[\w-]+\s*=")
_VALUE_END = re.compile(r"\s*(?:[,})]|$)", re.M)
_BARE_VALUE = re.compile(r"(?![{\"])[^\s,#{}()\"]*")
_JOIN = re.compile(r"\s*#\s*")
# BibTeX counts every brace, which suits `C:\papers\}`. Some exporters write a lone `\{` as text.
_DELIMITERS = (re.compile(r'\\[^{}]|[{}"]'), re.compile(r'\\.|[{}"]', re.DOTALL))
_BETWEEN_AUTHORS = re.compile(r"[{}]|\s+and\s+", re.I)

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}
_VERBATIM = re.compile(r"\\(?:verb\*?|lstinline)([^\w\s{])(.*?)\1")
# Their first argument is an address, a language, a colour or a length, and no part of the text.
_SETTING = re.compile(
    r"\\(?:href|foreignlanguage|selectlanguage|(?:text)?color|[hv]space\*?|raisebox|noopsort)"
    r"\s*\{[^{}]*\}"
)
_FONT = re.compile(r"\\(?:math(?:sf|bf|it|tt)|url)\b")
_SYMBOLS = {
    "less": "<", "textless": "<", "greater": ">", "textgreater": ">", "LaTeXe": "LaTeX2e",
    "textunderscore": "_", "textquotesingle": "'", "textbar": "|", "slash": "/",
}  # fmt: skip

Fields = dict[str, str]


def bibtex_references(path: PathLike, lines: Iterable[tuple[int, str]]) -> Iterator[Reference]:
    """Every entry. One whose title cannot be read has none."""
    macros: Fields = {}
    for start, block in _blocks(path, lines):
        at = 0
        while entry := _ENTRY.search(block, at):
            kind, at = (entry[1] or entry[2]).lower(), entry.end()
            if kind in ("comment", "preamble"):
                with suppress(ValueError):
                    _, at = _value(block, at - 1, macros, _DELIMITERS[0])
                continue
            key = _KEY.match(block, at) if kind != "string" else None
            place = f"line {start + block.count(chr(10), 0, entry.start())}"
            fields, at = _entry(block, key.end() if key else at, macros)
            if kind == "string":
                macros |= fields
            else:
                yield reference_of(key[1] if key and key[1] else place, fields | {"@": kind})


def reference_of(key: str, fields: Fields) -> Reference:
    parts = [fields["title"], fields.get("subtitle", "")] if fields.get("title", "").strip() else []
    venue = fields.get("journal") or fields.get("journaltitle") or fields.get("booktitle", "")
    links = (fields.get(name, "") for name in ("doi", "url", "note", "howpublished"))
    doi = doi_in(" ".join([*links, venue, f"arXiv:{fields.get('eprint')}"]))
    names = _names(fields.get("author", ""))
    people = [name for name in names if not re.fullmatch(r"\W*(?:others|et\W+al)\W*", name)]
    return Reference(
        key,
        ": ".join(without_latex(part) for part in parts if part.strip()),
        tuple(map(without_latex, people)),
        year_in(fields.get("year") or fields.get("date", "")),
        doi=doi,
        venue=without_latex(venue),
        abridged=people != names or " et al" in fields.get("author", ""),
        doubt=doubt_of_kind(fields.get("@", ""), venue, doi),
    )


def _names(field: str) -> list[str]:
    """Split at each "and" that no braces protect."""
    names, start, depth = [], 0, 0
    for mark in _BETWEEN_AUTHORS.finditer(field):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        if depth == 0 and len(mark[0]) > 1:
            names.append(field[start : mark.start()])
            start = mark.end()
    return [name for name in [*names, field[start:]] if name.strip()]


def _blocks(path: PathLike, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """The text from each line that opens an entry to the next, with that line's number."""
    block: list[str] = []
    start = size = 0
    for number, line in lines:
        # A line that opens with % is a comment, unless it closes a field's braces.
        if line.startswith("%") and line.count("{") >= line.count("}"):
            continue
        entry = _ENTRY.search(line) if "@" in line else None
        if entry and not (start and "=" in line[: entry.start()]):
            if entry.start() and start:  # it may stand behind the last entry's end
                block.append(line[: entry.start()])
            if block:
                yield start, "".join(block)
            block, start, size, line = [], number, 0, line[entry.start() :]
        if start:
            block.append(line)
            size += len(line)
            if size > MAX_CELL_CHARACTERS:
                raise UserError(f"{path}, line {start}: this entry never ends. Check its braces.")
    if block:
        yield start, "".join(block)


def _entry(text: str, at: int, macros: Fields) -> tuple[Fields, int]:
    """An entry's fields and its end. Of a broken one, those fields that are whole."""
    for delimiter in _DELIMITERS:
        with suppress(ValueError):
            return _fields(text, at, macros, delimiter)
    following = _ENTRY.search(text, at)
    rest = text[at : following.start() if following else None]
    fields: Fields = {}
    for field in _WANTED_FIELD.finditer(rest):
        with suppress(ValueError):
            value, end = _joined_value(rest, field.end(), macros, _DELIMITERS[1])
            if _VALUE_END.match(rest, end) and not _NEXT_FIELD.search(value):
                fields.setdefault(field[1].lower(), value)
    return fields, at + len(rest)


def _fields(text: str, at: int, macros: Fields, delimiter: re.Pattern[str]) -> tuple[Fields, int]:
    fields: Fields = {}
    while True:
        if gap := _GAP.match(text, at):
            at = gap.end()
        if text.startswith(("}", ")"), at):
            if _MORE_FIELDS.match(text, at + 1):
                raise ValueError("a stray brace")
            return fields, at + 1
        if not (field := _FIELD.match(text, at)):
            raise ValueError("text that is not a field")
        value, at = _joined_value(text, field.end(), macros, delimiter)
        fields.setdefault(field[1].lower(), value)


def _joined_value(
    text: str, at: int, macros: Fields, delimiter: re.Pattern[str]
) -> tuple[str, int]:
    value, at = _value(text, at, macros, delimiter)
    while join := _JOIN.match(text, at):
        more, at = _value(text, join.end(), macros, delimiter)
        value += more
    return value, at


def braced(text: str, at: int) -> tuple[str, int]:
    """What the brace at `at` holds, and where it ends."""
    return _value(text, at, {}, _DELIMITERS[1])


def _value(text: str, at: int, macros: Fields, delimiter: re.Pattern[str]) -> tuple[str, int]:
    if bare := _BARE_VALUE.match(text, at):
        return macros.get(bare[0].lower(), bare[0]), bare.end()
    closer = "}" if text[at] == "{" else '"'
    depth = 0
    for mark in delimiter.finditer(text, at + 1):
        if mark[0] == closer and depth == 0:
            return text[at + 1 : mark.start()], mark.end()
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
    raise ValueError("a value that is never closed")


def without_latex(text: str) -> str:
    if "\\" not in text:  # most titles, which need no LaTeX parser
        for markup, plain in _LIGATURES.items():
            text = text.replace(markup, plain)
        return text.replace("$", "") if text.count("$") % 2 == 0 else text
    text = _FONT.sub("", _SETTING.sub("", _VERBATIM.sub(r"{\2}", text)))
    # People leave these two unescaped, and LaTeX would drop them or the rest of the title.
    escaped = re.sub(r"(?<!\\)([%&])", r"\\\1", text)
    logos = re.sub(r"\\((?:La|Bib)?TeX)\b", r"{\1}", escaped)
    try:
        return str(_latex_reader().latex_to_text(logos))
    except Exception:  # pylatexenc fails in many ways on macros without their arguments
        return re.sub(r"\\[A-Za-z]+|[\\{}$]", "", text)


@cache
def _latex_reader() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    symbols = [latex2text.MacroTextSpec(name, plain) for name, plain in _SYMBOLS.items()]
    context.add_context_category("titles", macros=symbols, prepend=True)
    # By default a macro that pylatexenc cannot print takes its arguments with it.
    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", discard=False))
    return latex2text.LatexNodes2Text(latex_context=context)
