"""Numbers that are spelt out in English."""

import re

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
TENS = {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_CARDINAL = {word: n for n, word in enumerate(_UNITS.split())} | TENS
_ORDINAL = {word: n for n, word in enumerate(_ORDINALS.split())} | {"thirtieth": 30}
_SCALE = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "dozen": 12}
_DENOMINATOR = {word: n for word, n in _ORDINAL.items() if n > 2} | {"half": 2, "quarter": 4}
_NUMBER_WORDS = {*_CARDINAL, *_ORDINAL, *_SCALE, *_DENOMINATOR}
_WORD = rf"(?:{'|'.join(sorted(_NUMBER_WORDS))})"
_LETTERS = re.compile("[a-z]+")
# Not in "60 minus 20", "x minus 5" or "plus or minus 5".
SIGN_IN_WORDS = r"(?<![\d)%] )(?<!\b[b-z] )(?<!plus or )\b(?:minus|negative) "
# "Second" after a number and "million" after digits are read with that number, as its unit.
_RUN = re.compile(
    rf"\b(?:an? (?=hundred|thousand|[mb]illion|dozen|half|third|quarter))?"
    rf"(?<!\d )(?!(?:(?<=per )|(?<=/))second){_WORD}(?:(?:[ -]| - | and | point |, (?=\w+ hundred))"
    rf"(?!seconds){_WORD}s?){{0,12}}\b"
)


def with_digits(text: str) -> str:
    """A lower-case text with digits in place of each spelt-out number."""
    has_none = _NUMBER_WORDS.isdisjoint(_LETTERS.findall(text))
    return text if has_none else _RUN.sub(lambda run: _run_in_digits(run[0]), text)


def _run_in_digits(run: str) -> str:
    whole, _, decimals = run.partition(" point ")
    found = ["one" if word in ("a", "an") else word for word in _LETTERS.findall(whole)]
    parts = []
    while found:
        number, length = _leading_number(found)
        parts.append(number if length else found[0])
        found = found[max(length, 1) :]
    digits = (str(_CARDINAL.get(word, f" {word}")) for word in decimals.split())
    return " ".join(parts) + ("." + "".join(digits) if decimals else "")


def _leading_number(found: list[str]) -> tuple[str, int]:
    """The number that the first words spell, and how many words that takes."""
    if found[0] in ("half", "quarter"):
        return f"1/{_DENOMINATOR[found[0]]}", 1
    total = part = length = 0
    for word in found:
        value = _CARDINAL.get(word, _ORDINAL.get(word))
        if length == 1 and 0 < part < 10 and word.removesuffix("s") in _DENOMINATOR:
            return f"{part}/{_DENOMINATOR[word.removesuffix('s')]}", 2
        if word in ("hundred", "dozen"):
            part = (part or 1) * _SCALE[word]
        elif word in _SCALE and part:
            total, part = total + part * _SCALE[word], 0
        elif word == "and" and length and found[length - 1] in _SCALE:
            pass
        elif value is None:
            break
        elif length == 1 and 10 < part <= 20 and value >= 10:
            part = part * 100 + value  # A year: "nineteen eighty-four".
        elif part % 100 == 0 or (part % 10 == 0 and part % 100 >= 20 and value < 10):
            part += value
        else:
            break
        length += 1
    return str(total + part), length
