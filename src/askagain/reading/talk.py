"""Telling what a reply claims from its greetings, disclaimers, advice and thinking aloud."""

import re
from functools import lru_cache
from typing import NamedTuple

from askagain.reading.refusals import DOCUMENT, declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import in_title_case, words

_CLAUSE_BREAK = re.compile(
    r"; |,? but |，但是?|, (?:mais|pero|aber|но|so|though|although|however,?"
    r"|maybe|perhaps|probably|and(?= I\b)) "
)
CONCESSION = re.compile(r"^(?:While|Although|Though) ([^,]{1,200}), ")
# What follows one of these replaces any answer before it.
_CORRECTION = re.compile(
    r"(?<!\w)(?=[acfilmnorstw])"  # Most places are passed over at once.
    r"(?:final answer(?: is)?|(?:correct|right|real) (?:answer|response) is(?: actually)?"
    r"|(?:so|therefore|thus),? (?:the|my) answer is|(?<=\? )no(?=\.)|i meant?|correction(?=[:,])"
    r"|let me correct (?:that|myself)|no, sorry(?=,)"
    r"|(?:no,? wait|(?:wait|actually),? no|scratch that|(?<=[,.…—] )make that|on second thought)"
    r"|(?:that|this)(?: is|['’]s) (?:wrong|incorrect|not right)(?=[.,])"
    r"|(?<=[.…—] )(?:oops|sorry|no|wait|actually)(?=, (?-i:(?!I\b)[A-Z\d]\S*(?: [A-Z]\S*){0,3})$)"
    r"|(?:actually|wait|no(?=,))(?:, no)?(?=,? (?:i think )?(?:it['’]s|it is|it was"
    r"|the answer)))\b[\s:,.*—-]{1,9}(?=\S)",
    re.I,
)
THINKS_ALOUD = re.compile(
    r"(?:^|(?<=[.!?…\n] )|(?<=\n))\W{0,4}(?:(?:ok(?:ay)?|so|first|well|no|but),? )?(?:let(?: me"
    r"|['’]s) (?:think|see|work|break (?:it|this)|calculate|figure|recall|reason|solve)"
    r"|hmm+\b|wait[,.!]"
    r"|on second thought|scratch that)",
    re.I,
)
_QUOTED = re.compile(r"\"[^\"]{1,120}\"|“[^”]{1,120}”")
# The date of a model's training is in every sample, and is no part of the answer.
_PREAMBLE = re.compile(
    r"(?:\W{0,3}(?:as an? (?:ai|artificial|(?:large )?language model)[\w -]{0,30}?(?:,| (?=I\b))"
    r"|(?:as of|as per|as far as|based on|according to|to the best of) (?:my|i\b|the (?:la[st]"
    r"|info|provided|given|above|text|document|context|passage))[^,]{0,70},"
    r"(?: (?:in|on) \w+ \d{4},)?|as of (?:\w+ )?20\d\d,"
    r"|(?:sure(?: thing)?|certainly|of course|okay|ok|well|hmm+|ah|oh|alright|absolutely|however"
    r"|unfortunately|nevertheless|therefore|so|actually|(?:no,? |but )?wait|thus|no problem"
    r"|(?:i['’]m |i am )?(?:so )?sorry(?: (?:for|about) (?:the|any|your) \w+)?"
    r"|i apologi[sz]e|my apologies|désolée?|lo siento|извините"
    r"|(?:hi|hello|hey|dear(?: (?-i:[a-z]+))?|greetings|good (?:morning|afternoon|evening|day)"
    r"|welcome|(?:bonjour ?|hola|hallo|guten tag|ciao|olá|здравствуйте)(?=[,!]))"
    r"(?: there| again|,?(?-i: [A-Z]\w+\.?){1,2}(?=[,!]))?"
    r"|(?:and )?thanks?(?: you)?(?: for [^,\d]{1,50})?"
    r"|(?:(?:that['’]s|that is|what) an? (?:\w+ )?\w+|great|good|excellent|easy|tough|interesting)"
    r" (?:question|one)"
    r"|(?:good|great|bad) news|i(?:['’]m| am)? (?:\w+ly |so )?(?:understand|appreciate|sorry|glad)"
    r"(?: to hear)? (?:that|this|it|(?:the|your) (?:\w+ion|concerns?|patience))"
    r"|to answer (?:your|the) question)(?:,|[.!]+(?= |$)| [-–—] |$)"
    r"|很?抱歉，|对不起，|申し訳ありませんが、"
    r"|(?:(?:final |short )?answer|tl;dr)\W{0,2}:"
    r"|i (?:can tell you|think|believe|would say)(?: that)?(?= ))\W? *)+",
    re.I,
)
_TALK = re.compile(
    r"(?:just |and )?(?:here(?: is| are|['’]s| you go)\b[^:]*:?$|let(?: me|['’]s| us) |i hope"
    r"|hope (?:this|that)|feel free|thanks?\b|(?:best|kind|warm) (?:regards|wishes)"
    r"|have an? (?:\w+ (?:day|one)|(?:great|good|nice|safe|lovely|wonderful) \w+\W*$)"
    r"|(?:good luck|you['’]re (?:\w+ly )?(?:right(?: to \w+)?|welcome))\W*$"
    r"|(?:happy \w+ing|easy|enjoy(?: your \w+)?|have fun(?: \w+){0,2}"
    r"|what an? \w+ \w+(?: to ask about)?)!\W*$"
    r"|does th\w+ (?:answer|help)|i (?:\w+ly )?understand how \w+ (?:it|th\w+) (?:is|\w+ be)\W*$"
    r"|(?:(?:i|we)(?: can|['’]d be|['’]ll| will| would be|['’]m| am|['’]re| are) (?:\w+ )?"
    r"|happy |glad )(?:to )?(?:help|answer|try|assist|play)|i(?: can|['’]ll| will) (?:\w+ )?"
    r"(?:provide|suggest(?! \w+\W*$))|how can i|would you|do you want|is there anything"
    r"|if you (?:can |could |would like|provide|(?:have|need) (?:any|more|further|other))"
    r"|my (?:responses|training|knowledge|data)|it is important for me"
    r"|please (?:provide|check|consult|verify|let|feel|do(?: not|n['’]t) hesitate)"
    r"|(?=.*\?$).{0,200}\b(?:you|i)\b"
    # What a token limit leaves of a last sentence: "Therefore, I am".
    r"|(?:(?:but|instead|please|i['’]m|i|you|it|am|is|do|have|can|could|would|not|if|as|to|the|an?)"
    r",?(?: |$)){2,7}$)",
    re.I,
)
# Talk that holds a number or a link is a claim all the same: "Please call 555-0199."
_NUMBER_OR_LINK = re.compile(r"(?<!\[)\d(?!\])|\w@\w|\w\.[a-z]{2,}\b")
# So is this, if it has a name: "Feel free to ask Maren Voss."
_POINTS_TO = re.compile(
    r"(?i:thanks to|(?:feel free to|let['’]s|i can|please) (?:ask|contact|consult|use|try|suggest)"
    r"|here(?: is|['’]s) the \w+,)(?: the| our| a)? [A-Z]\w"
)
_ADVICE = re.compile(
    r"^\W*(?:you|if you(?! mean)|to (?:know|find|get))\b|\b(?:i|we)\b[\w'’ ]{1,12}suggest"
    r"|\b(?:your|recommend\w*|advis\w+|best to"
    r"|check\w*|consult\w*|var(?:y|ies)|depend\w*|subject to change|may have changed)\b",
    re.I,
)
_TURN = re.compile(
    r"\b(?:but|however|though|nevertheless|that said|guess|i think|i believe|likely|probably)\b",
    re.I,
)
_NAME_OR_NUMBER = re.compile(r"\d|[^\x00-\u024f\W]| (?!AI\b)[A-Z]\w|^[A-Z]\w+ (?:is|was) ")
_INABILITY = re.compile(r"not\b|n['’]t\b|\b(?:unable|without|difficult|hard|no way)\b", re.I)
# Without one of these, "was unable to find" tells of someone else, and "we can't offer" of a rule.
_OF_THE_SPEAKER = re.compile(
    r"\b(?:i|me|my|please|it(?: is|['’]s)|there(?: is|['’]s)|unclear|unknown|known?|be \w+ed"
    r"|information|context|not sure|no idea|say|tell|answer|determine|confirm|verify|mention\w*"
    rf"|specif\w+|stated?|contain|documents?|passages?|text|{DOCUMENT} d\w+|(?:can|could) you)\b"
    r"|^\W*(?:un(?!fort)|can|no|impossible)",
    re.I,
)
_ITALIC = re.compile(r"(?<![^\s(])([*_])([^\W_][^*_\n]{0,80}(?<! ))\1(?!\w)")
_SHORTEST_ECHO = 4


class Statement(NamedTuple):
    claims: tuple[str, ...]
    declined: bool  # in some part; a refusal has no claims either


@lru_cache(maxsize=2048)
def read_statement(text: str) -> Statement:
    """Of plain text. "I cannot browse the web, but it was 1876" states "it was 1876"."""
    claims: list[str] = []
    declined = False
    is_words = text.replace(" ", "").isalpha()
    plain = _ITALIC.sub(r"\2", text.replace("**", "")) if "*" in text or "_" in text else text
    sentences = [text.strip()] if is_words else split_sentences(plain)
    if not sentences and 0 < len(text) < 4 and text.strip(".?!-…*_"):
        return Statement((text,), False)  # A sign, such as "€".
    for sentence in sentences:
        if is_title(sentence, alone=len(sentences) == 1):
            claims.append(sentence)
            continue
        suspect = declines(sentence)
        parts = _CLAUSE_BREAK.split(CONCESSION.sub(r"\1; ", sentence)) if suspect else [sentence]
        for part in parts:
            clause = part[preamble.end() :] if (preamble := _PREAMBLE.match(part)) else part
            if (suspect or preamble) and _is_refusal(clause or part):
                declined = True
            elif declined and not claims and not _goes_on_to_answer(clause, sentence):
                continue
            elif _is_claim(clause, declined):
                claims.append(clause)
    return Statement(tuple(claims), declined)


def since_correction(text: str) -> str | None:
    """What follows the last change of mind."""
    ends = [found.end() for found in _CORRECTION.finditer(text) if found.start()]
    return text[ends[-1] :] if ends else None


@lru_cache(maxsize=256)
def is_title(text: str, alone: bool = True) -> bool:
    """Words that could be talk: "I Can't Help Myself", or if that is all, "Hello, Dolly!"."""
    if not (" " in text and text.isascii() and in_title_case(text)):
        return False
    if preamble := _PREAMBLE.match(text):
        return alone and preamble.end() == len(text) and "," in text
    plain = text.lower().replace("cannot", "can't").replace("do not", "don't")
    is_refusal = plain.startswith(("i don't know", "i can't answer", "i can't say"))
    return text.count(" ") > 1 and not is_refusal


def _is_refusal(clause: str) -> bool:
    clause = _QUOTED.sub("it", clause).replace("language model", "model")
    of_another = _INABILITY.search(clause) and not _OF_THE_SPEAKER.search(clause)
    return declines(clause) and not of_another


def _goes_on_to_answer(clause: str, sentence: str) -> bool:
    """After a refusal come reasons and advice, unless the reply turns or names something."""
    return clause.count(" ") < 3 or bool(_TURN.search(sentence) or _NAME_OR_NUMBER.search(clause))


@lru_cache(maxsize=256)
def _is_claim(clause: str, after_refusal: bool) -> bool:
    if not any(map(str.isalnum, clause)):
        return False
    is_talk = _TALK.match(clause) or (after_refusal and _ADVICE.search(_QUOTED.sub("", clause)))
    is_heading = clause.endswith(":") or (after_refusal and _ADVICE.search(clause))
    return not is_talk or (
        not is_heading and bool(_NUMBER_OR_LINK.search(clause) or _POINTS_TO.match(clause))
    )


def echoes(claim: str, question: str | None) -> bool:
    """Echoes of the question would agree with each other perfectly."""
    if not question or claim.count(" ") + 1 < _SHORTEST_ECHO:
        return False
    said, asked = _spaced(claim).removeprefix("the "), _spaced(question)  # A clue says "this".
    return said in asked and (claim.endswith("?") or 2 * len(said) > len(asked))


@lru_cache(maxsize=64)
def _spaced(text: str) -> str:
    return " ".join(words(text))
