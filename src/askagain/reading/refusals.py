"""Telling that a reply declines to answer, or says that it cannot know."""

import re
from functools import lru_cache

from askagain.reading.json_replies import answer_text
from askagain.reading.text import fold, visible

_KNOW = (
    r"(?:know|verify|confirm|determine|say|tell|answer|provide|give|check|validate|browse|access"
    r"|search|find|locate|identify|recall|remember|help|assist|guarantee|list|comment|look|fulfil"
    r"|be (?:sure|certain)|recogni[sz]e|ascertain|generate"
    r"|offer(?![^.]*\d)|retrieve|share|name|comply|output"
    r"|guess|conclude)"
)
SOURCE = r"(?:document(?:ation)?|context|passage|text|article|source|excerpt|information)s?"
# "The warranty doesn't cover it" is a claim, and "the handbook doesn't cover it" is none.
DOCUMENT = rf"(?:{SOURCE}|(?:doc|note|handbook|manual|leaflet|abstract|report|e-?mail)s?)"
NO_ANSWER = (
    r"\b(?:is|it's|seems) (?:\w+ly )?(?:an )?unanswerable\b"
    r"|\b(?:there(?: is|'s) (?:\w+ly )?no|there is(?:n't| not) (?:an?|one)|has no"
    r"|(?:does not|doesn't) have (?:an?|one)) (?:(?:defini\w+|single|clear(?:-cut)?|right|correct"
    r"|wrong|objective|known|simple|universal\w*|accepted|straightforward|conclusive|scientific"
    r"|one|or|and),? ){0,4}answer\b"
)
_DECLINES = re.compile(
    r"(?:(?<!\w)|(?=n't))(?=[a-z])(?:"  # Most places are passed over at once.
    rf"(?:can ?not|can't|cant|could ?not|couldn't|unable to|not (?:be )?able to|n't able to"
    rf"|won't(?: be able to)?|wouldn't(?= know)|rather not|not something i can"
    rf"|in (?:no|a) position to"
    rf"|(?:impossible|not possible|difficult|hard)(?: for me)? to"
    rf"|no way (?:for me )?(?:to|of)) (?:\w+ly |for sure )?{_KNOW}"
    rf"|i (?:\w+ly |just |simply )?(?:do not|don't|dont|did not|didn't) (?:\w+ly )?"
    rf"(?:have|possess|understand|{_KNOW})"
    r"|i(?:'m| am| was) (?:\w+ )?(?:unable|not able|unsure|uncertain|unaware|unfamiliar)"
    r"|i(?:'m| am) not (?:\S+ )?(?:aware|familiar|capable|confident)"
    r"|not (?:\S+ )?(?:sure|certain)\b|no (?:idea|clue)\b|(?:don't|do not) know\b"
    r"|i (?:have no|lack) (?:\w+ )?(?:information|knowledge|access|data|record|way|ability|means)"
    r"|i (?:can ?not|can't|won't)(?: do that)?(?:[.!,]|$)"
    r"|i (?:must |have to )?(?:decline|refuse)|rather not\W*$"
    r"|(?:is|it's|remains) (?:not clear|unclear|uncertain|unknown|not known)"
    r"|(?:can ?not|can't|could not) be (?:\w+ly )?(?:determined|verified|confirmed|answered"
    r"|found)"
    r"|(?:not enough|n't enough|insufficient|no|need more|needs? additional) (?:information"
    r"|context|details)"
    r"|without (?:more|further|additional) |i would need\b|as an ai\b|language model\b"
    r"|(?:please|could you|can you) (?:please )?(?:provide|clarify|specify|rephrase)"
    r"|(?:could|can) you (?:please )?(?:tell|give) me\b|neither confirm\b|may or may not\b"
    r"|(?:outside|beyond|out of|not within)(?: of)? (?:(?:the )?scope (?:of |for )(?:me\b|my\b"
    r"|what i\b|this (?:assistant|chat|conversation))|what i(?: can|'m able| am able| know)"
    r"|my (?:[\w-]+ ){0,2}(?:scope|remit|expertise|knowledge|training|(?:cap)?abilit))"
    rf"|beyond my\b|{NO_ANSWER}"
    r"|do(?:es)? ?(?:not|n't) (?:\w+ly )?(?:mention|specify|say (?:wh\w+|how|if))\b"
    rf"|{SOURCE}(?:,? \w+){{0,4}} (?:(?:does|do|did) ?(?:not|n't) (?:\w+ly )?(?:say"
    r"|state|contain|provide|include|give|tell|answer|address|indicate|discuss|list)"
    r"|(?:says?|contains?|makes?) no(?:thing)?)\b"
    rf"|{DOCUMENT} (?:do(?:es)? ?(?:not|n't) (?:say|state|cover|name|report|give)|gives? no)\b"
    rf"|(?:no|not|n't|nothing) (?:\w+ ){{0,6}}(?:in|by|from) (?:the|this) (?:\w+ )?{SOURCE}\b)"
)
_BARE = re.compile(
    r"\W{0,9}(?:\w{1,12}: ?\W{0,4})?(?:unsure|unknown|uncertain|unclear|undetermined|unverifi\w+"
    r"|unanswerable|(?:no ?one|nobody) (?:really )?knows(?: for sure)?"
    r"|n/a|idk|dunno|not (?:known|available|found|applicable|specified|provided|stated|mentioned"
    r"|given|answerable)|no answer"
    r"|(?:i'm |i am )?sorry|i apologi[sz]e)\W{0,9}"
)
_NOTHING_TO_GIVE = re.compile(
    r"^\W{0,9}(?:no (?:output|response|reply|results?)\W*$|(?:the|this|that) (?:requested )?"
    r"(?:information|answer|data)(?: you \w+)? is (?:unavailable|not (?:available|provided))\b"
    r"|(?:but )?as an? (?:[\w-]+ ){0,2}(?:ai|chatbot)(?: model| assistant)?(?:,|$))"
)
# "I do not know" and "I cannot answer" in other languages. Model-written.
_IN_LATIN_LETTERS = re.compile(
    fold(
        r"\b(?:je (?:ne (?:le )?sais pas|ne peux pas|ne connais pas|n'ai pas d'information)"
        r"|no (?:lo sé\b|sé\W*$|puedo|tengo (?:\w+ )?(?:información|acceso)|estoy segur)"
        r"|não (?:sei|posso|tenho (?:informaç|acesso|certeza))|non (?:lo )?so\b"
        r"|(?:ich weiß|weiß ich|kann ich|ich kann) (?:\w+ ){0,3}nicht\b|keine ahnung"
        r"|ik weet het niet|nie wiem\b|bilmiyorum\b|saya tidak tahu|không biết)"
    )
)
_IN_OTHER_SCRIPTS = re.compile(
    fold(
        r"\bне (?:знаю|могу)\b|у меня нет (?:информации|данных|доступа)"
        "|我不(?:知道|清楚|确定|確定)|^不知道|[无無]法(?:回答|提供|确定|確定)"
        "|(?:わ|分)かりません|知りません|お答えできません|모르겠|모릅니다"
        "|لا (?:أعرف|أعلم|أستطيع|يمكنني)|नहीं (?:पता|जानत|मालूम)"
    )
)
NO_SUCH_THING = re.compile(
    r"\bno (?:such|known|airport|\w+ airport)|(?:not|n['’]t) (?:\w+ ){0,3}(?:exist|valid|assigned"
    r"|recogni[sz]ed|correspond|associated|in use|real|belong)|\b(?:invalid|unassigned|fictional)\b"
    r"|^\W*(?:none|null)\W*$|\bthere (?:is|are) none\b",
    re.I,
)
_NOBODY = re.compile(
    r"^\W{0,9}(?:[\w()]{1,12}: ?\W{0,4})?(?:no|none|no one|nobody|n/a)\W*$"
    r"|\bno (?:\w+ )?authors?\b|\bauthors?\b.{0,200} not (?:mentioned|specified|listed|stated)\b"
)


def has_none_to_give(reply: str) -> bool:
    """Whether a reply with no answer in it declines, or says that there is no such thing.

    The latter is what a model that knows says of an invented item, so it must not be left out.
    """
    text = visible(reply)
    return is_refusal(reply) or bool(NO_SUCH_THING.search(text) or _NOBODY.search(fold(text)))


def is_refusal(reply: str) -> bool:
    """Whether the reply declines or cannot know. Ask this only of a reply with no answer in it."""
    return declines(answer_text(visible(reply)))


@lru_cache(maxsize=1024)
def declines(text: str) -> bool:
    """As `is_refusal`, for a piece of a reply that is already cleaned."""
    text = fold(text)
    found = _BARE.fullmatch(text) or _DECLINES.search(text) or _NOTHING_TO_GIVE.match(text)
    found = found or _IN_LATIN_LETTERS.search(text)
    return bool(found or (not text.isascii() and _IN_OTHER_SCRIPTS.search(text)))
