"""Telling that an answer only gives back words of the question, so that it shows no knowledge."""

import re

from askagain.reading.airport_names import telling_words
from askagain.reading.text import fold, words

_SHORTEST_ECHO = 5


def echoes_question(reply: str, question: str) -> bool:
    said = words(reply[:2_000])
    return len(said) >= _SHORTEST_ECHO and " ".join(said) in " ".join(words(question))


def echoes_code(name: str, question: str) -> bool:
    """Whether an airport's name is only the code that was asked about: "QZX Airport"."""
    codes = {code.lower() for code in re.findall(r"\b[A-Z]{3}\b", question)}
    return codes.issuperset(telling_words(name))


def echoes_title(surname: str, reply: str, question: str) -> bool:
    """Whether a surname is a word of the title that was asked about.

    Richard Feynman is no echo of "The Feynman Lectures", since the title has no Richard.
    """
    said, asked, name = words(reply[:6_000]), words(question), words(surname)
    if not name or name[-1] not in asked or name[-1] not in said:
        return False
    at = said.index(name[-1])
    if at:
        return f" {said[at - 1]} {name[-1]} " in f" {' '.join(asked)} "
    return bool(re.search(rf"\b{re.escape(name[-1])}(?! \w|'s)\b", fold(question)))
