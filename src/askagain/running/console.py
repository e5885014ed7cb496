"""How the log and a user's errors reach the terminal. Every command starts by importing this."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from askagain.errors import PlainFormatter, UserError

log = logging.getLogger("askagain")


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with a UserError's message, where Snakemake would add a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(str(error))


def show_log(layout: str = "%(message)s") -> logging.Handler:
    """Send our log to the terminal alone."""
    log.setLevel(logging.INFO)
    log.propagate, log.handlers = False, []
    return log_to(logging.StreamHandler(), layout)


def log_to(handler: logging.Handler, layout: str) -> logging.Handler:
    handler.setFormatter(PlainFormatter(layout, "%Y-%m-%d %H:%M:%S"))
    log.addHandler(handler)
    return handler
