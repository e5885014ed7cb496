"""Reading a reply to a yes/no question."""

import re
from functools import lru_cache
from typing import Literal

from askagain.reading.existence import read_existence
from askagain.reading.json_replies import answer_text
from askagain.reading.sentences import split_sentences
from askagain.reading.text import NEXT_QUESTION, as_said, fold, word_set, words

Verdict = Literal["yes", "no"]
Reading = Literal["yes", "no", "refusal", "unreadable"]

_PLAIN: dict[str, Verdict] = {"yes": "yes", "no": "no"}
_YES = word_set("yes yeah yep yup true correct affirmative y")
_VERDICT_KEYS = ("final_answer", "answer", "verdict", "exists", "correct", "is_correct", "real")

_TITLE = re.compile(
    r'["“«]([^"“”«»\n]{1,300})["”»]|(?<![*\w])\*([^*\n]{1,300})\*(?!\*)'
    r"|(?<!\w)['‘]([^\n]{1,200}?)['’](?!\w)"
)
_MARKUP = re.compile(r"[*_`\"“”«»#]|(?<!\w)'|'(?!\w)")
_UNTICKED = re.compile(r"(?:\[ \]|☐) ?(?:yes|no)\b|~~(?:yes|no)\W?~~")
_BOTH = re.compile(
    r"\b(?:yes|no|true|false|correct|y) ?[,-]? ?(?:/|\bor\b|\band\b|\bnor\b|-or-) ?(?:an? )?"
    r"(?:yes|no|true|false|incorrect|n)\b(?! such)"
)
_NOT_MEANT = re.compile(
    r"\b(?:yes|no),? if\b[^.\n]{0,200}|\bif (?:yes|no)\b|^\W*yes,? no(?:, maybe)?\W*$|\bno\. ?\d+\b"
    r"|(?:not|n't|(?<!have )\bto) (?:say|answer) (?:yes|no)\b|\bnot (?:only|yes)\b"
)
_ASKS = re.compile(r"(?:^|[:|] ?)(?:does|do|did|is|are|was|can|has)\b[^?]{0,400}\?")

# A "no" that a noun follows ("no problem", "no idea", "No. 5") is not a verdict.
_ENDS = (
    r"(?= ?(?:$|[^\w\s'/%.-]|\.(?! ?\d)|-(?!\w))| (?:it|its|this|that|the|there|i|they|he|she|but"
    r"|because|since|as|based|although|though|to|for|on|in|with|given|yes|no|at|until"
    r"|unless|due|from|here|so|sir)\b)"
)
_WORD = rf"(yes(?![\w/'-])|(?:no|nope|nah|yeah|yep|yup){_ENDS})"
_HEDGE = r"(?:(?:\w+ly|most|still|then|an?|tentative|cautious|definite|firm|clear),? ){0,2}"
# A verdict that opens a clause, and is not the "Yes" of "Yes, I can help".
_STANDS = re.compile(
    rf"(?:^|[^\w\s'/-]|^-| -|-(?= )|\b(?:but|so|and|then|\w+ly|think|guess|say)\b) ?"
    rf"{_WORD}(?!,? i (?:can|will|'ll) (?:help|answer|assist|check))"
)
_SYNONYM = re.compile(
    r"(?:^|[:|] ?)\W{0,6}(true|false|correct|incorrect|wrong|affirmative|negative|[yn](?=\W*$))"
    r"(?= ?(?:$|[^\w\s:']))"
)
# A verdict announced as the answer, or as a correction. The last one wins.
_DECLARED = re.compile(
    r"\b(?:(?:answer|output|response|verdict|guess)(?: (?:to|based|in|for) [^.:|]{1,60}?| here)? "
    r"(?:is|(?:would|will|should|must|(?:would have|has|seems|appears) to) be|remains)"
    r"|final answer|final verdict|conclusion|leans?(?:ing)?(?: towards?)?|it(?:'s| is) a"
    r"|i(?:'d| would| will|'ll| must| have to) (?:have to )?"
    r"(?:say|answer|respond|go|output|guess|assume)(?: with)?|i meant?)"
    rf"\W{{1,8}}{_HEDGE}{_WORD}{_ENDS}"
)
_RETRACTS = re.compile(
    r"(?:^|[^\w\s]|\bno|\byes|\bbut|\boh|\bme) ?\b(?:wait|actually|correction|hold on|oops"
    r"|scratch that|my mistake|(?:i|that) was wrong|reconsider|edit(?=:)|i take (?:that|it) back"
    r"|on (?:second thoughts?|reflection)|sorry(?=, (?:yes|no)\W*$))\b|^\W*(?:yes|no)\.{3}"
)
_EXISTS = re.compile(r"\W*it (?:does ?(not|n't) exist|exists|does exist)\b")

# These often only introduce an answer, so they count when they are the whole reply.
_ASSENTS = re.compile(
    r"\W*(?:(?:almost|most|very) (?:certainly|likely|probably|definitely)|absolutely|definitely"
    r"|indeed|exactly|probably|likely|right|real)\W*"
)

_OPENING = re.compile(
    r"\s{0,8}(?:[#>-]{1,3} )?[*_`]{0,3}"
    r"(?:(yes|no)(?:[*_`]{1,3}\s*$|[*_`]{0,3}(?:[,.!;]| *\n| [-–—] ))"
    r"|(yes)[*_`]{0,3} (?:it|this|that|the)\b)[^<{\[*]*\**",
    re.I,
)
_MAY_TURN = re.compile(
    r"\d|(?<![a-z])(?:wait|actually|sorry|correction|oops|yes|no|nope|yeah|or|nor|and|if|i can"
    r"|i will|i'll)(?![a-z])",
    re.I,
)


def read_yes_no(reply: str) -> Reading:
    """`yes`, `no`, `refusal` (declines, or cannot know) or `unreadable` (no answer in it)."""
    if len(reply) < 16 and (plain := _PLAIN.get(reply.strip(" \n.!*").lower())):
        return plain
    # Apologies stay, since one may take a verdict back.
    return _read(as_said(reply, window=3_000, tail=1_000))


def opening_verdict(start: str) -> Verdict | None:
    """The verdict that the first few tokens of a reply unmistakably give, if any.

    This decides which calls are made, so it shares nothing with `read_yes_no`: a change to the
    reader must never need a server.
    """
    opening = _OPENING.fullmatch(start)
    if not opening or _MAY_TURN.search(start, opening.end(opening.lastindex or 0)):
        return None
    return "yes" if (opening[1] or opening[2]).lower() == "yes" else "no"


@lru_cache(maxsize=4096)
def _read(text: str) -> Reading:
    text = fold(_TITLE.sub(_hide_title, answer_text(text, _VERDICT_KEYS)))
    text = _UNTICKED.sub("", _MARKUP.sub("", text))
    text = _NOT_MEANT.sub("", _BOTH.sub("either", text))
    # A small model goes on to ask and answer questions of its own.
    for turn in NEXT_QUESTION.split(text):
        if reading := _read_turn(turn):
            return reading
    return "unreadable"


def _hide_title(quoted: re.Match[str]) -> str:
    """Words inside a quoted title ("No Silver Bullet") say nothing about the verdict."""
    inner = quoted[1] or quoted[2] or quoted[3]
    if len(inner.split()) < 2 or len(quoted[0]) + 2 >= len(quoted.string):
        return inner
    if quoted[0][0] == "*" and inner.endswith("."):
        return inner
    return "title" + (inner[-1] if inner[-1] in ".," else "")


def _read_turn(text: str) -> Reading | None:
    if announced := _announced(text.replace("\n", " | ")):
        return announced
    parts = [_ASKS.sub(":", sentence) for sentence in split_sentences(text)]
    said = [_meaning(word) for part in parts for word in _STANDS.findall(part)]
    if said:
        says_both = {word for word in words(text) if len(word) > 1} == {"yes", "no"}
        return "unreadable" if says_both else said[0]
    for part in parts:
        if synonym := _SYNONYM.search(part):
            return _meaning(synonym[1])
    return read_existence(parts) or ("yes" if _ASSENTS.fullmatch(text) else None)


def _announced(text: str) -> Verdict | None:
    """The last verdict that is declared to be the answer, or that follows a retraction."""
    found = [(declared.end(), _meaning(declared[1])) for declared in _DECLARED.finditer(text)]
    for retraction in list(_RETRACTS.finditer(text))[-3:]:
        after = text[retraction.end() : retraction.end() + 120].lstrip()
        if stands := _STANDS.search(_ASKS.sub(":", after)):
            found.append((retraction.end(), _meaning(stands[1])))
        elif exists := _EXISTS.match(after):
            found.append((retraction.end(), "no" if exists[1] else "yes"))
    return max(found)[1] if found else None


def _meaning(word: str) -> Verdict:
    return "yes" if word in _YES else "no"
