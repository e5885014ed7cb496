"""A short answer that has the key in it, or is part of it, and yet may be another thing."""

from itertools import pairwise, starmap

from askagain.comparing.phrases import AND, KINDS, TITLES, country_of, is_telling
from askagain.comparing.terms import QUALIFIERS, stem, stems, terms
from askagain.reading.people import has_given_name
from askagain.reading.text import words


def is_near_miss(answer: str, key: str, question: str) -> bool:
    return _is_compound_of(answer, key, question) or (
        key.islower() and _is_compound_of(key, answer, question)
    )


def differ_in_a_middle_name(a: str, b: str) -> bool:
    """That is mostly one person, but it is also how a son is told from his father."""
    short, long = sorted((a.split(), b.split()), key=len)
    is_left_out = len(long) == 3 and short == long[::2] and len(long[1].rstrip(".")) > 1
    return is_left_out and long[1].istitle() and has_given_name(a)


def opens(short: str, long: str, question: str) -> bool:
    """Whether a name is the first of another's two words: Napoleon, but also Paris Hilton."""
    first, both = terms(short), terms(long)
    is_pair = len(both) == 2 and first == both[:1] and both[1].isalpha() and both[1] != both[0]
    is_pair = is_pair and long.istitle() and not AND.search(long)
    return is_pair and is_telling(first[0], stems(question))


def _is_compound_of(answer: str, key: str, question: str) -> bool:
    """Whether a word on the key may make another thing of it: sea lion, Guinea-Bissau."""
    said, wanted = terms(answer), terms(key)
    if is_inside_a_name(answer, key, question):
        return True
    if len(said) != len(wanted) + 1 or "," in answer or not said[0].isalpha():
        return False
    asked = stems(question)
    if answer.replace("’", "'").startswith(f"{key}'s "):
        return said[-1] in answer and is_telling(said[-1], asked)
    if answer.istitle() and said[1:] == wanted and (country := country_of(key)):
        return country_of(answer) not in (None, country)
    # The planet Mars is Mars, and Frida Kahlo is Kahlo.
    if len(wanted) > 1 or stem(said[1]) != stem(wanted[0]) or stem(said[0]) in asked:
        return False
    if words(answer)[-2:-1] != [said[0]] or has_given_name(answer) or "who" in asked:
        return False
    is_common = key.split()[-1].islower() or answer.split()[-1].islower()
    return said[0] not in TITLES and (is_common or stem(said[0]) in KINDS)


def is_inside_a_name(text: str, key: str, question: str) -> bool:
    """Whether a name stands only in others, as in West Virginia or Guinea-Bissau."""
    pieces = text.split(key) if key.istitle() else [text]

    def is_joined(before: str, after: str) -> bool:
        word = before.rstrip(" -").rpartition(" ")[2]
        is_qualified = before.endswith("-") or word.lower() in QUALIFIERS - {"great", "grand"}
        is_hyphenated = after[:1] == "-" and after[1:2].isupper()
        return is_hyphenated or (is_qualified and word.istitle() and word not in question)

    return len(pieces) > 1 and all(starmap(is_joined, pairwise(pieces)))


def is_most_of(answer: str, key: str) -> bool:
    """Whether it is half of the key or more, with all that sets the key apart from its like."""
    said, wanted = stems(answer), stems(key)
    if not said <= wanted or any(t[0].isdigit() or t in QUALIFIERS for t in wanted - said):
        return False
    if AND.search(key) or "," in answer:
        return False  # Part of a list.
    is_one_name = len(said) == 1 and not answer.islower()
    return not is_one_name and not said <= KINDS and 2 * len(said) >= len(wanted - KINDS)
