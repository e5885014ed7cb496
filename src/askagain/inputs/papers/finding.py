"""Where a paper's reference list begins and ends. Nothing else of the paper may be looked up."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from askagain.errors import UserError
from askagain.inputs.citations import UNDATED, opens_citation, parse_citation
from askagain.inputs.reference import year_in
from askagain.inputs.text import quoted
from askagain.inputs.wrapping import (
    Line,
    entries,
    follows,
    is_ended,
    is_heading,
    is_marked,
    number_of,
)
from askagain.storage.files import PathLike

_AFTER_THE_LIST = re.compile(
    r"[#*_ ]*(?:[A-Z\d]\.? )?(?:(?:a ?ppendi(?:x|ces)|annex|supplementa(?:ry|l))(?:[:.]? .{0,99})?"
    r"|supporting information|acknowledge?ments?|(?:\w+ ){0,2}checklist|(?:foot|end)?notes"
    r"|tables|figures|(?:figure|table) (?:legends|captions))[*_: ]*",
    re.I,
)
_BARE_HEADING = re.compile(r"(?!In\b)(?:[A-Z](?:\.\d?)? )?[A-Z][^\d.,;]{0,60}(?<![-/])")
_NARRATIVE = re.compile(r"[a-z]{2}\.? \(\d{4}[a-z]?\),? [a-z]{3,} ")  # Byron (1843) wrote
_SENTENCE_WORD = re.compile(
    r"\b(?:[Ww]e|[Oo]ur|[Tt]his|[Tt]hese|is|are|was|were|that|which|has|have|it|they|be|been)\b"
)
_NEW_SENTENCE = re.compile(r"[^\W\dA-Z]{3}[.?!] [A-Z]|。")
_TRACEABLE = re.compile(rf"{UNDATED}|https?://|\b10\.\d{{4,}}/|arXiv")
_LABEL = re.compile(r"\[(?:[^\[\] ]*\d|[^\[\]]*, \d{4})[a-z]?\] ")
_FEWEST_OF_A_LIST = 3  # where no heading announces one
_MOST_NAMED, _ENTRIES_THAT_TELL, _LINES_OF_A_COLUMN = 5, 100, 100

log = logging.getLogger(__name__)


def reference_list(path: PathLike, lines: Sequence[Line], copied: bool = False) -> list[Line]:
    """The entries of the paper's lists, as one line each. `copied` text may be out of order."""
    headings = [
        at + 1 for at, line in enumerate(lines) if is_heading(line.text) and not line.text.islower()
    ]
    # Some journals give the list no heading, and a file may hold the list alone.
    firsts = [at for at, line in enumerate(lines) if number_of(line.text) == 1]
    for starts in (headings, firsts, [0]):
        headed = starts is headings
        ends = [*(start - headed for start in starts[1:]), len(lines)]
        lists = [
            _list_at(lines[start:end], headed) for start, end in zip(starts, ends, strict=False)
        ]
        if found := [entry for kept, _ in lists for entry in kept]:
            strays = [entry for _, left in lists for entry in left]
            if copied and _is_scrambled(found, strays):
                raise UserError(
                    f"{path}, from {found[0].place}: the reference list is out of order, as when "
                    "two columns are copied together, so nothing was looked up. Give the PDF "
                    "itself, or the paper's .bib or .bbl file."
                )
            _warn_of(path, found, strays + _displaced(lines, found) * copied)
            return found
    raise UserError(
        f"{path}: found no reference list, so nothing was looked up. Put the heading `References` "
        "above the list, or save the list alone as a text file."
        + " If the text was copied from a PDF, give the PDF itself."
        * copied
    )


def _is_scrambled(found: list[Line], strays: list[Line]) -> bool:
    """Whether entries ran together or were lost. Pieces of real titles would be called invented."""
    within = (part for one in found for part in _LABEL.split(one.text[1:])[1:])
    numbers = filter(None, (number_of(one.text) for one in found))
    faults = sum(1 < b < a for a, b in pairwise(numbers)) + sum(_is_signed(x.text) for x in strays)
    return faults > max(2, len(found) / 20) or any(opens_citation(x, surely=True) for x in within)


def _displaced(lines: Sequence[Line], found: list[Line]) -> list[Line]:
    """The entries of a second column that was copied above the heading, or below the list's end."""
    read = "\n".join(one.text for one in found)
    near = range(found[0].number - _LINES_OF_A_COLUMN, found[-1].number + _LINES_OF_A_COLUMN)
    unread = (one for one in lines if one.number in near and one.text[:20] not in read)
    signed = [one for one in unread if _is_signed(one.text)]
    return signed if len(signed) >= _FEWEST_OF_A_LIST else []


def _warn_of(path: PathLike, found: list[Line], strays: list[Line]) -> None:
    missed = [one for one in strays if one < found[-1] or opens_citation(one.text)]
    left = [f"{quoted(one.text)} ({one.place})" for one in missed]
    if numbers := {number_of(one.text) or 0 for one in found + strays} - {0}:
        last = max(number_of(one.text) or 0 for one in found)
        left += [f"number {n}" for n in range(min(numbers), last) if n not in numbers]
    if left:
        more = f" and {len(left) - _MOST_NAMED} more" * (len(left) > _MOST_NAMED)
        named = "; ".join(left[:_MOST_NAMED])
        log.warning("%s: not read as references, and not checked: %s%s", path, named, more)


def is_prose(lines: Sequence[str]) -> bool:
    """By its small words or, in any language, by sentences that far outnumber its years."""
    text = "\n".join(lines)
    years = sum(bool(year_in(word)) for word in text.split())
    if len(_SENTENCE_WORD.findall(text)) > max(4, years, len(text) / 200):
        return True
    return len(_NEW_SENTENCE.findall(text)) > 4 * (years + 1)


def _is_signed(text: str) -> bool:
    """Whether it opens with authors and a title, and not as "Byron (1843) wrote" does."""
    if _NARRATIVE.search(text[:60]) or not opens_citation(text):
        return False
    return opens_citation(text, surely=True) or bool(
        (found := parse_citation(text)).title and not found.doubt
    )


def _is_citation(text: str) -> bool:
    """A title may be a sentence, but a citation has few of its small words for its length."""
    if _is_signed(text):
        return True
    if _NARRATIVE.search(text[:60]) or not (year_in(text) or _TRACEABLE.search(text)):
        return False
    words, found = len(_SENTENCE_WORD.findall(text)), parse_citation(text)
    return not words or bool(words <= max(1, len(text) / 150) and (found.title or found.doi))


def _list_at(lines: Sequence[Line], headed: bool) -> tuple[list[Line], list[Line]]:
    """The list that opens `lines`, and what was passed over. A subheading does not end it."""
    found: list[Line] = []
    strays: list[Line] = []
    over = False
    for section in _sections(lines):
        kept, left = _citations(section)
        texts = [one.text for one in kept[:_ENTRIES_THAT_TELL]]
        cited = sum(_is_citation(text) and (headed or opens_citation(text)) for text in texts)
        expected = bool(kept) and (follows(found[-1].text, kept[0].text) if found else headed)
        few = cited < _FEWEST_OF_A_LIST and (len(left) >= cited or not expected)
        if over := over or few or cited <= len(texts) / 3:
            if not found:
                break
            strays += [one for one in kept + left if _is_signed(one.text)]
        else:
            found, strays = found + kept, strays + left
    return found, strays


def _sections(lines: Sequence[Line]) -> Iterator[list[Line]]:
    size = median([line.size for line in lines[:5]] or [0])
    lines = [line for line in lines if line.size >= 0.85 * size]  # without footnotes
    margin = min((line.indent for line in lines[:40]), default=0)
    section: list[Line] = []
    for at, line in enumerate(lines):
        parted, ended = not section or line.apart, is_ended(lines[at - 1])
        marked = (line.size > 1.08 * size and (parted or ended)) or (
            line.heading and not opens_citation(line.text.strip("#* "), surely=True)
        )
        set_off = parted or (ended and line.indent <= margin)
        if (marked or set_off) and _AFTER_THE_LIST.fullmatch(line.text):
            break
        bare = set_off and _BARE_HEADING.fullmatch(line.text) and _is_short(lines, at)
        if section and (marked or bare or (ended and not size and _opens_prose(lines, at))):
            yield section
            section = []
        section += [] if marked or bare else [line]
    if section:
        yield section


def _opens_prose(lines: Sequence[Line], at: int) -> bool:
    """In copied text nothing else may show that the last entry has ended."""
    texts = [line.text for line in lines[at : at + 8]]
    start = " ".join(texts[:3])
    if not (start[0].isupper() and re.search(r"\d", lines[at - 1].text)):
        return False
    is_cited = year_in(start) or _TRACEABLE.search(start)
    return not is_cited and is_prose(texts) and not opens_citation(start, surely=True)


def _is_short(lines: Sequence[Line], at: int) -> bool:
    """Whether the line has room for the next one's first word, so that it was not wrapped."""
    width = max(len(line.text) for line in lines[max(at - 8, 0) : max(at + 1, 8)])
    coming = "".join(line.text.split()[0] for line in lines[at + 1 : at + 2])
    return len(lines[at].text) + len(coming) < 0.75 * width


def _citations(section: list[Line]) -> tuple[list[Line], list[Line]]:
    """The entries that are references, and the others that a user might miss."""
    kept: list[Line] = []
    left: list[Line] = []
    passed: list[int] = []  # the lengths of the strays since the last reference
    last = section[0].text
    numbered = is_marked(last) and not last.startswith(("-", "*", "•"))
    for entry in entries(section):
        text, over = entry.text, len(passed) > 2 and sum(passed) > 200
        if numbered and (not (kept or left) or follows(last, text)):
            # Some journals number the authors' notes along with the references.
            note = len(_SENTENCE_WORD.findall(text)) > 1 and not _is_citation(text)
            (left if note else kept).append(entry)
            passed, last = [], text
        elif not (numbered or over) and _is_citation(text) and (not passed or opens_citation(text)):
            kept.append(entry)
            passed = []
        else:
            passed += [] if opens_citation(text) else [len(text)]
            if not over or _is_citation(text):
                left.append(entry)
    return kept, left
