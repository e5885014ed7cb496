"""What a reply states, once its reasoning, disclaimers, advice and pleasantries are gone."""

import re
from functools import lru_cache
from typing import NamedTuple

from askagain.reading.json_replies import answer_text
from askagain.reading.refusals import declines
from askagain.reading.sentences import split_sentences
from askagain.reading.text import in_title_case, visible

WINDOW = 64_000

_PHRASE = re.compile(
    r"(?!.*(?i:answer|analysis|assistant|sorry |apolog))"
    r"[A-Za-z\d]{1,30}(?: [A-Za-z\d]{1,30}){0,5}\.?"
)
_NEXT_QUESTION = re.compile(r"\n\W{0,4}(?:q|question|clue|user)\W{0,2}\d{0,2}:", re.I)
_QUOTED = re.compile(r"\"[^\"]{1,120}\"|“[^”]{1,120}”")
_CLAUSE_BREAK = re.compile(
    r"; |,? but |，但是?|, (?:mais|pero|aber|но|so|though|although|however,?"
    r"|maybe|perhaps|probably|and(?= I\b)) "
)
# The date of a model's training is in every sample, and is no part of the answer.
_PREAMBLE = re.compile(
    r"(?:\W{0,3}(?:as an? (?:ai|artificial|(?:large )?language model)[\w -]{0,30}?(?:,| (?=I\b))"
    r"|(?:as of|as per|as far as|based on|according to|to the best of) (?:my|i|the (?:la[st]"
    r"|info))[^,]{0,70},(?: (?:in|on) \w+ \d{4},)?|as of (?:\w+ )?20\d\d,"
    r"|(?:sure(?: thing)?|certainly|of course|okay|ok|well|hmm+|ah|oh|alright|absolutely|however"
    r"|unfortunately|nevertheless|therefore|so|actually|(?:no,? |but )?wait|thus"
    r"|(?:i['’]m |i am )?sorry|i apologi[sz]e"
    r"|désolée?|lo siento|извините"
    r"|(?:that['’]s an? |that is an? )?(?:great|good) question|to answer (?:your|the) question)"
    r"(?:,|[.!]+(?= ))|(?:that['’]s an? |that is an? )?(?:great|good) question\W*$"
    r"|很?抱歉，|对不起，|申し訳ありませんが、"
    r"|(?:final )?answer\W{0,2}:|i (?:can tell you|think|believe|would say)(?: that)?(?= ))\W? *)+",
    re.I,
)
_TALK = re.compile(
    r"(?:(?:sure|certainly|of course|okay|ok|hmm+|alright|absolutely|(?:no,? )?wait)\W*$"
    r"|here(?: is| are|['’]s)\b[^:]*:?$|let(?: me|['’]s| us) |i hope|hope (?:this|that)|feel free"
    r"|i(?: can|['’]d be|['’]ll| will| would be|['’]m| am) (?:\w+ )?(?:to )?(?:help|answer|try"
    r"|provide|suggest|assist)|how can i|would you|do you want|is there anything|if you (?:can"
    r"|could|have|provide|need|would)|my (?:responses|training|knowledge|data)"
    r"|it is important for me|please |.{0,200}\b(?:you|i)\b.*\?$)",
    re.I,
)
_ADVICE = re.compile(
    r"^\W*(?:you|if you|to (?:know|find|get))\b|\b(?:your|recommend\w*|suggest|advis\w+|best to"
    r"|check\w*|consult\w*|var(?:y|ies)|depend\w*|subject to change|may have changed)\b",
    re.I,
)
_TURN = re.compile(
    r"\b(?:but|however|though|nevertheless|that said|guess|i think|i believe)\b", re.I
)
_NAME_OR_NUMBER = re.compile(r"\d|[^\x00-\u024f\W]| (?!AI\b)[A-Z]\w|^[A-Z]\w+ (?:is|was) ")
_PLAIN_REFUSAL = re.compile(r"i (?:do not|don['’]t|can ?not|can['’]t) (?:know|answer|say)\b", re.I)
_INABILITY = re.compile(r"not\b|n['’]t\b|\b(?:unable|without|difficult|hard|no way)\b", re.I)
# Without one of these, "was unable to find" tells of someone else.
_OF_THE_SPEAKER = re.compile(
    r"\b(?:i|me|my|we|you|please|it(?: is|['’]s)|there(?: is|['’]s)|unclear|unknown|not known"
    r"|be \w+ed|information|context|not sure|no idea)\b|^\W*(?:un|can|no|impossible)",
    re.I,
)
_THINKS_ALOUD = re.compile(
    r"(?:^|(?<=[.!?…\n] )|(?<=\n))\W{0,4}(?:(?:ok(?:ay)?|so|first|well|no|but),? )?(?:let(?: me"
    r"|['’]s) (?:think|see|work|break|calculate|figure|recall|reason)|hmm+\b|wait[,.!]|step 1\b"
    r"|on second thought|scratch that)",
    re.I,
)
_CONCLUDES = re.compile(r"\W{0,4}(?:so|therefore|thus|hence|in (?:conclusion|short))\b", re.I)


class Statement(NamedTuple):
    clauses: tuple[str, ...]
    declined: bool  # in some part; a refusal has no clauses either
    answers_last: bool  # it reasons its way to its answer


def is_phrase(text: str) -> bool:
    """Whether it is a few words with nothing around them, which most steps can skip."""
    return bool(_PHRASE.fullmatch(text))


def plain_text(reply: str) -> str:
    """The reply as its reader sees it: no reasoning, JSON wrapper or question of its own after."""
    if is_phrase(reply):
        return reply
    text = visible(reply, window=WINDOW)
    if text.startswith(("{", "[")):
        text = answer_text(text)
    return _NEXT_QUESTION.split(text, maxsplit=1)[0]


@lru_cache(maxsize=2048)
def read_statement(text: str) -> Statement:
    """Of plain text. "I cannot browse the web, but it was 1876" states "it was 1876"."""
    clauses: list[str] = []
    declined = False
    sentences = [text] if is_phrase(text) else split_sentences(text.replace("**", ""))
    if not sentences and 0 < len(text) < 4 and text.strip(".?!-…*_"):
        return Statement((text,), False, False)  # A sign, such as "€".
    for sentence in sentences:
        if _is_title(sentence):
            clauses.append(sentence)
            continue
        if sentence.rstrip(".").lower() in ("sorry", "i'm sorry") and len(sentences) == 1:
            return Statement((), True, False)
        suspect = declines(sentence)
        parts = _CLAUSE_BREAK.split(sentence) if suspect else [sentence]
        for part in parts:
            clause = part[preamble.end() :] if (preamble := _PREAMBLE.match(part)) else part
            if (suspect or preamble) and _is_refusal(clause or part):
                declined = True
            elif declined and not clauses and not _goes_on_to_answer(clause, sentence):
                continue
            elif _states_something(clause, declined):
                clauses.append(clause)
    answers_last = len(clauses) > 1 and (
        _CONCLUDES.match(sentences[-1]) or _THINKS_ALOUD.search(text)
    )
    return Statement(tuple(clauses), declined, bool(answers_last))


def read_sentences(reply: str) -> list[str]:
    """The sentences that state something, each on one line."""
    sentences = [" ".join(sentence.split()) for sentence in split_sentences(plain_text(reply))]
    if not read_statement("\n".join(sentences)).clauses:
        return []  # The advice that follows a refusal is no claim.
    return [sentence for sentence in sentences if read_statement(sentence).clauses]


def _is_title(text: str) -> bool:
    """Such as "I Can't Help Myself" or "Please Please Me"."""
    is_title = text.count(" ") > 1 and text.isascii() and in_title_case(text)
    return is_title and not _PLAIN_REFUSAL.match(text)


def _is_refusal(clause: str) -> bool:
    if not declines(clause):
        return False
    clause = _QUOTED.sub("it", clause).replace("language model", "model")
    of_another = _INABILITY.search(clause) and not _OF_THE_SPEAKER.search(clause)
    return declines(clause) and not of_another


def _goes_on_to_answer(clause: str, sentence: str) -> bool:
    """After a refusal come reasons and advice, unless the reply turns or names something."""
    return clause.count(" ") < 3 or bool(_TURN.search(sentence) or _NAME_OR_NUMBER.search(clause))


def _states_something(clause: str, after_refusal: bool) -> bool:
    if not any(map(str.isalnum, clause)) or _TALK.match(clause):
        return False
    return not (after_refusal and _ADVICE.search(_QUOTED.sub("", clause)))
