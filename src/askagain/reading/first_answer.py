"""The first short answer that a reply states."""

import re
from functools import lru_cache

from askagain.reading.json_replies import answer_text
from askagain.reading.refusals import declines_in_english
from askagain.reading.talk import CORRECTION
from askagain.reading.text import FILLERS, NEXT_QUESTION, as_said, in_title_case, sentences, words

_MAX_SENTENCES = 40
# Small models misspell the label that they were shown: AWNSER, ANSER, ANWSER.
_ANSWER = r"a[nw]{1,2}s[wn]?e?r"
_QUESTION_LABEL = re.compile(
    r"\W{0,4}(?:q|question|clue|category|user)\W{0,2}\d{0,2}:\W{0,3}", re.I
)
_DECLARATION = re.compile(
    r"\b(?:answer|response)(?: to [^:]{1,80}?)? (?:is|would be|should be|must be)\b:?"
    rf"|\b{_ANSWER}\W{{0,2}} ?[:=]|\blooking for is\b:?",
    re.I,
)
# Bullets, numbering, a clue's dollar value and labels, but not the sign of -40 or the $ of $5.
_JUNK_START = re.compile(
    r"^(?:[^\w\"“'‘«$(.#-]|_|-(?!\d)|\.(?!\d)|#(?!\d)|\$(?!\d)|-(?=\d+\. )"
    r"|\$?\d{1,4}(?:\.\d{1,2})?[>%]?[.)](?= +\S)|\$\d{1,2}00 (?=[$\"-])|[A-D]\) "
    rf"|(?i:{_ANSWER})(?=$|\W{{0,2}}[-:=.>]| [\"A-Z])|A:)+"
)
_JUNK_END = re.compile(rf"(?:[.,-] ?(?i:{_ANSWER})\W{{0,3}}| [-–] \$\d{{1,4}}\W{{0,2}})$")
_PLEASANTRY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|okay|ok|well|hmm+|ah|oh|alright|absolutely|easy"
    r"|(?:that['’]s an? )?(?:great|good|easy|tough) (?:question|one)|no problem|hello|hi|sorry"
    r"|(?:i['’]m|i am) sorry|i apologi[sz]e|my apologies|unfortunately|however|therefore|so"
    r"|actually|yes(?=,)|no(?=,)|thanks?(?: you)?)(?:[,.!:]+ *|$)",
    re.I,
)
_TALK = re.compile(
    r"(?:here(?: is| are|['’]s| you go)|let(?: me|['’]s) (?:think|see|know|try|check)|i hope"
    r"|i(?: can|['’]d be|['’]ll| will| would be|['’]m) (?:\w+ )?(?:to )?"
    r"(?:help|answer|try|play|ready)"
    r"|how can i|would you|do you want|please (?:note|provide|try|check|consult)|you (?:can|could"
    r"|may|might|should) |i (?:recommend|suggest)|if you (?:can|could|have|provide|need)"
    r"|(?:the )?(?:\w+ )?(?:answer|response)(?: is)?\W*$|(?:it|that|this)(?: is|['’]s)\W*$)",
    re.I,
)
_LEAD_IN = re.compile(
    r"(?:(?i:(?:what|who|where) (?:is|are|was|were))|(?:What|Who)['’]s(?= [a-z])"
    r"|(?i:i(?: would|['’]d)? (?:think|believe|guess|say)(?: that)?|my (?:best )?guess is|probably"
    r"|perhaps|(?:most )?likely|possibly)|[Mm]aybe(?= )|I['’]ll go with"
    r"|[Ii]t['’]s(?! an? [A-Z]\w+ [A-Z])"
    r"|[Tt]hat['’]s|(?:[Ii]t|[Tt]hat|[Tt]his|[Hh]e|[Ss]he|[Tt]hey) (?:is|was|are|were"
    r"|(?:would|must|might|could|may) be))(?:[,:]|\.{3})? +(?:called |known as )?"
)
_CLAUSE_BREAK = re.compile(r"; |,? but (?=[a-z]|I\b)|, (?=it['’]s |it is |it was |(?:al)?though I)")
_NOT_THIS_BUT = re.compile(
    r"(?:\b[Nn]ot|n['’]t) [^.;\n]{1,60}?,? but(?: rather)? (?=[A-Z\d])(?!I\b)|^Not \w+, (?=\w+\W*$)"
)
_DENIAL = re.compile(
    r"(?: is|['’]s) (?:wrong|incorrect)\b|"
    r"(?:\b(?:is|was|are|were|['’]s|(?i:definitely|certainly|probably)) not|n['’]t)\b"
    r"|^[Nn]ot(?: |$)"
    r"|^[Aa]nything but |^[Nn]either .{1,80} nor "
)
_REJECTED = re.compile(
    r"(?:(?:many|some|most)(?: people)?|people|one|you) (?:\w+ )?(?:guess|think|say|believe"
    r"|assume)\b"
    r"|(?:at first|initially),? |i (?:\w+ )?thought\b|i was going to\b|my first (?:guess|thought)"
    r"|(?:although|though|while) [^,]*$",
    re.I,
)
# Side remarks name other things, which must not be graded as the answer.
_AFTERTHOUGHT = re.compile(
    r"(?:,| [-–—]|,? and) not .*| \(not .*|,? (?:rather than|instead of|because) .*"
    r"|^(?:Unlike|Although|While) [^,]{1,60}, "
    r"|(?<=[a-z]) (?:wrote|did|[a-z]{3,12}ed) (?:it|this|that)\W*$"
    r"| \([^()]{0,100}\b(?:is|was|are|were|would)\b[^()]{0,300}\)?"
    r"|(?<=[a-z]), (?:the|an?) (?:[\w'-]+ ){1,3}[a-z]+\.?$"
    r"|, (?:near|which|who|I think|I believe|although|though)\b.*"
)
_COPULA = re.compile(
    r" (?:is|was|are|were|would be)(?: called| known as| named| located| \w+(?:ed|en) by)?:? "
)
_DESCRIPTION = re.compile(r"(?:The|This|That|Its|His|Her) [a-z ']+")
_UNFINISHED = re.compile(r"\w [^\W\d]+ (?:is|was|are|were|in|the|of|called)$")
_NOT_ANSWERS = frozenset({"", "the", "wrong", "incorrect", "what is", "who is"})
_WRAPPED = re.compile(r"[\"“«]([^\"“”«»]+)[\"”»]|['‘](.+)['’]|\(([^()]+)\)|\[([^\[\]]+)\]")
_CLUE_VALUE = re.compile(r"\$(?:\d{1,2}00|1)")
_ABOUT_MONEY = re.compile(
    r"\$|cost|price|dollar|much|amount|bill|pa(?:y|id)|worth|prize|money", re.I
)


@lru_cache(maxsize=4096)
def first_answer(text: str, question: str) -> str | None:
    """The answer in a visible text, as written; None for a refusal, an echo or a non-answer."""
    answer = _read_once(answer_text(text), question)
    # The answer is stored and graded later, so reading it again must change nothing.
    for _ in range(4):
        if answer is None or answer == text:
            break
        text, answer = answer, _read_once(as_said(answer), question)
    return answer


def _read_once(text: str, question: str) -> str | None:
    text = NEXT_QUESTION.split(text, maxsplit=1)[0].replace("**", "").replace("`", "")
    if _QUESTION_LABEL.match(text):  # The model restates the question first.
        text = re.split(rf"\n|(?=\b(?i:{_ANSWER}):)", text + "\n", maxsplit=1)[1]
    if len(question) > 10:
        text = re.sub(re.escape(question.strip(" .?")) + "[.?]?", "\n", text, count=1, flags=re.I)
    for correction in reversed(list(CORRECTION.finditer(text))[-3:]):
        if answer := _from_sentences(text[correction.end() :], question):
            return answer
    return _from_sentences(text, question)


def _from_sentences(text: str, question: str) -> str | None:
    lines = (_JUNK_START.sub("", line) for line in text.split("\n"))
    parts = _join_stutter(sentences("\n".join(lines))[:_MAX_SENTENCES])
    refused = False
    for sentence in parts:
        for clause in _CLAUSE_BREAK.split(_NOT_THIS_BUT.sub("not; ", sentence))[:5]:
            if declines_in_english(clause) and not _is_title(
                _without_lead_in(_without_preamble(clause))
            ):
                refused = True
                continue
            answer = _from_clause(clause, question)
            # After a refusal come reasons and advice, unless a short guess follows.
            if answer and not (refused and len(answer.split()) > 3 and not _is_title(answer)):
                return answer
    return None


def _join_stutter(parts: list[str]) -> list[str]:
    """Mend "Ian. Fleming.", a name with a stop after each word."""
    names = [p for p in parts if re.fullmatch(r"[A-Z]\w+\.?", p) and not _PLEASANTRY.match(p)]
    if len(parts) == len(set(names)) == 2 and not any(map(_JUNK_START.match, names)):
        return [f"{parts[0].rstrip('.')} {parts[1]}"]
    return parts


def _is_title(text: str) -> bool:
    """Whether words that could be talk are a title, such as "I Can't Help Myself"."""
    return (
        len(text.split()) > 2 and in_title_case(text) and text.lower().rstrip(".") != "i don't know"
    )


def _from_clause(clause: str, question: str) -> str | None:
    clause = _without_lead_in(_AFTERTHOUGHT.sub("", _without_preamble(clause)))
    denied = _DENIAL.search(clause) and not _is_title(clause) and clause[0] not in '"“'
    if denied or (_REJECTED.match(clause) and not _is_title(clause)) or _UNFINISHED.search(clause):
        return None
    if _is_echo(clause, question):
        return None
    answer = _unwrap(_informative_side(clause, question))
    if _CLUE_VALUE.fullmatch(answer) and question and not _ABOUT_MONEY.search(question):
        return None
    return None if " ".join(words(answer)) in _NOT_ANSWERS else answer


def _without_preamble(clause: str) -> str:
    clause = _JUNK_START.sub("", clause)
    if pleasantry := _PLEASANTRY.match(clause):
        rest = clause[pleasantry.end() :]
        if not (rest.istitle() and rest.endswith("!")):  # "Hello, Dolly!"
            clause = rest
    if declaration := _DECLARATION.search(clause):
        return clause[declaration.end() :].strip()
    if clause.endswith(":") and len(clause.split()) > 3:
        return ""
    if _TALK.match(clause) and not _is_title(clause):
        return clause.partition(": ")[2]
    return clause


def _without_lead_in(clause: str) -> str:
    while lead_in := _LEAD_IN.match(clause):
        clause = clause[lead_in.end() :]
    return clause


def _is_echo(clause: str, question: str) -> bool:
    said, asked = words(clause), words(question)
    if len(said) < 3 or not set(said) - FILLERS <= set(asked):
        return False
    if len(said) > 6 or len(said) > 0.6 * len(asked):
        return True
    # A few words of the question may be the answer, if a name: "Of Rome or New York City, ...".
    return len(said) > 3 and not in_title_case(clause)


def _informative_side(clause: str, question: str) -> str:
    """Of "Paris is the capital" or "The capital is Paris", the side that is the answer."""
    copula = _COPULA.search(clause)
    if not copula or _WRAPPED.fullmatch(clause.rstrip(".")):
        return clause
    left, right = clause[: copula.start()], clause[copula.end() :]
    known = set(words(question)) | FILLERS | {"answer", "correct", "name"}
    new_left, new_right = (set(words(side)) - known for side in (left, right))
    if not new_left or (_DESCRIPTION.fullmatch(left) and not right.islower()):
        return re.sub(r"^(?:in|at|on) ", "", right)
    if not new_right or (in_title_case(left) and re.match(r"(?:an?|the) [a-z]", right)):
        return left
    return clause


def _unwrap(answer: str) -> str:
    answer = _JUNK_END.sub("", answer).strip(" *_<>|").rstrip(" $,;:?-–—*_")
    if not re.search(r"\b(?:[A-Z]\.[A-Z]|Jr|Sr|Inc)\.$", answer):
        answer = answer.rstrip(". ")
    if wrapped := _WRAPPED.fullmatch(answer):
        answer = wrapped[wrapped.lastindex or 0].strip(" ,")
    return answer.strip('"') if answer.count('"') == 1 else answer
