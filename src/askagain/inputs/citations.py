"""The authors, title and year of a citation in one of the usual styles.

Styles differ in two things: what ends the authors, and what ends the title. Each possible pair of
ends gives a reading. The likeliest comes first, and a catalogue can still vouch for another.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from askagain.comparing.authorship import is_initials, is_particle, is_suffix
from askagain.inputs.names import split_names
from askagain.inputs.reference import Reference

_LONGEST_CITATION = 20_000
_MOST_ENDS_TRIED = 100  # of each kind, since each try reads all the names before it
_LONGEST_AFTER_AUTHORS = 1000
_MOST_READINGS = 6
_MOST_WORDS_IN_A_NAME = 7

MARKER = re.compile(
    r"\s*(?:\[[^\[\]]{1,30}\][.:]?\s*|\(?\d{1,4}[.)](?:\s+|(?=\D))|\d{1,3}\s+(?=\D)|[-*•]\s+)"
)
_YEAR = r"(?:1[4-9]|20)\d\d"
_LINK = re.compile(
    r"(?:https?://|www\.|\bdoi:? ?10\.|\b10\.\d{4,}/|\barXiv: ?|\babs/)\S*"
    r"|[(\[]?\b(?:[Aa]ccessed|Retrieved|[Cc]ited)\b:?(?: on)? [\w ,.]{0,16}?\d{4}(?: \w+ \d+)?"
)
_EMPHASIS = re.compile(r"\*+|(?<!\w)_(?=\w)|_(?=[.,]|$)|</?(?:i|em|b)>")
UNDATED = r"n\. ?d\.|no date|[Ii]n press|[Ff]orthcoming"
_DATE = re.compile(
    rf"[.,]? ?\((?:{_YEAR}/)?(?:(?P<year>{_YEAR})[a-z]?(?:, [\w .–-]{{3,20}})?|{UNDATED})\)[.,:]? "
    rf"|(?:[.,]|(?<=\.)) (?:(?P<bare>{_YEAR})[a-z]?[.,:]|{UNDATED}) "
)
_LATER_YEAR = re.compile(rf"(?<![\d–/-])(?<!pp\. )(?<!p\. )(?<!\d:)({_YEAR})(?![\d–]|-\d)")
_QUOTES = {'"': '"”', "“": '”"', "”": "”", "„": "“”", "«": "»", "'": "'’", "‘": "’'"}
_OPENING = f"[{''.join(_QUOTES)}]"
_BY = re.compile(rf"(?P<title>.{{4,300}}?)[,.]? by (?P<names>[^()\d]+?)[,.]? ?(?:\(|{_YEAR}|$)")
_NAME_WORD = re.compile(r"[^\W\d_][\w'’.‐-]*")
_LOWER_CASE_PREFIX = re.compile(r"[a-z]{1,7}[-'’]?[A-Z]")
_STOP_INSIDE = re.compile(r"(?<!\bal)(?<!\b[JS]r)(?<!\b(?:St|Md|Th|Ch|Ph|Yu|Ed))(?<=\w\w)\. (?!\.)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|[Vv]s|Dr|Mrs?|St|Inc|Ltd|Co|[Vv]ol|[Nn]o|etc|al|cf|Jr|spp?)|\.)\.$"
)
_NUMBERS = (
    rf"\bpp?\b\.? ?\d|\bpp$|\b[Vv]ol\b\.? ?\d+,|\d ?\(\d+\)|\d[,:] ?\d+ ?[–-] ?\d|[,;(] ?{_YEAR}"
)
_PUBLISHED = re.compile(_NUMBERS)
_NO_TITLE = re.compile(r"[\d\W]*$|\(?\d{4}[.;)]|[Ii]n:|In Proc|pp?\. ")
VENUE = re.compile(
    rf"{_NUMBERS}|^[Ii]n\b|\b(?:Proc|Proceedings|Journal|J|Trans|Transactions|Conference|Conf"
    r"|Symposium|Press|Publishing|Publishers?|arXiv|CoRR|ACM|IEEE|Springer|Retrieved|Available)\b"
)
_NOTE = re.compile(
    r" ?(?:\[[^\[\]]*\]|\((?:[^()]*\b(?:eds?|edn|Trans|pp|Vol|No|Rep)\.[^()]*)\)"
    r"|,? \d+\w\w ed(?:n|ition)?\.?)$"
)
_IMPRINT = re.compile(rf"[^().]+ \([^()]+: [^()]+{_YEAR}\)")  # a book in a Chicago footnote
_MEDICAL = re.compile(rf"{_YEAR}(?: \w+){{0,2}}; ?\d|; {_YEAR}|\. {_YEAR}[;:]")


class _End(IntEnum):
    """What ends the authors, the surest first."""

    DATE = 0  # APA, Harvard, ACM, Chicago author-date
    QUOTE = 1  # IEEE, MLA, Chicago
    COLON = 2  # Springer
    STOP = 3  # Vancouver, books
    INITIAL = 4  # the stop after an initial does double duty
    COMMA = 5  # Elsevier, books in IEEE
    UNLIKELY = 6  # a stop, where the title seems to have begun before it


_ENDS = {
    _End.QUOTE: re.compile(rf"[.,:] (?={_OPENING})"),
    _End.COLON: re.compile(r"(?<=\.): "),
    _End.STOP: re.compile(r"\. (?!\.)"),
    _End.COMMA: re.compile(r", "),
}


class _Start(NamedTuple):
    end: _End
    names: tuple[str, ...]
    year: int | None
    rest: str


def parse_citation(text: str, place: str = "") -> Reference:
    """The likeliest reading. It has no title if `text` does not look like a citation."""
    plain = _plain(text)
    readings: dict[str, Reference] = {}
    dated = re.search(UNDATED, plain)
    for start in _starts(plain)[:_MOST_READINGS]:
        for title, after in islice(_titles(start), _MOST_READINGS):
            year = start.year if start.end is _End.DATE else _later_year(after)
            if year or dated or (start.end is _End.QUOTE and _has_initials(start.names)):
                readings.setdefault(title, Reference(place, title, start.names, year, text))
    found = list(readings.values()) or list(_title_first(plain, place, text))
    if not (found and _has_initials(found[0].authors)):
        found += _without_authors(plain, place, text)
    if not found:
        return Reference(place, "", written=text)
    return found[0]._replace(other_readings=tuple(found[1:_MOST_READINGS]))


def opens_citation(text: str, *, surely: bool = False) -> bool:
    """Whether `text` begins with authors. `surely` asks for initials, a date or a quoted title."""
    plain = _plain(text)
    return any(_title_first(plain, "", text)) or any(
        start.end <= _End.COLON
        or _has_initials(start.names)
        or (not surely and _several_people(start.names))
        for start in _starts(plain)
        if any(_titles(start))
    )


def is_unfinished(text: str) -> bool:
    """Whether `text` is a citation's authors, perhaps with the year, and nothing more."""
    plain = _plain(text)
    date = _DATE.search(plain + " ")
    if date and date.end() > len(plain):
        plain = plain[: date.start()]
    plain = re.sub(r"(?:,? (?:and|&|et)|[,:])$", "", plain)
    names = _names(plain) or (_names(f"{plain} Surname") if re.search(r"\b\w\.$", plain) else ())
    return _has_initials(names) or (len(names) > 1 and not plain.endswith("."))


def _plain(text: str) -> str:
    marker = MARKER.match(text)
    text = text[marker.end() if marker else 0 : _LONGEST_CITATION]
    return " ".join(_LINK.sub("", _EMPHASIS.sub("", text)).replace("``", "“").split())


@lru_cache(maxsize=16)  # a line is parsed several times while its list is split
def _starts(text: str) -> list[_Start]:
    """Each place where the authors could end, the likeliest first."""
    starts = []
    for date in islice(_DATE.finditer(text), _MOST_ENDS_TRIED):
        names = _names(text[: date.start() + (date[0][0] == ".")], lenient=True)
        # Not the year that closes "A. Byron, Notes, London, 1843."
        if names and not (date[0][0] == "," and _initials_lead(names[:1]) > _initials_lead(names)):
            year = date["year"] or date["bare"]
            starts.append(_Start(_End.DATE, names, int(year) if year else None, text[date.end() :]))
            break
    for end, pattern in _ENDS.items():
        if any(start.end < min(end, _End.STOP) and any(_titles(start)) for start in starts):
            break
        found = []
        for mark in islice(pattern.finditer(text), _MOST_ENDS_TRIED):
            written, rest = text[: mark.start() + (mark[0][0] == ".")], text[mark.end() :]
            names = _names(written, lenient=end is _End.QUOTE)
            if not names or re.match(r"and |& |et al|\(?[Ee]ds?\.|[^\W\d_][.,-]\W", rest):
                continue
            if end is _End.STOP:
                found.append(_Start(_kind_of_stop(written, names, text), names, None, rest))
            elif end is not _End.COMMA or _initials_lead(names) or _is_footnote(names, rest):
                found.append(_Start(end, names, None, rest))
        starts += reversed(found)  # the longest list of authors first
    starts.sort(key=lambda start: start.end)
    sure = [start for start in starts if start.end <= _End.COLON and any(_titles(start))]
    return sure[:1] or starts


def _is_footnote(names: tuple[str, ...], rest: str) -> bool:
    return all(" " in name and "," not in name for name in names) and bool(_IMPRINT.match(rest))


def _kind_of_stop(written: str, names: tuple[str, ...], text: str) -> _End:
    *before, last = names[-1].split(",")[-1].split()
    if written.endswith(("al.", "Jr.")):
        return _End.STOP
    if is_initials(last):
        medical = "," not in names[-1] and (
            len(last) > 2 or _MEDICAL.search(text) or (len(names) > 1 and _initials_trail(names))
        )
        return _End.COLON if medical and _initials_trail(names) else _End.INITIAL
    # As in "D. Knuth, Literate Programming." and "Knuth, D. Literate Programming."
    titled = not _initials_lead(names[-1:]) and not re.search(" (?:and|&) [^,]+$", written)
    if len(names) > 1 and _initials_lead(names[:1]) and titled:
        return _End.UNLIKELY
    since_initial = re.split(r"\b\w\. ", " ".join([*before, ""]))
    words_between = [word for word in since_initial[-1].split() if not is_particle(word)]
    return _End.UNLIKELY if len(since_initial) > 1 and words_between else _End.STOP


def _names(text: str, *, lenient: bool = False) -> tuple[str, ...]:
    """The people in `text`, or none if it holds anything else.

    Before a date or a quoted title, an organisation or a name in lower case will do too.
    """
    if re.search(r"\b(?!0)\d+\b", text) or _STOP_INSIDE.search(
        re.sub(r"\. (?:and|&|et al|\(Eds?)\b", " ", text)
    ):
        return ()
    names = split_names(re.sub(r"(?<=[^\W\d_]{2}[a-z])(?<!et al)\.$", "", text))
    for name in names:
        words = name.replace(",", " ").split()
        odd = sum(not _is_name_word(word) for word in words)
        if len(words) > _MOST_WORDS_IN_A_NAME or odd > min(lenient, len(words) - 1):
            return ()
        if all(is_initials(word) and "." in word for word in words):
            return ()
    # One word alone is an author only if it is spelt like "OpenAI".
    return names if lenient or any(" " in name or not name.istitle() for name in names) else ()


def _is_name_word(word: str) -> bool:
    capital = not word[0].islower() or _LOWER_CASE_PREFIX.match(word)
    return is_particle(word) or is_suffix(word) or bool(capital and _NAME_WORD.fullmatch(word))


def _has_initials(names: tuple[str, ...]) -> bool:
    return any(re.search(r"(?:^|[ ,])[^\W\d_a-z](?:\.|$)", name) for name in names) or (
        len(names) > 1 and _initials_trail(names)
    )


def _several_people(names: tuple[str, ...]) -> bool:
    return "," in names[0] or (len(names) > 1 and all(" " in name for name in names))


def _initials_lead(names: tuple[str, ...]) -> bool:
    return all(re.match(r"\w[.-]", name) for name in names)


def _initials_trail(names: tuple[str, ...]) -> bool:
    return all(is_initials(name.removesuffix(" Jr").split()[-1]) for name in names)


def _titles(start: _Start) -> Iterator[tuple[str, str]]:
    """Each possible title with the text that follows it, the likeliest first."""
    rest = start.rest[:_LONGEST_AFTER_AUTHORS]
    cuts = list(_quoted(rest))
    if not cuts and start.end is not _End.QUOTE:
        # Without a date before it, what looks like a title may be the venue.
        if start.end is not _End.DATE and _NO_TITLE.match(rest):
            return
        cuts = [(rest[:at], rest[at:]) for at in _unquoted_ends(rest, start.end is _End.COMMA)]
    for title, after in cuts:
        title = title.strip(" ,.")
        bare = _NOTE.sub("", _NOTE.sub("", title))
        for form in dict.fromkeys([bare, title]):
            if any(map(str.isalnum, form)):
                yield form, after


def _quoted(text: str) -> Iterator[tuple[str, str]]:
    if closers := _QUOTES.get(text[:1]):
        # An apostrophe, or a quotation within the title, has no punctuation beside it.
        closing = rf"(?<=[,.?!])[{closers}](?= |$)|[{closers}](?=[,.](?: |$)| [Ii]n\b| \(|$)"
        for mark in re.finditer(closing, text[1:]):
            yield text[1 : mark.start() + 1], text[mark.end() + 1 :]


def _unquoted_ends(text: str, by_comma: bool) -> list[int]:
    if _IMPRINT.match(text):
        return [text.index(" (")]
    stops = [*_outside_brackets(r"[.?!]+(?= |$)|,(?= [Ii]n: | in Proc)", text), len(text)]
    pairs = zip(stops, [*stops[1:], len(text)], strict=True)
    likeliest = next(at for at, following in pairs if _ends_title(text, at, following))
    commas = _outside_brackets(r",(?= )| (?=\([^()]*\d{4}\))", text[:likeliest])
    if text[likeliest - 1 : likeliest] == ",":
        return [likeliest, *(at for at in stops if at < likeliest)]
    if commas and (by_comma or (_PUBLISHED.search(text[:likeliest]) and _ends_soon(text, commas))):
        stops = [*commas, *stops]
        if re.match(r" [^.,:]+(?:, [^.,:]+){0,2}: ", text[likeliest:]):  # "City: Publisher"
            commas = [likeliest]
        whole = [at for at in commas if VENUE.search(text[at:].strip().split(",")[0])]
        likeliest = whole[0] if whole and not by_comma else commas[0]
        # One more stretch between commas, the venue's name, may precede volume or year.
        before_venue = [at for at in commas if re.match(r"[^,]*, (?:\d|[Vv]ol|pp)", text[at:])]
        likeliest = min([likeliest, *before_venue])
    return list(dict.fromkeys([likeliest, *(at for at in sorted(stops) if at < len(text))]))


def _ends_title(text: str, at: int, following: int) -> bool:
    """A question mark or an abbreviation ends the title only if the venue comes next."""
    full_stop = text[at - 1 : at] == "." and not _ABBREVIATION.search(text[:at])
    if at == len(text) or text[at - 1] == "," or full_stop:
        return True
    if re.search(r"\b[Vv]s\.$", text[:at]):
        return False
    beyond = text[following:].strip()
    return bool(VENUE.search(text[at:following].strip()) or not re.match(r"[^\d]", beyond))


def _ends_soon(text: str, commas: list[int]) -> bool:
    """Whether volume, pages or year follow a comma, and no sentence follows them."""
    return not re.search(r"[^\W\d]{3}\. [^\W\d]{2}|\d\. [A-Z]\w+", text[commas[-1] :])


def _outside_brackets(pattern: str, text: str) -> list[int]:
    closed = [span.span() for span in re.finditer(r"\([^()]*\)|\[[^\[\]]*\]", text)]
    return [
        mark.end()
        for mark in re.finditer(pattern, text)
        if not any(start < mark.start() < end for start, end in closed)
    ]


def _later_year(text: str) -> int | None:
    in_brackets = re.findall(rf"[( ]({_YEAR})\)", text)
    # Before the volume in medical styles, and else last: "Proc. VLDB 1999, 2000" is rare.
    years = in_brackets or re.findall(rf"({_YEAR})(?: \w+){{0,2}}[;:] ?\d", text)[:1]
    years = years or _LATER_YEAR.findall(text)
    return int(years[-1]) if years else None


def _title_first(plain: str, place: str, text: str) -> Iterator[Reference]:
    """As chat models write: "A Title" by Ada Byron (1843)."""
    found = _BY.match(plain)
    if found and (names := _names(found["names"])):
        title, year = found["title"], _later_year(plain[found.end("names") :])
        marked = title[0] in _QUOTES or f"*{title}*" in text
        if marked or year:
            yield Reference(place, title.strip("".join(_QUOTES) + "’»,."), names, year, text)


def _without_authors(plain: str, place: str, text: str) -> Iterator[Reference]:
    """The title then opens the citation, or follows a placeholder such as "?"."""
    rest = plain.lstrip("?.,- ")
    start = _Start(_End.STOP if plain.startswith("?") else _End.QUOTE, (), None, rest)
    if (date := _DATE.search(f". {rest}")) and (year := date["year"] or date["bare"]):
        if not date.start():
            start = _Start(_End.DATE, (), int(year), rest[date.end() - 2 :])
        elif date[0].startswith(". (") and not is_unfinished(before := rest[: date.start() - 1]):
            start = _Start(_End.DATE, (), int(year), before)
    for title, after in _titles(start):
        if cited := start.year or _later_year(after):
            yield Reference(place, title, (), cited, text)
