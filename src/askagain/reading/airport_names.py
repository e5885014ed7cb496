"""Reading an airport's name: the first run of capitalised words that tells one airport."""

import re

from askagain.reading.people import PARTICLES
from askagain.reading.places import country_code
from askagain.reading.text import word_set, words

_GENERIC = word_set(
    """airport airports ap international intl int national regional municipal county field airfield
    aerodrome airstrip air base aeropuerto aeroporto aeroport internacional internazionale flughafen
    metropolitan memorial domestic the of de del da do di and at name iata code unknown
    transport association"""
)
_MAX_WORDS = 12
_ABBREVIATIONS = {"st": "saint", "ft": "fort", "mt": "mount"}
_OPENERS = "I|It|Its|The|This|That|There|A|An|In|Yes|No|Perhaps|Probably|Maybe|Answer|ICAO"
_WORD = rf"(?!(?:{_OPENERS})\b(?!\.))(?:[^\W_a-z]|\w{{1,2}}['’-][A-Z])[\w.'’/–-]*"
_PARTICLES = "|".join(sorted(PARTICLES | word_set("of the at es dei sur am & /")))
# After a comma, only a last single word is still the name's: "Oslo Airport, Gardermoen".
_LINK = rf"(?: +| [-–] |, (?=\w+\.?$)|(?<!Airport) and )(?:(?:{_PARTICLES}) )*"
_NAME = re.compile(rf"(?<![\w'’]){_WORD}(?:{_LINK}{_WORD})*(?: international| airport| airfield)*")
_ASIDE = re.compile(r" ?\([^()\n]*\)?|[*\"“”]|\b[A-Z]{3} (?=[-–—] )")


def read_airport_name(claims: str) -> str | None:
    """The name in a reply from which refusals have been taken out."""
    claims = claims.title() if claims.islower() and " is " not in claims else claims
    for line in _ASIDE.sub("", claims).split("\n"):
        found = [run[0].rstrip(".") for run in _NAME.finditer(line) if _is_name(run)]
        # Of "Mumbai Airport: Shivaji Airport", the second.
        if len(found) == 2 and f"{found[0]}: " in line:
            found.reverse()
        if found:
            name = min(found, key=lambda name: (is_code(name), "airport" not in name.lower()))
            town, comma, place = name.rpartition(", ")
            return town if comma and country_code(place) else name
    return None


def _is_name(run: re.Match[str]) -> bool:
    name, before, after = run[0], run.string[: run.start()], run.string[run.end() :]
    opens_sentence = not before and " " not in name and after[1:2].islower() and after[:4] != " is "
    is_place = f" {before.lower()}".endswith((" in ", " serves ", " serving ")) or is_code(name)
    tells = bool(telling_words(name)) and name.count(" ") < _MAX_WORDS
    return tells and not opens_sentence and (not is_place or "airport" in name.lower())


def is_code(name: str) -> bool:
    """Whether all that tells this airport from others is a code, as in "QZX Airport"."""
    first, *others = telling_words(name) or [""]
    return not others and len(first) < 4 and first.upper() in name


def telling_words(name: str) -> list[str]:
    found = (_ABBREVIATIONS.get(word, word) for word in words(name[:200]))
    unglued = (word.removesuffix("airport").removesuffix("international") for word in found)
    return [word for word in unglued if word and word not in _GENERIC][:_MAX_WORDS]
