"""Reading a list of titles, without the authors, venues and descriptions around them.

An entry is cut into fields at its punctuation. Its title is what is set off by quotes or type, or
else runs from after any authors up to the first field that is a credit, a date or a description.
"""

import re
from collections.abc import Callable
from itertools import islice, takewhile

from askagain.reading.json_replies import entries_of, find_json
from askagain.reading.list_layout import (
    MAX_ENTRY,
    SET_OFF,
    inside,
    is_chatter,
    marked_entries,
    table_column,
    unmarked_entries,
)
from askagain.reading.people import (
    has_given_name,
    is_full_name,
    is_initials,
    looks_like_names,
    people_in,
)
from askagain.reading.refusals import declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import LIST_WINDOW, has_digit, in_title_case, visible, word_set, words

_MAX_TITLES = 500
_MAX_FIELDS = 24
_MAX_PROSE = 4_000
# Looked at after each mark. A colon opens a subtitle, and later commas may be the title's own.
_MOST_NAMES = {": ": 0, ", ": 1}
_LINK = re.compile(r"\[([^\[\]]{1,300})\]\([^ ]{0,300}\)|[ ,(<-]{0,4}(?:https?://|doi:)\S*")
_FIELD_BREAK = re.compile(
    r"(?P<date>[.,]? ?[(\[](?:1[6-9]|20)\d\d[a-z]?(?:, [\w ]{1,15})?[)\]][.,:]?\**(?: [-–—])? ?"
    r"|[.,]{1,2} (?:1[6-9]|20)\d\d[a-z]?(?:\. |\.?$))"
    r"|(?:,| [-–—])? (?:written |edited )?by |[,.:;]{1,3}\** (?:[-–—] )?| [-–—|] | [(\[]"
    r"|['’]s (?=[\"“*])"
)
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\b[A-Z])(?<!\bVol)\. |(?<=[?!]) (?=[A-Z*_])")
_IMPRINT = re.compile(
    r" [(\[](?:[^()]{0,80}\b(?:1[89]|20)\d\d[a-z]?|[^()]{0,30}\b(?:[Ee]dition|ed\.)|[Bb]ook)[)\]]"
    r"|, (?:[^,]{2,60}, (?:19|20)\d\d|\w+ (?:[Ee]dition|ed))\.?(?:$|,? by )"
    r"| \(by | \| |\W{1,3}(?:Authors?:|Published )"
)
_TITLE_LABELS = word_set("title book paper article reference")
_OTHER_LABELS = word_set("author authors year publisher published description summary topic")
_DESCRIBES = word_set(
    """This It Covers Explains Provides Discusses Introduces Describes Offers Presents Explores
    Focuses book textbook classic paper"""
)
_REMARKS = ("I ", "I'", "Sorry", "Unfortunately", "Please", "Note:")
_RECOMMENDS = word_set("is try see read recommend titled called")
# Endings of nouns rather than surnames: "Learning by Trial and Error", "by Design and Analysis".
_ABSTRACT = tuple(word_set("ing ion ment ity si ance ence ic al il or ign ple ogy ure ory"))
_PLACEHOLDERS = ("", "title", "book title", "paper title", "the", "a", "an")


def read_titles(reply: str) -> list[str]:
    """The titles alone, in order, subtitles kept."""
    entries = [_tidy(entry) for entry in _entries(visible(reply, LIST_WINDOW))[:_MAX_TITLES]]
    found = [_title(entry) for entry in entries]
    # "Optimization by Simulated Annealing" has the shape of a credit. Models credit all or none.
    credited = sum(_without_credit(title, lax=True) != title for title, _ in found)
    lax = credited > max(1, len(found) / 2)
    titles = (title if exact else _without_credit(title, lax) for title, exact in found)
    return [title for title in map(_trim, titles) if _is_real(title)]


def _entries(text: str) -> list[str]:
    data = find_json(text, keep_cut_string=False)
    if data is not None:
        found = [entry for entry in entries_of(data, ("title", "name")) if not is_chatter(entry)]
        return _entries(found[0]) if len(found) == 1 and "\n" in found[0] else found
    if (marked := table_column(text, "title") or marked_entries(text)) is not None:
        last = "".join(marked[-1:])
        if text.endswith(last) and last.startswith(('"', "“", "*")) and not SET_OFF.match(last):
            marked.pop()  # It was cut off.
        return [one for one in marked if not (one.startswith(_REMARKS) and is_chatter(one))]
    lines = unmarked_entries(text)
    if len(lines) > 1:
        # Among lines that end without a stop, a sentence is the model's own.
        titles = [line for line in lines if not line.endswith(".") or in_title_case(line)]
        return titles if 2 * len(titles) > len(lines) else lines
    is_run_on = text.count("; ") > 1 or in_title_case("".join(lines))
    return _from_prose(text) or ("".join(lines).split("; ") if is_run_on else lines)


def _from_prose(text: str) -> list[str]:
    """The quoted titles in running text, but for those that the model says it does not know."""
    found: list[str] = []
    for sentence in split_sentences(text[:_MAX_PROSE]):
        if not declines(SET_OFF.sub("it", sentence[:MAX_ENTRY].rpartition(" but ")[2])):
            found += [span[0] for span in SET_OFF.finditer(sentence[:MAX_ENTRY])]
    lead_in = words(text[:MAX_ENTRY].partition(found[0])[0]) if found else []
    is_prose = found[1:] or is_chatter(text[:MAX_ENTRY]) or _RECOMMENDS.intersection(lead_in[-1:])
    return found if is_prose and not text.endswith(":") else []


def _tidy(entry: str) -> str:
    """Without links or a label. An entry that is labelled as no title is left empty."""
    entry = _LINK.sub(lambda link: f"**{link[1]}**" if link[1] else "", entry[:MAX_ENTRY]).strip()
    label, colon, rest = entry.partition(":")
    if colon and label.strip("*_").lower() in _TITLE_LABELS:
        return rest.removeprefix("**").strip()
    return "" if colon and label.strip("*_").lower() in _OTHER_LABELS else entry


def _title(entry: str) -> tuple[str, bool]:
    """An entry's title, and whether its end is certain, or a credit may yet be part of it."""
    cited = _after_authors(entry)
    span = SET_OFF.match(entry := cited or entry)
    title, rest = (inside(span), entry[span.end() :]) if span else ("", "")
    if rest[:1].isalnum() and entry[0] == '"':  # Quotes within quotes.
        return entry[1:].rpartition('"')[0], True
    # Only the first words of '"Big Data" Analytics' are in quotes.
    if not span or (entry[0] == '"' and title[-1:].isalnum() and rest[:2].strip().isupper()):
        text = _SENTENCE_END.split(entry)[0] if cited else entry.replace("**", "")
        return _up_to(_is_detail, text.strip('"') if text.count('"') == 1 else text), bool(cited)
    subtitle = _without_credit(_up_to(_is_detail, rest[2:]), lax=False)
    if rest.startswith(": ") and in_title_case(subtitle) and not has_given_name(subtitle):
        return f"{title}: {subtitle}", True
    if span[0] == f"**{title}**":  # Bold type often covers the whole entry, credit and all.
        return _title(title)[0], bool(rest.strip(" .,"))
    return title, True


def _after_authors(entry: str) -> str:
    """What follows the authors, if the entry is a citation that opens with them."""
    cited = ""
    for mark in islice(_FIELD_BREAK.finditer(entry), _MAX_FIELDS):
        stops, rest = mark[0][0] == ".", entry[mark.end() :]
        names = entry[: mark.start()].strip("*") + "." * stops
        if not looks_like_names(names) or "by" in mark[0] or mark[0] == " (":
            break
        title_follows = SET_OFF.match(rest) or (mark["date"] and (stops or has_given_name(names)))
        could_be = mark[0] != ": " or has_given_name(names) or _could_be_person(names)
        if (title_follows and could_be) or _are_authors(names, mark[0], rest):
            cited = rest or cited
        if mark["date"] or (stops and not is_initials(names.split()[-1])):
            break
    return cited


def _are_authors(names: str, mark: str, rest: str) -> bool:
    people, first = people_in(names), names.split()[0]
    if mark == ". " and all(is_initials(name.partition(" ")[2]) for name in people):
        # "Hinton G." is an author, but neither "John L." nor "Vitamin D." is one.
        is_dated = has_digit(rest)
        return len(people) > 1 or (is_dated and not has_given_name(first))
    if mark == ". " and "." not in names[:-1]:
        people = names.split(" and ")[:1]  # "Wood, David Houston." is one person.
    # Without an initial or a second author, "Alan Turing: The Enigma" is a title.
    is_formal = "," in names or is_initials(first) or (mark == ". " and has_given_name(first))
    is_formal = is_formal or mark not in (": ", ", ", ". ")
    return "et al" in names or (is_formal and all(map(is_full_name, people)))


def _without_credit(title: str, lax: bool) -> str:
    """`lax` takes for a name whatever could be one."""
    plain = _up_to(_is_credit, title)
    if plain != title or not lax:
        return plain
    author, colon, rest = title.partition(": " if ": " in title else ", ")
    return rest if colon and is_full_name(author) else _up_to(_may_be_credit, title)


def _up_to(ends_title: Callable[[str, str], bool], text: str) -> str:
    """The text before the first field that, with the mark before it, passes the test."""
    marks = islice(_FIELD_BREAK.finditer(text), _MAX_FIELDS)
    ends = (mark for mark in marks if mark["date"] or ends_title(mark[0], text[mark.end() :]))
    return text[: next((mark.start() for mark in ends), None)]


def _is_detail(mark: str, rest: str) -> bool:
    """An imprint, or a description: words in lower case that tell of the work."""
    first, *others = rest.rstrip(".)").split() or [""]
    is_aside = mark in (" – ", " — ", " (") and first in ("a", "an", "the")
    opens = first in ("A", "An", "The") or (first.islower() and mark[0] == " ")
    tells = opens and (rest.endswith(".") or not _DESCRIBES.isdisjoint(others))
    is_prose = "".join(others[:1]).islower() and not in_title_case(rest)
    describes = is_prose and (first.title() in _DESCRIBES or is_aside or tells)
    return bool(_IMPRINT.match(mark + rest)) or (describes and mark != ", " and "by" not in mark)


def _is_credit(mark: str, rest: str) -> bool:
    people = _people_of(mark, rest)
    surnames = "by" in mark and len(people) > 1 and all(map(_is_surname, people))
    et_al = bool(people) and rest.startswith(f"{people[0]} et al")
    return surnames or et_al or any(map(is_full_name, people))


def _may_be_credit(mark: str, rest: str) -> bool:
    name, *others = _people_of(mark, rest) or [""]
    if "by" in mark:
        return " " in name or _is_surname(name) or len(others) > 1
    return _could_be_person(name) or ("&" in rest and all(map(_is_surname, [name, *others])))


def _people_of(mark: str, rest: str) -> list[str]:
    """The names that open a field."""
    listed = _up_to(lambda mark, _: mark not in (", ", ". "), _SENTENCE_END.split(rest[:80])[0])
    names = takewhile(looks_like_names, listed.rstrip(".)]").split(",")[: _MOST_NAMES.get(mark, 4)])
    return people_in(",".join(names))


def _could_be_person(text: str) -> bool:
    return text.count(" ") == 1 and all(map(_is_surname, text.split()))


def _is_surname(word: str) -> bool:
    return bool(word) and " " not in word and not word.rstrip("s.").endswith(_ABSTRACT)


def _is_real(title: str) -> bool:
    said = " ".join(words(title))
    return bool(said) and (said.rstrip(" 0123456789") or said) not in _PLACEHOLDERS


def _trim(title: str) -> str:
    title = title.strip(" *").rstrip(",;: ")
    is_abbreviated = title.endswith(("...", " Inc.", " Jr.", " etc."))
    has_initials = title[-3:-2] == "." and title[-2].isupper()
    return title if is_abbreviated or has_initials else title.rstrip(". ")
