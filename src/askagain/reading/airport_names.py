"""Reading an airport's name."""

import re

from askagain.reading.first_answer import first_answer
from askagain.reading.places import country_code
from askagain.reading.text import as_said, word_set, words

_GENERIC = word_set(
    """airport airports ap international intl int national regional municipal county field airfield
    aerodrome airstrip air base aeropuerto aeroporto aeroport internacional internazionale flughafen
    metropolitan memorial domestic the of de del da do di and at name iata code unknown"""
)
_MAX_WORDS = 12
_ABBREVIATIONS = {"st": "saint", "ft": "fort", "mt": "mount"}
_GLUED = re.compile(r"(?<=\w{3})(?:international)?airport$|(?<=\w{3})international$")
_SUBJECT = re.compile(
    r"^.{0,80}?\b(?:code|name|airport(?= is (?:called|named))|[A-Z]{3}(?= (?:is|stands|refers)))\b"
    r".{0,60}? (?:is|stands for|refers to|belongs to|corresponds to|represents)\b"
    r"(?: (?:the (?:IATA )?(?:airport )?code (?:for|of)|called|named|known as|assigned to"
    r"|for))?:?\s*",
    re.M,
)
# Other ways to set a code beside its airport. What they match is dropped.
_BESIDE_THE_NAME = re.compile(
    r"^\W{0,4}(?:IATA )?(?:[Cc]ode:?(?: [A-Z]{3})?|[A-Z]{3})(?:, [Nn]ame:| [-–—=]) (?=\S)"
    r"|^[A-Z]{3} Airport is (?:called|named) |International Air Transport Association \(IATA\) "
    r"|^The (?:IATA )?(?:airport )?code (?:for|of) (?:the airport (?:called|named) )?"
    r"(?=[A-Z]\w*[a-z])"
    r"|,? (?:also known as|depending on) .*",
    re.M,
)
_PREDICATE = re.compile(
    r",? (?:is|was|has|uses|serves|serving|located|which|also|in(?= [A-Z]| the))\b.*"
)
_AFTER_AIRPORT = re.compile(r"(?<=Airport)(?:,| [-–—]) (?!\w+$).*")
_BRACKETS = re.compile(r" ?\([^()]*\)?")
# A code by itself, or a description: "airport with the IATA code ...", "a small airport".
_NO_NAME = re.compile(r"^[A-Z]{3}$|\b(?:IATA|ICAO|code)\b|^an? [a-z]|^airport\b")
_CODE = re.compile(r"[A-Z]{3}(?: Airport)?")


def read_airport_name(claims: str) -> str | None:
    """The name in a reply from which refusals have been taken out."""
    claims = _BESIDE_THE_NAME.sub("", claims.replace("*", ""))
    subject = _SUBJECT.search(claims)
    if subject and not claims[subject.end() :].startswith(("not ", "the airport", "an ")):
        before = claims[: subject.start()]
        if not re.search(r"\w Airport\b", before + subject[0]) and not _is_bare_name(before):
            claims = claims[subject.end() :]
    claims = re.sub(r"^(?:located|situated) in ", "", claims)
    claims = re.sub(r"(?m)^\W{0,4}(?:[A-Z]{3}|Airport|Name)(?::| [-–—])\s+(?=\S)", "", claims)
    answer = first_answer(as_said(claims), "")
    if answer is None:
        return None
    label, _, value = _BRACKETS.sub("", answer).partition(":")
    labelled = "airport" in label.lower() and "airport" not in value.lower()
    use_label = not telling_words(value) or (
        labelled and telling_words(label) and not _CODE.fullmatch(label)
    )
    name = _AFTER_AIRPORT.sub("", _PREDICATE.sub("", label if use_label else value))
    town, comma, place = name.rpartition(", ")
    if comma and country_code(place):
        name = town
    name = name.strip(' -"').removeprefix("The ").removeprefix("the ")
    is_name = telling_words(name) and len(name.split()) <= _MAX_WORDS and not _NO_NAME.search(name)
    return name if is_name else None


def _is_bare_name(text: str) -> bool:
    first_line = text.strip().partition("\n")[0]
    return bool(first_line) and not first_line.endswith(("!", ".", ":"))


def telling_words(name: str) -> list[str]:
    found = (_GLUED.sub("", _ABBREVIATIONS.get(word, word)) for word in words(name[:200]))
    return [word for word in found if word not in _GENERIC][:_MAX_WORDS]
