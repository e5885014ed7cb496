"""Recognising people's names by their shape, whichever way round each is written."""

import re

from askagain.reading.text import LETTER, fold, word_set

PARTICLES = word_set(
    """al bin binti ben da dal das de del della den der di do dos du el la las le los ten ter ul van
    vom von vos y zu zur 't"""
)
# Model-written. It settles what shape cannot: "Knuth, Donald" is one person, "Aho, Ullman" two.
GIVEN_NAMES = word_set(
    """aaron abraham adam adrian ahmed alan albert alex alexander alfred ali alice amy ana andrea
    andreas andrew andy ann anna anne anthony antonio arthur barbara barry ben benjamin bernard
    betty bill billy bjarne bob bobby brad brian bruce bruno carl carlos carol catherine charles
    charlie charlotte chris christian christine christopher claude colin craig dan daniel daphne
    dave david deborah dennis diana diane dick don donald dorothy doug douglas ed eddie edgar edsger
    edward eleanor elizabeth ellen emily emma eric erich erik ernest eugene eva frances francis
    francois frank franklin franz fred frederick friedrich gary geoffrey george gerald giovanni
    giuseppe gordon grace greg gregory hal hans harold harry helen henri henry herbert herman howard
    hugh ian isaac ivan jack jacob jacques jakob james jan jane janet jason jean jeff jeffrey
    jennifer jeremy jerome jerry jessica jim jimmy joan joe johann johannes john johnny jon jonathan
    jorge jose joseph joshua juan judea judith judy julia julie jurgen karen karl kate katherine
    keith ken kenneth kent kevin klaus larry laura lawrence leo leonard leslie linda lisa louis
    ludwig luis marc marco margaret maria marie marilyn mario mark martha martin marvin mary matt
    matthew michael michel michelle miguel mike mohamed mohammad muhammad nancy nathan neil
    nicholas nick niklaus noam norman oliver oscar pablo pat patricia patrick paul pedro peter phil
    philip pierre rachel ralph raymond rebecca richard rick rob robert roberto robin roger ron
    ronald roy ruth ryan sally sam samuel sandra sara sarah scott sean sebastian sharon simon
    stanley stefan stephen steve steven stuart susan ted terry theodore thomas tim timothy tina tom
    tony trevor victor vincent vladimir walt walter warren wayne wei william wolfgang yann
    yoshua"""
)
NICKNAMES = {
    "abe": "abraham", "bill": "william", "billy": "william", "bob": "robert", "bobby": "robert",
    "dick": "richard", "jack": "john", "jim": "james", "jimmy": "james", "joe": "joseph",
    "mike": "michael", "ted": "edward", "teddy": "theodore", "tom": "thomas", "tony": "anthony",
}  # fmt: skip
# What a model writes when it knows no name.
STOCK_NAME = r"\b(?:(?:John|Jane)(?: \w\.?)? Doe|Doe, (?:John|Jane)|Jane Smith|Joe Bloggs)\b"
_NAME_WORD = re.compile(rf"{LETTER}++(?:[-'’.‐‑]{LETTER}*+){{0,6}}")
_GLUED_INITIAL = re.compile(r"\.(?=[^\W\d_]{2})")
_AND = re.compile(r"[;&]|\band\b|\bet al\b\.?")
_SUFFIXES = ("Jr", "Sr", "II", "III", "IV", "2nd", "3rd")
# Capitalised in titles and at the start of a sentence, yet in nobody's name.
_NEVER_NAMES = word_set(
    """about author authors certainly chapter committee conference edition editor editors for from
    group here however if i'd i'll i'm i've ieee acm inc institute international introduction is it
    its journal multiple new none not note of okay organization please press proceedings
    published publisher publishers publishing reference society sorry sure team that the there these
    this unfortunately university unknown anonymous who using various volume with yes"""
)
_NOT_SURNAMES = word_set(
    "no none tbd lastname surname name names title book paper hello hi ok thanks answer example"
)


def is_initials(word: str) -> bool:
    """As in "A.", "J.-P." and the medical journals' "JP"."""
    pieces = word.replace("-", ".").split(".")
    letters = "".join(pieces)
    dotted = word[:1].isupper() and max(map(len, pieces)) == 1
    return letters.isalpha() and (dotted or (len(letters) <= 4 and letters.isupper()))


def is_name_word(word: str) -> bool:
    if not _NAME_WORD.fullmatch(word) or fold(word).rstrip(".") in _NEVER_NAMES:
        return False
    return not word[0].islower() or word in PARTICLES or any(map(str.isupper, word[:5]))


def has_given_name(name: str) -> bool:
    """Whether an initial or a common given name shows that these words are someone's name."""
    parts = name.split()
    dotted = (part for part in parts if part[1:2] in (".", "-") and part not in ("U.S.", "A.I."))
    initial = any("." in part and part.isupper() and is_initials(part) for part in dotted)
    return initial or (bool(parts) and fold(parts[0]).split("-")[0].rstrip(",.") in GIVEN_NAMES)


def looks_like_names(text: str) -> bool:
    """Whether the text could be one or more names and nothing else."""
    names = _AND.sub(",", text).split(",")
    parts = [name.split() for name in names if name.strip(" .")]
    return bool(parts) and all(len(name) <= 5 and all(map(is_name_word, name)) for name in parts)


def is_full_name(name: str) -> bool:
    """Whether one person's name has both a given name, or an initial, and a surname."""
    surname, _, given = name.partition(", ")
    has_surname = _is_one_word(surname) if given else not is_initials(surname.rpartition(" ")[2])
    return " " in name and has_surname and has_given_name(given or name) and looks_like_names(name)


def surnames_in(names: str) -> list[str]:
    """Of a bare list of names."""
    longest = 2 if names.isupper() else 3  # More capitals than this are no initials.
    people = people_in(re.sub(rf"\b[A-Z]{{{longest + 1},}}\b", lambda word: word[0].title(), names))
    in_full = all(is_full_name(name) and "," not in name for name in people[:-1])
    if people[1:] and in_full and fold(people[-1]) in GIVEN_NAMES:
        people.pop()  # The reply was cut off.
    return [surname for surname in map(_surname, people) if surname]


def people_in(names: str) -> list[str]:
    """Each person of a bare list of names, as "Ada Byron" or as "Byron, Ada"."""
    split = ([part.strip() for part in group.split(",")] for group in _AND.split(names))
    groups = [parts for group in split if (parts := [part for part in group if part.strip(".")])]
    paired = len(groups) > 1 and all(len(group) % 2 == 0 for group in groups)
    people = []
    for group in groups:
        given = list(map(has_given_name, group))
        if group[2:] and given == [True, False] * (len(group) // 2) and " " not in "".join(group):
            group = group[1::2]  # "Ada, Byron, Alan, Turing"
        in_pairs = paired or _alternates(group)
        is_one = paired and ";" in names and len(group) == 2
        while group:
            name = group.pop(0)
            inverted = group and (is_one or _is_inverted(name, group[0], in_pairs))
            people.append(f"{name}, {group.pop(0)}" if inverted else name)
    return people


def split_name(name: str) -> tuple[list[str], str]:
    """One person's other names, and the last word of their surname as it is written."""
    parts = (
        [w for w in part.split() if w.rstrip(".") not in _SUFFIXES and any(map(str.isalpha, w))]
        for part in _GLUED_INITIAL.sub(". ", name).split(",")
    )
    words, *given = [part for part in parts if part] or [[""]]
    # Without a comma the surname comes last, unless initials do: "Hinton GE".
    last = -1 if given and not all(map(is_initials, given[0])) else _last_name_word(words)
    surname = words.pop(last)
    return [word for part in [*given, words] for word in part], surname.rstrip(".")


def _last_name_word(words: list[str]) -> int:
    if all(map(is_initials, words)):  # "LI X" or "X. LI"
        return max(range(len(words)), key=lambda place: len(words[place].replace(".", "")))
    return max(place for place, word in enumerate(words) if not is_initials(word))


def _surname(person: str) -> str:
    surname = split_name(person)[1]
    if person.endswith(".") and person.startswith(f"{surname} ") and has_given_name(surname):
        return ""  # Cut off before the surname: "David A."
    is_name = surname[1:] and "." not in surname and surname not in PARTICLES
    return fold(surname).strip("'") if is_name and surname.lower() not in _NOT_SURNAMES else ""


def _alternates(group: list[str]) -> bool:
    """Whether a run of commas goes surname, given name, surname, given name."""
    single = len(group) % 2 == 0 and all(map(_is_one_word, group[::2]))
    return single and any(map(has_given_name, group[1::2]))


def _is_inverted(name: str, following: str, in_pairs: bool) -> bool:
    """Whether two neighbours across a comma are one person, as in "Knuth, Donald E."."""
    given = _spelt_out(following)
    if any(map(is_initials, name.split()[1:])) or "." in name:
        return False
    if not given or not _is_one_word(name):
        return not given
    is_given = len(given) == 1 and not is_initials(following.split()[0])
    return is_given and (in_pairs or has_given_name(following))


def _is_one_word(surname: str) -> bool:
    return len(set(surname.lower().split()) - PARTICLES) < 2


def _spelt_out(name: str) -> list[str]:
    """The words of a name that are neither initials nor particles."""
    words = _GLUED_INITIAL.sub(". ", name).replace(",", " ").split()
    return [word for word in words if not is_initials(word) and word not in PARTICLES]
