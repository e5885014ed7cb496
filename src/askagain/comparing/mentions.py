"""The names, numbers, identifiers and other words of a claim, in a form that can be matched."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Literal, NamedTuple

from askagain.comparing.dates import with_plain_dates, with_plain_times
from askagain.comparing.identifiers import identifier_key, identifiers
from askagain.comparing.quantities import (
    CLOCK,
    TEMPERATURES,
    Quantity,
    same_quantity,
    split_quantities,
)
from askagain.comparing.terms import DAYS, QUALIFIERS, TITLES, same_term, stem, terms
from askagain.reading.answers import opening_word
from askagain.reading.denials import split_denied
from askagain.reading.people import GIVEN_NAMES
from askagain.reading.text import FILLERS, word_set

Kind = Literal["name", "number", "word"]

_OBJECTS = ("the", "a", "an", "it", "your")
_ALWAYS_NAMES = GIVEN_NAMES | DAYS
_ALSO_NAMES = ("a", "may")  # vitamin A, 4 May
_EMPTY_WORDS = FILLERS | word_set(
    """has have had having been being do does did will would can could may might must should shall
    i you we me my our him them who whom whose which what when where why how there here also but so
    if then than such both either very most more some any all other into over under after before
    during while between including however although though because known called named answer
    correct probably perhaps likely possibly maybe actually indeed currently im thats theres
    within youll youre ive ill please just в на"""
)
# Citation marks, and pronouns that `terms` would take for a numeral and a country.
_NO_MENTION = re.compile(
    r"(?=[\[【⁰¹²³⁴-⁹A-Zpsdu])(?:(?<!\w)|(?=[\[【]))(?:"  # Most places are passed over at once.
    r"\[(?:\^|(?i:doc|source|ref|cite)\w* ?:? ?)?\d{1,3}(?:, ?\d{1,3})*\](?<!^\[\d\])"
    r"|【[^】]{1,40}】|I['’][mdlv]\w*"
    r"|\b(?i:passage|source|document)s? \d\d?(?:(?:,|,? and) \d\d?)*\b|(?<=[.,!?])[⁰¹²³⁴-⁹]+|\bus\b"
    r"|(?:^|(?<=[,.–—] )|(?<=—)|(?<=\b[a-z]{2} )|(?<=\b[a-z]{3} )|(?<=[a-z]{6} ))I(?= [a-z])"
    r"|(?:Can|Could|Do|Did|Should|May|Must|Will|Would|Am|Have) I\b"
    r"|^(?:[A-Z][a-z]+ly(?=, [a-z])|\w{6,}ly|Moreover|Furthermore|Also|Meanwhile|Overall|First"
    r"|Second|Next|Then|Plus|In (?:addition|summary|short|fact)|For example),)"
)
_WORD = re.compile(r"\b(?:[A-Z]\. ?)+[A-Z]\.|\d+(?:[.,/]\d+)+|\w[\w'’]*")
_HYPHENATED = re.compile("[A-Za-z]+-[A-Za-z]+")
_LEADS = re.compile(r"\b([A-Z]\w+|(?:[A-Z]\. ?)*[A-Z](?=\.))\.?(?<!\w\w\.) (?=[A-Z])")
_UNSPACED = "\u3400-\u9fff\uf900-\ufaff\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3"
# Scripts without spaces between words, and those whose vowel signs `\w` does not match.
_OTHER_SCRIPTS = re.compile(
    rf"([{_UNSPACED}]+)|([\u30a1-\u30fa\u30fc]+|[\u0900-\u0963\u0970-\u0dff]+)|[\u3041-\u309f]+"
)
_PARTICLES = re.compile("[的是了在和于為为年月日]|(?:입니다|이다|은|는)$|^答案")
_CASE_ENDING = re.compile(r"(?<=[а-яα-ω]{3})(?:[аеиоуыэюяьαεηιουω]{1,2}[мвхσν]?)$")
_WORD_WEIGHT = 0.3
_SHORTEST_MISSPELT = 5
_MOST_ALIKE = 20
_OFTEN_ROUNDED = 10**6


class Mention(NamedTuple):
    term: str
    kind: Kind
    denied: bool = False  # as Sydney is in "not Sydney"
    value: Quantity | None = None
    whole: bool = False  # an identifier, which has no other spelling
    opens: bool = False  # the first word, whose capital says nothing
    leads: bool = False  # a name that another follows, as a given name does

    @property
    def measure(self) -> str:
        return self.value.measure if self.value else ""

    @property
    def weight(self) -> float:
        """Other words are paraphrased freely, so they say less than a name or a number."""
        return _WORD_WEIGHT if self.kind == "word" else 1.0


@lru_cache(maxsize=16384)
def mentions(text: str) -> dict[str, Mention]:
    """By a key that ignores endings, in the order of the text. Callers must not change it."""
    found: dict[str, Mention] = {}
    for mention in _mentions(text):
        found.setdefault(_key(mention), mention)
    # "It" and "The Who" are all fillers.
    return found or {term: Mention(term, "name") for term in terms(text) or text.split()}


def _mentions(text: str) -> Iterator[Mention]:
    text = with_plain_dates(without_marks(text))
    is_alone = text.count(" ") < 3 or "install" in text
    names, opener, leading = _capitalised(text)
    verdict = (opening_word(text) or "").lower()
    for place, piece in enumerate(split_denied(text)):
        denied = place % 2 == 1
        for part in _parts(piece, is_alone):
            if isinstance(part, Mention):
                yield part._replace(denied=denied)
                continue
            for term in _with_qualifiers(_terms(part), names | opener):
                is_named = term.rpartition(" ")[2] in names
                if term in _EMPTY_WORDS and not (is_named and term in _ALSO_NAMES):
                    continue
                opens, leads = term in opener and not is_named, term in leading and is_named
                is_named = is_named and not (leads and term in TITLES) and term != verdict
                kind: Kind = "number" if term[0].isdigit() else "name" if is_named else "word"
                yield Mention(term, kind, denied, opens=opens, leads=leads)


def _capitalised(text: str) -> tuple[set[str], set[str], set[str]]:
    """The terms of its names, of a first word that may be none, and of names that others follow."""
    written = _WORD.findall(text)
    opens = len(written) > 1 and written[0].istitle()
    opens = opens and (not written[1][0].isupper() or text.startswith(("Yes, ", "No, ")))
    is_name = opens and written[0].lower() in _ALWAYS_NAMES and written[1] not in _OBJECTS
    opens = opens and not is_name
    names = {term for word in written[opens:] if word[0].isupper() for term in terms(word)}
    leading = {term for word in _LEADS.findall(text) for term in terms(word)}
    is_command = opens and (written[1] in _OBJECTS or f"{written[0]} `" in text)
    return names, set(terms(written[0]) if opens > is_command else ()), leading


def _parts(text: str, is_alone: bool) -> Iterator[Mention | str]:
    """Its identifiers and quantities, and the text between them."""
    start = 0
    # Among prose, "well-known" and "two-year" are words.
    names = [one for one in identifiers(text) if is_alone or not _HYPHENATED.fullmatch(one[0])]
    for found in (*names, None):
        between = text[start : found.start() if found else None]
        for part in split_quantities(between):
            if isinstance(part, str):
                yield part
            elif part.amount == 1 and not part.measure and "1" not in between:
                yield Mention("1", "word", value=part)  # "one of the first"
            else:
                yield Mention(part.written, "number", value=part)
        if found:
            start = found.end()
            yield Mention(found[0].strip("`"), "name", whole=True)


def _key(mention: Mention) -> str:
    if mention.value:
        key = mention.value.key
    elif mention.whole:
        key = identifier_key(mention.term)
    else:
        key = _without_ending(mention.term)
    return "¬" * mention.denied + key


def _without_ending(term: str) -> str:
    if term[0].isdigit() and "." in term:
        return term.rstrip("0").removesuffix(".")
    return stem(term) if term.isascii() else _CASE_ENDING.sub("", term)


@lru_cache(maxsize=2048)
def word_keys(text: str) -> tuple[str, ...]:
    """Its words in order, without endings. This is much quicker than `mentions`."""
    bare = with_plain_times(text).lower().replace(", ", " ").removesuffix(".")  # Fewer to look up.
    return tuple(chain.from_iterable(map(keys_of_word, bare.split())))


@lru_cache(maxsize=65536)
def keys_of_word(word: str) -> tuple[str, ...]:
    if word.strip(".,;:!?*").endswith(("n't", "n’t", "cannot")):
        return ("not",)
    return tuple(_without_ending(term) for term in _terms(word) if term not in _EMPTY_WORDS)


@lru_cache(maxsize=256)
def without_marks(text: str) -> str:
    return _NO_MENTION.sub(" ", text)


def _with_qualifiers(found: tuple[str, ...], names: set[str]) -> Iterator[str]:
    """West Virginia is not Virginia."""
    qualifier = ""
    for term, following in zip(found, [*found[1:], ""], strict=False):
        if following and (term == "vice" or (term in QUALIFIERS and {term, following} <= names)):
            qualifier += f"{term} "
        else:
            yield qualifier + term
            qualifier = ""


def _terms(text: str) -> tuple[str, ...]:
    return terms(text) if text.isascii() else tuple(_terms_in_any_script(text))


def _terms_in_any_script(text: str) -> Iterator[str]:
    start = 0
    for run in _OTHER_SCRIPTS.finditer(text):
        yield from terms(text[start : run.start()])
        start = run.end()
        if run[1]:
            for part in _PARTICLES.split(run[1]):
                yield from (part[i : i + 2] for i in range(max(len(part) - 1, bool(part))))
        elif run[2]:
            yield run[2]
    yield from terms(text[start:])


class Mentions:
    """All that some claims mention."""

    def __init__(self, claims: Iterable[str]) -> None:
        self.by_key: dict[str, Mention] = {}
        self._alike: dict[str, list[str]] = {}
        for claim in claims:
            for key, mention in mentions(claim).items():
                if self.by_key.setdefault(key, mention) is mention:
                    for group in _groups(mention):
                        self._alike.setdefault(group, []).append(key)

    def find(self, key: str, wanted: Mention) -> str | None:
        """The key of the same thing here, in this spelling or another."""
        if key in self.by_key:
            return key
        if wanted.kind == "word" and not wanted.opens:
            return None
        for group in _groups(wanted):
            for other in self._alike.get(group, [])[:_MOST_ALIKE]:
                if self.by_key[other].denied == wanted.denied and _same(wanted, self.by_key[other]):
                    return other
        # "state-of-the-art" is "state of the art", but "flask-json" is no part of "flask-json-api".
        parts = [stem(term) for term in terms(wanted.term)] if wanted.whole else []
        is_spaced = parts and wanted.term.replace("-", "").isalnum() and wanted.term[0] != "-"
        return parts[-1] if is_spaced and all(part in self.by_key for part in parts) else None

    def holds(self, wanted: Mention, as_said: bool = False) -> bool:
        return bool((self.find if as_said else self.has)(_key(wanted), wanted))

    def has(self, key: str, wanted: Mention) -> bool:
        """Whether it comes up at all, denied or not."""
        if self.find(key, wanted) or opposite(key) in self.by_key:
            return True
        return bool(wanted.value and self.find(key, wanted._replace(denied=not wanted.denied)))


@lru_cache(maxsize=4096)
def mentions_of(claim: str) -> Mentions:
    return Mentions([claim])


def _groups(mention: Mention) -> tuple[str, ...]:
    """What two spellings of one thing have in common."""
    if mention.value:
        amount = mention.value.amount % 12 if mention.measure in CLOCK else mention.value.amount
        rounded = f"{float(amount):.0e}" if amount >= _OFTEN_ROUNDED else str(amount)
        in_base_units = mention.value.key.partition("@")[0]
        return rounded, "°" if mention.measure in TEMPERATURES else in_base_units
    return () if mention.whole or len(mention.term) < _SHORTEST_MISSPELT else (mention.term[:2],)


def _same(ours: Mention, theirs: Mention) -> bool:
    if ours.value and theirs.value:
        same = same_quantity(ours.value, theirs.value)
        # 2.14 million bears out 2.1 million, but 3.14 may be another thing than 3.1.
        return ours.value.step > max(theirs.value.step, Fraction(1)) if same is None else same
    return same_term(ours.term, theirs.term)


def opposite(key: str) -> str:
    return key[1:] if key.startswith("¬") else "¬" + key


def as_written(mention: Mention, text: str) -> str:
    """The word as the text has it, for people to read."""
    word = mention.term
    if not mention.whole and not mention.value and word.isascii():
        written = _WORD.findall(text)
        word = " ".join(next((w for w in written if t in terms(w)), t) for t in word.split())
    return f"not {word}" if mention.denied else word
