"""The lines of a paper that was written as Markdown, or copied out of a PDF."""

import re
from collections import Counter
from collections.abc import Sequence

from askagain.inputs.papers.letters import mended
from askagain.inputs.wrapping import Line, is_heading

_MARGIN_NUMBER = re.compile(r"^\s*\d{1,5}(?:\s|$)|(?<=[\s-])\d{1,5}\s*$")
_PAGE_NUMBER = re.compile(r"^\d+ | \d+(?: ?(?:of|/) ?\d+)?$")
_LINK = re.compile(r"\[([^\[\]]+)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|<(http[^\s<>]+)>")
_MARKUP = re.compile(
    r"\x1b\[[\d;]*m|"
    r"\\(?=[\[\]._*&#()-])|</?(?:div|span|a|p|br)\b[^<>]*>|^\s*(?:[-=*_]{3,}|```.*|:::.*)\s*$"
)


def text_lines(raw: Sequence[str]) -> list[Line]:
    heads = _running_heads(raw)
    lines: list[Line] = []
    apart = turned = False
    for at, line in enumerate(raw):
        text = mended(_MARKUP.sub("", _LINK.sub(r"\1 \2\3", line)))
        if at in heads or text.isdigit():
            turned = True  # the space around a page break parts nothing
        elif not text:
            apart = True
        else:
            line = line.lstrip("\f")
            underlined = at + 1 < len(raw) and re.fullmatch(r"[-=]{3,}", raw[at + 1].strip())
            heading = bool(re.fullmatch(r"#+ .*|\*\*[^*]+\*\*", text) or underlined)
            indent = len(line) - len(line.lstrip())
            lines.append(Line(at, indent, text, f"line {at + 1}", apart and not turned, heading))
            apart = turned = False
    return lines


def without_line_numbers(raw: list[str]) -> list[str]:
    """They count up by the line, and are copied before it, behind it or below it."""
    found = [(at, one) for at, line in enumerate(raw) for one in _MARGIN_NUMBER.finditer(line)]
    filled = sum(bool(line.strip()) and not line.strip().isdigit() for line in raw)
    for step in (1, 5):
        counting = _counting(raw, [one for one in found if int(one[1][0]) % step == 0], step)
        if len(counting) > max(3, filled / step / 2):
            break
    else:
        return raw
    blank = sum(not line.strip() for line in counting.values())
    if blank > len(counting) / 4:  # on lines of their own, where they part nothing
        counting = {at: line for at, line in counting.items() if line.strip()}
    return [counting.get(at, line) for at, line in enumerate(raw)]


def _counting(raw: list[str], found: list[tuple[int, re.Match[str]]], step: int) -> dict[int, str]:
    values = [int(one[0]) for _, one in found]
    lines = {}
    for n, (at, one) in enumerate(found):
        above, below, value = values[max(n - 4, 0) : n], values[n + 1 : n + 5], values[n]
        if (value - step in above or value + step in below) and value not in above + below:
            lines[at] = raw[at][: one.start()] + raw[at][one.end() :]
    return lines


def _running_heads(raw: Sequence[str]) -> set[int]:
    """The lines that recur but for a page number: in the paper's body, or at a page's turn."""
    filled = [at for at, line in enumerate(raw) if line.strip()]
    body = next((at for at in reversed(filled) if is_heading(mended(raw[at][:200]))), 0)
    breaks = {n for n, at in enumerate(filled) if "\f" in raw[at] or raw[at].strip().isdigit()}
    near = {filled[n + step] for n in breaks for step in (-1, 0, 1) if 0 <= n + step < len(filled)}
    forms = {at: _PAGE_NUMBER.sub("", " ".join(raw[at].split())) for at in filled}
    above = {form for at, form in forms.items() if at < body}
    turning = Counter(forms[at] for at in near)
    return {
        at
        for at, form in forms.items()
        if at > body and len(form) > 5 and not form.endswith(".")
        if form in above or (at in near and turning[form] > 1)
    }
