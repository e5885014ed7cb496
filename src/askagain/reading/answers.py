"""Finding the final answer of a reply that works its way to it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from askagain.reading.asides import without_asides
from askagain.reading.choices import choices_in
from askagain.reading.json_replies import answer_text
from askagain.reading.reasoning import without_reasoning
from askagain.reading.talk import THINKS_ALOUD, read_statement, since_correction
from askagain.reading.text import FILLERS, NEXT_QUESTION, without_markup, words

WINDOW = 2_000
_GIST = 300
_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,99}\}){0,99}\}){1,200}"
_FINAL = re.compile(
    rf"\\(?:boxed|fbox) ?\{{(?P<exact>{_BRACES})\}}"
    r"|<answer>\s*([^<]{1,400})"
    r"|####[ \t]*+(-?\$?[\d,./]{1,20})[ \t]*\n"
    r"|(?:(?<=\n)|(?<=[.\d] )(?=A: \W?\d))(?-i:A): ?([^\n]{1,80})\s*\Z"
    r"|####[ \t]*+([^#\n]{1,80}(?<!:))\s*\Z"
    r"|(?<!wrong )(?<!incorrect )(?<![\"'])\b(?:answer[*_]{0,2}(?: is\b[*_]{0,2}:?| ?[:=：])"
    r"|final answer[*_]{0,2}(?=\n))[*_\s]{0,9}+(?!not\b|n't)(?=([^\n]{1,400}))",
    re.I,
)
_TEXT_COMMAND = re.compile(r"\\(?:text|textbf|mathrm|mathbf|mbox) ?\{([^{}]*)\}")
_SUM = re.compile(r"\d\)? ?[-−+*/×÷x] ?[$(]?[\d.,]{1,20}\)? ?= ?\$?[-−]?\d")
_NUMBER = re.compile(r"(?:(?<![\w)])[-−])?\d+(?:[.,/]\d+)*")
_RESULT = re.compile(
    rf"[$€£]?({_NUMBER.pattern})(?: (?:dozen|hundred|thousand|[mb]illion)\b)?"
    r"(?:%| (?:percent|cent|second|minute|hour|day|week|month|year|[km]?[mgl]|inche|feet|yard|mile"
    r"|ounce|pound|gallon|(?:kilo|centi|milli)?(?:met(?:er|re)|gram|lit(?:er|re)))s?\b)?"
)
_ASKS_AMOUNT = re.compile(
    r"\bhow (?!d[oi]|can|is|was)|\b(?:total|amount|number of|calculate|percent|average)", re.I
)
_NO_PLAIN_AMOUNT = re.compile(r"\b(?:not|no|or|than \W?\d|least|most)\b|\d[a-z]|[\\^√π]")
_CONCLUDES = re.compile(r"\b(?:so|therefore|thus|hence|total|leav\w+|left|remain\w*)\b", re.I)
_REASON = re.compile(r"(\d[^\d]{0,40}?)\b(?:because|since|after|out of)\b.*")
_BREAKDOWN = re.compile(r"(\d[^\d()=*/×+-]{0,60}) \([^()]*\)(?! ?[-+*/×=])")  # 19 in all (16 + 3)
_SO_THE = re.compile(r"(?:\b(?:so|therefore|thus|hence|the|my|final|correct)\b[,*_ ]*)+$", re.I)
_STEP = re.compile(rf"\w+ \d+: [$€£]?({_NUMBER.pattern})\W*")
_CHECKS = ("Check", "To check", "Verif", "To verif")
_FEW_STEPS = 5
_VERDICT = re.compile(
    r"[\s*_\"]*(yes|no|true|false|(?:yep|nope)(?=[,!]))[*_\"]*(?:[,.!;:\n]| [-–—]|$)(?! ?\d)", re.I
)
_ASKS_YES_OR_NO = re.compile(
    r"(?:^|[.:?\n] ?)(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)\b"
    r"(?:(?! or )[^.?])*\??\s*$|\b(?:yes or no|true or false|yes/no|true/false)\b",
    re.I,
)


def gist(reply: str) -> str:
    """The start of a reply on one line, to name a reply that has no short answer."""
    return " ".join(answer_text(without_markup(own_turn(reply), WINDOW))[:_GIST].split())


@lru_cache(maxsize=64)
def own_turn(reply: str) -> str:
    """The start and end of a reply, without reasoning or the questions that it goes on to ask."""
    text = without_asides(without_reasoning(reply)).strip()
    if len(text) > 2 * WINDOW:
        text = text[:WINDOW] + "\n" + text[-WINDOW:]
    return NEXT_QUESTION.split(text, maxsplit=1)[0]


def final_answer(reply: str) -> str | None:
    r"""What the last `\boxed{}`, `####`, "Answer:" or "the answer is" marks, to the line's end."""
    turn = own_turn(reply)
    if not any(mark in turn.lower() for mark in ("box", "answer", "####", "a:")):
        return None  # Saves time.
    for marked in reversed(list(_FINAL.finditer(turn))[-5:]):
        text = _TEXT_COMMAND.sub(r"\1", marked[marked.lastindex or 0]).strip()
        emphasis = marked[0][len(marked[0].rstrip("*_")) :]  # which the answer may close
        if any(map(str.isalnum, text)):
            return emphasis + text if emphasis in text else text
    return None


def worked_result(key: str) -> str:
    """A key that is a worked solution is read as a reply is. "The Answer Is Love" is none."""
    is_worked = any(mark in key.strip() for mark in ("\n", ". ", "$ ", "\\", "####"))
    final = final_answer(key) if is_worked else None
    return final.removesuffix(".").removeprefix("**").removesuffix("**") if final else key


def after_working(reply: str, question: str = "") -> str | None:
    """The answer of a reply that works its way to it, with whatever it goes on to say."""
    turn = own_turn(reply)
    if final := final_answer(reply):
        rest = turn.rpartition(final)[2].partition("\n")[2] if final in turn else ""
        working = turn.rpartition(final)[0]
        is_worked = asks_amount(question) and (
            _SUM.search(turn) or len(_NUMBER.findall(working)) > _FEW_STEPS
        )
        return f"{(is_worked and _amount_in(final, question)) or final}\n{rest}".strip()
    text = without_markup(turn, 2 * WINDOW + 1)
    if corrected := since_correction(text):
        return corrected
    claims = read_statement(text).claims
    asked = [number for number in _NUMBER.findall(question) if not _is_year(number)]
    concludes = bool(claims and _CONCLUDES.search(claims[-1]))
    has_steps = concludes or _repeats_last_step(claims, asked)
    is_problem = asked[1:] and has_steps and {"how", "what"}.intersection(words(question))
    if (is_problem or _SUM.search(text)) and not opening_word(text):
        return _result(claims, asked, set(words(question)) - FILLERS)
    is_aloud = question and THINKS_ALOUD.search(text) and (concludes or len(claims) < _FEW_STEPS)
    return claims[-1] if claims and is_aloud else None


def reasons_before(reply: str, question: str) -> tuple[str, ...]:
    """What it states as fact before a marked answer. Working and second thoughts are not that."""
    turn, final = own_turn(reply), final_answer(reply) or ""
    is_problem = _NUMBER.search(final) and len(_NUMBER.findall(question)) > 1
    if not (mark := _FINAL.search(turn)) or is_problem or "=" in turn or choices_in(question):
        return ()
    text = without_markup(turn[: mark.start()], WINDOW)
    text = _SO_THE.sub("", since_correction(text) or text)
    stated = (claim for claim in read_statement(text).claims if not claim.endswith((":", "?")))
    # One who thinks aloud tries out names, but takes numbers from somewhere.
    return tuple(c for c in stated if _NUMBER.search(c) or not THINKS_ALOUD.search(turn))


def _amount_in(sentence: str, question: str) -> str | None:
    """The 19 of "In all, 19 people sang (16 singers + 3 teachers)", if it gives only one."""
    said = _BREAKDOWN.sub(r"\1", sentence).rpartition("=")[2]
    found, asked = list(_RESULT.finditer(said)), _NUMBER.findall(question)
    new = [one for one in found if one[1] not in asked] or found
    is_plain = len(new) == 1 and sentence.count(" ") > 2 and not _NO_PLAIN_AMOUNT.search(said)
    # A name that the question lacks is a claim of its own.
    names = re.findall(r"(?<=[a-z,] )[A-Z][a-z]+", said)
    return new[0][0] if is_plain and all(name in question for name in names) else None


def _result(claims: Sequence[str], asked: Sequence[str], asked_of: set[str]) -> str | None:
    """The last number that is neither the question's, nor a reason or a check for the result."""
    steps = [at for at, c in enumerate(claims) if _NUMBER.search(c) and not c.startswith(_CHECKS)]
    for at in reversed(steps):
        said = _REASON.sub(r"\1", _BREAKDOWN.sub(r"\1", claims[at]))
        before, is_sum, ending = said.rpartition("=")
        found = list(_RESULT.finditer(ending)) or list(_RESULT.finditer(before))
        new = [one for one in found if one[1] not in asked] or found[: bool(is_sum)]
        # A number that is not worked out, concluded or asked about is a claim of its own.
        if new and (is_sum or _CONCLUDES.search(claims[at]) or asked_of & set(words(claims[at]))):
            rest = [claim for claim in claims[at + 1 :] if not claim.startswith(_CHECKS)]
            # With no problem to solve, what stands before the first sum is no working.
            apart = () if asked else takewhile(lambda claim: "=" not in claim, claims[:at])
            return "\n".join([new[-1][0], *apart, *rest])
    return None


def _repeats_last_step(claims: Sequence[str], asked: Sequence[str]) -> bool:
    """As in "Day 1: 20", "Day 2: 40", and then "You will have 40"."""
    steps = [_STEP.fullmatch(claim) for claim in claims[:-1]]
    results = [step[1] for step in steps if step and step[1] not in asked]
    return len(results) == len(steps) > 1 and results[-1] in claims[-1]


def _is_year(number: str) -> bool:
    return len(number) == 4 and number.isdigit() and number[:2] in ("18", "19", "20")


@lru_cache(maxsize=256)
def opening_word(text: str) -> str | None:
    """The yes, no, true or false with which a text opens, if that word stands by itself."""
    verdict = _VERDICT.match(text)
    return verdict[1] if verdict else None


def asks_amount(question: str) -> bool:
    return bool(_ASKS_AMOUNT.search(question[-200:]))


def asks_yes_or_no(question: str) -> bool:
    return bool(_ASKS_YES_OR_NO.search(question[-300:]))
