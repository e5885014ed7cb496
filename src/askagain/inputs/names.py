"""Taking apart a list of authors, as citations and catalogue files write it."""

import re

from askagain.comparing.authorship import is_initials, is_particle, is_suffix

_NO_NAME = re.compile(
    r"\bet\.? al\b\.?|\band others\b|\. ?\. ?\.|…|\((?:[Ee]ds?|[Ee]ditors?)\.?\)"
    r"|, (?:[Ee]ds?\b\.?(?=$|,)|[Ee]ditors?(?=$|[.,]))|(?<= )\d{4}(?=$|[,;.]| and | & | \w)"
)
# Reference managers take "Jr." for the surname, which leaves nobody to look for.
_LOST_SURNAME = re.compile(
    r"(?:^|(?<=[.A-Z], )|(?<=& )|(?<=and ))"
    r"(?:(?:Jr\.?|III?),? (?:[A-Z]\.? ?){1,4}|(?:[A-Z]\. ?){1,4}(?:Jr\.?|III?))(?=,|$| ?and | ?& )"
)
_AND = re.compile(r"(?:^|\s)(?:and|AND|&)\s")
_SEPARATOR = re.compile("[;|]")


def split_names(text: str) -> tuple[str, ...]:
    """Each person as written: "Byron, A., & Turing, A. M." gives two."""
    text = _NO_NAME.sub(" ", _LOST_SURNAME.sub(" ", text))
    split = _SEPARATOR.split if _SEPARATOR.search(text) else _between_commas
    people = [person for group in _AND.split(text) for person in split(group)]
    tidy = (" ".join(person.split()).strip(", ") for person in people)
    return tuple(person for person in tidy if any(map(str.isalpha, person)))


def _between_commas(text: str) -> list[str]:
    people: list[str] = []
    parts = [part.strip() for part in text.split(",") if part.strip()]
    for part, following in zip(parts, [*parts[1:], "end"], strict=False):
        # Initials alone belong to the part before them, which is then a surname.
        surname = _only_initials(following) and not is_suffix(following)
        # Once a list has given a name as "Ada Byron", a lone word is somebody's only name.
        direct = not _only_initials(part) and any("," not in one for one in people[:-1])
        given = people and not surname and not direct and _are_given_names(part, people[-1])
        if given or (people and is_suffix(part)):
            people[-1] += f", {part}"
        else:
            people.append(part)
    return people


def _are_given_names(part: str, before: str) -> bool:
    """Whether `part` completes the surname before the comma."""
    surname = [word for word in before.replace(",", " ").split() if not is_suffix(word)]
    if not all(map(is_suffix, before.split(",")[1:])) or not surname:
        return False
    if len(surname) > 1 and is_initials(surname[-1]) and not before.isupper():  # "Hinton GE"
        return False
    given = [word for word in part.split() if not is_particle(word) and not is_suffix(word)]
    if any(is_initials(word) and "." in word for word in surname):
        return False
    if _only_initials(part) or sum(not is_particle(word) for word in surname) <= 1:
        return True
    # "García Márquez, Gabriel J.", but not "Ada Byron, A. Turing".
    return all(map(is_initials, given[1:]))


def _only_initials(text: str) -> bool:
    words = [word for word in text.split() if not (word.islower() and is_particle(word))]
    return bool(words) and all(map(is_initials, words))
