"""Where words alone cannot grade a reply, whatever they seem to say."""

import re
from collections.abc import Sequence

from askagain.comparing.dates import dates_in
from askagain.comparing.grades import Grade, certain, in_doubt
from askagain.comparing.identifiers import identifier_key, identifiers
from askagain.comparing.languages import has_unread_numeral, is_foreign
from askagain.comparing.match import match
from askagain.comparing.mentions import mentions, mentions_of
from askagain.comparing.phrases import Fit, phrase_fit
from askagain.comparing.quantities import as_quantity, quantities_in, same_quantity
from askagain.comparing.sources import Source, clauses_of
from askagain.comparing.terms import stems
from askagain.comparing.values import as_verdict
from askagain.reading.answers import WINDOW, asks_amount, final_answer, own_turn
from askagain.reading.denials import denies
from askagain.reading.reasoning import without_reasoning
from askagain.reading.reply import read_answer
from askagain.reading.talk import CONCESSION
from askagain.reading.text import FILLERS, word_set, words

_FEWEST_WORDS_OF_A_SENTENCE, _FEW_WORDS = 6, 4
_REMARK = re.compile(
    r",? \(?(?:but|although|though|while|near|than|ahead of|after|before)\b|;|, and it|, with "
    r"|, (?:which|who(?!.* by )|whose|an?|long|followed|(?!includ)[a-z]+ing) "
)
_LAST_PAIR = re.compile(r"\ban? ([a-z]+ ([a-z]+))\W*$")
_OF_ANOTHER_NAME = word_set("known called name named aka as formerly now")


def reconsidered(reply: str, keys: Sequence[str], question: str, seems_right: bool) -> Grade | None:
    """The grade in place of one that the words gave, if there is reason for another."""
    claims = read_answer(reply, question).prose
    text = " ".join(claims)
    if not claims or any(words(text) == words(key) for key in keys):
        return None
    if all(map(_is_sentence, keys)):
        return _by_sentences(claims, keys, question, seems_right)
    with_terms = [key for key in keys if as_verdict(key) is not None and quantities_in(key)]
    if any(match(key, Source(claims)).verdict == "contradicted" for key in with_terms):
        return certain(False, "gives other terms than the key")
    # A sentence of its own about the key sets it against the answer.
    second = "".join(claims[1:2]).removeprefix("A ").removeprefix("The ")
    is_apart = any(second.startswith(f"{key} ") for key in keys)
    near = claims if len(words(text)) <= len(claims) else claims[: 1 + is_apart]
    if seems_right and _is_in_passing("; ".join(near), keys, question):
        is_plain = any(f". {key} {verb} " in reply for key in keys for verb in ("is", "was"))
        return (certain if is_plain else in_doubt)(False, "names the key only in passing")
    why = _why_ambiguous(claims[0], keys, question) if seems_right else _why_unread(reply, keys)
    if why:
        return in_doubt(seems_right, why)
    # There, a further word may be a denial, and a word that is not the key's may be a yes.
    says_more = len(question) > 10 and set(words(text)) - set(words(" ".join([question, *keys])))
    is_open = says_more and " " in text if seems_right else as_verdict(keys[0]) is not None
    if _has_foreign_number(text, keys, question, seems_right) or (
        is_open and is_foreign(text, question)
    ):
        return in_doubt(seems_right, "in a language that is not read")
    return None


def _is_sentence(key: str) -> bool:
    is_long = len(words(key)) >= _FEWEST_WORDS_OF_A_SENTENCE and not key.istitle()
    return is_long and (key.endswith((".", "。")) or "\n" in key or "=" in key)


def _by_sentences(
    claims: tuple[str, ...], keys: Sequence[str], question: str, seems_right: bool
) -> Grade | None:
    """None if the match is plain: the reply says all that a key does, or contradicts each."""
    found = [match(key, Source(claims)) for key in keys]
    verdicts = {one.verdict for one in found}
    same = (one.missing for one in found if one.verdict == "same")
    is_whole = any(all(map(mentions_of(question).holds, missing)) for missing in same)
    if is_whole if seems_right else verdicts == {"contradicted"}:
        return None
    return in_doubt(seems_right and "same" in verdicts, "the key is a sentence")


def _why_ambiguous(answer: str, keys: Sequence[str], question: str) -> str | None:
    """How an answer that holds the key could as well be read as another."""
    said = [key for key in keys if key.lower() in answer.lower()]
    within = [answer.count(k) == 1 and _is_in_a_longer_name(k, answer, question) for k in said]
    if within and all(within):
        return "the key is part of a longer name"
    if any(_is_of_another_thing(key, answer, question) for key in keys):
        return "gives another value for what was asked"
    due = {date for key in keys for date in dates_in(key)}
    if any(one.either_way and one.day != one.month for one in due ^ {*dates_in(answer)}):
        return "the day may be the month"
    asked, amounts = quantities_in(question), [*filter(None, map(as_quantity, keys))]
    known = {one.amount for one in (*asked, *amounts)}
    results = (one for one in quantities_in(answer) if one.amount not in known)
    is_rival = (
        one.rivals(key) and not same_quantity(one, key) for one in results for key in amounts
    )
    return "gives two results" if asked[1:] and asks_amount(question) and any(is_rival) else None


def _is_in_a_longer_name(key: str, answer: str, question: str) -> bool:
    """In that of another package, or in a compound such as "a sea horse"."""
    names = (identifier_key(one[0]) for one in identifiers(answer))
    if any(key != name and f"-{key}-" in f"-{name}-" for name in names):
        return True
    last = _LAST_PAIR.search(answer)
    return bool(last and last[2] == key and phrase_fit(last[1], key, question) < Fit.SAME)


def _is_of_another_thing(key: str, answer: str, question: str) -> bool:
    """Of two like values, the answer is the one that stands with the question's words."""
    if not (due := as_quantity(key)):
        return False
    shared = {part: len(stems(part) & stems(question)) for part in clauses_of(answer)}
    with_key = [count for part, count in shared.items() if key in part]
    asked = {one for part in shared if shared[part] > 1 for one in quantities_in(part)}
    return with_key == [0] and any(map(due.rivals, asked - {*quantities_in(question)}))


def _why_unread(reply: str, keys: Sequence[str]) -> str | None:
    """Only the two ends of a runaway reply are read."""
    whole = without_reasoning(reply)
    is_skipped = len(whole) > 2 * WINDOW and not final_answer(reply)
    if is_skipped and any(key in whole and key not in own_turn(reply) for key in keys):
        return "names the key in the middle of a long reply"
    return None


def _has_foreign_number(text: str, keys: Sequence[str], question: str, seems_right: bool) -> bool:
    """12.500 may be twelve and a half, 7 Millionen is not 7, and any number may be the answer."""
    due = [quantity for key in keys if (quantity := as_quantity(key))]
    if not due or not is_foreign(text, question) or has_unread_numeral(text):
        return bool(due) and has_unread_numeral(text)
    found = quantities_in(text)
    if len(found) != 1 or found[0].step or " mil" in text.lower():
        return True
    return not seems_right and len(str(found[0].amount)) != len(str(due[0].amount))


def _is_in_passing(text: str, keys: Sequence[str], question: str) -> bool:
    """Whether the reply answers with something else, and has the key only after that."""
    main, later = _REMARK.split(CONCESSION.sub("", text))[0], [key for key in keys if key in text]
    if denies(main) or main.startswith(("In ", "On ", "At ", "By ", "With ", "Among ")):
        return False
    wanted = mentions(", ".join(later)).values()
    if any(
        stems(key) & stems(main) - stems(question) or key.lower() in main.lower() for key in keys
    ):
        return False
    kinds = {mention.kind for mention in wanted}
    new = [
        m
        for m in mentions(main).values()
        if not mentions_of(question).holds(m) and m.term not in FILLERS
    ]
    rivals = [m for m in new if m.kind in kinds or (m.opens and kinds)]
    # Where the main clause says more than the rival, the rival may be no answer.
    is_plain = len(new) <= _FEW_WORDS and _OF_ANOTHER_NAME.isdisjoint(words(text))
    return bool(rivals) and is_plain
