"""Turning a short answer into terms that can be compared: stems, and numbers as digits."""

import re
from collections.abc import Callable
from functools import lru_cache

from rapidfuzz.distance import OSA, Postfix

from askagain.comparing.number_words import TENS, with_digits
from askagain.reading.text import FILLERS, WORD, english_words, fold, word_set

_YEAR = "january february march april may june july august september october november december"
MONTHS = _YEAR.split()
DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii"
_ALIASES = (
    {numeral: str(n) for n, numeral in enumerate(_ROMAN.split(), 1)}
    | {f"{word[:-1]}ies": f"{n}s" for word, n in TENS.items()}
    | {"st": "saint", "mt": "mount", "ft": "fort", "dr": "doctor", "jr": "junior"}
    | {month[:3]: month for month in MONTHS}
    | {"sept": "september", "km": "kilometer", "grey": "gray", "teeth": "tooth"}
    | {"feet": "foot", "mice": "mouse", "geese": "goose", "men": "man", "women": "woman"}
    | {"children": "child", "ww1": "world war 1", "ww2": "world war 2", "wwi": "world war 1"}
    | {"wwii": "world war 2", "usa": "united states", "us": "united states", "uk": "united kingdom"}
    | {"nyc": "new york city", "ussr": "soviet union", "bce": "bc", "aluminium": "aluminum"}
)
# Words that make another thing of a name: Virginia is not West Virginia.
QUALIFIERS = word_set(
    "north south east west northern southern eastern western new vice anti non great upper lower "
    "equatorial grand"
)
# Words for a kind of thing or a rank: they can be left out, and name nothing by themselves.
TITLES = word_set(
    """admiral captain doctor emperor general king lady lake lord madame mount planet pope
    president prince princess queen river saint senator sir"""
)
_KIND_WORDS = TITLES | word_set(
    """act age airline airlines airport amendment army association award band battle bay book
    branch bridge building canal canyon cathedral channel church city cloud club college company
    corporation country county day department desert disease dynasty effect empire era family
    festival film force game gland group gulf hotel house inc island junior kingdom language league
    magazine meter mile model mountain movie museum music national ocean palace park party peninsula
    people percent period prize province region republic revolution school sea season series show
    space state station strait street syndrome system team telescope theory tower treaty tree tribe
    union university valley war year"""
)
_TERM = re.compile(rf"(?<![\w-])-\d+(?:\.\d+)?|\d+(?:[./]\d+)+|{WORD}(?:\+\+|#)?")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and Korean joins on its endings.
_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
UNSPACED = re.compile(f"[{_SCRIPTS}]+")
_PLAIN = re.compile(r"[A-Za-z ,:;!?()*\"-]*\.?")
# A note, and not "a flat stone".
_ACCIDENTAL = re.compile(r"\b([a-g])(?:(♯|(?<!a)[ -]sharp\b)|♭|(?<!a)[ -]flat\b)")
_DOTTED = re.compile(r"\b(?:[a-z]\. ?){1,5}[a-z]\b\.?")
_HEARD = str.maketrans("yc", "ik", "h")
_DERIVED = re.compile(r"(?<=a)(?:tions?|tive|ture|cy|te)$")


def respelling(*rules: tuple[str, str]) -> Callable[[str], str]:
    """A function that replaces each pattern with its plain form, one after the other."""
    compiled = [(re.compile(pattern), plain) for pattern, plain in rules]

    def respell(text: str) -> str:
        for pattern, plain in compiled:
            text = pattern.sub(plain, text) if pattern.search(text) else text  # which is quicker
        return text

    return respell


# Plurals and the forms of verbs, then British spellings. Porter's stemmer would go on to make
# "organic" an "organ". Looking behind last is quicker.
_without_endings = respelling(
    (r"ie(?:[sd]$(?<=.{5})|$(?<=.{6})|$(?<=vie))", "y"),
    (r"es$(?:(?<=xes)|(?<=...[so]es)|(?<=[cs]hes)|(?<=^(?:bu|ga)ses))|s$(?<![su]s)", ""),
    (r"^([^aeiou]*[aeiouy][^aeiouwxy])(?:ed|ing)$", r"\1e"),  # voted, making
    (r"^([^aeiou]*[aeiouy].+?)(?:(?<=([bgmnpt]))\2)?(?:ed|ing)$", r"\1"),  # asked, stopping
    (r"re$(?<=..[bght]re)", "er"),
    (r"ve?$(?:(?<=[la]ve)|(?<=[la]v))|ph(?<=sulph)", "f"),
    (r"[ao]e(?<=...)(?=...)", "e"),
    (r"our$(?<=.{6})", "or"),
    (r"se?$(?:(?<=...ise)|(?<=...is))", "z"),
    (r"e$(?<=.{5})|[lr]$(?<=....(?:ll|rr))", ""),
)


@lru_cache(maxsize=32768)
def terms(text: str) -> tuple[str, ...]:
    """The words that carry meaning, or every word if all are fillers ("It", "The The")."""
    if _PLAIN.fullmatch(text) and "sharp" not in (lower := text.lower()) and "flat" not in lower:
        text = lower  # Most texts need none of the other steps.
    else:
        text = re.sub(
            r"(?<=\d),(?=\d{3}\b)|'s\b(?<!\d's)|'", "", fold(text).replace("in' ", "ing ")
        )
        text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text.replace("%", " percent"))
        text = _DOTTED.sub(lambda letters: re.sub(r"[. ]", "", letters[0]) + " ", text)
        text = UNSPACED.sub(r" \g<0> ", text)
        text = _ACCIDENTAL.sub(lambda note: note[1] + ("#" if note[2] else "b"), text)
    found = _TERM.findall(with_digits(text))
    if not _ALIASES.keys().isdisjoint(found):
        found = [term for word in found for term in _ALIASES.get(word, word).split()]
    # The last letter of "Model A" or "vitamin A" is no article.
    kept = [w for i, w in enumerate(found, 1) if w not in FILLERS or (w == "a" and i == len(found))]
    return tuple(kept or found)


@lru_cache(maxsize=65536)
def stem(term: str) -> str:
    return _without_endings(term) if len(term) > 3 and term.isalpha() else term


KINDS = frozenset(map(stem, _KIND_WORDS))


@lru_cache(maxsize=1024)
def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, terms(text)))


@lru_cache(maxsize=16384)
def same_term(a: str, b: str) -> bool:
    """Equal but for an ending or a spelling; Iceland is not Ireland, nor fusion fission."""
    if stem(a) == stem(b):
        return True
    if not (a.isascii() or b.isascii()) and UNSPACED.search(a) and UNSPACED.search(b):
        short, long = sorted((a, b), key=len)
        before, found, _ = long.partition(short)
        # 十三 is not 三.
        if len(short) == 1 and len(long) < 3:
            return False  # 北 is not 北京.
        return bool(found) and not (before and before[-1].isnumeric() and short[0].isnumeric())
    if a[0] != b[0] or not (a.isalpha() and b.isalpha()):
        return a.endswith("0s") and {a, b} == {a[-3:], "19" + a[-3:]}  # "the '50s"
    if _is_adjective_of(a, b) or _is_adjective_of(b, a):
        return True
    return min(len(a), len(b)) > 5 and _is_respelling(min(a, b), max(a, b))


def _is_adjective_of(word: str, name: str) -> bool:
    """African, Spanish and Japanese, but not Nigerian, which is of Nigeria and not of Niger."""
    if word.endswith("ish") and name.endswith(("land", "ain")):
        return word[:3] == name[:3]
    ending = word[len(name) :].removesuffix("s") if word.startswith(name) else ""
    return len(name) > 4 and ending == {"a": "n", "e": "an"}.get(name[-1], "ese")


def _is_respelling(a: str, b: str) -> bool:
    shorter = min(len(a), len(b))
    if shorter > 7 and _DERIVED.sub("", a) == _DERIVED.sub("", b):
        return True
    first, second = _as_heard(a), _as_heard(b)
    if first == second and shorter > 9:
        return True
    distance = OSA.distance(first, second, score_cutoff=2)
    if first[-3:] != second[-3:] or distance > 1 + (shorter > 8):
        return False
    consonants = {re.sub("[aeiou]", "", term) for term in (first, second)}
    if len(consonants) > 1 and (shorter < 8 or distance > 1):
        return False
    # A misspelling is no word. Nor does it put another prefix on one: micro- and macro-.
    ending = a[len(a) - Postfix.similarity(a, b) :]
    prefixed = any(ending[at:] in english_words() for at in range(len(ending) - 6))
    prefixed = prefixed and shorter > 10 and sorted(a) != sorted(b)
    return not prefixed and not (a in english_words() and b in english_words())


def _as_heard(term: str) -> str:
    """Without the letters that transliterations differ in."""
    return re.sub(r"(.)\1", r"\1", term.replace("ph", "f").replace("ye", "e").translate(_HEARD))
