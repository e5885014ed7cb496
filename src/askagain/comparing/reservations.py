"""Where words alone cannot grade a reply, whatever they seem to say."""

import re
from collections.abc import Sequence

from askagain.comparing.languages import has_unread_numeral, is_foreign
from askagain.comparing.match import match
from askagain.comparing.mentions import mentions, mentions_of
from askagain.comparing.phrases import gives
from askagain.comparing.quantities import as_quantity, quantities_in
from askagain.comparing.short_answers import is_name, match_answers
from askagain.comparing.sources import Source
from askagain.comparing.values import as_verdict
from askagain.reading.answers import short_answer
from askagain.reading.reply import read_answer
from askagain.reading.text import words

_FEWEST_WORDS_OF_A_SENTENCE = 6
_REMARK = re.compile(
    r",? \(?(?:which|who|whose|but|although|though|while|near|than|after|before)\b"
    r"|;|, (?:an?|long) "
)
_OTHER_NAME = re.compile(r"\b(?:known|called|named?|aka|as|also|formerly|now)\b")


def why_in_doubt(reply: str, keys: Sequence[str], question: str, seems_right: bool) -> str | None:
    claims = read_answer(reply, question).prose
    text = " ".join(claims)
    if not claims or any(words(text) == words(key) for key in keys):
        return None
    if all(map(_is_sentence, keys)):
        return None if _is_plain(claims, keys, seems_right) else "the key is a sentence"
    if not seems_right and as_verdict(keys[0]) is not None and is_foreign(text, question):
        return "yes or no in another language"
    if _has_foreign_number(text, keys, question, seems_right):
        return "numbers in another language"
    if seems_right and _says_more(text, keys, question) and is_foreign(text, question):
        return "in a language whose denials are not read"
    return None


def _is_sentence(key: str) -> bool:
    is_long = len(words(key)) >= _FEWEST_WORDS_OF_A_SENTENCE and not key.istitle()
    return is_long and (key.endswith((".", "。")) or "\n" in key or "=" in key)


def _is_plain(claims: Sequence[str], keys: Sequence[str], seems_right: bool) -> bool:
    """Whether the reply says all that a key does, or contradicts each."""
    found = [match(key, Source(claims)) for key in keys]
    if seems_right:
        return any(one.verdict == "same" and not one.missing for one in found)
    return all(one.verdict == "contradicted" for one in found)


def _has_foreign_number(text: str, keys: Sequence[str], question: str, seems_right: bool) -> bool:
    """12.500 may be twelve and a half, 7 Millionen is not 7, and any number may be the answer."""
    due = [quantity for key in keys if (quantity := as_quantity(key))]
    if due and has_unread_numeral(text):
        return True
    if not due or not is_foreign(text, question):
        return False
    found = quantities_in(text)
    is_plain = len(found) == 1 and not found[0].step and not found[0].unit.startswith("mil")
    return not is_plain or (
        not seems_right and len(str(found[0].amount)) != len(str(due[0].amount))
    )


def _says_more(text: str, keys: Sequence[str], question: str) -> bool:
    """Than the question and the key do. With no question to go by, a sentence always would."""
    known = set(words(" ".join([question, *keys])))
    return len(question) > 10 and len(words(text)) > 1 and not known.issuperset(words(text))


def is_in_passing(reply: str, keys: Sequence[str], question: str) -> bool:
    """Whether the reply answers with another name, and comes to the key only in a remark."""
    claims = read_answer(reply, question).prose
    main = _REMARK.split(claims[0], maxsplit=1)[0] if claims else ""
    if not all(is_name(key) and not any(map(str.isdigit, key)) for key in keys):
        return False
    if not any(key.lower() in reply.lower() for key in keys) or _OTHER_NAME.search(reply):
        return False
    answer = short_answer(main, question) or ""
    if not is_name(answer) or any(map(str.isdigit, answer)):
        return False
    if any(map(mentions_of(question).holds, mentions(answer).values())):
        return False
    return not any(match_answers(answer, key) != "absent" or gives(main, key, "") for key in keys)
