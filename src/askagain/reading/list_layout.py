"""Finding the entries of a list among a reply's preamble, headings, descriptions and advice."""

import re
from typing import NamedTuple

from askagain.reading.refusals import declines
from askagain.reading.talk import read_statement
from askagain.reading.text import in_title_case, word_set, words

MAX_LINES = 2_000
MAX_ENTRY = 600

# Text in any kind of quotes, or in bold or italic type.
SET_OFF = re.compile(
    r'"([^"\n]+)"|[“„]([^“”\n]+)[”“"]|`([^`\n]+)`'
    r"|[«»‹《〈「『]([^«»‹›《》〈〉「」『』\n]+)[»«›》〉」』]"
    r"|\*\*(.{1,300}?)\*\*(?!\*)|(?<!\w)\*([^* ][^*\n]*)\*|(?<!\w)__?([^_\n]+)__?(?!\w)"
    r"|(?<!\w)['‘](\w.{0,300}?)['’](?!\w| [A-Z])"
)
_MARKER = re.compile(
    r"( {0,9})(?:#{1,4} |> )?(?:(\*\*)?(?P<number>\d{1,3}(?:[.)．、）]\)?(?!\d)|[:/] | [-–] )"
    r"|[(\[#]\d{1,3}[)\].: ]|\(?(?:[a-z]|[ivx]{2,4})[.)] |\d{1,3}\.(?=\d[A-Z]\b)"
    r"|(?:Title|Reference|Book|Paper) #?\d{1,2}[:.])"
    r"|[-–—+](?![-\d])|\* |[•·▪◦‣●►→①-⑳\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?) *(?:\[[ x]\] )?"
)
_LETTER = re.compile(r"^([A-Z]|[IVX]{2,4})[.)] ")
_RUN_ON = re.compile(r"(?<!\S)(?<!Volume )(?<!Part )(?<!Vol\. )\(?(\d{1,3})[.)] ")
# No title opens with one of these and goes on in lower case.
_OPENS_TALK = word_set(
    """i im id ill ive you if these this they both all each here heres below there note please would
    do let hope feel keep good happy enjoy sorry unfortunately however yes no list give"""
)
_KINDS = word_set(
    """titles books textbooks papers articles journals references surveys works codes reading
    readings bibliography further recommended suggested"""
)
_ADVICE = word_set("tips ways steps strategies instead note notes keywords caveats disclaimer")
_ADVISES = word_set("you try find finding locate search searching check")
_IMPERATIVES = word_set("Search Check Ask Consult Try Use Visit Look Browse Contact Explore")


class _Line(NamedTuple):
    indent: int
    numbered: bool
    text: str


def inside(span: re.Match[str]) -> str:
    """The text of a match of `SET_OFF`, however many marks are around it."""
    inner = span[span.lastindex or 0].strip()
    nested = SET_OFF.fullmatch(inner)
    return inside(nested) if nested else inner


def marked_entries(text: str) -> list[str] | None:
    """The entries of a numbered or bulleted list, or None if the text has no such list."""
    marked: list[_Line] = []
    listed = refused = advising = False
    for line in _lines(text):
        if marker := _MARKER.match(line):
            # The number may be inside the bold type.
            entry = ((marker[2] or "") + line[marker.end() :]).removeprefix("****").strip()
            listed = listed or bool(marker["number"]) or bool(entry)
            advises = advising or (refused and entry.strip("* ").partition(" ")[0] in _IMPERATIVES)
            if entry and not advises:
                marked.append(_Line(len(marker[1]), bool(marker["number"]), entry))
        elif line.strip():
            refused = refused or declines(line) or line.startswith(("Unfortunately", "Sorry"))
            if _is_heading(line.strip()) and (marked or refused):
                advising = _heads_advice(line)
    return _outermost(marked) if listed else None


def unmarked_entries(text: str) -> list[str]:
    """The lines that are not headings or the model's own talk."""
    lines = [line.strip() for line in _lines(text)]
    return [line for line in lines if not _is_heading(line) and not is_chatter(line)]


def table_column(text: str, *headers: str) -> list[str] | None:
    """From a Markdown table, the column whose header matches, else the first that is no count."""
    lines = [line.strip() for line in _lines(text) if "|" in line]
    if len(lines) < 3 or "--" not in lines[1] or lines[1].strip("-:| "):
        return None
    head, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    named = [i for i, name in enumerate(head) if any(word in name.lower() for word in headers)]
    column = named[0] if named else int(rows[0][0].rstrip(".").isdigit())
    return [row[column] for row in rows if column < len(row)]


def is_chatter(line: str) -> bool:
    """Whether the model is talking to the user."""
    first, *others = words(line) or [""]
    is_sentence = len(others) > 2 or line.endswith((".", "!", "?"))
    talks = (first in _OPENS_TALK and is_sentence) or declines(line)
    return (talks and not in_title_case(line)) or not read_statement(line).claims or line == "None"


def _is_heading(line: str) -> bool:
    return line.startswith("#") or line.rstrip("*_ ").endswith(":") or set(words(line)) <= _KINDS


def _heads_advice(heading: str) -> bool:
    """As "You can find them at:" does, but not "I can't check, but here are books on search:"."""
    said = set(words(heading.rpartition(". ")[2].rpartition(" but ")[2]))
    advises = said & _ADVISES and not said & _KINDS and not heading.startswith("#")
    return bool(advises or said & _ADVICE)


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
        if int(number[1]) == len(starts) + 1:
            starts.append(number.start())
    if len(starts) < 2:
        return [line]
    return [line[start:end] for start, end in zip([0, *starts], [*starts, None], strict=True)]


def _outermost(marked: list[_Line]) -> list[str]:
    """Drop the descriptions under each entry; where an entry is a heading, take what it heads."""
    entries: list[_Line] = []
    for line in marked:
        last = entries[-1] if entries else line
        if line.indent <= last.indent + 1 and line.numbered >= last.numbered:
            entries.append(line)
        elif last.text.count(" ") < 2 and (
            _is_heading(last.text) or _KINDS & set(words(last.text))
        ):
            entries[-1] = line
    return [entry.text for entry in entries]
