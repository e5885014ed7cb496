"""Where words alone cannot grade a reply, whatever they seem to say."""

import re
from collections.abc import Sequence

from askagain.comparing.grades import Grade, certain, in_doubt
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


def reconsidered(reply: str, keys: Sequence[str], question: str, seems_right: bool) -> Grade | None:
    """The grade in place of one that the words gave, if there is reason for another."""
    claims = read_answer(reply, question).prose
    text = " ".join(claims)
    if not claims or any(words(text) == words(key) for key in keys):
        return None
    if all(map(_is_sentence, keys)):
        return _by_sentences(claims, keys, seems_right)
    if seems_right and _is_in_passing(reply, claims[0], keys, question):
        # A sentence of its own about the key sets it against the answer.
        is_apart = any(f". {key} {verb} " in reply for key in keys for verb in ("is", "was"))
        return (certain if is_apart else in_doubt)(False, "names the key only in passing")
    # There, a further word may be a denial, and a word that is not the key's may be a yes.
    is_open = _says_more(text, keys, question) if seems_right else as_verdict(keys[0]) is not None
    if _has_foreign_number(text, keys, question, seems_right) or (
        is_open and is_foreign(text, question)
    ):
        return in_doubt(seems_right, "in a language that is not read")
    return None


def _is_sentence(key: str) -> bool:
    is_long = len(words(key)) >= _FEWEST_WORDS_OF_A_SENTENCE and not key.istitle()
    return is_long and (key.endswith((".", "。")) or "\n" in key or "=" in key)


def _by_sentences(claims: Sequence[str], keys: Sequence[str], seems_right: bool) -> Grade | None:
    """None if the match is plain: the reply says all that a key does, or contradicts each."""
    source = Source(claims)
    found = [match(key, source) for key in keys]
    if seems_right and any(one.verdict == "same" and not one.missing for one in found):
        return None
    if not seems_right and all(one.verdict == "contradicted" for one in found):
        return None
    is_likely = seems_right and any(one.verdict == "same" for one in found)
    return in_doubt(is_likely, "the key is a sentence")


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


def _is_in_passing(reply: str, first: str, keys: Sequence[str], question: str) -> bool:
    """Whether the reply answers with another name, and comes to the key only in a remark."""
    main = _REMARK.split(first, maxsplit=1)[0]
    if not any(key.lower() in reply.lower() for key in keys) or _OTHER_NAME.search(reply):
        return False
    answer = short_answer(main, question) or ""
    if not all(is_name(text) and not any(map(str.isdigit, text)) for text in (*keys, answer)):
        return False
    if any(map(mentions_of(question).holds, mentions(answer).values())):
        return False
    return not any(match_answers(answer, key) != "absent" or gives(main, key, "") for key in keys)
