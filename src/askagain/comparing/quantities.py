"""Numbers in any usual spelling, with their units."""

import re
import unicodedata
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from askagain.comparing.formulas import SUPERSCRIPT
from askagain.comparing.number_words import SIGN_IN_WORDS, with_digits
from askagain.comparing.terms import respelling
from askagain.reading.text import ascii_digits, has_digit

# What each unit measures, its size, and its names. A plural's s is dropped before a look-up.
_UNIT_TABLE = """
length 1 m meter metre; length 1000 km kilometer kilometre; length 0.01 cm centimeter centimetre
length 0.001 mm millimeter millimetre; length 1e-9 nm nanometer nanometre; length 1609.344 mi mile
length 0.3048 ft foot feet; length 0.0254 inch inche; length 0.9144 yd yard
mass 1 g gram gramme; mass 1000 kg kilogram kilo; mass 0.001 mg milligram; mass 1e6 tonne ton
mass 453.59237 lb; mass 28.349523125 oz ounce
volume 1 l liter litre; volume 0.001 ml milliliter millilitre; volume 3.785411784 gal gallon
time 1 sec second; time 0.001 ms millisecond; time 60 min minute; time 3600 h hr hour
time 86400 day; time 604800 week; years 1/12 month; years 1 yr year; years 10 decade
speed 1 km/h kph kmh; speed 1.609344 mph; speed 3.6 m/s
bytes 1 byte; bytes 1/8 bit; bytes 1e3 kb kilobyte; bytes 1e6 mb megabyte; bytes 1e9 gb gigabyte
frequency 1 hz hertz; frequency 1e3 khz; frequency 1e6 mhz; frequency 1e9 ghz
power 1 w watt; power 1e3 kw kilowatt; energy 1 j joule; energy 1e3 kj; voltage 1 v volt
dollars 1 $ dollar usd; dollars 0.01 cent ¢; euros 1 € euro eur; pounds 1 £ gbp; yen 1 ¥ yen
rupees 1 ₹ rupee; percent 1 % percent pct; celsius 1 °c celsiu centigrade; kelvin 1 kelvin
fahrenheit 1 °f fahrenheit; degrees 1 ° degree; bc 1 bc bce; ad 1 ad ce; am 1 am; pm 1 pm
pair 1 :; bytes 1e12 tb terabyte; mass 1e-6 mcg μg microgram
volume 0.015 tbsp tablespoon; volume 0.005 tsp teaspoon
"""
_UNITS = {
    name: (measure, Fraction(size))
    for row in re.split(r"; |\n", _UNIT_TABLE.strip())
    for measure, size, *names in [row.split()]
    for name in names
}
TEMPERATURES = {"celsius", "fahrenheit", "kelvin"}
# A pair such as 15:11 may be a time of day, but also a verse, a score, a ratio or a duration.
CLOCK = {"am", "pm", "pair"}
_SCALES = {"thousand": 3, "k": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
_SCALES |= {"lakh": 5, "crore": 7}
_respelt = respelling(
    (r"\$(?=[^$\s]*\\)([^$]{1,60})\$", r"\1"),  # These dollars enclose LaTeX.
    (r"\\[dt]?frac ?(?:\{(-?\d+)\}|(\d)) ?(?:\{(\d+)\}|(\d))", r" \1\2/\3\4"),
    (r"\\(?:text|mathrm) ?\{([^{}]*)\}", r" \1"),
    (r"\{,\}|,\\!|(?<=\d)(?:\\,|['_])(?=\d{3})", ","),
    (r"\^\{?\\circ\}?|º| ?\bdeg(?:rees?)?\b", "°"),
    (r"° ?(?:(c)(?:elsius|entigrade)?|(f)(?:ahrenheit)?)\b", r"°\1\2"),
    (r"\\(?=[$%])|\\[(),!; ]|\\left|\\right|\bus(?=\$)", ""),
    (r" ?(?:[x×*·]|\\times|\\cdot) ?10\^[{(]?(-?\d{1,2})[})]?", r"e\1"),
    (r"(?:(?<![\w%)] )\b(?:minus|negative) |(?<![\w-])- (?= \d))", "-"),
    (rf"{SIGN_IN_WORDS}(?=[\d.$£€])", "-"),
    (r"(\d) and (?:a |1 )?(?:half|1/2)", r"\1 1/2"),
    (r"(\d) and (\d+/\d+)", r"\1 \2"),
    (r"\b(?:square|sq\.?) ([a-z]+)", r"\1^2"),
    (r"\bcubic ([a-z]+)", r"\1^3"),
    (r" {2,}(?=[a-z])", " "),
    (r"\bper cent\b", "%"),
    (r"\b(eur|usd|gbp) ?((?:\d[\d.,]*\d|\d)(?: [mb]illion)?)", r"\2 \1"),
    (r"([$£€][\d.]+)([mb])\b", r"\1 \2illion"),
    (r"\b(?:(m)iles|(k)(?:m|ilomet\w+)) (?:per|an) hour", r"\1\2ph"),
    (r"\b([abp])\. ?([cdm])\b\.?(?:e\.)?", r"\1\2"),
    (r" o'clock", ":00"),
    (r"(?<![\w)] )(?<![\w)])- (?=\d+/)", "-"),
)
_plain_decimal = respelling((r",(?=\d{1,2}$)", "."), ("[, ]", ""))
_KELVIN = re.compile(r"(?<=\d) K\b")
_VULGAR = re.compile(r"[¼-¾⅐-⅞]")
_QUANTITY = re.compile(
    r"(?<![a-z\d.^√/_\\])(?<!\d[,:])(?P<sign>(?<![\w)%])[-+])?"
    r"(?P<currency>[$£¥₠-₿] ?)?(?P<late>-)??"
    r"(?:(?:(?P<whole>\d{1,9}) +)?(?P<over>\d{1,15}) ?/ ?(?P<under>0*[1-9]\d{0,14})"
    r"|(?P<hour>\d\d?):(?P<minute>\d\d?)"
    r"|(?P<decimal>(?:\d{1,3}(?:,\d{2,3}){0,9},\d{3}(?!\d)|\d{1,3}(?: \d{3}\b){1,9}|\d{1,30})"
    r"(?:\.\d{1,30}|,\d{1,2}(?![\d,]))?|\.\d{1,30})(?P<exponent>e[-+]?\d{1,2}\b)?)"
    r"(?![\d^π]|/(?![a-z]{2})|[.:]\d)(?:st|nd|rd|th)?"
    rf"(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    r"(?:[ -]?(?P<unit>°[cf]\b|[%°¢$€£]|[a-z]+(?:/[a-z]+)?(?:\^\d)?))?"
)
# The first number of "5-7 business days" has the unit of the second.
_UNIT = re.compile(
    r"(?P<range> ?(?:-|to|or|and) ?[$£€]?\d[\d.,]*+)?[ -]?(?:(?:business|working|calendar) )?"
    r"(?P<unit>°[cf]\b|[%°¢$€£]|[a-z]+(?:/[hs]\b)?(?:\^\d)?)?"
)
_PERIOD = re.compile(
    r"^(?:,? (?:\d times|twice|once))?[^\d,;]*?(?:(?:\b(?:per(?: [a-z]+)??|an?|each|every) |/ ?)"
    r"(second|minute|hour|day|night|week|mo|month|quarter|yr|year|annum)"
    r"|\b(hour|dai|week|month|quarter|year|annual)ly|\b(annual))\b"
)
_PER_THING = re.compile(r" ?per \w+(?:$|[^\w ])")  # a stay, a person or an item
_NEAR = 32  # characters
_COMPARABLE = ({"time", "years"}, TEMPERATURES, CLOCK)
_HEDGE = re.compile(
    r"^(?:(?:about|around|approx\w*\.?|roughly|nearly|exactly|in|at|the|a) |[~≈] ?)+"
)


class Quantity(NamedTuple):
    amount: Fraction
    step: Fraction  # The place of the last digit, if it has decimals or a scale; else 0.
    unit: str = ""  # Alone, whatever word follows. Within a sentence, only a unit that we know.
    period: str = ""  # as in "$5 a month"
    written: str = ""

    @property
    def measure(self) -> str:
        return (_measure(self.unit, "") or ("",))[0]

    @property
    def key(self) -> str:
        measure, size = _measure(self.unit, "") or ("", 1)
        amount = self.amount if size == 1 else self.amount * size
        return f"{amount} {measure}@{self.period}".rstrip(" @")

    def rivals(self, other: "Quantity") -> bool:
        """Whether the two could answer one question. A year is no rival of a count."""
        if self.measure and other.measure:
            measures = {self.measure, other.measure}
            is_alike = len(measures) == 1 or any(measures <= kind for kind in _COMPARABLE)
            return is_alike or self.amount == other.amount
        is_year, other_is = (not m.measure and 1000 <= m.amount < 2100 for m in (self, other))
        return is_year == other_is


def split_quantities(text: str) -> Iterator[Quantity | str]:
    """Its quantities, and the text between them."""
    plain, start = plain_numbers(text), 0
    for found in _QUANTITY.finditer(plain) if has_digit(plain) else ():
        if found.start() < start or not _stands_alone(found):
            continue
        yield plain[start : found.start()]
        start = found.start("unit") if found["unit"] else found.end()
        after = _UNIT.match(plain, start)
        assert after  # It matches the empty string.
        follows = after["unit"] if _measure(after["unit"] or "", "") else ""
        start = after.end() if follows and not after["range"] else start
        period = _PERIOD.search(near := plain[start : start + _NEAR].partition(" and ")[0])
        each = "each" if _PER_THING.match(near) else ""
        named = period[period.lastindex or 0][:2] if period else each
        yield _quantity(found, follows)._replace(
            period="ye" if named in ("an", "yr") else named,
            written=plain[found.start() : start].rstrip(" -"),
        )
    yield plain[start:] if start else text


@lru_cache(maxsize=1024)
def plain_numbers(text: str) -> str:
    """The text in lower case, with each way to write a number brought to one."""
    if not text.isascii():
        text = _VULGAR.sub(r" \g<0>", SUPERSCRIPT.sub(r"^\g<0>", text.replace("º", "°")))
        text = ascii_digits(unicodedata.normalize("NFKC", text))
        text = text.translate(str.maketrans("−–‐⁄٫٬", "---/.,"))
    text = with_digits((_KELVIN.sub(" kelvin", text) if " K" in text else text).lower())
    return _respelt(text).strip() if has_digit(text) else text


@lru_cache(maxsize=8192)
def as_quantity(text: str) -> Quantity | None:
    """The quantity that the whole of a short text is."""
    found = _QUANTITY.fullmatch(_HEDGE.sub("", plain_numbers(text)))
    return _quantity(found, found["unit"]) if found and _stands_alone(found) else None


@lru_cache(maxsize=1024)
def quantities_in(text: str) -> tuple[Quantity, ...]:
    return tuple(part for part in split_quantities(text) if isinstance(part, Quantity))


def same_quantity(a: Quantity, b: Quantity) -> bool | None:
    """None where they may be one quantity, rounded or in units that are not known here."""
    if a.period and b.period and a.period != b.period:
        return False
    ours, theirs = _measure(a.unit, b.unit), _measure(b.unit, a.unit)
    if ours and theirs:
        measures = {ours[0], theirs[0]}
        if measures <= CLOCK:  # 7:30 may be 7:30 pm, but it is never 19:30.
            reads_alike = a.amount == b.amount and "pair" in measures
            return reads_alike or _of_24_hours(a) == _of_24_hours(b)
        if measures == {"celsius", "fahrenheit"}:
            celsius, other = (a, b) if ours[0] == "celsius" else (b, a)
            gap = abs(celsius.amount - (other.amount - 32) * 5 / 9)
            return gap <= (celsius.step or 1) / 2 + abs(celsius.amount) / 100
        if len(measures) > 1:
            return a.amount == b.amount and "degrees" in measures and bool(measures & TEMPERATURES)
        if ours[1] != theirs[1]:
            first, second = a.amount * ours[1], b.amount * theirs[1]
            return abs(first - second) <= abs(first + second) / 200
    elif known := ours or theirs:
        with_unit, bare = (a, b) if ours else (b, a)
        if known[0] == "percent" and not bare.unit and with_unit.amount == 100 * bare.amount:
            return True
        if known[0] == "bc":
            return None if a.amount == b.amount else False
    if a.amount == b.amount:
        unlike = a.unit and b.unit and not (ours and theirs) and a.unit[:3] != b.unit[:3]
        return None if unlike else True
    gap = abs(a.amount - b.amount)
    is_rounded = gap <= max(a.step, b.step) / 2 or gap <= min(Fraction(1, 2), abs(a.amount) / 200)
    return None if a.step != b.step and is_rounded else False


def _of_24_hours(time: Quantity) -> Fraction:
    return time.amount if time.measure == "pair" else time.amount % 12 + 12 * (time.measure == "pm")


@lru_cache(maxsize=1024)
def _measure(unit: str, other: str) -> tuple[str, Fraction] | None:
    if unit in ("pound", "pounds"):
        unit = "£" if other in ("£", "gbp") else "lb"
    unit = {"s": "sec", "c": "°c", "f": "°f"}.get(unit, unit)
    base, _, power = unit.partition("^")
    known = _UNITS.get(base) or _UNITS.get(base.removesuffix("s"))
    return (known[0] + power, known[1] ** int(power)) if known and power else known


def _stands_alone(found: re.Match[str]) -> bool:
    """What is joined to a number and is no unit makes something else of it: 2x, 1960s, 3D."""
    joined = found["unit"] and found.string[found.start("unit") - 1] not in " -"
    return not joined or (found["unit"] != "s" and _measure(found["unit"], "") is not None)


def _quantity(found: re.Match[str], unit: str | None) -> Quantity:
    step, power = Fraction(0), _SCALES.get(found["scale"], 0)
    if found["hour"]:
        half = unit if unit in ("am", "pm") else "am" if re.match(r"0\d", found["hour"]) else ":"
        return Quantity(int(found["hour"]) + Fraction(int(found["minute"]), 100), step, half)
    if found["under"]:
        amount = int(found["whole"] or 0) + Fraction(int(found["over"]), int(found["under"]))
        amount *= 10**power
    else:
        whole, point, decimals = _plain_decimal(found["decimal"]).partition(".")
        power += int((found["exponent"] or "e0")[1:]) - len(decimals)
        over, under = 10 ** max(power, 0), 10 ** max(-power, 0)
        amount = Fraction(int(whole + decimals) * over, under)
        step = Fraction(over, under) if point or found["scale"] else step
    amount = -amount if "-" in (found["sign"], found["late"]) else amount
    return Quantity(amount, step, (found["currency"] or unit or "").strip())
