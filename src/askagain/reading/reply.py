"""A reply, parsed once: whether it answers, and all that it claims."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from askagain.reading.answers import after_working, reasons_before
from askagain.reading.fields import CALLS, Path, leaf_text, leaves, tool_calls
from askagain.reading.json_replies import ANSWER_KEYS, answer_text, split_data
from askagain.reading.people import has_given_name
from askagain.reading.reasoning import without_reasoning
from askagain.reading.refusals import declines
from askagain.reading.sentences import split_sentences
from askagain.reading.talk import echoes, read_statement
from askagain.reading.text import FILLERS, NEXT_QUESTION, english_words, visible, words

WINDOW = 64_000
REFUSAL, UNREADABLE = "refusal", "unreadable"

_PHRASE = re.compile(
    r"[A-Za-z\d][A-Za-z\d'’-]{0,30}+(?:,? [A-Za-z\d&][A-Za-z\d'’-]{0,30}+){0,5}\.?"
)
_MAY_TALK = re.compile("answer|analysis|assistant|sorry|apolog|actually|wait|i mean|no, ")
# Other blocks are matched too, or their closing fence would open one of code.
_FENCED = re.compile(
    r"````?+(?:(?!json|text|markdown)\w*+\n(?!\s*[{\[])(.*?)|.*?)(?:`{3,}|\Z)", re.S
)
_CODE = re.compile(
    r"[a-z] (?:[=!<>]=|&&|\|\||\+=) |[a-z]\[[^\]\n]*:"
    r"|^(?:return|import|lambda|const|let) .*[-+*<>=]"
    r"|^\s*(?:[a-z_]{2,} = .*[a-z].*|(?:def|class|for|if|while) .*[:{]"
    r"|(?:SELECT|UPDATE|DELETE|INSERT) .*[a-z].*"
    r"|(?:\S+ ){0,3}[a-z][\w.]{2,}\(.*\)[;:]?|\S+ (?:\S+ )?--?[a-zA-Z][\w-]*(?: .*[^.])?)$",
    re.M,
)
# The head of a table labels what is under it, and a signature is the sender's.
_LAYOUT = re.compile(
    r"^\|[^\d\n]*\n\|[-:| ]+\n(?=\|)|^(?:Best|Kind|Warm) regards,\n[^\d@\n]{0,60}\Z", re.M
)
_HEADING = re.compile(r"^#{1,6} ([^\d\n.!?:]+):?$(?=\s+\S)", re.M)
# With the word that opens its value. What goes on to "a ..." is a thing, which is then described.
_BOLD_LABEL = re.compile(
    r"\*\*[A-Z][A-Za-z &-]{1,40}(?::\*\*|\*\*:)(?! [Aa]n? )(?: [A-Z][a-z]+(?= [a-z]))?"
)
# A name alone on its line, with its values listed under it
_OWNED = re.compile(
    r"^[-*#\d. ]{0,9}+([A-Z][\w -]{1,30}+)[:*]{0,3}\n+((?: *[-*•] [^\n:]{1,30}:\**+ .*+\n?)++)",
    re.M,
)
_LISTED = re.compile(r"^ *[-*•] ([^\n:]+)", re.M)
_LONGEST_CONCLUSION = 1_500  # Beyond that, `after_working` may have skipped some of it.


@dataclass(frozen=True, eq=False)
class Reading:
    text: str
    claims: tuple[str, ...]  # of its prose, with the answer first
    declined: bool = False  # in some part
    data: Any = None  # its JSON, or its calls of tools
    code: str = ""  # which can be seen to be the same, but never to be wrong
    reasons: tuple[str, ...] = ()  # what it states on the way to a marked answer

    @cached_property
    def fields(self) -> dict[Path, Any]:
        return {} if self.data is None else dict(leaves(self.data))

    @property
    def calls_tools(self) -> bool:
        return isinstance(self.data, dict) and CALLS in self.data

    @property
    def answers(self) -> bool:
        return bool(self.claims) or self.data is not None

    @property
    def refused(self) -> bool:
        return self.declined and not self.answers

    @property
    def counts(self) -> bool:
        """A refusal counts, against the answer. A reply with nothing in it is left out."""
        return self.declined or self.answers

    @cached_property
    def prose(self) -> tuple[str, ...]:
        """Its claims, as prose can be held against them. To call a tool is to claim nothing."""
        if self.data is None or self.calls_tools:
            return self.claims
        texts = [answer_text(leaf_text(self.data)), *map(leaf_text, self.fields.values())]
        stated = (claim for text in dict.fromkeys(texts) for claim in read_statement(text).claims)
        return (*stated, *self.claims)

    @cached_property
    def summary(self) -> str:
        stated = [*self.claims, *([leaf_text(self.data)] if self.data is not None else [])]
        return " ".join(stated) or (REFUSAL if self.refused else UNREADABLE)

    def as_read(self, sentence: str) -> str:
        """One of its sentences, which by itself may no longer show that it is a heading."""
        heading = f"{sentence.lower().removesuffix(':')}:"
        return heading if "# " in self.text and heading in self.claims else sentence

    @property
    def why_unscored(self) -> str | None:
        if self.answers:
            return None
        return "It is a refusal." if self.refused else "It states nothing."


@lru_cache(maxsize=64)
def _is_phrase(reply: str) -> bool:
    """Most answers are a few plain words, from which nothing has to be taken out."""
    return bool(_PHRASE.fullmatch(reply)) and not _MAY_TALK.search(reply.lower())


@lru_cache(maxsize=64)
def plain_text(reply: str) -> str:
    """The reply as its reader sees it: no reasoning, and no question of its own after it."""
    if _is_phrase(reply):
        return reply
    return NEXT_QUESTION.split(visible(reply, window=WINDOW), maxsplit=1)[0]


@lru_cache(maxsize=512)
def read(reply: str, question: str | None = None) -> Reading:
    """All that a reply states, in its order."""
    if _is_phrase(reply):
        return _of_prose(reply, reply, question)
    own, text = without_reasoning(reply)[:WINDOW], plain_text(reply)
    has_data = "{" in own or "[" in own
    if has_data and (calls := tool_calls(own)):
        return replace(_of_prose(reply, text, question), data={CALLS: calls})
    code = "\n".join(filter(None, _FENCED.findall(own)))
    data, around = split_data(visible(reply, WINDOW)) if has_data and not code else (None, text)
    if data is None or (_CODE.search(text) and around.strip()):
        code = code or (text if _CODE.search(text) else "")
        return replace(_of_prose(reply, text, question), code=code)
    if isinstance(data, dict) and any(
        key in ANSWER_KEYS and isinstance(value, str) and (not value or _only_declines(value))
        for key, value in data.items()
    ):
        return Reading(reply, (), declines(answer_text(text)))
    introduces = (line for line in around.split("\n") if not line.rstrip().endswith(":"))
    return replace(_of_prose(reply, "\n".join(introduces).strip(), question), data=data)


@lru_cache(maxsize=512)
def read_answer(reply: str, question: str | None = None) -> Reading:
    """As `read`, without the working that leads up to its answer."""
    whole = read(reply, question)
    if whole.data is not None or whole.code or _is_phrase(reply):
        return whole
    final = after_working(reply, question or "")
    if not final or len(final) > _LONGEST_CONCLUSION:
        return whole
    found = _of_prose(reply, plain_text(final), question)
    return replace(found, reasons=reasons_before(reply, question or "")) if found.counts else whole


def without_layout(text: str) -> str:
    return _LAYOUT.sub("", text) if "|" in text or "regards" in text else text


def read_sentences(reply: str) -> list[str]:
    """The sentences that state something, each on one line."""
    sentences = [" ".join(one.split()) for one in split_sentences(answer_text(plain_text(reply)))]
    if not read_statement("\n".join(sentences)).claims:
        return []  # The advice that follows a refusal is no claim.
    return [sentence for sentence in sentences if read_statement(sentence).claims]


def states_something(text: str, question: str) -> bool:
    """Whether a text is more than a refusal, an echo of the question or the model's own talk."""
    said = set(words(" ".join(read(text, question).claims)))
    if " or " in question and " or " not in text:  # It picks among the question's own words.
        return len(said) > 2
    return len(said - FILLERS - set(words(question))) > 1 and not text.endswith((":", "?"))


def stated_in(text: str, question: str | None) -> tuple[str, ...]:
    """The claims of plain text."""
    text = _BOLD_LABEL.sub(_as_label, text)
    return tuple(claim for claim in read_statement(text).claims if not echoes(claim, question))


def _of_prose(reply: str, text: str, question: str | None) -> Reading:
    labels = [{*_LISTED.findall(one[2])} for one in _OWNED.finditer(text)] if ":" in text else []
    if labels[1:] and labels[0] & labels[1]:  # Only their owners tell such values apart.
        text = _OWNED.sub(_with_owner, text)
    if "# " in text:  # A heading's capitals make no names of its words.
        text = _HEADING.sub(lambda heading: f"\n{heading[1].lower()}:", text)
    text = without_layout(text)
    return Reading(reply, stated_in(text, question), read_statement(text).declined)


def _with_owner(found: re.Match[str]) -> str:
    return _LISTED.sub(lambda label: f"- {found[1]} {label[1]}", found[2].replace("**", ""))


def _as_label(label: re.Match[str]) -> str:
    """The capitals of "**Monthly Price:**" make no names, but those of "**Maren Voss:**" do."""
    text = label[0].replace("**", "")
    is_name = has_given_name(text) or any(word not in english_words() for word in words(text))
    return text if is_name else text.capitalize()


def _only_declines(text: str) -> bool:
    return read_statement(text) == ((), True)
