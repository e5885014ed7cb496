"""The readers and the grader, for a text, an assistant's message or a chat completion."""

from collections.abc import Sequence

from askagain.chat import Chat, as_text
from askagain.comparing import agreement, grading
from askagain.comparing.grades import Grade
from askagain.reading import surnames, titles, yes_no


def grade(reply: object, gold: str | Sequence[str], question: object = "") -> Grade:
    """Whether a reply gives any of the answers in `gold`. The question may be chat messages."""
    chat = None if isinstance(question, str) else Chat.of(question, {})
    asked = as_text(chat.question if chat else question, "question")
    return grading.grade(as_text(reply, "reply"), gold, asked)


def is_correct(reply: object, gold: str | Sequence[str], question: object = "") -> bool:
    """The best guess, also where `grade` is in doubt."""
    return grade(reply, gold, question).is_likely


def same_answer(a: object, b: object, field: str) -> bool:
    """Whether two replies agree. A refusal or an empty reply agrees with nothing."""
    return agreement.same_answer(as_text(a, "a"), as_text(b, "b"), field)


def read_yes_no(reply: object) -> yes_no.Reading:
    """`yes`, `no`, `refusal` (declines, or cannot know) or `unreadable` (no answer in it)."""
    return yes_no.read_yes_no(as_text(reply, "reply"))


def read_titles(reply: object) -> list[str]:
    """The titles alone, in order, subtitles kept."""
    return titles.read_titles(as_text(reply, "reply"))


def read_surnames(reply: object) -> list[str]:
    """The authors' surnames in order: lower case, no accents, the last word of each."""
    return surnames.read_surnames(as_text(reply, "reply"))
