"""Whether a short answer gives a key that is a name or a phrase."""

import re
from collections.abc import Sequence

from askagain.comparing.terms import QUALIFIERS, run_together, same_term, stem, stems, terms
from askagain.reading.people import GIVEN_NAMES, NICKNAMES, has_given_name, looks_like_names
from askagain.reading.text import in_title_case, word_set, words

# Words for a kind of thing or a rank: they can be left out, and name nothing by themselves.
TITLES = word_set(
    """captain doctor emperor general king lady lake lord madame mount planet pope president prince
    princess queen river saint senator sir"""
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
KINDS = frozenset(map(stem, _KIND_WORDS))
# A name beside where it is or what it is: "Hobart, Tasmania", "the rock band Queen".
_NAME = r"((?:[A-Z][\w.'-]* ?){1,4})"
_NAME_FIRST = re.compile(
    rf"(?:(?:in|at|the) )?{_NAME}(?:, (?:in )?[A-Z][^,\d&]+|(?<= )[a-z][a-z ]+)"
)
_NAME_LAST = re.compile(
    rf"[\w ]* (?!from|with|over|near|into)[a-z]{{3,}}(?<!the)(?<!and) (?:the )?{_NAME}"
)
_TWO_WORDS = re.compile(r"(?:(?i:an?|the) )?([^\W\d]+) ([^\W\d]+)")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
AND = re.compile(r",? (?:and|&) ")
_RELATION = re.compile(r"\b(?:to|into|than|before|after|then|over|per|by|beats?)\b|[<>→]")
_IN_ORDER = re.compile(r"\b(?:order|sequence|sort|rank|arrange|respectively)", re.I)


def gives(answer: str, key: str, question: str) -> bool | None:
    """None if they share no word, or if the answer has part of a key that is a description."""
    said, wanted = terms(answer), terms(key)
    if not said or not wanted:
        return None
    if said == wanted or run_together(said, wanted):
        return True
    has_signs = re.search(r"[\d+#♯♭]", answer + key)
    if not has_signs and run_together(words(answer), words(key.replace("&", "and"))):
        return True
    if len(answer) == 1 and not answer.isascii():  # One character of an unspaced key.
        return False
    if _abbreviates(answer, key) or _abbreviates(key, answer):
        return True
    asked = stems(question)
    extra = [term for term in said if not any(same_term(term, other) for other in wanted)]
    missing = [term for term in wanted if not any(same_term(term, other) for other in said)]
    if len(missing) == len(wanted):
        return None
    if missing:
        if _gives_enough(answer, key, question, missing, extra):
            return True
        if any(map(str.isdigit, missing)) and any(map(str.isdigit, extra)):
            return False
        is_description = (len(wanted) > 2 and not in_title_case(key)) or (
            len(said) > 3 and not (in_title_case(answer) or answer.isupper())
        )
        # Only lower-case words are missing: "class Cephalopoda".
        has_spare_words = not extra and all(term.isalpha() and term in key for term in missing)
        return None if is_description or has_spare_words else False
    if _is_rearranged(answer, key, question):
        return False
    return _adds_only_detail(said, wanted, extra, asked) and not _is_modifier(key, answer, asked)


def country_of(name: str) -> str | None:
    from askagain.reading.places import country_code  # Its table is slow to load.

    return country_code(name)


def _abbreviates(short: str, long: str) -> bool:
    letters = re.sub(r"^the |\.", "", short.strip())
    initials = ("".join(word[0] for word in found) for found in (terms(long), words(long)))
    return len(letters) > 2 and letters.isupper() and letters.lower() in initials


def _is_rearranged(answer: str, key: str, question: str) -> bool:
    """Whether the key's words come in another order or number, where that changes the sense."""
    wanted = [stem(term) for term in terms(key)]
    said = [stem(term) for term in terms(answer) if stem(term) in wanted]
    if said == wanted or set(said) != set(wanted) or len(wanted) < 2:
        return False
    if len(set(said)) == len(said) < len(wanted):
        return True
    if _IN_ORDER.search(question) or (_RELATION.search(key) and _RELATION.search(answer)):
        return True
    if AND.search(key) or AND.search(answer):
        return False
    is_sentence = len(wanted) > 2 and key.replace(" ", "").isalpha() and key[1:].islower()
    return all(len(term) == 1 or term.isdigit() for term in wanted) or (
        is_sentence and sorted(words(key)) == sorted(words(answer))
    )


def _adds_only_detail(
    said: Sequence[str], wanted: Sequence[str], extra: list[str], asked: set[str]
) -> bool:
    if not extra:
        return True
    if all(stem(term) in asked for term in wanted):
        # The key is among the question's words, so a reply that repeats the question holds it too.
        return len(extra) < 3 and not any(stem(t) in asked and stem(t) not in KINDS for t in extra)
    if extra == [said[-1]] and said[-1] in ("2", "3", "4") and wanted[0].isalpha():
        return extra[0] in asked  # A sequel, or another monarch.
    start = next(i for i, term in enumerate(said) if term not in extra)
    return not (start and said[start - 1] in QUALIFIERS and stem(said[start - 1]) not in asked)


def _is_modifier(key: str, answer: str, asked: set[str]) -> bool:
    """Whether the key's one word only opens the name of another thing, as in Paris Hilton."""
    pair = _TWO_WORDS.fullmatch(answer)
    if not pair or terms(pair[1]) != terms(key) or not terms(key)[0].isalpha():
        return False
    # A word of the question may follow the key ("international law"), unless the key is the noun.
    is_noun = key.startswith(("a ", "an "))
    if not (is_noun or pair[2].istitle()):
        return False
    telling = all(is_telling(term, set() if is_noun else asked) for term in terms(pair[2]))
    return telling and not country_of(pair[2])


def is_telling(term: str, asked: set[str]) -> bool:
    return stem(term) not in asked and stem(term) not in KINDS and term not in QUALIFIERS


def _gives_enough(
    answer: str, key: str, question: str, missing: list[str], extra: list[str]
) -> bool:
    """Whether part of a key will do: a surname, or a name without its kind or its place."""
    said, wanted = terms(answer), terms(key)
    asked = stems(question)
    given = [term for term in wanted if term not in missing]
    is_surname = said[-1] == wanted[-1] and has_given_name(key) and stem(said[-1]) not in asked
    if not is_surname and not any(is_telling(term, asked) for term in given):
        return False
    if AND.search(key):
        parts = [part for side in AND.split(key) for part in side.split(", ")]
        offered = re.split(r",? (?:and|&) |, |/", answer)[:10]
        return all(any(gives(one, part, question) for one in offered) for part in parts)
    name = _NAME_FIRST.fullmatch(key)
    named = tuple(term for term in said if term not in extra or stem(term) not in KINDS)
    if name and named == terms(name[1]) and (len(named) > 1 or "," in key):
        return True
    if (name := _NAME_LAST.fullmatch(key)) and said == terms(name[1]):
        return True
    if any(term in QUALIFIERS and stem(term) not in asked for term in missing):
        return False
    if any(stem(term) not in asked and stem(term) not in KINDS for term in extra):
        return is_same_person(said, wanted)
    needed = [term for term in missing if stem(term) not in asked and stem(term) not in KINDS]
    if not needed:
        # Lake Victoria is not Victoria Island, but Hubble is the Hubble telescope.
        lacks_surname = has_given_name(key) and wanted[-1] in missing and stem(wanted[-1]) in KINDS
        return not lacks_surname and all(stem(term) in asked for term in extra)
    if _YEAR.fullmatch(answer) and not _YEAR.search(key.replace(answer, "")):
        return not asked & {"date", "day", "month"}
    if any(term[0].isdigit() for term in needed):
        return False
    is_person = has_given_name(key) or 2 in (len(wanted), len(key.split())) or wanted[-1][-1] != "s"
    if wanted[-1] in given and is_person and looks_like_names(key):
        return True
    # A key that is a description has words to spare; a name or a title has none.
    described = all(re.search(rf"\b{re.escape(term)}", key) for term in needed)
    if any(term[0].isdigit() for term in given):
        return described
    return (described or key[1:].islower()) and len(given) > 1 and len(given) >= len(needed)


def is_same_person(said: Sequence[str], wanted: Sequence[str]) -> bool:
    """One surname with given names that fit: "J. Smith" and "Jon Smith" for "Jonathan Smith"."""
    if not same_term(said[-1], wanted[-1]) or not "".join([*said, *wanted]).isalpha():
        return False
    first, other = sorted((said[0], wanted[0]), key=len)
    if said[0] in wanted or wanted[0] in said:
        letters = {term for term in (*said, *wanted) if len(term) == 1}
        others = (term for term in wanted[1:-1] if term not in said)
        return said[0] in GIVEN_NAMES and all(term[0] in letters for term in others)
    if said[0] == "".join(term[0] for term in wanted[:-1]) or NICKNAMES.get(first) == other:
        return True
    if len(first) == 2 and first[0] == other[0] and not set(first) & set("aeiou"):
        return True  # J. K. and Joanne
    if first == other.replace("h", ""):  # Jon and John
        return True
    return (len(first) == 1 or first in GIVEN_NAMES) and other.isalpha() and other.startswith(first)
