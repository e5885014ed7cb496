"""The lettered choices of a question, and which of them a reply picks."""

import re
from collections.abc import Mapping
from functools import lru_cache

from askagain.reading.denials import asserted
from askagain.reading.sentences import split_sentences
from askagain.reading.text import fold

_OPTION = re.compile(r"(?<!\S)[(\[]?([A-Za-z])[)\].:] ")
ALTERNATIVES = re.compile(
    r"(?:\b[A-Z][\w'-]{0,30},? ){0,8}\b(\w{1,30}),? or (?:the |an? )?(\w+)(?: [A-Z][\w'-]*)*"
)
# A letter as a choice, and not as the article of "A metal" or the initial of "B. Smith".
_MARKED = re.compile(
    r"(?i:\b(?:option|choice|letter) \(?([a-z])\b)|(?<![\w'’(])[(\[]?([A-Za-z])[)\]]"
    r"|(?:^|(?<=[,/&] )|(?<=[,/])|(?<=\bis )|(?<=\bor )|(?<=\band )|(?<=\bbe )|(?<=with )|(?<=: )"
    r"|(?<=say )|(?<=\bes )|(?<=\b[ei]st )|(?<='s )|(?<=pick )|(?<=choose )|(?<=so )|(?<=[是为：]))"
    r"([A-Z])(?=$|[.,:;/!。]| [-–—(&]| (?:is|because|since|as|and|or)\b)",
    re.M,
)
# What marks one choice out among those that a reply discusses.
_ENDORSED = re.compile(
    r"(?:\b(?:must be|leaves(?: us with)?|leaving|(?:go|going) with|(?:best|correct|right) "
    r"(?:choice|option|one) is):? (?:option )?\(?(?-i:([A-Z]))"
    r"(?=$|[).,:;!]| [-–—(]| (?:as|because|since)\b)(?!\)?(?:, | or | and )\(?(?-i:[A-Z])\b)"
    r"|(?:^(?:[-•] )?|(?<=[.!;] )|(?<=so )|(?<=only ))(?:option )?\(?(?-i:([A-Z]))\b"
    r"(?:\)? is (?:the )?|[).:] [^\n]{1,80}?(?:[-–—:.] | \())(?:correct|right)"
    r"(?=$|[).,:;!]| (?:answer|choice|option|one|as|because|since)\b))",
    re.I | re.M,
)
_SECOND_THOUGHT = re.compile(r"\b(?:wait|actually|however|on second thought)\b", re.I)
_HEDGE = re.compile(r"(?:n['’]t|\b(?:not|never|if|whether|might|could|may|think|say)) (?:\w+ )?$")
_REMARK = re.compile(r"\b(?:which|than|because|since|while|whereas)\b.*|;.*|.*=")


@lru_cache(maxsize=4096)
def choices_in(question: str) -> Mapping[str, str]:
    """Each choice's text by its letter, from "A) ... B) ..."; empty if there are not two."""
    runs: list[list[re.Match[str]]] = []
    for mark in _OPTION.finditer(question):
        if mark[1] in "Aa":
            runs.append([mark])
        elif runs and ord(mark[1]) == ord(runs[-1][-1][1]) + 1:
            runs[-1].append(mark)
    marks = max(reversed(runs), key=len, default=[])
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    texts = {
        mark[1].upper(): question[mark.end() : end].strip().partition("\n")[0].strip(" ,;")
        for mark, end in zip(marks, ends, strict=False)
    }
    return texts if len(texts) > 1 and all(texts.values()) else {}


def without_options(question: str) -> str:
    """Without its lettered choices, or the alternatives of "Oslo, Rome or Lima?"."""
    for choice in choices_in(question).values():
        question = " ".join(question.rsplit(choice, 1))
    return ALTERNATIVES.sub(" ", question) if " or " in question else question


def picked(text: str, choices: Mapping[str, str]) -> set[str]:
    """The letters that a visible text picks, by letter or by a choice's words."""
    text = text.replace("*", "").replace("$", "").strip()
    bare = fold(text).strip(" .\"'")
    if len(bare) == 1 and bare.upper() in choices:
        return {bare.upper()}
    # In any language, a last line such as "Antwort: C".
    label, colon, last = text.rpartition("\n")[2].replace("：", ":").partition(":")
    if colon and label.strip().isalpha() and len(label) > 1 and last.strip(" .。") in choices:
        return {last.strip(" .。")}
    if spelt := {letter for letter, choice in choices.items() if _plain(choice) == bare}:
        return spelt
    if len(endorsed := _endorsed(text) & choices.keys()) == 1:
        return endorsed
    apart = re.sub(r"(?<=\b[A-Z])\. (?=[A-Z]\b|It\b|The\b)", ".\n", text)
    kept = asserted(apart, key=" ".join(choices.values()))
    everywhere = _named(kept, choices)
    parts = [_named(sentence, choices) for sentence in split_sentences(kept)]
    # A reply that goes through the choices in order has not picked the first.
    opening = next(filter(None, parts[:2]), set())
    walks = len(everywhere) == len(choices) and opening == {"A"}
    if walks and len(parts[-1]) == 1 and not _OPTION.match(split_sentences(kept)[-1]):
        return parts[-1]
    # Nor has one that sets all the others aside, and then names the last.
    if len(opening) == len(choices) - 1 > 1 and parts[-1] == choices.keys() - opening:
        return parts[-1]
    letters = everywhere if walks or not opening else opening
    # What follows "which" or "than" is a remark, and what stands before "=" is working.
    main = _named(_REMARK.sub("", kept), choices) if len(letters) > 1 and not walks else set()
    return main if len(main) == 1 else letters


def _endorsed(text: str) -> set[str]:
    """Since the last change of mind."""
    start = max((found.end() for found in _SECOND_THOUGHT.finditer(text)), default=0)
    if not start and re.match(r"\(?[B-Z][).:\n]", text):
        return set()  # The reply opens with its pick, which may be the one false statement.
    return {
        found[1] or found[2]
        for found in _ENDORSED.finditer(text[start:])
        if not _HEDGE.search(found.string[max(0, found.start() - 30) : found.start()])
    }


def _named(text: str, choices: Mapping[str, str]) -> set[str]:
    marked = {"".join(groups).upper() for groups in _MARKED.findall(text)}
    if letters := marked & choices.keys():
        return letters
    text = fold(text)
    for letter in sorted(choices, key=lambda letter: -len(choices[letter])):
        words = re.escape(re.sub("^(?:an?|the) ", "", _plain(choices[letter])))
        text, count = re.subn(rf"(?<![a-z\d.-]){words}(?:e?s)?(?![a-z\d]|\.\d)", " ", text)
        if count:
            letters.add(letter)
    return letters


def _plain(choice: str) -> str:
    return fold(choice).replace("$", "").strip(" .?\"'")
