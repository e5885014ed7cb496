"""The one kind of failure that users see as a message, and what keeps any message plain text."""

import logging
import re
from typing import Any

# All that a terminal obeys, but for the tab and the line feed; and what turns a line's direction.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LOGIN = re.compile(r"(?<=://)[^/\s]+@")


def printable(text: str) -> str:
    """`text` with each control character spelt out, as in \\x1b."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def in_short(error: Exception) -> str:
    return " ".join(str(error).split())[:200]


def _plain(message: str) -> str:
    """An address from the environment, such as OLLAMA_HOST, may hold a password."""
    return printable(_LOGIN.sub("", message))


class UserError(Exception):
    """Something that the user can mend. The message names the file, the place and the fix."""

    def __str__(self) -> str:
        return _plain(super().__str__())


class BudgetSpent(UserError):
    OPENING = "The budget is spent"


class PlainFormatter(logging.Formatter):
    """For every handler of ours, since a message may quote a server, a model or a file."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        record.message = _plain(record.message)
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:
        return _plain(super().formatException(ei))
