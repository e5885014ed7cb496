"""Whether a reply gives the key's answer, and whether two short answers are the same."""

import re
from collections.abc import Iterator, Sequence

from askagain.comparing.terms import run_together, same_term, stem, terms
from askagain.comparing.values import same_value
from askagain.reading.answers import read_answer
from askagain.reading.people import (
    GIVEN_NAMES,
    KNOWN_BY_GIVEN_NAME,
    NICKNAMES,
    has_given_name,
    looks_like_names,
)
from askagain.reading.places import country_code
from askagain.reading.text import word_set, words

_MAX_ANSWER = 400
# Words for a kind of thing or a rank: they can be left out, and name nothing by themselves.
_KIND_WORDS = word_set(
    """act age airline airlines airport amendment army association award band battle bay book
    branch bridge building canal canyon captain cathedral channel church city cloud club college
    company corporation country county day department desert disease doctor dynasty effect
    emperor empire era family festival film force game general gland group gulf hotel house inc
    island junior king kingdom lady lake language league lord madame magazine meter mile model mount
    mountain movie museum music national ocean palace park party peninsula people percent period
    planet pope president prince princess prize province queen region republic revolution river
    saint school sea season senator series show sir space state station strait street syndrome
    system team telescope theory tower treaty tree tribe union university valley war year"""
)
_KINDS = frozenset(map(stem, _KIND_WORDS))
_ALSO_SURNAMES = word_set("bay church day king lake lord pope prince street")
# Words that make another thing of a name: Virginia is not West Virginia.
_QUALIFIERS = word_set(
    "north south east west northern southern eastern western new vice anti non great upper lower "
    "equatorial grand"
)
_MONTHS = word_set(
    "january february march april may june july august september october november december"
)
_BRACKETS = re.compile(r"\(([^()]*)\)")
_ONE_OF = re.compile(r"\((?:\d|one|two|any) of\b[^()]*\)", re.I)
_ALSO_ACCEPTED = re.compile(r"(?:or|also|accept(?:ed)?|a\.?k\.?a\.?)\b(?: accept\w*)?:? ", re.I)
_ALTERNATIVE = re.compile(r",? or |(?<=[^\W\d]{3})/(?=[^\W\d]{3})| / ")
_NICKNAME = re.compile(r'(?<=\w) "\w+" (?=[A-Z])')
# A name, and then where it is or what is said of it: "Hobart, Tasmania", "Lake Erie to the west".
_NAME_FIRST = re.compile(r"((?:[A-Z][\w.'-]* ?){1,4})(?:, [A-Z][^,\d&]+|(?<= )[a-z][a-z ]+)")
_BARE_LIST = re.compile(r"(?:[^\W\d]+, ){3,}[^\W\d]+")
_TWO_WORDS = re.compile(r"(?:(?i:an?|the) )?([^\W\d]+) ([^\W\d]+)")
_OPTIONAL_START = re.compile(r"(?:the )?\(([A-Z][^()]{0,60})\) ([A-Z]\w+)")
_JUNIOR = re.compile(r",? Jr\.?$")
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{3}|And)(?=[A-Z][a-z])")
_AND = re.compile(r",? (?:and|&) ")


def is_correct(reply: str, gold: Sequence[str], question: str) -> bool:
    """Whether the reply gives any of the key's answers."""
    keys = [gold] if isinstance(gold, str) else gold
    # A key such as "Sorry!" or "What Is Love" would otherwise be read as the model's own talk.
    if len(reply) < _MAX_ANSWER and reply.strip() and reply.strip() in keys:
        return True
    answer = read_answer(reply, question)
    if answer is None:
        return False
    answer = answer[:_MAX_ANSWER]
    keys = [key[:_MAX_ANSWER] for key in keys if not _names_a_namesake(answer, key, question)]
    forms = [form for key in keys for form in _forms(key) if terms(form)]
    if any(_is_same_spelling(answer, form) for form in forms):
        return True
    if " " not in answer and _RUN_TOGETHER.search(answer):  # "LewisAndClark"
        answer = _RUN_TOGETHER.sub(" ", answer)
    # "Oslo or Bergen" is right only if both are.
    guesses = _BRACKETS.sub("", answer).split(" or ") if " or " in answer else [answer]
    if _BARE_LIST.fullmatch(answer) and all(len(terms(form)) < 3 for form in forms):
        guesses = answer.split(", ")
    return all(any(_gives(guess, form, question) for form in forms) for guess in guesses)


def same_short_answer(a: str, b: str) -> bool:
    """Whether either of two answers, already read, would be right with the other as the key."""
    a, b = a[:_MAX_ANSWER], b[:_MAX_ANSWER]
    if (same := same_value(a, b)) is not None:
        return same
    return a == b or _gives(a, b, "") or _gives(b, a, "")


def _names_a_namesake(answer: str, key: str, question: str) -> bool:
    """A key's optional part may be left out, not replaced: Eleanor for "(Theodore) Roosevelt"."""
    optional = _OPTIONAL_START.match(key)
    instead = optional and re.search(rf"([A-Z]\w+) {re.escape(optional[2])}", answer)
    if not optional or not instead or _gives(answer, " ".join(optional.groups()), question):
        return False
    known = {stem(term) for term in terms(f"{question} {key}")}
    return all(_is_telling(term, known) for term in terms(instead[1])) and instead[1] != "The"


def _is_same_spelling(answer: str, key: str) -> bool:
    if terms(answer) == terms(key):
        return True
    letters = "".join(words(key))
    return letters.isalpha() and len(letters) > 3 and letters == "".join(words(answer))


def _forms(key: str) -> Iterator[str]:
    """The ways to give a key that is written as quizzes write them: "(Joe) Lieberman", "A or B"."""
    key = key.replace("\\", "").replace("\xa0", " ")
    one_of = bool(_ONE_OF.search(key))
    key = _JUNIOR.sub("", _ONE_OF.sub("", key).strip())
    bare = " ".join(_BRACKETS.sub(" ", key).split())
    yield bare
    if _NICKNAME.search(bare):
        yield _NICKNAME.sub(" ", bare)
    if key.startswith("(") or not key.endswith(")"):
        yield key.replace("(", "").replace(")", "")
    for aside in _BRACKETS.findall(key):
        if accepted := _ALSO_ACCEPTED.match(aside):
            yield from _ALTERNATIVE.split(aside[accepted.end() :])
        elif aside.endswith((" accepted", " acceptable")):
            yield from _ALTERNATIVE.split(aside.rpartition(" ")[0].removesuffix(" also"))
        elif aside.isdigit() or _is_acronym(bare, aside) or _is_acronym(aside, bare):
            yield aside
    if one_of or (_ALTERNATIVE.search(bare) and not bare.startswith('"')):
        for alternative in _ALTERNATIVE.split(bare):
            yield from re.split(r", | & | and " if one_of else ", ", alternative)


def _is_acronym(short: str, long: str) -> bool:
    """Looser than `_abbreviates`, for a pair that the key itself sets side by side."""
    short = short.removeprefix("the ")
    return len(short) > 1 and short.isupper() and "".join(terms(long)).startswith(short[0].lower())


def _abbreviates(short: str, long: str) -> bool:
    letters = re.sub(r"^the |\.", "", short.strip())
    initials = ("".join(word[0] for word in found) for found in (terms(long), words(long)))
    return len(letters) > 1 and letters.isupper() and letters.lower() in initials


def _gives(answer: str, key: str, question: str) -> bool:
    said, wanted = terms(answer), terms(key)
    if not said or not wanted:
        return False
    if run_together("".join(said), wanted) or said == wanted:
        return True
    if (len(wanted) > 2 and _abbreviates(answer, key)) or (
        len(said) > 2 and _abbreviates(key, answer)
    ):
        return True
    asked = {stem(term) for term in terms(question)}
    extra = [term for term in said if not any(same_term(term, other) for other in wanted)]
    missing = [term for term in wanted if not any(same_term(term, other) for other in said)]
    if _is_famous_given_name(said, wanted) or _is_famous_given_name(wanted, said):
        return True
    if not missing:
        return _adds_only_detail(said, wanted, extra, asked) and not _is_modifier(
            key, answer, asked
        )
    shared = [term for term in wanted if term not in missing]
    is_surname = said[-1] == wanted[-1] and has_given_name(key) and stem(said[-1]) not in asked
    if not is_surname and not any(_is_telling(term, asked) for term in shared):
        return False
    if _AND.search(key):
        return _gives_every_part(answer, key, question)
    name = _NAME_FIRST.fullmatch(key)
    if name and said == terms(name[1]) and (len(said) > 1 or "," in key):
        return True
    if any(term in _QUALIFIERS and stem(term) not in asked for term in missing):
        return False
    if any(stem(term) not in asked and stem(term) not in _KINDS for term in extra):
        return _is_same_person(said, wanted, missing, extra)
    return _is_short_form(key, wanted, missing, extra, asked)


def _adds_only_detail(
    said: Sequence[str], wanted: Sequence[str], extra: list[str], asked: set[str]
) -> bool:
    if not extra:
        return True
    if all(stem(term) in asked for term in wanted):
        # The key is among the question's words, so a reply that repeats the question holds it too.
        return len(extra) < 3 and not any(stem(t) in asked and stem(t) not in _KINDS for t in extra)
    if (
        len(extra) == 1
        and said[-1] in ("2", "3", "4")
        and said[-1] in extra
        and wanted[0].isalpha()
    ):
        return extra[0] in asked  # A sequel, or another monarch.
    start = next(i for i, term in enumerate(said) if term not in extra)
    return not (start and said[start - 1] in _QUALIFIERS and stem(said[start - 1]) not in asked)


def _is_famous_given_name(short: Sequence[str], full: Sequence[str]) -> bool:
    surname = KNOWN_BY_GIVEN_NAME.get(full[0], "")
    return (
        bool(surname) and len(short) == 1 and short[0] == full[0] and same_term(full[-1], surname)
    )


def _is_modifier(key: str, answer: str, asked: set[str]) -> bool:
    """Whether the key's one word only opens the name of another thing, as in Paris Hilton."""
    pair = _TWO_WORDS.fullmatch(answer)
    if not pair or terms(pair[1]) != terms(key) or not terms(key)[0].isalpha():
        return False
    # A word of the question may follow the key ("international law"), unless the key is the noun.
    is_noun = key.startswith(("a ", "an "))
    if not (is_noun or pair[2].istitle()) or country_code(pair[2]):
        return False
    return all(_is_telling(term, set() if is_noun else asked) for term in terms(pair[2]))


def _is_telling(term: str, asked: set[str]) -> bool:
    return stem(term) not in asked and stem(term) not in _KINDS and term not in _QUALIFIERS


def _gives_every_part(answer: str, key: str, question: str) -> bool:
    parts = [part for side in _AND.split(key) for part in side.split(", ")]
    given = re.split(r",? (?:and|&) |, |/", answer)[:10]
    return all(any(_gives(one, part, question) for one in given) for part in parts)


def _is_same_person(
    said: Sequence[str], wanted: Sequence[str], missing: list[str], extra: list[str]
) -> bool:
    """One surname with given names that fit: "J. Smith" and "Jon Smith" for "Jonathan Smith"."""
    if not same_term(said[-1], wanted[-1]) or not said[-1].isalpha():
        return False
    first, other = sorted((said[0], wanted[0]), key=len)
    if said[0] in wanted or wanted[0] in said:
        letters = {term[0] for term in (*missing, *extra) if len(term) == 1 and term.isalpha()}
        return (
            all(term[0] in letters or term == wanted[0] for term in missing)
            and said[0] in GIVEN_NAMES
        )
    initials = "".join(term[0] for term in wanted[:-1])
    named = len(first) == 1 or first in GIVEN_NAMES
    if extra == [initials] or NICKNAMES.get(first) == other:
        return True
    return named and first.isalpha() and other.startswith(first)


def _is_short_form(
    key: str, wanted: Sequence[str], missing: list[str], extra: list[str], asked: set[str]
) -> bool:
    needed = [term for term in missing if stem(term) not in asked and stem(term) not in _KINDS]
    if has_given_name(key) and wanted[-1] in missing and wanted[-1] in _ALSO_SURNAMES:
        return False
    if not needed:
        # Lake Victoria is not Victoria Island, but Hubble is the Hubble telescope.
        return not any(stem(term) not in asked for term in extra)
    given = [term for term in wanted if term not in missing]
    if _MONTHS.intersection(wanted) and any(term.isdigit() for term in wanted):
        # A year answers "when", but not "on what date".
        has_year = any(len(term) == 4 and term.isdigit() for term in given)
        return has_year and not asked & {"date", "day", "month"}
    if any(term[0].isdigit() for term in needed):
        return False
    is_person = (
        has_given_name(key)
        or len(wanted) == 2
        or key.count(" ") == 1
        or not wanted[-1].endswith("s")
    )
    if wanted[-1] in given and is_person and looks_like_names(key):
        return True  # A surname alone.
    # A key that is a description has words to spare; a name or a title has none.
    described = all(re.search(rf"\b{re.escape(term)}", key) for term in needed)
    if any(term[0].isdigit() for term in given):
        return described
    return (described or key[1:].islower()) and len(given) > 1 and len(given) >= len(needed)
