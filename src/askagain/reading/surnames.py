"""Reading the authors' surnames from a reply: runs of names, each judged by what is around it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from askagain.reading.json_replies import field_of, find_json
from askagain.reading.list_layout import SET_OFF, inside, table_column
from askagain.reading.people import has_given_name, is_name_word, looks_like_names, surnames_in
from askagain.reading.refusals import NO_SUCH_THING, declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import fold, visible, word_set, words

AUTHORS_WINDOW = 6_000

_SURNAME_KEYS = ("surname", "last", "last_name", "lastname", "family", "family_name")
_NAME_KEYS = ("authors", "author", "names", "surnames", "name", "full_name")
_ASIDE = re.compile(
    r"(?<=\.) \(\d{4}\)\. .*|\([^()]{0,200}\)|<[^<>]{0,80}>|[¹²³⁴⁵†‡*_\[\]]|['’]s(?= book| paper)"
)
_HONORIFIC = re.compile(
    r"\b(?:Dr|Md|Wm|Prof|Professor|Mrs?|Ms|Sir|Jr|JR|Sr|II|III|IV|Ph\.? ?D|Esq|[Ee]ds?(?=\.))\b\.?"
    r"|(?<=[a-z]{2}, )(?:MD|[BM]Sc|MBA|FRS)\b"
)
_OTHERS = re.compile(
    r"\bet\.? al\b\.?|\b(?:and|among) (?:\w+ )?(?:others|colleagues|co-?authors|collaborators)\b"
    r"|\b(?:John )?\w+ (?:&|and) Sons\b|\betc\b\.?|\d+\b(?!:)[.)]?|\.{3}|…",
    re.I,
)
# With the town that may follow it, if that cannot be a person's full name.
_AFFILIATION = re.compile(
    r", (?:[A-Z][\w-]* ){0,3}(?:University|Institute|College|Laboratory|Department|Research"
    r"|Society|Press|Publish\w+)(?: (?:of|for|[A-Z]\w+))*"
    r"(?:, (?:(?:Los|San|Santa|New|Palo) )?[A-Z]\w+(?=[,;]|\.?$))?"
)
_LABEL = re.compile(r"\W*([^\W\d_][\w ]{0,24})(?::|(?<=[rs]) [-–=](?= [A-Z]))(?: |$)")
_TOKEN = re.compile(r"[,;:&/|·•、，!?]|[^\s,;:&/|·•、，!?]+")
_SEPARATORS = dict.fromkeys(",、，", ",") | dict.fromkeys(";/|·•", ";")
_SEPARATORS |= dict.fromkeys(("&", "and", "AND", "And", "with", "along", "together"), "and")
_JOINS = (",", ";", ".", "and")
_AUTHORS = word_set("author authors editor editors writer writers answer name names")
_LABELS = _AUTHORS | {"by", "a"}
_PRONOUNS = word_set("it that this they guess")
_IS = word_set("is are was were be include includes")
_LEADS_IN = word_set("by : but think believe guess say probably possibly maybe perhaps likely")
_WROTE = word_set("wrote co-wrote authored co-authored edited did")
_NOT_BY = word_set("not published printed released translated foreword cited inspired dedicated")
_ANOTHER_WORK = re.compile(
    r"\b(?:similar|another|different|related|other|instead|referring|mean|thinking|there (?:is|are)"
    r"|suggest|try|search|check|looking|popular|general|well-known|widely|some|did find|found a)\b"
)


class _Run(NamedTuple):
    """An unbroken list of names in a sentence."""

    before: list[str]
    names: str
    after: list[str]


def read_surnames(reply: str) -> list[str]:
    """The authors' surnames in order: lower case, no accents, the last word of each."""
    text = visible(reply, AUTHORS_WINDOW)
    data = find_json(text, keep_cut_string=False) or table_column(text, "author", "name")
    return _from_json(text if data is None else data)


def _from_json(value: Any) -> list[str]:
    if isinstance(value, list):
        return [surname for entry in value for surname in _from_json(entry)]
    if isinstance(value, dict):
        return _from_json(field_of(value, _SURNAME_KEYS + _NAME_KEYS))
    return _from_text(value) if isinstance(value, str) else []


def _from_text(text: str) -> list[str]:
    if text.islower() and looks_like_names(text.title()) and not declines(text):
        text = text.title()
    lists: list[str] = []
    refused = False
    for sentence, opens_line in _sentences(text):
        declined = declines(sentence) or NO_SUCH_THING.search(sentence) or "here is no " in sentence
        refused = refused or bool(declined)
        if refused and _ANOTHER_WORK.search(sentence):
            break
        run = next(filter(_are_authors, _runs(_without_strays(sentence))), None)
        if lists and (not run or run.before):
            break  # Prose after the names is commentary.
        if run and (run.before or run.after or not declined):
            # After the names, a citation goes on to the title.
            is_title = lists and not (opens_line or has_given_name(run.names) or "," in run.names)
            lists += [] if is_title else [run.names]
    # One "Surname, Given" a line.
    if all(names.rstrip(" ,;").split()[1::2] == [","] for names in lists):
        lists = ["; ".join(lists)]
    return [surname for names in lists for surname in surnames_in(names)]


def _sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it opens a line, but for lines labelled as something else."""
    started = False
    for line in text.split("\n"):
        line = _ASIDE.sub(" ", _HONORIFIC.sub("", SET_OFF.sub(_names_or_it, line)))
        line = _OTHERS.sub(";", _AFFILIATION.sub("", line)).strip()
        label = _LABEL.match(line)
        if label and not _LABELS.isdisjoint(words(label[1].rstrip("0123456789"))):
            line = line[label.end() :]
        elif label and " " not in label[1] and ":" in label[0]:
            if started:
                return  # A note, or the model's own next question.
            continue
        started = started or looks_like_names(line.strip("-• "))
        for position, sentence in enumerate(split_sentences(line)):
            yield sentence, position == 0


def _names_or_it(span: re.Match[str]) -> str:
    """Keep names, drop a nickname, and put a pronoun in place of a title."""
    inner, before, after = inside(span), span.string[: span.start()], span.string[span.end() :]
    is_work = before.endswith((" of ", " for ", "wrote ")) or after[:4] in (" by ", " is ", " was")
    alone = not any(map(str.isalpha, SET_OFF.sub("", span.string[:300])))
    named = looks_like_names(inner) and (alone or has_given_name(inner) or before.endswith("by "))
    if (named or span[0].startswith("**")) and not is_work:
        return inner
    return "" if " " not in inner and after[1:2].isupper() else "it" + "." * inner.endswith(".")


def _without_strays(text: str) -> str:
    """In what is mostly a list of names, drop an affiliation or a garbled name."""
    chunks = text.split(",")
    names = [chunk for chunk in chunks if looks_like_names(chunk.strip(" -"))]
    is_prose = any(len(chunk.split()) > 5 for chunk in chunks) or " by " in text or ":" in text
    is_list = len(names) > 1 and 2 * len(names) >= len(chunks) and any(map(has_given_name, names))
    return ",".join(name.strip(" -") for name in names) if is_list and not is_prose else text


def _runs(sentence: str) -> Iterator[_Run]:
    found = (token.strip("-–—'`´#>").rstrip('"”') or "-" for token in _TOKEN.findall(sentence))
    said = [_SEPARATORS.get(word, word) for word in found]
    end = 0
    for listed, group in groupby(said, lambda word: word in _JOINS or is_name_word(word)):
        names = " ".join(run := list(group))
        start, end = end, end + len(run)
        if listed and surnames_in(names):
            before = fold(" ".join(said[max(0, start - 40) : start])).lstrip("-:!?,;• ")
            spelt_out = before.replace("'s", " is").replace("n't", " not")
            yield _Run(spelt_out.split(), names, said[end : end + 3])


def _are_authors(run: _Run) -> bool:
    verb = "".join(run.after[:1]).rstrip(".")
    if verb in _WROTE or (verb in _IS | {":"} and _AUTHORS & set(words(" ".join(run.after)))):
        return "not" not in run.after
    clause = " ".join(run.before).rpartition(" but")[2].split()
    if run.after[1:2] == ["not"] or not _NOT_BY.isdisjoint(clause[-4:]):
        return False
    is_person = has_given_name(run.names) and " " in run.names
    if not run.before:  # Any sentence opens with a capital.
        is_list = is_person or run.names.count(",") > 1 or (" " in run.names and verb == "-")
        return not verb or (is_list and verb not in ("by", "is", "was"))
    previous = run.before[-1]
    if is_person:
        return previous in _LEADS_IN | _AUTHORS | _IS | {"to", "-"} or previous.endswith("ly")
    of_authors = _AUTHORS & set(run.before) or _PRONOUNS & set(run.before[-3:])
    led_in = previous in _LEADS_IN | _AUTHORS or (previous in _IS and of_authors)
    return bool(led_in) and not verb.istitle()
