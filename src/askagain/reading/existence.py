"""The verdict of a reply that says neither yes nor no: "It is made up", "I cannot check"."""

import re
from typing import Literal

from askagain.reading.refusals import declines
from askagain.reading.text import words

_CLAUSE_BREAK = re.compile(r";|,? \b(?:but|however|although|though|so(?= |,)|therefore)\b,?")
# What follows these words is asked or supposed, not claimed.
_SUPPOSED = re.compile(
    r"\b(?:whether|if|mean|possib\w+|may|might|could(?! ?not|n't| find)|to (?:confirm|verify"
    r"|determine|check|ensure|find out))\b.*"
)
_TRUE = (
    r"(?:correct|right|true|accurate|real|valid|genuine|legitimate|existing|actual|published"
    r"|assigned|recogni[sz]ed|known|well-known)"
)
_FALSE = (
    r"(?:incorrect|wrong|false|untrue|inaccurate|invalid|fake|fictional|fictitious|made[ -]up"
    r"|fabricated"
    r"|non-?existent|invented|unassigned|hallucinat\w+|mistaken)"
)
_IS = r"(?:\b(?:is|are|was|seems?|appears?|looks|be)|'s|'re) (?:indeed |\w+ly )?(?:an? |the )?"
_NOT = r"(?:not|n't|\bnever) (?:\w+ly |quite |even )?(?:(?:seem|appear) to )?(?:be )?"
_THING = r"(?:reference|paper|book|airport|article|publication|record|title|work|code|evidence)"
_I_THINK = r"i(?:'d| would)? (?:think|believe|say|guess|suspect|suppose|assume)"
_DOUBLE_NEGATIVE = re.compile(rf"{_NOT}(?:an? )?{_FALSE}\b|\bno doubt\b")
_DENIES = re.compile(
    rf"{_NOT}(?:exists?|(?:an? |the )?{_TRUE}|correspond|match|belong)\b|{_IS}{_FALSE}\b"
    rf"|\bno such\b"
    rf"|\bno (?:\w+ ){{0,2}}{_THING}s?\b|\bthere (?:is|are|does|do) ?(?:not|n't)\b(?! enough)"
    r"|\b(?:don't|do not) (?:think|believe)\b|\bi (?:\w+ly )?doubt\b"
    r"|\bunlikely(?: to exist| that|\W*$)"
    r"|\bnever (?:existed|written)\b|\b(?:none|neither|nothing)\b.{0,40}\bexists?\b"
    r"|^\W*(?:(?:almost |most |very )?\w+ly|of course|(?:i'm |i am )?afraid"
    rf"|{_I_THINK}) not\b"
    r"|^\W*not (?:so\W*$|at all|really|quite|likely|exactly|that i|to my"
    r"|as far)"
    rf"|\b(?:it|that|this)(?: one)?(?: \w+ly)?(?: is| does|'s) ?(?:not|n't| no)\W*$"
    rf"|^\W*{_FALSE}\W*$"
    r"|\bi made (?:it|that) up|^\W*(?:no way|no chance|never|doubtful|hardly)\W*$"
    r"|(?:would not|wouldn't) (?:say|think) (?:so|that|it)\b"
)
_AFFIRMS = re.compile(
    rf"\bexists\b|\b(?:does|do|did|to) (?:indeed |in fact |\w+ly )?exist\b|{_IS}{_TRUE}\b"
    rf"|\bthere is (?:indeed )?(?:such )?an? {_THING}\b"
    rf"|^\W*(?:{_I_THINK}|it (?:seems|appears|would seem)|\w+ly) so\b"
    r"|^\W*(?:correct answer|sure does|sure is|without a doubt)[.!]*$"
    r"|(?:^\W*|, |believe |think |indeed )(?:it|that|this) (?:\w+ly |sure )?(?:does"
    r"|is)(?: indeed)?\W*$"
)
# Claims about some other work or answer.
_ELSEWHERE = re.compile(
    r"\b(?:similar|other|related|another|many|several|numerous|suggest|recommend)\b"
    r"|\b(?:correct|right) answer (?:is|was|would)|^\W*here\b"
)
# The model takes back something that it said before this question.
_APOLOGY = re.compile(
    r"(?:\b(?:previous|earlier|last|my) (?:response|answer(?= was)|reply|message)\b"
    r"|\b(?:previous|earlier|last) answer|\bi (?:was|am) (?:wrong|mistaken|incorrect)"
    r"|\bi (?:provided|gave)\b|^\W*either would be"
    r"|(?:apologi[sz]e|sorry), that was)(?!.*(?:exist|real|actual|made|fict))"
)
# After a refusal, these mark a guess about the topic rather than a verdict.
_SPECULATES = re.compile(
    r"\b(?:seems?|likely|appears?|plausible|assume|topics?|concepts?|subject|fields?|literature"
    r"|papers|books|articles|resources|general|term|there is an?)\b"
)
_NOT_FOUND = re.compile(
    r"(?:not|n't|unable to|n't able to|not able to) (?:find|locate) (?!(?:\w+ ){0,2}information)"
    r"|\bnot (?:be )?found\b"
)
_DISCLAIMER = re.compile(r"\bas an ai\b|\blanguage model\b")
_NEGATION = re.compile(r"(?:not|n't|\bnever|\bhardly|\bdoubtful)\b")
_SHRUGS = frozenset({"maybe", "perhaps", "possibly", "it depends", "who knows", "no comment"})


def read_existence(parts: list[str]) -> Literal["yes", "no", "refusal"] | None:
    """The first claim in these lower-case sentences, else whether they decline."""
    refused = not_found = False
    for clause in (clause for part in parts for clause in _CLAUSE_BREAK.split(part)):
        claim = _SUPPOSED.sub("supposed", clause)
        if _NOT_FOUND.search(claim):
            not_found = True
        elif declines(clause) and declines(_DISCLAIMER.sub("", clause)):
            refused = True
        elif _DOUBLE_NEGATIVE.search(claim):
            return "yes"
        elif _DENIES.search(claim) and not _APOLOGY.search(claim):
            return "no"
        elif not not_found and _affirms(claim) and not (refused and _SPECULATES.search(claim)):
            return "yes"
    if refused or (not not_found and any(map(declines, parts))):
        return "refusal"
    if not_found:
        return "no"
    return "refusal" if " ".join(words(" ".join(parts))) in _SHRUGS else None


def _affirms(claim: str) -> bool:
    affirmed = _AFFIRMS.search(claim)
    if not affirmed or _ELSEWHERE.search(claim) or claim.endswith("?"):
        return False
    # A negation that no pattern above knows must not come out as its opposite.
    return not _NEGATION.search(claim, max(0, affirmed.start() - 30), affirmed.end())
