"""The verdict of a reply that says neither yes nor no: "It is made up", "I cannot check"."""

import re
from collections.abc import Set
from itertools import groupby, takewhile
from typing import Literal

from askagain.reading.refusals import declines
from askagain.reading.text import word_set

_TOKEN = re.compile(r"\w+(?:[/-]\w+)*|\.{3}|[^\s']")
_CLAUSE_BREAK = re.compile(r";|,? \b(?:but|however|although|though|so(?= |,)|therefore)\b,?")
_SPELT_OUT = {"n't": " not", "cannot": "can not", "'s": " is", "'m": " am", "made up": "made-up"}
_SPELT_OUT |= dict.fromkeys(("no doubt", "without doubt", "without a doubt"), "definitely")

# A claim is one of these words, turned round by each negation before it.
_EXISTS = word_set("exist exists existed correspond corresponds match belong")
_REAL = word_set(
    """real valid genuine legitimate existing actual published written assigned recognized
    recognised known well-known"""
)
_UNREAL = word_set(
    """invalid fake fictional fictitious made-up fabricated nonexistent non-existent invented
    unassigned hallucinated hallucination"""
)
_RIGHT = word_set("correct right true accurate affirmative y")
_WRONG = word_set("incorrect wrong false untrue inaccurate mistaken negative n")
_THINGS = word_set("reference paper book airport article publication record title thing evidence")
_NEGATIONS = word_set("not no never none neither nothing doubt doubtful unlikely hardly")
_IS = word_set("is are was were seem seems appear appears looks be been")
_MODIFIERS = _NEGATIONS | word_set("a an the indeed quite even to such most very almost sure")
_THINKS = word_set("think believe say guess suspect suppose")
# Of these alone, a claim whose predicate is left out: "I'm afraid not", "It sure does".
_LIGHT = _IS | _MODIFIERS | _THINKS | word_set("i it that this one am do does did would afraid so")
_LIGHT |= word_set("of course at all way chance know my knowledge as far")
_IT_DOES = [[subject, verb] for subject in ("it", "that", "this") for verb in ("does", "is")]
_ASSENTS = word_set("absolutely definitely indeed exactly probably likely")
# What follows these is asked or supposed, not claimed.
_SUPPOSED = re.compile(
    r"\b(?:whether|if|mean|thought|possib\w+|may|might|could(?! ?not|n't| find)"
    r"|to (?:confirm|verify|determine|check|ensure|find out))\b.*"
)
_OTHER_WORKS = word_set("similar other related another many several numerous suggest here")
_OWN_WORDS = word_set("previous earlier apologize apologise either")
# After a refusal, these mark a guess about the topic rather than a verdict.
_SPECULATES = word_set(
    """seem seems likely appear appears plausible assume topic topics concept concepts subject field
    fields literature papers books articles resources general term there"""
)
_NOT_FOUND = re.compile(
    r"(?:not|n't|(?:un|not |n't )able to) (?:find|locate) (?!(?:\w+ ){0,2}information)"
    r"|\bnot (?:be )?found\b"
)
_SHRUGS = ("maybe", "perhaps", "possibly", "it depends", "who knows", "no comment")


def tokens(text: str) -> list[str]:
    """The words and marks of a lower-case text, with its contractions spelt out."""
    for short, long in _SPELT_OUT.items():
        text = text.replace(short, long)
    return _TOKEN.findall(text)


def read_existence(sentences: list[str]) -> Literal["yes", "no", "refusal"] | None:
    """The first claim in these lower-case sentences, else whether they decline."""
    refused = not_found = False
    for clause in (clause for sentence in sentences for clause in _CLAUSE_BREAK.split(sentence)):
        said = tokens(claimed := _SUPPOSED.sub("supposed", clause))
        if _NOT_FOUND.search(claimed):
            not_found = True
        elif declines(clause.replace("as an ai", "").replace("language model", "")):
            refused = True
        elif (claim := _claim(said)) is False:
            return "no"
        elif claim and not not_found and not (refused and _has(said, _SPECULATES)):
            return "yes"
    whole = " ".join(tokens(" ".join(sentences))).strip(" .!")
    if refused or whole in _SHRUGS or (not not_found and any(map(declines, sentences))):
        return "refusal"
    assents = whole.rpartition(" ")[2] in _ASSENTS and whole.count(" ") < 2
    return "no" if not_found else "yes" if assents else None


def _claim(clause: list[str]) -> bool | None:
    """What the first phrase with a claim in it says of the thing that was asked about."""
    # "Sorry, that was wrong" takes back something from before this question.
    own_words = _has(clause, _OWN_WORDS) or ("was" in clause and _has(clause, {"i", "my", "sorry"}))
    doubted = clause[-1:] == ["?"] or _has(clause, _OTHER_WORKS)
    for _, run in groupby(clause, lambda token: token[0].isalnum()):
        claim = _polarity(phrase := list(run), own_words)
        if claim is False or (claim and not doubted):
            return claim
        # A negation that may reach further must not come out as its opposite.
        doubted = doubted or _has(phrase, _NEGATIONS)
    return None


def _polarity(phrase: list[str], own_words: bool) -> bool | None:
    """Of "it is real", "there is a paper", "it exists" or "it does", and of their denials."""
    qualities = _REAL | _UNREAL if own_words else _REAL | _UNREAL | _RIGHT | _WRONG
    affirms = True
    head: list[str] = []  # The words so far, but for modifiers.
    for at, word in enumerate(phrase):
        is_predicate = head[-1] in _IS if head else at + 1 == len(phrase)
        is_there = word in _THINGS and ("there" in head[-5:] or "no" in phrase[:at][-3:])
        if (word in qualities and is_predicate) or is_there or word in _EXISTS:
            reaches = _has(head, _THINKS) or _distance_from_negation(phrase[:at]) <= is_there
            return affirms != (word in _UNREAL | _WRONG) if reaches else None
        affirms ^= word in _NEGATIONS
        head += [] if word in _MODIFIERS or word.endswith("ly") else [word]
    stated = not affirms or (len(phrase) > 1 and phrase[-1] == "so") or head[-2:] in _IT_DOES
    return affirms if stated and all(map(_is_light, phrase)) else None


def _distance_from_negation(said: list[str]) -> int:
    """In words of weight. "It does not prove that it exists" denies something else."""
    since = list(takewhile(lambda word: word not in ("no", "not"), reversed(said)))
    return sum(not _is_light(word) for word in since) if len(since) + 1 < len(said) else 0


def _is_light(word: str) -> bool:
    return word in _LIGHT or word.endswith("ly")


def _has(said: list[str], some: Set[str]) -> bool:
    return not some.isdisjoint(said)
