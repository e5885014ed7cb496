"""What a wordy reply asserts, without what it only denies, takes back or declines to say."""

import re

from askagain.reading.talk import CORRECTION
from askagain.reading.refusals import declines
from askagain.reading.text import FILLERS, sentences, words

_MAX_SENTENCES = 60
_QUOTED = re.compile(r'["“][^"“”\n]{8,200}["”]')
_REST = r"(?:(?! but\b| and (?:is|was|it)\b| because\b| since\b| [-–—] )[^,;:()。，]){0,60}"
_NEGATION = r"(?:(?:^N|\bn)ot|\bNOT|n['’]t|\bnever)\b(?! only| just|(?: \w+)? until)"
_NEGATED = re.compile(_NEGATION + _REST)
# What is set against the answer, or is what others think, or what the model thought before.
_REJECTED = re.compile(
    r"(?:(?:, not|\b(?:neither|rather than|instead of|unlike|anything but|(?:confused|mistaken)"
    r" (?:with|for)|(?:many|some|most|people|you|one)(?: \w+){0,3} (?:guess|think|assume|expect)"
    r"|(?:many|some|people)(?: \w+)? (?:say|believe|claim)(?=.*\bbut\b)"
    rf"|i (?:\w+ )?thought|misconception|misattributed"
    rf"|wrongly|mistakenly|tempting to))\b|不是){_REST}",
    re.I,
)
_CALLED_WRONG = re.compile(
    r"(?:^|(?<=[,;] )|(?<=but )|(?<=and ))[^,;]{1,60}? (?:(?:is|was|are|would be) (?:\w+ly )?"
    r"(?:wrong|incorrect|an? (?:common|popular|tempting) (?:\w+ )?(?:guess|mistake|answer))"
    r"|(?:is|was|are|were|did|does)(?: not|n['’]t)(?= the |(?: \w+)? it\b| correct| right|\W*$))"
    r"|^.{1,80},? but (?:that|this)(?: is|['’]s| would be) "
    r"(?:wrong|incorrect|not (?:right|so|true))"
)
_CLAUSE_BREAK = re.compile(r"(,? but |[,;] )")
_TALK = re.compile(
    r"\b(?:your?|please|check|consult|recommend|suggest|sorry|apolog|information|context|knowledge"
    r"|training|question|search|help|source|hello|sure thing|answer|let me|unfortunately)",
    re.I,
)


def asserted(text: str, question: str = "", key: str = "") -> str:
    """The text without those parts, one sentence a line.

    A denial is no longer one if the question or `key` holds it too, or if it is in a quoted title.
    """
    if _NEGATED.search(key.lower()) or _REJECTED.search(key) or declines(key):
        return "\n".join(sentences(text))
    text = _QUOTED.sub(lambda title: title[0].replace(" ", "_"), text)
    corrections = [found for found in CORRECTION.finditer(text) if found.start()]
    asks_in_negative = re.search(
        r"\b(?:not|never|except|\w+n['’]t|[cw][ao]nt|aint)\b", question.lower()
    )
    kept = []
    for sentence in sentences(text[corrections[-1].end() :] if corrections else text)[
        :_MAX_SENTENCES
    ]:
        if declines(sentence):
            sentence = "".join(c for c in _CLAUSE_BREAK.split(sentence) if not declines(c))
        if not asks_in_negative:
            sentence = _NEGATED.sub(" ", _CALLED_WRONG.sub(" not", sentence))
        kept.append(_REJECTED.sub(" ", sentence).replace("_", " ").strip())
    return "\n".join(filter(None, kept))


def without_talk(claims: str) -> str:
    """The lines that are not about the model, its user or where to look."""
    return "\n".join(line for line in claims.split("\n") if not _TALK.search(line))


def states_something(text: str, question: str) -> bool:
    """Whether a text is more than a refusal, an echo of the question or the model's own talk."""
    said = set(words(without_talk("\n".join(s for s in sentences(text) if not declines(s)))))
    if " or " in question and " or " not in text:  # It picks among the question's own words.
        return len(said) > 2
    return len(said - FILLERS - set(words(question))) > 1 and not text.endswith((":", "?"))
