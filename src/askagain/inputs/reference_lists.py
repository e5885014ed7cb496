"""A file of references: BibTeX, RIS, a list of citations, or a paper that ends with one."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import Path

from askagain.inputs.bibliography import is_bibliography, iter_entries
from askagain.inputs.citations import parse_citation
from askagain.inputs.limits import MAX_LOADED_BYTES, check_paper
from askagain.inputs.papers.bbl import bibitems, biblatex_references, is_bbl
from askagain.inputs.papers.finding import is_prose, reference_list
from askagain.inputs.papers.pdf import is_pdf, pdf_lines
from askagain.inputs.papers.plain import text_lines, without_line_numbers
from askagain.inputs.papers.word import word_lines
from askagain.inputs.reference import TANGLED, Reference
from askagain.inputs.tables import is_document, is_table, iter_lines
from askagain.inputs.tangles import tangled
from askagain.inputs.text import first_bytes, is_remark, one_line, raw_lines
from askagain.inputs.wrapping import (
    SAME_AUTHORS,
    Line,
    citations_in,
    is_bare,
    is_heading,
    is_wrapped,
)
from askagain.storage.files import PathLike

_LINES_THAT_TELL, _LINES_THAT_SHOW_PROSE = 50, 500
_NAMED_LABEL = re.compile(r"^\[[^\[\]]*, \d{4}[a-z]?\] ")
_GUESSED = (
    "%s: nothing parts its wrapped entries, so they were told apart by their words. If it does not "
    "have %d, put a blank line between them"
)

log = logging.getLogger(__name__)


def is_reference_list(path: Path) -> bool:
    """Of plain text this is a guess, on which nothing may be sent to a service."""
    if is_bibliography(path) or is_bbl(path) or is_pdf(path) or is_document(path):
        return True
    if is_table(path):
        return False
    start = list(islice(iter_lines(path), _LINES_THAT_TELL))
    # A log may be saved under any name, and its answers may hold citations.
    if not start or start[0].startswith(('{"', "[{")) or start[0].count("\t") > 1:
        return False
    if _share_cited(references_in(start)) > 1 / 4:
        return True
    loadable = path.stat().st_size <= MAX_LOADED_BYTES
    return loadable and any(map(_is_heading, raw_lines(path)))


def read_references(path: PathLike) -> list[Reference]:
    """Every entry or citation, in order. One that cannot be parsed has no title."""
    first_bytes(path, MAX_LOADED_BYTES)
    if is_bibliography(path):
        return list(iter_entries(path))
    if is_pdf(path):
        return _parsed(reference_list(path, pdf_lines(path)))
    if is_document(path):
        return _parsed(reference_list(path, word_lines(path)))
    lines = list(raw_lines(path))
    if is_bbl(path) or "".join(lines[:5]).lstrip().startswith((r"\begin{thebib", r"\bibitem")):
        return biblatex_references(path, lines) or _parsed(bibitems(path, lines))
    if _is_paper(lines := without_line_numbers(lines)):
        check_paper(path, sum(map(len, lines)))
        return _copied(reference_list(path, text_lines(lines), copied=True))
    found, blocks = references_in(lines), list(_blocks(lines))
    is_run_on = len(blocks) < len(found) < sum(map(len, blocks))
    if is_run_on and is_bare(chain(*blocks), (one.written for one in found)):
        log.warning(_GUESSED, path, len(found))
    return found


def references_in(lines: Sequence[str]) -> list[Reference]:
    """Of a list with nothing around it. No line is left out."""
    blocks = list(_blocks(lines))
    wrapped = is_wrapped([line for block in blocks for line in block])
    return _copied([one for block in blocks for one in citations_in(block, wrapped)])


def _copied(entries: Sequence[Line]) -> list[Reference]:
    found = zip(_parsed(entries), tangled(entries), strict=True)
    return [one._replace(doubt=TANGLED) if is_tangled else one for one, is_tangled in found]


def _parsed(citations: Iterable[Line]) -> list[Reference]:
    references: list[Reference] = []
    for one in citations:
        text, place = _NAMED_LABEL.sub("", one.text), one.place
        if references and (rule := SAME_AUTHORS.match(text)):
            found, above = parse_citation("———" + text[rule.end() :], place), references[-1]
            if not found.authors:
                found = found._replace(authors=above.authors, abridged=above.abridged)
            references.append(found._replace(written=text))
        else:
            references.append(parse_citation(text)._replace(id=place))  # as it was cached
        if one.is_guessed:
            references[-1] = references[-1]._replace(doubt=TANGLED)
    return references


def _is_paper(lines: Sequence[str]) -> bool:
    """Whether the text has more than a list. If in doubt it has, since a list is sent whole."""
    above = list(takewhile(lambda line: not _is_heading(line), lines))
    headed, bare = len(above) < len(lines), not any(map(str.strip, above))
    opening = [one_line(line) for line in (lines if bare else above)[:_LINES_THAT_SHOW_PROSE]]
    if (has_prose := is_prose(opening)) or not headed:
        return has_prose
    # Under a heading at the very top may stand bare titles, which no paper's list has.
    cited = _share_cited(references_in(list(filter(None, opening))[:_LINES_THAT_TELL]))
    return bare == (cited >= 3 / 4)


def _is_heading(line: str) -> bool:
    return len(line) < 200 and is_heading(one_line(line))


def _share_cited(references: Sequence[Reference]) -> float:
    cited = [
        bool(one.title or one.venue or one.doi) and one.written[-1] != "?" for one in references
    ]
    return sum(cited) / max(len(cited), 1)


def _blocks(lines: Sequence[str]) -> Iterator[list[Line]]:
    """The runs of lines between blank lines and headings."""
    block: list[Line] = []
    for number, line in enumerate([*lines, ""], 1):
        text = one_line(line)
        if text and not is_remark(text) and not is_heading(text):
            block.append(Line(number, len(line) - len(line.lstrip()), text, f"line {number}"))
        elif block:
            yield block
            block = []
