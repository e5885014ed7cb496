"""How well a short answer gives a key that is a name or a phrase.

The two are lined up word by word, and the words that only one of them has decide.
"""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from askagain.comparing.terms import KINDS, QUALIFIERS, TITLES, same_term, stem, stems, terms
from askagain.reading.people import GIVEN_NAMES, NICKNAMES, has_given_name, looks_like_names
from askagain.reading.text import FILLERS, in_title_case, is_everyday, word_set, words


class Fit(IntEnum):
    OTHER = 0
    OPEN = 1  # They share no word, or the key is a description, which has many wordings.
    UNLIKELY = 2
    LIKELY = 3
    SAME = 4


class _Effect(NamedTuple):
    """Of further words on a name: how the fit is if the answer adds them, and if it lacks them."""

    adds: Fit
    lacks: Fit


_NONE = _Effect(Fit.SAME, Fit.SAME)  # Verdi, Giuseppe Verdi
_DESCRIBES = _Effect(Fit.SAME, Fit.OPEN)  # fusion, the fusion of hydrogen
_NAMES = _Effect(Fit.SAME, Fit.LIKELY)  # Grand, Grand Canyon
_FULLER = _Effect(Fit.LIKELY, Fit.LIKELY)  # John Adams, John Quincy Adams
_NARROWS = _Effect(Fit.LIKELY, Fit.OTHER)  # Apollo, Apollo 11
_QUALIFIES = _Effect(Fit.LIKELY, Fit.UNLIKELY)  # acid, citric acid
_RENAMES = _Effect(Fit.UNLIKELY, Fit.LIKELY)  # Napoleon Bonaparte, Louis Napoleon Bonaparte
_COMPOUND = _Effect(Fit.UNLIKELY, Fit.UNLIKELY)  # lion, sea lion; tiger, tiger shark
_ANOTHER = _Effect(Fit.OTHER, Fit.OTHER)  # Virginia, West Virginia

Stems = frozenset[str]

AND = re.compile(r",? (?:and|&) ")
_ASKS_WHO = re.compile(r"(?:^|[.,:] )\W*who|who\W*$", re.I)  # and not "an athlete who has"
_APART = re.compile(r", | in | ?\(")
_RELATIONS = word_set("to into than before after then over per by beat beats < > →")
_OF_ADJECTIVES = ("al", "ary", "ed", "ic", "ive", "ly", "ous")
_OF_A_WOMAN = ("a", "ia", "la", "le", "ine", "ette")  # Daniel is not short for Danielle.
_IN_ORDER = stems("order sequence sort rank arrange respectively")
_KNOWN_BY_ONE_NAME = word_set("dante elvis galileo michelangelo napoleon oprah rembrandt tycho")


def phrase_fit(answer: str, key: str, question: str) -> Fit:
    said, wanted = terms(answer), terms(key)
    if said and (said == wanted or _is_respelt(answer, key) or _is_respelt(key, answer)):
        return Fit.SAME
    extra, missing = _beyond(said, wanted), _beyond(wanted, said)
    if len(missing) == len(wanted):
        return Fit.OPEN
    asked = stems(question) - (Stems() if _ASKS_WHO.search(question) else {"who"})
    if not missing:
        if _is_rearranged(answer, key, question):
            return Fit.OTHER
        if (
            extra
            and wanted[1:]
            and said[-1] == wanted[0]
            and " ".join(answer.split()[-3:]).istitle()
        ):
            return Fit.LIKELY  # Ohio State University, for the University of Ohio
        return _effect(key, answer, extra, asked).adds if extra else Fit.SAME
    if AND.search(key):
        offered = AND.sub(", ", answer).replace("/", ", ").split(", ")[:10]
        parts = AND.sub(", ", key).split(", ")
        least = min(max(phrase_fit(one, part, question) for one in offered) for part in parts)
        is_list = all(part.count(" ") < 2 for part in parts)
        return least if least > Fit.OPEN else Fit.OTHER if is_list else _by_wording(answer, key)
    if not _telling(extra, asked):
        # Lake Victoria is not Victoria Island, but Dr. King is Martin Luther King.
        is_replaced = not _telling(missing, asked) or (said[-1] in extra and wanted[-1] in missing)
        is_other_kind = is_replaced and not asked.issuperset(map(stem, extra))
        return Fit.OTHER if is_other_kind else _effect(answer, key, missing, asked).lacks
    if _is_same_person(said, wanted):
        return Fit.SAME
    if ", " in answer and "," not in key:
        return max(_by_wording(answer, key), phrase_fit(answer.partition(", ")[0], key, question))
    if any(map(str.isdigit, missing)) and any(map(str.isdigit, extra)):
        return Fit.OTHER
    return _by_wording(answer, key)


def _beyond(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [term for term in ours if not any(same_term(term, other) for other in theirs)]


def _telling(found: Sequence[str], asked: Stems) -> list[str]:
    """Without the question's words, and those for a kind of thing."""
    return [term for term in found if stem(term) not in asked and stem(term) not in KINDS]


def _by_wording(answer: str, key: str) -> Fit:
    """A name with another word in it is another name. A description may be the same."""
    is_described = (len(terms(key)) > 2 and not in_title_case(key)) or (
        len(terms(answer)) > 3 and not (in_title_case(answer) or answer.isupper())
    )
    return Fit.OPEN if is_described else Fit.OTHER


def _effect(short: str, long: str, added: list[str], asked: Stems) -> _Effect:
    """What the words that `long` has beyond `short` make of it."""
    whole = terms(long)
    kept = [term for term in whole if term not in added]
    telling, start = _telling(added, asked), whole.index(kept[0])
    is_echo = asked.issuperset(map(stem, kept)) and _telling(added, Stems()) != telling
    if is_echo or (start and whole[start - 1] in QUALIFIERS & {*telling}):
        return _ANOTHER
    first, *later = parts = _APART.split(long)
    for part in parts if later and _telling(terms(first), asked) and not AND.search(long) else ():
        if set(kept) <= set(terms(part)):
            beside = [term for term in added if term in terms(part)]
            effect = _effect(short, part, beside, asked) if beside else _NONE
            is_placed = part is first and not later[1:] and part.istitle()  # Hobart, Tasmania
            is_placed = is_placed and not is_everyday(part.lower())  # Death in Venice
            return effect if is_placed else effect._replace(lacks=min(effect.lacks, Fit.UNLIKELY))
    if any(term[0].isdigit() for term in telling):
        is_sequel = added == [whole[-1]] and added[0] in ("2", "3", "4") and kept[0].isalpha()
        return _ANOTHER if is_sequel else _NARROWS
    return _of_names(short, long, kept, added, asked) or _of_words(long, kept, added, asked)


def _of_names(
    short: str, long: str, kept: list[str], added: list[str], asked: Stems
) -> _Effect | None:
    """None unless what is added is part of one name with the rest."""
    whole, is_asked_who = terms(long), "who" in asked
    is_person = has_given_name(long) or (is_asked_who and long.islower() and len(whole) < 4)
    if not looks_like_names(long.title() if is_person else long.removeprefix("the ")):
        return None
    if (country := _country_of(short)) and country != (other := _country_of(long)):
        if other:
            return _ANOTHER
        if not is_person and stem(whole[-1]) in KINDS - asked:
            return _RENAMES  # Mexico City
    if AND.search(long):
        return _NARROWS
    if is_person and whole[0] not in added and whole[-1] not in added:
        return _FULLER if len(whole) == 3 and len(added[0]) > 1 else _NONE
    if kept[1:] and added == [whole[0]] and whole[0] in GIVEN_NAMES:
        return _RENAMES
    is_tagged = added == [whole[-1]] and long.split()[-1][1:].isupper() and not long.isupper()
    if kept[0] in _KNOWN_BY_ONE_NAME or is_tagged:  # Arsenal F.C.
        return _NONE
    if is_person:
        *given, surname = (term for term in whole if term != "junior")
        return _NARROWS if surname in added and len(given) < 3 else _NONE
    if not _telling(added, asked):
        return None
    if not _telling(kept, asked):
        return _NARROWS
    if whole[-1] not in added:
        return _NONE if short[:1].isupper() or long.islower() or is_asked_who else None
    if _country_of(" ".join(added)):  # Lima Peru
        return _DESCRIBES
    return _COMPOUND if len(whole) == 2 and not is_asked_who else _NARROWS


def _of_words(long: str, kept: list[str], added: list[str], asked: Stems) -> _Effect:
    whole, telling = terms(long), _telling(added, asked)
    written = {term: word for word in long.split() for term in terms(word)}
    is_name = all(not written.get(term, term).islower() for term in kept)
    is_described = is_name and all(written.get(term, "").islower() for term in added)
    *_, opener, modifier, head = "a", "a", *long.lower().split()
    new = _beyond(added, list(asked))
    is_pair, is_asked = opener in FILLERS and modifier in new and [head] == kept, not new
    if is_pair and not (is_described or head.isdigit()) and modifier not in TITLES:
        return _QUALIFIES if modifier.endswith(_OF_ADJECTIVES) else _COMPOUND
    if not telling or is_asked:
        # The Aegean is the Aegean Sea, but not all that is grand is a canyon.
        is_bare = not is_asked and not kept[1:] and kept[0] == whole[0] and is_everyday(kept[0])
        return _NAMES if is_bare else _NONE
    if words(long)[-2:] == [*kept, *added] == list(whole) and not is_name:
        return _COMPOUND
    # "The rock band Queen" is Queen, but the son of Zeus is not Zeus.
    if is_name and (f"{kept[-1]}s" in words(long) or f" of {written.get(kept[0])}" in long):
        return _COMPOUND
    if is_described and (whole[-1] in kept or len(kept) > 1 or kept[0][0].isdigit()):
        return _NONE
    return _DESCRIBES if _telling(kept, asked) or not in_title_case(long) else _NARROWS


def _country_of(name: str) -> str | None:
    from askagain.reading.places import country_code  # Its table is slow to load.

    return country_code(name)


def _is_respelt(short: str, long: str) -> bool:
    """Without its spaces, as NEWZEALAND is, or as its initials."""
    spellings, joined = (terms(long), words(long.replace("&", "and"))), "".join(terms(short))
    initials = ("".join(word[0] for word in found) for found in spellings)
    is_acronym = short.rpartition(" ")[2].isupper() and joined in initials
    if len(joined) < 3 or not (is_acronym or joined in map("".join, spellings)):
        return False
    return {*"+#♯♭"}.isdisjoint(short + long) and not joined.isdigit()


def _is_rearranged(answer: str, key: str, question: str) -> bool:
    """Whether the key's words come in another order or number, where that changes the sense."""
    wanted = [stem(term) for term in terms(key)]
    said = [stem(term) for term in terms(answer) if stem(term) in wanted]
    if said == wanted or set(said) != set(wanted) or len(wanted) < 2:
        return False
    relates = all(_RELATIONS & {*words(text), *text.split()} for text in (answer, key))
    if len(said) < len(wanted) or relates or _IN_ORDER & stems(question):
        return True
    is_sentence = wanted[2:] and key[1:].islower() and sorted(words(key)) == sorted(words(answer))
    is_series = all(len(term) == 1 or term.isdigit() for term in wanted)
    return bool(is_series or is_sentence) and not AND.search(f"{key} {answer}")


def _is_same_person(said: Sequence[str], wanted: Sequence[str]) -> bool:
    """One surname with given names that fit: "J. Smith" and "Jon Smith" for "Jonathan Smith"."""
    if not same_term(said[-1], wanted[-1]) or not "".join([*said, *wanted]).isalpha():
        return False
    if said[0] in wanted or wanted[0] in said:
        middle = zip(_beyond(said, wanted), _beyond(wanted, said), strict=False)
        return said[0] in GIVEN_NAMES and all(is_short_for(*pair) for pair in middle)
    return said[0] == "".join(term[0] for term in wanted[:-1]) or is_short_for(said[0], wanted[0])


def is_short_for(a: str, b: str) -> bool:
    """Whether one given name is the other's initial, nickname or beginning."""
    short, full = sorted((a, b), key=len)
    is_initials = short.isalpha() and len(short) <= (1 if set(short) & set("aeiou") else 3)
    begins = full.replace("h", "").startswith(short.replace("h", ""))
    begins = begins and full[len(short) :] not in _OF_A_WOMAN
    is_cut = begins and (short in GIVEN_NAMES or 2 < len(short) < len(full) - 2)
    return is_cut or NICKNAMES.get(short) == full or (is_initials and short[0] == full[0])
