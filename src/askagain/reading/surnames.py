"""Reading the authors' surnames from a reply."""

import re
from collections.abc import Iterator
from typing import Any

from askagain.reading.json_replies import field_of, find_json
from askagain.reading.list_layout import table_column
from askagain.reading.people import has_given_name, is_name_word, looks_like_names, surnames_in
from askagain.reading.refusals import declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import visible, word_set

AUTHORS_WINDOW = 6_000

_SURNAME_KEYS = ("surname", "last", "last_name", "lastname", "family", "family_name")
_NAME_KEYS = ("authors", "author", "names", "surnames", "name", "full_name")
_ASIDE = re.compile(r"\([^()\n]{0,200}\)|<[^<>\n]{0,80}>|\[\d{1,3}\]|[¹²³⁴⁵†‡]")
_QUOTED = re.compile(r'["“]([^"“”\n]{1,300})["”]')
_BEFORE_TITLE = re.compile(r"\b(?:of|for|wrote|titled?|called|book|paper|reference):? $")
_AFTER_TITLE = re.compile(r",? (?:by|is|was)\b")
_ITALIC_TITLE = re.compile(r"\*[^*]{1,300}\*+(?=,? (?:by|was|is)\b)")
# A role or an affiliation.
_BESIDE_NAME = re.compile(
    r": (?:\w+[ -])?(?:author|editor)\.?$"
    r"|(?<=[a-z] )(?:of|from|at) [A-Z]\w+ (?=and [A-Z]\w+ \w+ (?:of|from|at) )"
)
_WITH = re.compile(r",? (?:(?:along|together) with|(?:co-?)?(?:wrote|authored) it with) ")
_DENIED = re.compile(
    r", not [A-Z][^,;]{1,60}$|^(?:[A-Z][\w.]* ){1,4}(?:did|is|was)(?: not|n['’]t) (?:write"
    r"|the author)[^;.]{0,60}[;.]"
)
_YEAR_THEN_TITLE = re.compile(r"(?<=\.) \((?:19|20)\d\d\)\. .*")
_JUNK_START = re.compile(r"^(?:[\W_]|\d{1,3}[.):]|\d{1,3} ){0,40}")
_OTHER_SEPARATOR = re.compile(r" \d{1,2}[.)] | [|·•] |[、，]")
_LABEL = re.compile(r"^([^\W\d_][\w ]{0,24})(?::|(?:(?<=[Aa]uthors)|(?<=[Aa]uthor)) [-–=])(?: |$)")
_AUTHOR_LABEL = re.compile(r"author|answer|editor|name|writ|by\b|^a$|^ans$", re.I)
_DECORATION = re.compile(
    r"\b(?:Dr|Md|Wm|Prof|Professor|Mrs?|Ms|Sir|Jr|JR|Sr|II|III|IV|Ph\.? ?D|Esq|[Ee]ds?(?=\.))\b\.?"
    r"|(?<=[a-z]{2}, )(?:MD|[BM]Sc|MBA|FRS|CISSP|PMP)\b"
)
_OTHERS = re.compile(
    r"\bet\.? al\b\.?|\b(?:and|among) (?:\w+ )?(?:others|colleagues|co-?authors|collaborators)\b"
    r"|\b(?:John )?\w+ (?:&|and) Sons\b|\betc\b\.?|\.{3}|…",
    re.I,
)
_POSSESSIVE = re.compile(r"['’]s(?= (?:\w+ )?(?:book|textbook|paper|work)\b)")
# In prose, only names that follow one of these are authors.
_CUE = re.compile(
    r"(?:\b(?:authors?|editors?|writers?)\b[^:]{0,200}?\b(?:is|are|was|were|include|includes|be)"
    r"|\b(?:[Ii]t|[Tt]hey|[Tt]hat|answer)(?: is| was| are| were|['’]s)|\b[Bb]y|:|\bwork of|\bbut"
    r"|\bguess (?:is|would be)|\b(?:recall|remember)(?: correctly)?,"
    r"|\b(?:[Ii]t|[Tt]hey|[Tt]hat) (?:might|may|could|would|must) be|\bThis is"
    r"|\b(?:Its|The) authors?,"
    r"|\bI(?:['’]d| would)? (?:think|believe|guess|say)(?: that)?"
    r"|^it ?[-–—,]|\b[Pp]robably|\b[Pp]ossibly|\bmaybe|\bperhaps)"
    r"(?: (?:probably|likely|actually|indeed|as follows))?:? (?=\w)"
)
_NOT_THE_AUTHOR = re.compile(
    r"(?:\b(?:published|printed|released|translated|foreword|cited|inspired|reviewed|issued)"
    r"(?: in \d{4})?|(?:\bnot|n['’]t)(?: \w+){0,2}) by:? $",
    re.I,
)
_ANOTHER_WORK = re.compile(
    r"\b(?:similar|another|different|related|other|instead|referring|you mean|there (?:is|are) an?"
    r"|suggest|try|search|check|looking for|popular|general|well-known|widely|some|did find"
    r"|found (?:an?|it))\b",
    re.I,
)
_NO_SUCH_WORK = re.compile(r"\b[Tt]here (?:is|are) no\b|\bdoes(?: not|n['’]t) exist")
_WROTE = re.compile(
    r" ?(?:(?:co-?)?(?:wrote|authored|edited)|(?:did|is|was)\.?$"
    r"|(?:is|are|was|were) (?:the|its) \S*aut)"
)
_SURNAME_FIRST = re.compile(r"([A-Z][\w'’-]+), [A-Z][a-z]+[,.;]?")
_TOKEN = re.compile(r"[,;&/]|[^\s,;&/]+")
_SEPARATORS = word_set(", ; & / and AND And with")


def read_surnames(reply: str) -> list[str]:
    """The authors' surnames in order: lower case, no accents, the last word of each."""
    text = visible(reply, AUTHORS_WINDOW)
    data = find_json(text, keep_cut_string=False) or table_column(text, "author|name")
    return _from_text(text) if data is None else _from_json(data)


def _from_json(value: Any) -> list[str]:
    if isinstance(value, list):
        return [surname for entry in value for surname in _from_json(entry)]
    if isinstance(value, dict):
        return _from_json(field_of(value, _SURNAME_KEYS + _NAME_KEYS))
    return _from_text(value) if isinstance(value, str) else []


def _from_text(text: str) -> list[str]:
    if text.islower() and looks_like_names(re.sub(r"\bAnd\b|\bEt Al\b", ",", text.title())):
        text = "" if declines(text) else text.title()
    found: list[str] = []
    refused = False
    parts = list(_author_sentences(text))
    pairs = [_SURNAME_FIRST.fullmatch(sentence) for sentence, _ in parts]
    if len(pairs) > 1 and all(pairs):  # One "Surname, Given" a line.
        return surnames_in("; ".join(pair[1] for pair in pairs if pair))
    for sentence, opens_line in parts:
        declined = declines(sentence) or bool(_NO_SUCH_WORK.search(sentence))
        refused = refused or declined
        if refused and _ANOTHER_WORK.search(sentence):
            break
        names, rest = _leading_names(_without_strays(sentence))
        if _is_list(names, rest) and not (declined and not rest):
            # After the names, a citation goes on to the title.
            is_title = found and not (opens_line or has_given_name(names) or "," in names)
            exclaims = names.endswith("!") and " " not in names
            if not is_title and not exclaims and not (refused and len(names.split()) < 2):
                found += surnames_in(names)
        elif found or (found := _from_prose(sentence)):
            break  # Prose after the names is commentary.
    return found


def _author_sentences(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence, and whether it opens a line, but for lines labelled as something else."""
    started = False
    for line in map(_tidy, text.split("\n")):
        label = _LABEL.match(line)
        if label and _AUTHOR_LABEL.search(label[1]):
            line = _tidy(line[label.end() :])
        elif label and " " not in label[1]:
            if started:
                return  # A note, or the model's own next question.
            continue
        started = started or (bool(line) and looks_like_names(line))
        for position, sentence in enumerate(split_sentences(line)):
            yield sentence, position == 0


def _tidy(line: str) -> str:
    line = _ASIDE.sub("", _YEAR_THEN_TITLE.sub("", _ITALIC_TITLE.sub("it", line)))
    if line.count("**") == 1 and " " not in line.partition("**")[2]:
        return ""  # Cut off after a given name.
    line = _BESIDE_NAME.sub("", line.replace("*", "").replace("__", ""))
    line = _DENIED.sub("", _WITH.sub(" and ", line))
    if line.count('"') % 2 and not has_given_name(cut := line.rpartition('"')[2]):
        line = line.removesuffix(cut)  # A title that was cut off.
    line = _QUOTED.sub(_unquote, line)
    line = _OTHERS.sub(";", _OTHER_SEPARATOR.sub("; ", _DECORATION.sub("", line)))
    line = " ".join(_JUNK_START.sub("", _POSSESSIVE.sub("", line)).split())
    between_dashes = line.split(" - ")
    return "; ".join(between_dashes) if all(map(has_given_name, between_dashes)) else line


def _unquote(quoted: re.Match[str]) -> str:
    """Keep names, drop a nickname, and put a pronoun in place of a title."""
    inner, line = quoted[1], quoted.string
    if " " not in inner and quoted.start():
        return ""
    before, after = line[: quoted.start()], line[quoted.end() :]
    is_work = _BEFORE_TITLE.search(before[-20:]) or _AFTER_TITLE.match(after)
    alone = not _QUOTED.sub("", line).replace("and", "").strip(" ,.-)0123456789")
    named = has_given_name(inner) or before.endswith("by ") or alone
    is_names = named and not is_work and looks_like_names(inner)
    return inner if is_names else "it" + "." * inner.endswith(".")


def _without_strays(text: str) -> str:
    """In what is mostly a list of names, drop an affiliation or a garbled name."""
    chunks = text.split(",")
    if _CUE.search(text) or any(len(chunk.split()) > 5 for chunk in chunks):
        return text
    names = [chunk for chunk in chunks if looks_like_names(chunk.strip(" -"))]
    is_list = len(names) > 1 and 2 * len(names) >= len(chunks) and any(map(has_given_name, names))
    return ",".join(names) if is_list else text


def _leading_names(text: str) -> tuple[str, str]:
    """Split the text where it stops being a list of names."""
    end = 0
    for token in _TOKEN.finditer(text):
        word = token[0].strip("-–—'_`|[]").rstrip('!?"”:0123456789')
        if token[0] in ("-", "–", "—") and not text[: token.start()].rstrip().endswith(","):
            return text[:end], text[end:]
        if word.strip(".") and word not in _SEPARATORS and not is_name_word(word):
            if word.istitle() and "," in text[:end]:  # "Jo Lee, Royal Statistical Society"
                end = text.rindex(",", 0, end) + 1
            return text[:end], text[end:]
        end = token.end()
        if token[0].endswith(":"):
            return text[: end - 1], text[end - 1 :]
    return text, ""


def _is_list(names: str, rest: str) -> bool:
    """Whether the capitalised words that open a sentence are its authors, not just its start."""
    if not rest.strip() or _WROTE.match(rest):
        return True
    if re.match(r" ?(?:by|is|was|were|has|does)\b", rest):
        return False
    several = len(re.findall(r"\w \w[^,;]*[,;]|\.[,;]", names)) > 1
    person = has_given_name(names) and len(names.split()) > 1
    return several or person or (len(names.split()) > 1 and rest.startswith((" -", " –", " —")))


def _from_prose(sentence: str) -> list[str]:
    for cue in _CUE.finditer(sentence):
        if _NOT_THE_AUTHOR.search(sentence, max(0, cue.end() - 40), cue.end()):
            continue
        names, rest = _leading_names(sentence[cue.end() :])
        cut_short = rest.strip()[:1].isupper() and not has_given_name(names)
        if not cut_short and (found := surnames_in(names)):
            return found
    return []
