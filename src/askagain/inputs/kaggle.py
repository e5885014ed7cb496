"""The Jeopardy archive as Kaggle has it."""

import html
import re
from collections.abc import Iterator

from askagain.inputs.headers import PlacedCells

# The 200,000-clue Jeopardy file on Kaggle, as CSV or JSON, is known by these further headers.
KAGGLE_HEADERS = {"show_number": ["show number"], "air_date": ["air date"]}
KAGGLE_DRAW = 1000
_LINK = re.compile(r"<a\s|href\s*=|https?://", re.IGNORECASE)
_IN_QUOTES = re.compile(r"\A'(.*)'\Z", re.DOTALL)  # as the JSON form has every clue
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_TAG = re.compile(r"</?(?:i|b|u|em|strong|a|p|span|sub|sup|del|small|big)\b[^<>]*>", re.IGNORECASE)


def kaggle_clues(records: list[PlacedCells]) -> Iterator[PlacedCells]:
    """The clues without markup, less those that point to a picture or sound, or are blank."""
    wrapped = all(_IN_QUOTES.match(row["subject"]) for _, row in records[:100] if row["subject"])
    for place, row in records:
        if _LINK.search(row["subject"]):
            continue
        clue = _plain(_IN_QUOTES.sub(r"\1", row["subject"]) if wrapped else row["subject"])
        answer = _plain(row["answer"])
        # The archive marks a clue that was never shown with a lone "=".
        if clue.strip("= ") and answer.strip("= "):
            yield place, row | {"subject": clue, "answer": answer}


def _plain(text: str) -> str:
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub(" ", text))
    return html.unescape(text).replace("\\'", "'").replace('\\"', '"')
