"""Which lines make one citation, where only their words tell, and how broken words are joined."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askagain.comparing.same_title import is_english
from askagain.inputs.citations import (
    MARKER,
    UNDATED,
    VENUE,
    is_unfinished,
    opens_citation,
    parse_citation,
)

_HEADING = re.compile(  # small capitals may part the first letter from the rest
    r"[#*_\d. ]*(?:[IVX]+\.? )?(?:(?:supplementary |additional |methods )?r ?eferences"
    r"(?: and notes| cited)?|reference(?: list)?|(?:works|literature) cited|sources|参考文献"
    r"|b ?ibliogra(?:phy|phie|f[ií]a)|r[eé]f[eé]r[eê]nc(?:es|ias)|literatur(?:verzeichnis)?)"
    r"[*_:# ]*",
    re.I,
)
# Many styles write a rule in place of the authors above. If it is drawn, only a comma is left.
SAME_AUTHORS = re.compile(r"(?:\[\d+\] |\d+\. )?(?:(?:—{1,3}|[-–_]{3,})(?=[., ])|–(?= \()|(?=, ))")
_OPEN_QUOTE = re.compile(r'[.,)] ["“][^"“”]*$')
_LINK_AT_END = re.compile(r"(?:\bhttps?:|\bwww\.|(?:\b(?i:doi):? ?|(?<!\S)(?=10\.\d{4}))10\.)\S*$")
_REST_OF_LINK = (
    r"(?!\(?\d{4}[a-z]?\)?[.,]?(?: |$)|\w+:|(?i:accessed|visited|url|isbn|pp|vol)\b)"
    r"(?=[a-z\d]|\S*[/_\d])"
)
_SPREAD_LINK = re.compile(
    rf"(?:\bhttps? ?: ?/ ?/|\b10 ?\. ?\d{{4,9}} ?/)(?:\S| (?=[./:_-])|(?<=[./:_-]) {_REST_OF_LINK})*"
)
_MOST_LINES_OF_A_CITATION = 40
_LINES_THAT_SHOW_THE_LAYOUT = 200


class Line(NamedTuple):
    number: int
    indent: int
    text: str
    place: str  # as a user would find it: "line 3" or "page 9"
    apart: bool = False  # there is space above it
    heading: bool = False  # it is marked as one
    size: float = 0  # of its type, where that is known


def is_heading(text: str) -> bool:
    """Of a reference list."""
    return _HEADING.fullmatch(text) is not None


def is_wrapped(lines: Sequence[Line]) -> bool:
    texts = [line.text for line in lines[:_LINES_THAT_SHOW_THE_LAYOUT]]
    return sum(map(_is_whole, texts)) < len(texts) / 2


def citations_in(block: list[Line], wrapped: bool) -> Iterator[Line]:
    first, text = block[0], block[0].text
    for place, line in enumerate(block[1:], 1):
        room = line.number - first.number < _MOST_LINES_OF_A_CITATION
        if room and _continues(first, text, block[place : place + 4], wrapped):
            text = joined(text, line.text)
        else:
            yield first._replace(text=text)
            first, text = line, line.text
    yield first._replace(text=text)


def _continues(first: Line, text: str, ahead: list[Line], wrapped: bool) -> bool:
    """Whether the first line of `ahead` belongs to the citation `text`."""
    line = ahead[0]
    if marker := MARKER.match(first.text):
        return not _is_next_marker(marker[0], line.text)
    if SAME_AUTHORS.match(line.text):
        return False
    if is_unfinished(text) and (wrapped or not _is_whole(line.text)):
        return True
    title, ended = parse_citation(text).title, _is_whole(text)
    if line.indent > first.indent or _OPEN_QUOTE.search(text):
        return not (_is_whole(line.text) and opens_citation(line.text, surely=True))
    # A short line that ends with a stop is an end, whatever it would make with the next.
    alone = not wrapped or (line.text.endswith(".") and len(line.text) < 30)
    coming = " ".join(one.text for one in ahead[: 1 if alone else None])
    begun = bool(title) or opens_citation(text)
    if wrapped and text.endswith(('."', ".”")) and not _is_dated(text):
        return True
    if opens_citation(coming, surely=begun and not ended) or (not wrapped and _is_whole(coming)):
        return False
    if not ended:
        return begun or (wrapped and opens_citation(f"{text} {coming}", surely=True))
    only_title = text.rstrip(".,?!\"”'’").endswith(title.rstrip("?!"))
    return wrapped and bool(
        only_title or VENUE.search(line.text) or re.match(r"[\da-z(]", line.text)
    )


def _is_whole(text: str) -> bool:
    return bool(re.search(r"(?:[.)]|(?:://|doi: ?)\S+)$", text) and _is_dated(text))


def _is_dated(text: str) -> bool:
    found = parse_citation(text)
    return bool((found.title or found.venue) and (found.year or re.search(UNDATED, text)))


def _is_next_marker(marker: str, line: str) -> bool:
    """A wrapped line may open with a year or a page, which is not the list's next number."""
    if not (found := MARKER.match(line)):
        return False
    shape, other = (re.sub(r"[^\[(.)*•-]", "", text)[:1] for text in (marker, found[0]))
    if shape == "[" or not (number := re.search(r"\d+", marker)):
        return shape == other
    following = re.search(r"\d+", found[0])
    if not following or shape != other:
        return False
    return int(following[0]) - int(number[0]) in (0, 1) or opens_citation(line)


def joined(text: str, line: str) -> str:
    last, following = text.rpartition(" ")[2], line.partition(" ")[0]
    if _LINK_AT_END.search(text[-len(last) - 5 :]):  # a link is broken without a hyphen
        goes_on = last[-1] in "-_:=" or (
            last[-1] not in ",;)" and re.match(_REST_OF_LINK, following)
        )
        return text + line if goes_on else f"{text} {line}"
    broken, rest = re.search(r"([^\W\d_]+)[-‐]$", last), re.match(r"[^\W\d_]+", line)
    if broken and rest and rest[0].islower() and not _is_compound(broken[1], rest[0]):
        return text[:-1] + line
    return text + line if re.search(r"\w[-‐–]$", last) else f"{text} {line}"


def with_whole_links(text: str) -> str:
    """To fill a line, TeX may put space around each mark in a link."""
    return _SPREAD_LINK.sub(lambda link: link[0].replace(" ", ""), text)


def _is_compound(first: str, second: str) -> bool:
    """A dictionary lacks names and new terms, so a hyphen stays only between two words."""
    halves = len(second) > 1 and is_english(second) and is_english(first.lower())
    return (halves or first.isupper()) and not is_english((first + second).lower())
