"""Telling that a text is in a language whose denials and numerals we do not read."""

import re
import unicodedata

from askagain.reading.text import english_words, word_set

# Common in English, and words of hardly any other language.
_ENGLISH = word_set(
    "the and of that with it you this from have be by not they which were who what when how"
)
_MOST_WORDS = 60


def is_foreign(text: str, question: str = "") -> bool:
    """Names are the same in any language, so a reply that shows none goes by its question."""
    found = [word.strip('.,;:!?¿¡()"*') for word in text.split()[:_MOST_WORDS]]
    if not _ENGLISH.isdisjoint(map(str.lower, found)):
        return False
    letters = [char for word in found for char in word if char.isalpha()]
    if 2 * sum(char > "\u024f" for char in letters) > len(letters) > 1:
        return True
    plain = {word for word in found if word.islower() and word.isalpha()}
    if len(plain) > 1 and 5 * sum(word not in english_words() for word in plain) > 2 * len(plain):
        return True
    return bool(question and letters) and is_foreign(f"{question[:1].lower()}{question[1:]} {text}")


def has_unread_numeral(text: str) -> bool:
    """Such as 万 or 十. Unicode does not know Korean's for numerals."""
    is_korean = re.search(r"\d[십백천만억]", text)
    return bool(is_korean) or any(char.isalpha() and unicodedata.numeric(char, 0) for char in text)
