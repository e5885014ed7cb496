"""A citation's fields, whatever its style: the likeliest reading, and every other that it allows.

No reading is trusted. Each is something to search for, and a catalogue's record decides among them.
The text is first reduced to its shape, one letter for each word or mark (see `_KINDS`).
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.authorship import is_particle, persons
from askagain.comparing.same_title import is_english
from askagain.inputs.names import OTHERS, split_names
from askagain.inputs.reference import NOT_CATALOGUED, Reference, doi_in

NO_TITLE = "it gives no title, as is usual in physics and chemistry"
_UNSURE = "it is not clear which words are its title"
_LONGEST_CITATION = 20_000
_MOST_STARTS, _MOST_ENDS = 6, 8

MARKER = re.compile(
    r"\s*(?:\[[^\[\]]{1,30}\][.:]?\s*|\(?\d{1,4}[.)](?:\s+|(?=\D))|\d{1,3}\s+(?=\D)|[-*•]\s+)"
)
UNDATED = r"n\. ?d\.|no date|[Ii]n press|[Ff]orthcoming"
YEAR = re.compile(r"(?<![\d–/-])(?<!pp\. )(?<!p\. )(?<!\d:)((?:1[4-9]|20)\d\d)(?![\d–]|-\d)")
VENUE = re.compile(
    r"\bpp?\b\.? ?\d|\bpp$|\d ?\(\d+\)|\d[,:] ?\d+ ?[–-] ?\d|[,;(] ?(?:1[4-9]|20)\d\d|^[Ii]n\b"
    r"|\b(?:[Vv]ol|Proc|Proceedings|Journal|J|Trans|Transactions|Conference|Conf|Symposium|Press"
    r"|Publishing|Publishers?|arXiv|CoRR|ACM|IEEE|Springer|Retrieved|Available)\b"
)
_LINK = re.compile(
    r"(?:https?://|www\.|\b(?i:doi):? ?10\.|\b10\.\d{4,}/|(?<=arXiv): ?|\babs/)\S*"
    r"|[(\[]?\b(?:[Aa]ccessed|Retrieved|[Cc]ited)\b:?(?: on)? [\w ,.]{0,16}?\d{4}(?: \w+ \d+)?"
)
_MANUAL = re.compile(r"\b(?:manual|documentation|user(?:.?s)? guide|version \d)", re.I)
_UNCATALOGUED = re.compile(
    rf"{_MANUAL.pattern}|\b(?:thes[ie]s|thèse|diss(?:ertation)?|tech(?:nical|\.)? ?rep(?:ort)?|report|memo"
    r"|manuscript|unpublished|submitted|in prep\w*|working paper|personal comm\w*|blog|web ?site"
    r"|patent|rfc|dvd)\b",
    re.I,
)
_KINDS = {
    "e": rf"{OTHERS.pattern}|\((?:[Ee]ds?|[Ee]ditors?|dir|[\w -]+ Collaboration)\.?\)|(?:[Ee]ds?\.|editors?\b|[JS]r\b\.?)",
    "y": rf"(?:(?:1[4-9]|20)\d\d[a-z]?\b(?![–-]\d)|{UNDATED})",  # a year
    "D": r"(?:[—–_-]{2,}|—)(?<!\w.)(?<!\w..)",  # a rule for the authors above
    "&": r"(?:&|(?:and|And|AND|et|und)\b)",
    "a": r"(?:[Vv]s|Dr|Mrs?|St|Inc|Ltd|Co|[Vv]ol|[Nn]o|etc|cf|tr|trans|spp?|pp?|e\.g|i\.e)\.",
    "i": r"[^\W\d_]\.(?:-\w\b\.?)?|[^\W\d_]-[^\W\d_]\.",  # an initial
    "n": r"\d+(?:\.\d+)?",
    "W": r"[^\W\d_]\w*(?:['’‐-]\w+|\.[a-z]{2,}|(?<=[a-z])\.[A-Z]{3,}\b)*",
    "q": r"[\"“”„«»‘’']",
    ".": r"\.(?!\d)|//",
    "x": r"\S",  # any other mark stands for itself
}
# A word is `W` with a capital, `I` if it could be initials, `p` if a particle, and else `l`.
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _KINDS.values()))
_SMALL_WORDS = ("The", "On", "Of", "For", "With", "From")

_ENDS = r"(?=[,.;:&(yeq]|$)"
_SURNAME = r"p*[WI](?:p*W){0,2}"
_INITIALS = rf"(?:i++|[iI]++{_ENDS})(?:p+{_ENDS})?"
_LEADING = rf"[iI]++(?:p*W){{1,3}}{_ENDS}"
_MIDDLE = rf"W[iI]++p*W{_ENDS}"
_INITIALLED = rf"(?:{_LEADING}|{_MIDDLE}|{_SURNAME}(?:,?e)?,?{_INITIALS})"
_NAMED = rf"(?:{_SURNAME},W{{1,2}}(?:i++(?![Wp]{{1,2}}[,.])|p*{_ENDS})|W[WiIp]{{0,3}}W{_ENDS})"
_ANYONE = rf"(?:{_INITIALLED}|{_NAMED})"
# A list keeps to one form of name, which is what tells it from a title in capitals.
_AUTHORS = re.compile(
    rf"(?:{_LEADING}(?:(?:,?e)?[,;]{_LEADING})*+"
    rf"|(?!{_MIDDLE}){_INITIALLED}(?:(?:,?e)?(?:[,;]+e?|(?<=i)(?=W,i)){_INITIALLED})*+"
    rf"|{_NAMED}(?:(?:,?e)?[,;](?![W,&]+(?::[IWl]+)?\([Wi,]+:){_ANYONE})*+|D|[WI](?=,?e|&{_ANYONE}|&W\(?y|\.[^.]*l[^.]*l))"
    rf"(?:(?:,?e)?[,;]?&(?:{_ANYONE}|W{_ENDS}))*+(?:[,.;&]*e)*+"
)
_DATE = r"[.,;:]*(?:\((?:y/)?y(?:,[Wnli.,–-]{1,5})?\)|y(?=[.,:q]|[Wl][Wl,:]))[.,:]*"
_ANY_AUTHORS = re.compile(
    rf"(?:[WiIpeal&,;]|\(I\)|(?<=I)\.|\.(?=i))*?(?=[.(]|(?<=[iIe]))(?={_DATE}[^n])"
)
_TITLE_ENDS = re.compile(r"\.|[?!i](?=[Wi])|\[|\((?=[^()]*y[^()]*\))|$")
_CLOSING_QUOTE = re.compile(r"(?<=[,.?!])q(?!q)|q(?=[,.(]|$)|(?<=[Wl])q(?=[Wil][^q]*$)")
_APPARATUS = re.compile(
    r",? ?(?:\([^()]*\b(?:eds?|edn|[Tt]rans|pp|Vol|No|Rep)\.[^()]*\)$|\b\d+\w\w ed(?:n|ition)?\b)"
    r"|, (?:[Ii]n:|in (?=[A-Z\"“‘])|In |(?:trans|eds?|pp?|[Vv]ol)\.|edited by|translated by)"
)
_BY = re.compile(  # as chat models write
    r"(?:[\"“*]+(.{4,300}?)[,.]?[\"”*]+|([^.]{4,300}?)(?=,? by (?:[^\d.]|\b\w\.|al\.)+\d{4}\W*$)),? by "
    r"((?:[A-Z][\w'’-]+ |[A-Z]\. ?)+(?:[a-z]+ )?[A-Z][^()\d]+|\w+ et al)"
)


class _Shape(NamedTuple):
    plain: str
    kinds: str
    starts: list[int]  # of each word or mark in `plain`

    def text(self, start: int, end: int | None = None) -> str:
        return self.plain[self.starts[start] : None if end is None else self.starts[end]].strip()


@lru_cache(maxsize=16)  # a line is parsed several times while its list is split
def parse_citation(text: str, place: str = "") -> Reference:
    """The likeliest reading. It has no title if `text` does not look like a citation."""
    shape, bare = _shape(text), Reference(place, "", written=text, doi=doi_in(text))
    if by := _BY.match(text, marker.end() if (marker := MARKER.match(text)) else 0):
        authors = split_names(re.split(r"(?<=\w\w)\. |, (?=[a-z]+ [a-z])", by[3])[0].strip(" ,."))
        year = _year(text[by.start(3) :])
        return bare._replace(title=by[1] or by[2], authors=authors, year=year, abridged=True)
    names, start = _opening(shape.kinds)
    end = _title_end(shape, start, by_commas=shape.kinds[0:1] + shape.kinds[names:start] == "i,")
    found = _reading(bare, shape, names, start, end)
    quoted, after = shape.kinds[start : start + 1] == "q", shape.kinds[end:]
    if not names and (dated := re.match(rf"\.{_DATE}", after)) and "(" in dated[0]:
        return found._replace(doubt=_UNSURE)
    is_dated = found.year or re.search(UNDATED, text)
    signed = re.search("[iID]|^W,W+.?$", shape.kinds[:start])
    is_dated = is_dated and (signed or shape.kinds[names:start] != ":" or "." in after)
    is_web = not bare.doi and re.search(r"https?://|www\.", text)
    if not found.title or not (start or quoted) or not (is_dated or (signed and after[1:])):
        return bare._replace(doubt=NOT_CATALOGUED if is_web else "")
    if not quoted and _is_venue(found.title, shape.kinds[start:end], after):
        return found._replace(title="", venue=shape.text(start), doubt=NO_TITLE)
    is_published = re.search(r"n[(,:]+n", after) or VENUE.match(found.venue[:3])
    is_grey = (
        _UNCATALOGUED.search(found.venue)
        or _MANUAL.search(found.title)
        or not persons(found.authors or ["?"])
    )
    if (is_web or is_grey) and not (found.doi or is_published):
        return found._replace(doubt=NOT_CATALOGUED)
    is_sure = (is_dated or re.search("[WI]", after)) and _is_plain(
        found.title, shape.kinds, start, end
    )
    return found._replace(doubt="" if is_sure else _UNSURE)


def other_readings(
    cited: Reference, may_match: Callable[[str], object] = bool
) -> Iterator[Reference]:
    """With each stretch of whole fields as the title, those nearest to the likeliest first."""
    shape = _shape(cited.written)
    names, first = _opening(kinds := shape.kinds)
    last = _title_end(shape, first, by_commas=False)
    is_sure = bool(cited.title) and cited.doubt != _UNSURE
    if is_sure and kinds[first : first + 1] == "q":
        starts, ends = [first], [m.start() for m in _CLOSING_QUOTE.finditer(kinds, first + 2)]
    else:
        opening = [mark.end() for mark in re.finditer(r"[.,:;)iye]+|(?=q)", kinds)]
        # Further on stands the book or the journal, whose record says nothing of the work.
        starts = [at for at in [0, *opening] if not is_sure or first - 6 < at <= last + 1]
        starts = sorted({first, *starts}, key=lambda at: (abs(at - first), at))[:_MOST_STARTS]
        ends = [mark.start() for mark in re.finditer(r"[.,;(\[q]|(?<=[?!ia])|$", kinds)]
    spans = [
        (rank + step, start, end)
        for rank, start in enumerate(starts)
        for step, end in enumerate([at for at in ends if at > start][: _MOST_ENDS // (1 + is_sure)])
    ]
    whole = cited._replace(title=shape.plain, authors=(), year=None, venue="", doubt="")
    wholes = [whole] if may_match(whole.title) else []  # the line may be a bare title
    yield from [] if cited.authors else wholes
    for _, start, end in sorted(spans):
        if not re.search("[Wl]", kinds[start:end]) or not may_match(shape.text(start, end)):
            continue
        before = re.search(rf"{_DATE}$|[.,:;]*$", kinds[:start])
        named = min(before.start() if before else start, names or start)
        found = _reading(cited, shape, named, start, end)._replace(doubt="")
        if start >= first and cited.authors:
            found = found._replace(authors=cited.authors)
        if cited.title.startswith(found.title) and _is_prose(cited.title[len(found.title) :]):
            found = found._replace(doubt=_UNSURE)
        if found.title != cited.title:
            yield found
    yield from wholes if cited.authors else []


def opens_citation(text: str, *, surely: bool = False) -> bool:
    """Whether `text` begins with authors. `surely` asks for initials, a date or a quoted title."""
    kinds = _shape(text).kinds
    names, start = _opening(kinds)
    marks = "[iy]|[WI]I,|q$" if surely else "[iIy,&e]|q$"
    sure = names and re.search(marks, kinds[:start] + "q" * kinds.startswith("q", start))
    return bool(sure and re.search("[Wl]", kinds[start:])) or bool(_BY.match(text))


def is_unfinished(text: str) -> bool:
    """Whether `text` is a citation's authors, perhaps with the year, and nothing more."""
    kinds = _shape(text).kinds
    names = _AUTHORS.match(kinds)
    rest = names and re.fullmatch(rf"{_DATE}|[.:]?|[,;]?&?[Wip]{{0,2}},?", kinds[names.end() :])
    return bool(rest and re.search("i|WI|[,&].*[^.]$", kinds))


@lru_cache(maxsize=16)
def _shape(text: str) -> _Shape:
    text = text[marker.end() if (marker := MARKER.match(text)) else 0 : _LONGEST_CITATION]
    text = re.sub(r"\*+|(?<!\w)_(?=[^\W_])|(?<=[^\W_])_\b|</?(?:i|em|b)>", "", _LINK.sub("", text))
    # A PDF detaches accents from their letters, and breaks words at the end of a line.
    text = re.sub(r"([¨´˜ˆˇ˘])(\w)", lambda m: m[2] + unicodedata.normalize("NFKD", m[1])[-1], text)
    text = re.sub(r"(?<=[\w.]-) (?!and |or )(?=[^\W\d_])", "", unicodedata.normalize("NFC", text))
    marks = {"，": ", ", "．": ". ", "。": ". ", "``": "“", "''": "”"}
    plain = " ".join(re.sub("|".join(marks), lambda mark: marks[mark[0]], text).split())
    tokens, kinds = list(_TOKEN.finditer(plain)), list(_KINDS)
    shape = "".join(_kind(kinds[(one.lastindex or 0) - 1], one[0]) for one in tokens)
    return _Shape(plain, shape, [*(one.start() for one in tokens), len(plain)])


def _kind(kind: str, word: str) -> str:
    if kind != "W":
        return word if kind == "x" else "a" if kind == "i" and word.islower() else kind
    if word.isupper() and len(word.replace("-", "")) <= 3:
        return "I"
    if word.islower() or word in _SMALL_WORDS:
        return "p" if is_particle(word) else "l"
    return "W"


def _opening(kinds: str) -> tuple[int, int]:
    """Where the authors end, and where the title starts."""
    people, anyone = _AUTHORS.match(kinds), _ANY_AUTHORS.match(kinds)
    end = people.end() if people else 0
    # Before a date, an organisation or an odd name will do too.
    if anyone and anyone.end() > end and anyone[0].count("l") <= anyone[0].count("W"):
        is_aside = re.match(r"[.,]?\(", kinds[anyone.end() :]) and "l" not in anyone[0][end:]
        end = anyone.end() if not people or is_aside or anyone[0][-1] in "iI" else end
    elif quoted := re.match(
        r"(?:[^lqny.(]|l(?!.*l.*,q)(?<![Wl]l))+?(?=(?:[.,:]|(?<=[ie]))q[^q]+q)", kinds
    ):
        end = max(end, quoted.end())
    # A list of names that breaks its form goes on while there are initials.
    more = end and re.match(r"[,;&][^l.yq(n]*?[iI][^l.yq(n]*(?=\.[^.]*l|\(?y\)?\.|q)", kinds[end:])
    end += more.end() if more and "i" in more[0] else 0
    between = re.match(rf"\??{_DATE}|[.,:;]*", kinds[end:])
    return end, end + (between.end() if between else 0)


def _title_end(shape: _Shape, start: int, *, by_commas: bool) -> int:
    kinds = shape.kinds
    if kinds.startswith("q", start) and (closing := _CLOSING_QUOTE.search(kinds, start + 2)):
        return closing.start()
    stops = [m.start() + (m[0] in ("?", "!", "i")) for m in _TITLE_ENDS.finditer(kinds, start + 1)]
    # A question mark or an initial ends the title only if the venue comes next.
    ends = (
        at
        for at, following in zip(stops, stops[1:], strict=False)
        if kinds[at] in ".[("
        or VENUE.search(shape.text(at, following))
        or not kinds[following + 1 :]
    )
    end = next(ends, len(kinds))
    title = shape.text(start, end)
    runs_on = not kinds[end + 1 :] or VENUE.search(
        re.split(r", [Ii]n|\(", title)[0].partition(",")[2]
    )
    if note := _APPARATUS.search(title):
        end = min(at for at in range(start, end + 1) if len(shape.text(start, at)) >= note.start())
    commas = [mark.start() for mark in re.finditer(r",(?=[WiInyq])", kinds[:end])]
    # A comma before a subtitle is within the title.
    commas = [
        at for at in commas if at > start and not re.match(r"[^.ny(]*:[WlI]++(?!,y)", kinds[at:end])
    ] or [end]
    return commas[0] if runs_on or (by_commas and ":" not in kinds[end:]) else end


def _reading(cited: Reference, shape: _Shape, names: int, start: int, end: int) -> Reference:
    authors, venue = shape.text(0, names), shape.text(end).strip(" .,;\"”’'»")
    title = shape.text(start, end).strip(" ,.")
    return cited._replace(
        title=title[1:].strip() if shape.kinds.startswith("q", start) else title,
        authors=split_names(authors),
        year=_year(shape.text(names, start)) or _year(venue) or cited.year,
        venue=venue,
        abridged=bool(OTHERS.search(shape.text(0, start))) or shape.kinds.startswith("D"),
    )


def _year(text: str) -> int | None:
    """One in brackets, or else the last that is not in the future, where a page may seem to be."""
    years = list(map(int, re.findall(rf"[( ]{YEAR.pattern}\)", text) or YEAR.findall(text)))
    return ([year for year in years if year <= date.today().year] or years or [None])[-1]


def _is_venue(title: str, kinds: str, after: str) -> bool:
    """Whether what stands in the title's place is a journal, since a volume follows at once."""
    if re.fullmatch(r"[WiIpal&]+,?n[,:(][^Wl]*", kinds + after) and len(kinds) < 7:
        return True
    volume = r"[.,]?(?:\(?y\)?[,;]*)?a?n(?:[,:(n.–-]|$)"
    whole = re.match(rf"[WiIpal&]{{1,11}}(?:\(W\))?{volume}", kinds + after) and after[:2] != ".W"
    is_clipped = (
        len(last := title.split()[-1].lower()) < 5 or not is_english(last) or VENUE.search(title)
    )
    clipped = is_clipped and len(kinds) < 3 and re.match(rf"\.[WIiae.,]*{volume}", after)
    return bool(whole or clipped) and not re.search(r"\b[a-z]{5}", title)


def _is_plain(text: str, kinds: str, start: int, end: int) -> bool:
    """Whether the title can be nothing else, such as more names, a place or a book's title."""
    before, title, after = kinds[:start], kinds[start:end], kinds[end:]
    if title[0] == "q":
        return after[:1] == "q" and (len(title) > 2 or "y" in before)
    if not after or re.match(r"(?:in|In|and) [A-Z‘“\"]|\(|[a-z]+$|Proc(?:eedings)?\b", text):
        return False
    if "l" in title or "y" in before:
        return True
    is_signed = re.search("[iID,&]", before) and not re.search("i|WI(?:,|$)|^W+,W+;", title)
    may_be_venue = len(title) < 4 and re.match(r"[WIi.,(y)]*n", after)
    has_imprint = re.match(r"[.(][Wi,]{1,6}:[WIl]", after)
    return bool(
        is_signed
        and (has_imprint or (title[1:] and re.search("[WlI]", after) and not may_be_venue))
    )


def _is_prose(rest: str) -> bool:
    """Whether what follows a comma is more of the title, and not the venue."""
    words = re.findall(r"\w+", rest.lower())
    is_plain = re.fullmatch(r"[,;][\w ,-]*\w{3}", rest) and not VENUE.search(rest)
    return bool(is_plain) and all(map(is_english, words))
