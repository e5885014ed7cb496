"""Finding the entries of a list among a reply's preamble, headings, descriptions and advice."""

import re
from typing import NamedTuple

from askagain.reading.refusals import declines
from askagain.reading.text import in_title_case

MAX_LINES = 2_000
MAX_ENTRY = 600

_MARKER = re.compile(
    r"( {0,9})(?:#{1,4} |> )?(?:(\*\*)?(?P<number>\d{1,3}(?:\.\)|/ |[.)．、）])(?!\d)"
    r"|\d{1,3}(?::| [-–]) "
    r"|\[\d{1,3}\]"
    r"|\(\d{1,3}\)|#\d{1,3}[.:]? |[a-z][.)] |\([a-z]\) |[ivx]{2,4}[.)] |\d{1,3}\.(?=\d[A-Z]\b)"
    r"|(?:Title|Reference|Book|Paper) #?\d{1,2}[:.])"
    r"|[-–—+](?![-\d])|\* |[•·▪◦‣●►→①-⑳\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?) *(?:\[[ x]\] )?"
)
_LETTER = re.compile(r"^([A-Z]|[IVX]{2,4})[.)] ")
_RUN_ON = re.compile(r"(?:^|(?<=\s))\(?(\d{1,3})[.)] ")
_CHATTER = re.compile(
    r"\W{0,4}(?:(?:sure|certainly|of course|okay|ok|absolutely|great|sorry|unfortunately|however"
    r"|hello|hi|thanks|enjoy|yes|no)(?: thing| problem)?(?:[,.!]|$)|here(?: is| are|'s|’s| you)\b"
    r"|(?:would|do) you\b|let me\b|please\b|notes?:|note that|(?:i )?hope\b|feel free|keep in mind"
    r"|(?-i:(?:[Tt]hese|[Tt]his|[Tt]hey|[Yy]ou|I|I['’](?:m|d|ll|ve)|If you|For more|All of) [a-z])"
    r"|(?-i:There (?:is|are) no |(?:Both|All|Each) (?:are|is|of th))"
    r"|good luck|happy reading|as an ai|thank you|my apologies|is there any|below (?:is|are)\b"
    r"|(?-i:The following |No (?:\w+ ){1,4}(?:found|available|exists?)\b)|none\W*$"
    r"|(?-i:(?:List|Give|Name|Output|Provide) (?:\d|[a-z]+ [a-z])).{0,300}[.?]$)",
    re.I,
)
_ADVICE = re.compile(
    r"\b(?:tips?|ways? to|how to|instead|steps|strategies|to find|for finding|to locate|try"
    r"|you (?:could|can|may|might)|notes?|search(?:ing)?|keywords|caveats?|disclaimer)\b",
    re.I,
)
_OFFER = re.compile(
    r"\b(?:(?:here|these|below) are|here['’]s|the following|these|some)\b[^.:]{0,40}"
    r"(?<!find )(?<!finding )\b(?:titles|books|references|papers|works|codes|known)\b",
    re.I,
)
_ADVISES = re.compile(
    r"\W{0,4}(?:Search|Check|Ask|Consult|Try|Use|Visit|Look|Browse|Contact|Explore) "
    r"(?:[a-z]|Google)"
)
_HEADING = re.compile(
    r"#|.*:[*_ ]{0,3}$|[\W_]*$|(?i:\**(?:(?:recommended|suggested|further|key) )?"
    r"(?:readings?|references|books|papers|titles|bibliography)\**$)"
)
_TABLE_RULE = re.compile(r"\|? ?:?-{2,}[-:| ]*$")


class _Line(NamedTuple):
    indent: int
    numbered: bool
    text: str


def marked_entries(text: str) -> list[str] | None:
    """The entries of a numbered or bulleted list, or None if the text has no such list."""
    marked: list[_Line] = []
    listed = refused = advising = False
    for line in _lines(text):
        if marker := _MARKER.match(line):
            entry = _after(marker, line)
            listed = listed or bool(marker["number"]) or bool(entry)
            if entry and not advising and not (refused and _ADVISES.match(entry)):
                marked.append(_Line(len(marker[1]), bool(marker["number"]), entry))
        elif line.strip():
            refused = refused or declines(line) or line.startswith(("Unfortunately", "Sorry"))
            if _HEADING.match(line.strip()) and (marked or refused):
                advising = bool(_ADVICE.search(line)) and not _OFFER.search(line)
    return _outermost(marked) if listed else None


def unmarked_entries(text: str) -> list[str]:
    """The lines that are not headings or the model's own talk."""
    lines = [line.strip() for line in _lines(text)]
    return [line for line in lines if not _HEADING.match(line) and not is_chatter(line)]


def table_column(text: str, header: str) -> list[str] | None:
    """From a Markdown table, the column whose header matches, else the first that is no count."""
    lines = [line.strip() for line in _lines(text) if "|" in line]
    if len(lines) < 3 or not _TABLE_RULE.match(lines[1]):
        return None
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    named = [i for i, name in enumerate(head) if re.search(header, name, re.I)]
    column = named[0] if named else int(rows[0][0].rstrip(".").isdigit())
    return [row[column] for row in rows if column < len(row)]


def is_chatter(line: str) -> bool:
    """Whether the model is talking to the user."""
    return bool(_CHATTER.match(line)) or (declines(line) and not in_title_case(line))


def _lines(text: str) -> list[str]:
    lines = text.replace(" • ", "\n• ").split("\n", MAX_LINES)[:MAX_LINES]
    # Bullets for "A. B. C." and "I. II. III.", which only their order tells from initials.
    letters = [letter[1] for line in lines if (letter := _LETTER.match(line))]
    if letters[:2] in (["A", "B"], ["I", "II"]):
        lines = [_LETTER.sub("- ", line) for line in lines]
    return [part[:MAX_ENTRY] for line in lines for part in _split_run_on(line)][:MAX_LINES]


def _split_run_on(line: str) -> list[str]:
    """Break up "1. A 2. B 3. C", going by numbers that count up from 1."""
    starts: list[int] = []
    for number in _RUN_ON.finditer(line):
        after_volume = line.endswith(("Volume ", "Vol. ", "Part "), 0, number.start())
        if int(number[1]) == len(starts) + 1 and not after_volume:
            starts.append(number.start())
    if len(starts) < 2:
        return [line]
    return [line[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]


def _after(marker: re.Match[str], line: str) -> str:
    entry = line[marker.end() :].strip()
    if marker[2]:  # The number was inside the bold type.
        return entry[2:].strip() if entry.startswith("**") else "**" + entry
    return entry


def _outermost(marked: list[_Line]) -> list[str]:
    """Drop the descriptions under each entry; where an entry is a heading, take what it heads."""
    entries: list[str] = []
    parent: _Line | None = None
    for line, following in zip(marked, [*marked[1:], None], strict=False):
        if parent and _is_under(line, parent):
            continue
        heads = following and _is_under(following, line) and _is_category(line.text)
        parent = None if heads else line
        if parent:
            entries.append(line.text)
    return entries


def _is_under(line: _Line, parent: _Line) -> bool:
    return line.indent > parent.indent + 1 or (parent.numbered and not line.numbered)


def _is_category(entry: str) -> bool:
    name = entry.strip("*_ ")
    kinds = r"(?:\w+ )?(?:books|textbooks|papers|articles|journals|references|surveys|resources):?"
    return bool(re.fullmatch(kinds, name, re.I)) or (name.endswith(":") and len(name.split()) < 3)
