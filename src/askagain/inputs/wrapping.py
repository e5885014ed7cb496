"""Which lines make one citation, by their layout, their markers or their words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from askagain.inputs.broken_words import joined, with_whole_links
from askagain.inputs.citation_shape import UNDATED
from askagain.inputs.citations import is_unfinished, opens_citation, parse_citation
from askagain.inputs.reference import year_in

_HEADING = re.compile(  # small capitals may part the first letter from the rest
    r"[#*_\d. ]*(?:[IVX]+\.? )?(?:(?:supplementary |additional |methods )?r ?eferences"
    r"(?: and notes| cited)?|reference(?: list)?|(?:works|literature) cited|sources|参考文献"
    r"|b ?ibliogra(?:phy|phie|f[ií]a)|r[eé]f[eé]r[eê]nc(?:es|ias)|literatur(?:e|verzeichnis)?)"
    r"[*_:.# ]*",
    re.I,
)
# Many styles write a rule in place of the authors above. If it is drawn, only a comma is left.
SAME_AUTHORS = re.compile(r"(?:\[\d+\] |\d+\. )?(?:(?:—{1,3}|[-–_]{3,})(?=[., ])|–(?= \()|(?=, ))")
_NUMBER = re.compile(r"\[(\d{1,4})\]|\(?(\d{1,3})(?:[.)](?!\d)|(?= [^\W\d])|$)")
_BULLET_OR_LABEL = re.compile(r"[-*•] |\[(?!Online|Accessed|cited)")
_END = re.compile(r"(?:[.)\]\d]|://\S+)[*_”\"]*$")
_MAY_BE_A_TITLE = re.compile(r"(?!In\b)[A-Z](?:[^\d.:]|: )+\.?")
_DANGLING = re.compile(
    r'(?:[,&:-]|\b(?:and|[Ii]n|by)|(?:^|\b[Ii]n\b)\D*\b[A-Z]\.|[.,)] ["“][^"“”]*)$'
)
_GOES_ON = re.compile(r"[a-z(]|In\b|Available|Retrieved|Accessed|Reprint|Proc|URL|DOI")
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
    joined_from: tuple[str, ...] = ()  # of an entry, the lines that it was wrapped over
    is_guessed: bool = False  # It may also be the end of the entry above.


def is_heading(text: str) -> bool:
    """Of a reference list."""
    return _HEADING.fullmatch(text) is not None


def number_of(text: str) -> int | None:
    found = _NUMBER.match(text)
    return int(found[1] or found[2]) if found else None


def is_marked(text: str) -> bool:
    return bool(_NUMBER.match(text) or _BULLET_OR_LABEL.match(text))


def follows(last: str, text: str) -> bool:
    """Whether `text` opens with the marker that comes after that of the entry `last`."""
    before, number = number_of(last), number_of(text)
    if before is None or number is None:
        return before == number and last[0] == text[0] and bool(_BULLET_OR_LABEL.match(text))
    if "[" in (last[0], text[0]):
        return last[0] == text[0]
    # A wrapped line may open with a page or a volume. Markdown may number every entry 1.
    return (
        number in (1, before + 1)
        if before == 1
        else (number == before + 1 or opens_citation(text, surely=True))
    )


def is_ended(line: Line) -> bool:
    return _END.search(line.text[-200:]) is not None


def is_wrapped(lines: Sequence[Line]) -> bool:
    texts = [line.text for line in lines[:_LINES_THAT_SHOW_THE_LAYOUT]]
    return sum(map(_is_whole, texts)) < len(texts) / 2


def is_bare(lines: Iterable[Line], citations: Iterable[str]) -> bool:
    """Whether neither indents nor markers part the citations that these lines hold."""
    return len({line.indent for line in lines}) == 1 and not all(map(is_marked, citations))


def as_one(lines: Sequence[Line]) -> Line:
    texts = tuple(one.text for one in lines)
    return lines[0]._replace(text=with_whole_links(reduce(joined, texts)), joined_from=texts)


def entries(lines: Sequence[Line]) -> Iterator[Line]:
    """Of a paper's list, which its numbers, its indents or its spacing may split."""
    parted = [
        at
        for at, (above, line) in enumerate(pairwise(lines), 1)
        if line.apart and (is_ended(above) or year_in(above.text[-200:]))
    ]
    starts = list(_marked(lines)) if is_marked(lines[0].text) else _indented(lines, parted)
    wrapped = not starts and is_wrapped(lines)
    for start, end in pairwise(sorted({0, *(starts or parted), len(lines)})):
        part = lines[start:end]
        yield from [as_one(part)] if starts else citations_in(part, wrapped)


def _marked(lines: Sequence[Line]) -> Iterator[int]:
    """A space ends an entry that has its year, so that what comes after is no part of it."""
    last, dated = lines[0].text, False
    for at, line in enumerate(lines):
        next_one = follows(last, line.text)
        if not at or next_one or (line.apart and dated and is_ended(lines[at - 1])):
            yield at
            last, dated = (line.text, False) if next_one else (last, dated)
        dated = dated or bool(re.search(r"\d{4}|://", line.text))


def _indented(lines: Sequence[Line], parted: list[int]) -> list[int]:
    """Indents hang, or mark first lines. Entries open on the side that tends to follow an end."""
    margin = min(line.indent for line in lines[:40])
    sides = [
        [at for at, one in enumerate(lines) if (one.indent > margin) == side] for side in (0, 1)
    ]
    if not all(side and side[0] < 40 for side in sides):
        return []
    ended = [fmean(not at or is_ended(lines[at - 1]) for at in side[:20]) for side in sides]
    starts = sides[ended[1] > ended[0]]
    years = sum(bool(year_in(line.text)) for line in lines[:40])
    is_regular = max(ended) > 0.7 and sum(at < 40 for at in starts) >= years / 3
    return starts + [at for at in parted if is_ended(lines[at - 1])] if is_regular else []


def citations_in(block: Sequence[Line], wrapped: bool) -> Iterator[Line]:
    """Where only their words part them, one that may hold a second must not pass for both."""
    found = list(_likely_citations(block, wrapped))
    if not (wrapped and found[1:] and is_bare(block, (one.text for one in found))):
        yield from found
        return
    lines = iter(block)
    for entry in found:
        yield from _with_guesses([next(lines) for _ in entry.joined_from or [entry]])


def _with_guesses(run: list[Line]) -> Iterator[Line]:
    start, most = 0, _MOST_LINES_OF_A_CITATION
    for at in range(1, min(len(run), most)):
        if _may_open(run[start:at], " ".join(line.text for line in run[at : at + most])):
            yield as_one(run[start:at])._replace(is_guessed=start > 0)
            start = at
    yield as_one(run[start:])._replace(is_guessed=start > 0)


def _may_open(above: list[Line], text: str) -> bool:
    """After a citation that is whole, down to its venue."""
    whole = " ".join(line.text for line in above)
    if _DANGLING.search(above[-1].text[-300:]) or _GOES_ON.match(text) or not _is_dated(whole):
        return False
    signs = is_ended(above[-1]), opens_citation(text), bool(year_in(text))
    has_title = sum(signs) > 1 and len(parse_citation(text).title.split()) > 2 - signs[1]
    return has_title and bool(parse_citation(whole).venue)


def _likely_citations(block: Sequence[Line], wrapped: bool) -> Iterator[Line]:
    run = [block[0]]
    for line in block[1:]:
        if _may_go_on(run, line, wrapped):
            run.append(line)
        else:
            yield from _citations(run)
            run = [line]
    yield from _citations(run)


def _may_go_on(run: list[Line], line: Line, wrapped: bool) -> bool:
    first, above, text = run[0], run[-1].text, line.text
    if line.indent <= first.indent and _stands_alone(run[-1], text, wrapped):
        return False
    if is_marked(first.text):
        goes_on = len(run) < _MOST_LINES_OF_A_CITATION and not follows(first.text, text)
        return goes_on and not (line.indent <= first.indent and _is_another(run, line))
    if SAME_AUTHORS.match(text) or (is_marked(text) and number_of(text) in (None, 1)):
        return False
    if line.indent > first.indent:
        return not (_is_whole(text) and opens_citation(text, surely=True))
    if line.indent < run[-1].indent > first.indent:
        return False
    if _is_whole(above) and opens_citation(above):
        is_new = _MAY_BE_A_TITLE.fullmatch(text) and parse_citation(above).venue
        return wrapped and not (is_new or (opens_citation(text, surely=True) and _is_whole(text)))
    return wrapped or not _is_whole(text) or bool(is_unfinished(above) or _DANGLING.search(above))


def _is_another(run: list[Line], line: Line) -> bool:
    """Whether a citation with no marker follows one that is whole, down to its venue."""
    above, text = run[-1].text, line.text
    if not is_ended(run[-1]) or _DANGLING.search(above[-300:]) or re.match(r"[Ii]n\b", text):
        return False
    whole = as_one(run).text if opens_citation(text, surely=True) else ""
    return bool(year_in(whole) and re.search(r"\d", parse_citation(whole).venue))


def _stands_alone(last: Line, text: str, wrapped: bool) -> bool:
    """Whether two lines are a citation each, whatever their markers say."""
    above = last.text
    if _DANGLING.search(above[-300:]) or re.match(r"[Ii]n\b", text):
        return False
    if wrapped:
        return _is_whole(above) and opens_citation(above) and opens_citation(text, surely=True)
    # A citation has one list of authors, and mostly one year.
    if year_in(above) and not is_unfinished(above):
        return bool(opens_citation(text) or (year_in(text) and not text[0].islower()))
    return is_ended(last) and not is_unfinished(above) and opens_citation(text)


def _citations(run: list[Line]) -> list[Line]:
    """Sought from the end, since a line opens a citation if all that is left makes a whole one."""
    if len(run) == 1 or is_marked(run[0].text) or run[1].indent > run[0].indent:
        return [as_one(run)]
    found, end = [], len(run)
    for at in range(end - 1, 0, -1):
        if _opens(run[max(at - 2, 0) : at], run[at : min(end, at + _MOST_LINES_OF_A_CITATION)]):
            found.append(as_one(run[at:end]))
            end = at
    first = as_one(run[:end])
    is_cited = opens_citation(first.text) or _is_dated(first.text) or SAME_AUTHORS.match(first.text)
    return ([first] if is_cited else run[:end]) + found[::-1]  # else they may be bare titles


def _opens(above: list[Line], lines: list[Line]) -> bool:
    text = " ".join(line.text for line in lines)
    if _DANGLING.search(above[-1].text[-300:]) or re.match(r"[Ii]n\b|[^“„]*”", text):
        return False
    ended, closed = is_ended(above[-1]), any(re.search(r"\d|://", one.text) for one in above)
    found = parse_citation(text)
    if not opens_citation(text, surely=True):
        return bool(ended and closed and found.authors and _is_dated(text) and not found.doubt)
    if not _is_dated(text):
        return bool(ended and closed and found.title and not found.doubt)
    return bool(
        (ended or not is_unfinished(above[-1].text)) and (closed or (ended and found.title))
    )


def _is_whole(text: str) -> bool:
    return bool(re.search(r"(?:[.)]|(?:://|doi: ?)\S+)$", text) and _is_dated(text))


def _is_dated(text: str) -> bool:
    if year_in(text) and opens_citation(text, surely=True):  # which is quicker to see
        return True
    found = parse_citation(text)
    return bool((found.title or found.venue) and (found.year or re.search(UNDATED, text)))
