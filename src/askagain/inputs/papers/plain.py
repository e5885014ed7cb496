"""The lines of a paper that was written as Markdown, or copied out of a PDF."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from askagain.inputs.papers.letters import mended
from askagain.inputs.wrapping import Line

_MARGIN_NUMBER = re.compile(r"\s*(\d{1,5})(?: |\t|$)")
_LINK = re.compile(r"\[([^\[\]]+)\]\((https?://(?:[^\s()]|\([^\s()]*\))+)\)|<(http[^\s<>]+)>")
_MARKUP = re.compile(
    r"\\(?=[\[\]._*&#()-])|</?(?:div|span|a|p|br)\b[^<>]*>|^\s*(?:[-=*_]{3,}|```.*|:::.*)\s*$"
)


def text_lines(raw: Sequence[str]) -> list[Line]:
    raw = _without_line_numbers(raw)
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


def _without_line_numbers(raw: Sequence[str]) -> Sequence[str]:
    numbers = [int(found[1]) for line in raw if (found := _MARGIN_NUMBER.match(line))]
    counting = sum(b - a == 1 for a, b in pairwise(numbers))
    if counting > 0.6 * sum(bool(line.strip()) for line in raw):
        return [
            line[found.end() :] if (found := _MARGIN_NUMBER.match(line)) else line for line in raw
        ]
    return raw


def _running_heads(raw: Sequence[str]) -> set[int]:
    """The lines that recur next to a form feed or a page number, or bear their page's number."""
    filled = [at for at, line in enumerate(raw) if line.strip() or "\f" in line]
    breaks = {n for n, at in enumerate(filled) if "\f" in raw[at] or raw[at].strip().isdigit()}
    near = {filled[n + step] for n in breaks for step in (-1, 0, 1) if 0 <= n + step < len(filled)}
    forms = {
        at: re.sub(r"[\d\s]", "", raw[at]) for at in near if not raw[at].rstrip().endswith(".")
    }
    seen = Counter(forms.values())
    turns = enumerate((at for at in filled if "\f" in raw[at]), 2)
    paged = {at for page, at in turns if re.search(rf"^\s*{page} | {page}\s*$", raw[at])}
    return paged | {at for at, form in forms.items() if seen[form] > 1}
