"""Recognising people's names by their shape, whichever way round each is written."""

import re

from askagain.reading.text import LETTER, fold, word_set

PARTICLES = word_set(
    """al bin binti ben da dal das de del della den der di do dos du el la las le los ten ter ul van
    vom von vos y zu zur"""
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
_INITIALS = re.compile(r"(?:[^\W\d_]\.[ -]?|[^\W\d_]-){0,4}[^\W\d_]\.?")
_NAME_WORD = re.compile(rf"{LETTER}++(?:[-'’.‐‑]{LETTER}*+){{0,6}}")
_PREFIXED = re.compile(r"[a-z]{1,3}[-'’]?[A-Z]")
# Capitalised in titles and at the start of a sentence, yet in nobody's name.
_NEVER_NAMES = word_set(
    """about author authors certainly chapter committee conference edition editor editors for from
    group here however if i'd i'll i'm i've ieee acm inc institute international introduction is it
    its journal multiple none not note of okay organization please press proceedings published
    publisher publishers publishing reference society sorry sure team that the there these this
    unfortunately university unknown anonymous who using various volume with yes"""
)
_NOT_SURNAMES = word_set(
    "no none tbd lastname surname name names title book paper hello hi ok thanks answer example"
)


def is_initials(word: str) -> bool:
    return word.isupper() and bool(_INITIALS.fullmatch(word))


def is_name_word(word: str) -> bool:
    if not _NAME_WORD.fullmatch(word) or fold(word).rstrip(".") in _NEVER_NAMES:
        return False
    return not word[0].islower() or word in PARTICLES or bool(_PREFIXED.match(word))


def has_given_name(name: str) -> bool:
    """Whether an initial or a common given name shows that these words are someone's name."""
    parts = name.split()
    initial = any(
        is_initials(part) and "." in part and part not in ("U.S.", "A.I.") for part in parts
    )
    return initial or (bool(parts) and fold(parts[0]).split("-")[0].rstrip(",.") in GIVEN_NAMES)


def looks_like_names(text: str) -> bool:
    """Whether the text could be one or more names and nothing else."""
    names = re.split(r"[,;&]|\band\b|\bet al\b\.?", text)
    parts = [name.split() for name in names if name.strip(" .")]
    return bool(parts) and all(len(name) <= 5 and all(map(is_name_word, name)) for name in parts)


def surnames_in(names: str) -> list[str]:
    """Of a bare list of names."""
    groups = [
        [chunk for part in group.split(",") if (chunk := _name_words(part))]
        for group in re.split(r"[;&/]|\b(?:and|AND|And|with)\b", names)
    ]
    groups = [group for group in groups if group]
    if _ends_on_given_name(groups):
        groups[-1].pop()
    paired = len(groups) > 1 and all(len(group) % 2 == 0 for group in groups)
    found: list[str] = []
    for group in groups:
        if _is_given_then_surname(group):
            found += map(_surname, group[1::2])
            continue
        in_pairs = paired or _alternates(group)
        while group:
            name = group.pop(0)
            if group and _is_inverted(name, group[0], in_pairs, ";" in names and len(group) == 1):
                group.pop(0)
            found.append(_surname(name))
    return [surname for surname in found if surname and surname not in _NOT_SURNAMES]


def _ends_on_given_name(groups: list[list[list[str]]]) -> bool:
    """Whether a list of full names is cut off after the first word of its last."""
    *others, last = [name for group in groups for name in group] or [[]]
    full = bool(others) and all(len(name) > 1 and has_given_name(" ".join(name)) for name in others)
    return full and len(last) == 1 and has_given_name(last[0])


def _alternates(group: list[list[str]]) -> bool:
    """Whether a run of commas goes surname, given name, surname, given name."""
    if len(group) % 2 or any(len(set(name) - PARTICLES) > 1 for name in group[::2]):
        return False
    return any(has_given_name(" ".join(given)) for given in group[1::2])


def _is_given_then_surname(group: list[list[str]]) -> bool:
    """Whether commas have been put inside the names too: "Ada, Byron, Alan, Turing"."""
    given = [has_given_name(name[0]) for name in group]
    single = all(len(name) == 1 for name in group)
    return single and len(group) > 2 and given == [True, False] * (len(group) // 2)


def _name_words(part: str) -> list[str]:
    # "J.Smith" is two words.
    spaced = re.sub(r"\.+(?=[^\W\d_]{2}|$)", ". ", part)
    stripped = (word.strip("-–—'_`|[]!?\"”:0123456789") for word in spaced.split())
    return [word for word in stripped if word.strip(".")]


def _is_inverted(name: list[str], following: list[str], paired: bool, last_pair: bool) -> bool:
    """Whether two neighbours across a comma are one person, as in "Knuth, Donald E."."""
    if any(map(is_initials, name)):
        return False
    given = [word for word in following if not is_initials(word) and word not in PARTICLES]
    if len([word for word in name if fold(word) not in PARTICLES]) > 1:
        return not given or (paired and last_pair and len(given) == 1)
    if len(given) != 1:
        return not given or (paired and last_pair)
    return not is_initials(following[0]) and (paired or has_given_name(" ".join(following)))


def _surname(name: list[str]) -> str:
    kept = [word for word in name if not is_initials(word)]
    # Medical style puts the initials last and without stops: "Hinton GE".
    if len(kept) > 1 and re.fullmatch(r"[A-Z]{2,3}\.?", kept[-1]) and not kept[0].isupper():
        kept.pop()
    if not kept or len(kept) > 6 or kept[-1] in PARTICLES:
        return ""
    if is_initials(name[-1]) and len(kept) == 1 and "." in name[-1] and has_given_name(kept[0]):
        return ""  # Cut off before the surname: "David A."
    return fold(kept[-1]).strip(".'")
