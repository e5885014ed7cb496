"""Reading a list of titles, without the authors, venues and descriptions around them."""

import re
from itertools import islice

from askagain.reading.json_replies import entries_of, find_json
from askagain.reading.list_layout import (
    MAX_ENTRY,
    is_chatter,
    marked_entries,
    table_column,
    unmarked_entries,
)
from askagain.reading.people import has_given_name, looks_like_names
from askagain.reading.refusals import declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import ANSWER_WINDOW, LIST_WINDOW, in_title_case, visible

_MAX_TITLES = 500
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\([^ ]{0,300}\)")
_URL = re.compile(r"[ ,(<-]{0,4}(?:https?://|doi:)\S*", re.I)
_TITLE_LABEL = re.compile(
    r"^[*_]{0,2}(?:title|book|paper|article|reference)s?[*_]{0,2}:[*_]{0,2} ", re.I
)
_OTHER_LABEL = re.compile(
    r"[*_]{0,2}(?:authors?|year|publisher|description|summary|topic)[*_]{0,2}:", re.I
)
# Text in any kind of quotes, or in bold or italic type.
_SET_OFF = re.compile(
    r'"([^"]+)"|[“„]([^“”]+)[”“"]|[«‹]([^«»‹›]+)[»›]|»([^«»]+)«|”([^“”]+)”|‚([^‚‘]+)‘'
    r"|[《〈]([^《》〈〉]+)[》〉]|[「『]([^「」『』]+)[」』]|`([^`]+)`"
    r"|\*\*(.{1,300}?)\*\*(?!\*)|\*([^* ][^*]*)\*|(?<!\w)__?([^_]+)__?(?!\w)"
    r"|(?<!\w)['‘](\w.{0,300}?)['’](?=$|[,.:;\]]| [-–—(]| by | and ['‘])"
)
_APA = re.compile(
    r"(.{2,250}?)[ ,]\((?:1[6-9]|20)\d\d[a-z]?(?:, [\w ]{1,15})?\)[.,:]?\** (?=[^-–—(])"
)
_NESTED_QUOTES = re.compile(r'"([^"]* "\w[^"]*"[^"]*)"')
_ACM = re.compile(r"(.{2,250}?)\. (?:19|20)\d\d\. ")
_INITIALS = r"(?:[A-Z]\.[ -]?){1,3}"
_SURNAME = r"(?:(?:van|von|de|der) ){0,2}[A-Z][^\W\d_][\w'’-]{0,25}"
_JOIN = r"(?:,? (?:and|&) |[,;] )"
# "Lee, A., & Wu, B. ", "A. Lee and B. Wu, " or "Lee A, Wu B. ".
_CITED_AUTHORS = re.compile(
    rf"(?:(?:{_SURNAME}, {_INITIALS}(?:{_JOIN}|& |and )?){{1,12}}(?:et al\. )?(?<= )"
    rf"|(?:{_INITIALS}{_SURNAME}{_JOIN}){{0,11}}{_INITIALS}{_SURNAME}(?:,? et al\.?)?[,.:] "
    rf"|(?:{_SURNAME} [A-Z]{{1,2}}, ){{1,11}}(?:{_SURNAME} [A-Z]{{1,2}}|et al)\. "
    rf"|{_SURNAME} [A-Z]{{1,2}}\. (?=.{{9,300}}\. .{{0,80}}\b(?:19|20)\d\d))(?:\d{{4}}\. )?"
)
_CITED_TITLE_END = re.compile(r"(?<!\bvs)(?<!\b[A-Z])(?<!\bVol)\. |(?<=[?!]) (?=[A-Z*_])")
_IMPRINT = re.compile(r", [^,]{2,60}, (?:19|20)\d\d\.?$")
_BRACKETED_DETAILS = re.compile(
    r" ?[(\[](?:[^()]{0,80}\b(?:1[89]|20)\d\d[a-z]?|[^()]{0,30}\b(?:[Ee]dition|ed\.)|[Bb]ook"
    r"|(?:an? |the |good |great |classic )[a-z ,-]{3,80}(?=\)\.?$)|by [^()]{1,80}"
    r"|[^()]{1,60} et al\.?)[)\]].*"
)
_EDITION = re.compile(r", (?:\d\w\w|Second|Third|Fourth|Fifth) (?:[Ee]dition|ed\.)\.?$")
_DESCRIPTION = re.compile(
    r"(?::| [-–—]|\.) (?:(?:This|It|Covers|Explains|Provides|Discusses|Introduces|Describes|Offers"
    r"|Presents|Explores|Focuses) [a-z]|Authors?:|Published ).*"
    r"| [-–—] (?:(?:An?|The) [a-z]|[a-z]).{0,300}(?:\.$|\b(?:book|textbook|classic|paper)\b.*)"
    r"| [–—] (?:an?|the) [a-z][a-z ,'-]{1,200}$"
    r"| \| .*|: An? [a-z][a-z ,'-]{9,200}\.$"
    r"| [-–—] (?:covers|explains|introduces|describes|discusses) .*"
    r"|: (?:An?|The) [a-z][^.]{0,80}\b(?:book|textbook|classic|paper)\b.*"
)
_CREDIT = re.compile(r",? (?:(?:written |edited )?by|[-–—](?: by)?) ")
_PLAIN_CREDIT = re.compile(r"(?:(?<=\w\w)[,.] | \()(?=[A-Z])")
_PLACEHOLDER = re.compile(r"[<\[]?(?:book |paper )?title(?: #?\d+)?[>\]]?|the|an?", re.I)
# Endings of nouns rather than surnames: "Learning by Trial and Error", "by Design and Analysis".
_ABSTRACT = re.compile(r"(?:ing|ion|ment|ity|sis|[ae]nce|ics|[ai]l|or|ign|ple|ogy|ure|ory)s?\b")
_AFTER_NAMES = re.compile(r" [-–—] |[:(]|, (?:19|20)\d\d|, published|(?<=[a-z]{3})\. ")
_UNCLOSED = re.compile(r'(?:["“][^"”]*|\*{1,2}[^*]*)')
_RECOMMENDS = re.compile(r"\b(?:is|[Tt]ry|[Ss]ee|[Rr]ead|recommend|titled|called):? [\"“*]")
_FIRST_PERSON = re.compile(r"I\b|Sorry|Unfortunately|Note:|Please")
_CONTINUES = re.compile(r" (?!(?:[Bb]y|is|was|from|edited|written)\b|in (?:Proc|\*))[^\W\d_]")


def read_titles(reply: str) -> list[str]:
    """The titles alone, in order, subtitles kept."""
    entries = _entries(visible(reply, LIST_WINDOW))[:_MAX_TITLES]
    entries = [entry for entry in entries if not _OTHER_LABEL.match(entry)]
    titles = [_title(entry[:MAX_ENTRY]) for entry in _without_leading_authors(entries)]
    # "Optimization by Simulated Annealing" has the shape of a credit. Models credit all or none.
    credited = sum(_without_credit(title, True) != title for title, _ in titles)
    doubtful_too = credited > max(1, len(titles) / 2)
    bare = (
        title if exact else _EDITION.sub("", _without_credit(title, doubtful_too))
        for title, exact in titles
    )
    return [title for title in map(_trim, bare) if _is_real(title)]


def _entries(text: str) -> list[str]:
    data = find_json(text, keep_cut_string=False)
    if data is not None:
        found = [entry for entry in entries_of(data, ("title", "name")) if not is_chatter(entry)]
        return _entries(found[0]) if len(found) == 1 and "\n" in found[0] else found
    if (column := table_column(text, "title")) is not None:
        return column
    if (marked := marked_entries(text)) is not None:
        if marked and _UNCLOSED.fullmatch(marked[-1]) and text.endswith(marked[-1]):
            marked.pop()
        return [entry for entry in marked if not _is_remark(entry)]
    lines = unmarked_entries(text)
    if len(lines) > 1:
        # Among lines that end without a stop, a sentence is the model's own.
        titles = [line for line in lines if not line.endswith(".") or in_title_case(line)]
        return titles if 2 * len(titles) > len(lines) else lines
    return _from_prose(text) or [
        title for line in lines for title in (line.split("; ") if _is_run_on(line) else [line])
    ]


def _without_leading_authors(entries: list[str]) -> list[str]:
    """One "Alan Turing: The Enigma" is a title. If every entry opens so, those are the authors."""
    split = [re.split(r"[:,] ", entry, maxsplit=1) for entry in entries]
    authors = [author for author, *rest in split if rest and _is_sole_author(author, rest[0])]
    if len(authors) == len(entries) and len(set(authors)) > 1 and not _after_authors(entries[0]):
        return [title for _, title in split]
    return entries


def _is_sole_author(name: str, rest: str) -> bool:
    return _is_person(name) and not has_given_name(rest) and not rest.startswith(("and ", "et al"))


def _is_run_on(line: str) -> bool:
    return line.count("; ") > 1 or in_title_case(line)


def _is_remark(entry: str) -> bool:
    return bool(_FIRST_PERSON.match(entry)) and is_chatter(entry) and not in_title_case(entry)


def _from_prose(text: str) -> list[str]:
    """The quoted titles in running text, but for those that the model says it does not know."""
    found: list[str] = []
    for sentence in split_sentences(text[:ANSWER_WINDOW]):
        if not declines(_SET_OFF.sub("it", sentence[:MAX_ENTRY].rpartition(" but ")[2])):
            found += [span[0] for span in _SET_OFF.finditer(sentence[:MAX_ENTRY])]
    opening = text[:MAX_ENTRY]
    is_prose = len(found) > 1 or is_chatter(opening) or _RECOMMENDS.search(opening)
    return found if is_prose and not text.endswith(":") else []


def _title(entry: str) -> tuple[str, bool]:
    """An entry's title, and whether quotes or type showed exactly where it ends."""
    entry = _TITLE_LABEL.sub("", entry)
    entry = _URL.sub("", _LINK.sub(r"**\1**" if entry.startswith("[") else r"\1", entry)).strip()
    if (cited := _after_authors(entry)) is not None:
        span = _SET_OFF.match(cited)
        title = _inner(span) if span else _IMPRINT.sub("", _CITED_TITLE_END.split(cited)[0])
        return _BRACKETED_DETAILS.sub("", title), True
    if nested := _NESTED_QUOTES.match(entry):
        return nested[1], True
    span = _SET_OFF.search(entry)
    if span and span.start() == 0:
        return _from_opening_span(span, entry[span.end() :])
    before = entry[: span.start()] if span else ""
    if span and re.search(r"(?:[,.:–—-]|['’]s) $", before) and _are_authors(before, len(span[0])):
        return _inner(span), True
    author, dash, rest = re.sub(" [–—] ", " - ", entry).partition(" - ")
    if dash and _is_person(author) and not has_given_name(rest):
        entry = entry[len(author) + 3 :]
    if entry.count('"') == 1:
        entry = entry.strip('"')
    entry = _IMPRINT.sub("", _DESCRIPTION.sub("", entry.replace("**", "")))
    return _BRACKETED_DETAILS.sub("", entry), False


def _after_authors(entry: str) -> str | None:
    """What follows the authors, if the entry is a citation that opens with them."""
    apa = _APA.match(entry)
    if apa and looks_like_names(authors := apa[1].strip("* ")):
        rest = entry[apa.end() :]
        if has_given_name(authors) or "et al" in authors or _SET_OFF.match(rest):
            return rest
    if (acm := _ACM.match(entry)) and looks_like_names(acm[1]):
        return entry[acm.end() :]
    if authors_first := _CITED_AUTHORS.match(entry):
        return entry[authors_first.end() :]
    mla = re.match(rf"{_SURNAME}, ([^.]{{2,80}})\. (?=.{{4,}}\. )", entry)
    if mla and has_given_name(mla[1]) and looks_like_names(mla[1]):
        return entry[mla.end() :]
    return None


def _are_authors(before: str, title_length: int) -> bool:
    names = re.sub(r"(?:[ ,:–—-]|['’]s)+$|\(?\d{4}\)?\.?", "", before)
    are_people = has_given_name(names) or ":" not in before or _could_be_person(names)
    return looks_like_names(names) and are_people and title_length > 4


def _inner(span: re.Match[str]) -> str:
    inner = span[span.lastindex or 0].strip()
    nested = _SET_OFF.fullmatch(inner)
    return _inner(nested) if nested else inner


def _from_opening_span(span: re.Match[str], rest: str) -> tuple[str, bool]:
    title = _inner(span)
    is_author = has_given_name(title) and looks_like_names(title.rstrip(":"))
    if is_author and (following := _SET_OFF.search(rest)) and following.start() < 4:
        return _inner(following), True
    if span[0].startswith("**") and not span[0].startswith(('**"', "***")):
        # Bold type often covers the whole entry, credit and all.
        title, exact = _title(title)
    else:
        exact = not _SET_OFF.match(title)
        title = title if exact else _title(title)[0]
    if _CONTINUES.match(rest) and span[0][0] in "\"“'‘" and not rest.endswith("."):
        return span[0] + rest, False  # Only the title's first words were in quotes.
    subtitle = _without_credit(_BRACKETED_DETAILS.sub("", rest[2:]), False)
    if rest.startswith(": ") and in_title_case(subtitle) and not has_given_name(subtitle):
        return f"{title}: {subtitle}", True
    return title, exact or bool(rest.strip(" .,"))


def _without_credit(title: str, doubtful_too: bool) -> str:
    """Drop "by Jane Doe" or "- Jane Doe", and whatever follows."""
    for credit in islice(_CREDIT.finditer(title), 4):
        names = _AFTER_NAMES.split(title[credit.end() :], maxsplit=1)[0].strip()
        if not looks_like_names(names[:100].split(",")[0]):
            continue
        people = re.split(r",? (?:and|&) |, ", names[:100])
        full_name = any(" " in name and has_given_name(name) for name in people)
        if "et al" in names or full_name or (doubtful_too and " " in names):
            return title[: credit.start()]
        surnames_only = "by" in credit[0] and re.fullmatch(r"\w+(?:, \w+)*,? (?:and|&) \w+", names)
        lone_surname = doubtful_too and "by" in credit[0] and len(names) > 3
        if (surnames_only or lone_surname) and not _ABSTRACT.search(names):
            return title[: credit.start()]
    for credit in islice(_PLAIN_CREDIT.finditer(title), 4):
        name = re.split(r"[,)]| and |(?<=\w\w)\. ", title[credit.end() :][:100])[0]
        if _is_person(name) or (doubtful_too and _could_be_person(name)):
            return title[: credit.start()]
    return title


def _is_person(text: str) -> bool:
    return " " in text and has_given_name(text) and looks_like_names(text)


def _could_be_person(text: str) -> bool:
    return text.count(" ") == 1 and looks_like_names(text) and not _ABSTRACT.search(text)


def _is_real(title: str) -> bool:
    return any(map(str.isalnum, title)) and not _PLACEHOLDER.fullmatch(title)


def _trim(title: str) -> str:
    title = title.strip(" *").rstrip(",;: ")
    keeps_stop = re.search(r"(?:\b[A-Z]\.[A-Z]|\.\.|\b(?:Inc|Jr|etc))\.$", title)
    return title if keeps_stop else title.rstrip(". ")
