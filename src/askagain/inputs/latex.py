"""The plain text of a BibTeX field."""

import re
from functools import cache
from typing import Any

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
        return str(_reader().latex_to_text(logos))
    except Exception:  # pylatexenc fails in many ways on macros without their arguments
        return re.sub(r"\\[A-Za-z]+|[\\{}$]", "", text)


@cache
def _reader() -> Any:
    from pylatexenc import latex2text

    context = latex2text.get_default_latex_context_db()
    symbols = [latex2text.MacroTextSpec(name, plain) for name, plain in _SYMBOLS.items()]
    context.add_context_category("titles", macros=symbols, prepend=True)
    # By default a macro that pylatexenc cannot print takes its arguments with it.
    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", discard=False))
    return latex2text.LatexNodes2Text(latex_context=context)
