"""Asking one model through its journal, so that no call is ever made twice."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from askagain.asking.unseen_thinking import EASY_PROMPT, EASY_TOKENS, is_prose, opens_thinking
from askagain.asking.usage import Usage, notes_on, shown_ignored
from askagain.asking.verdicts import is_verdict
from askagain.asking.workers import Result, Unit, in_threads
from askagain.config.models import Model
from askagain.config.prompts import Messages
from askagain.config.sampling import Sampling
from askagain.config.secrets import hidden
from askagain.errors import UserError
from askagain.identity import fingerprint, whole_as_int
from askagain.notes import Note
from askagain.progress import Progress
from askagain.reading.reasoning import answer_tokens
from askagain.serving.calls import Reply, Request
from askagain.serving.connection import Connection
from askagain.serving.dialect import adapted
from askagain.serving.own_server import first_time_in_run
from askagain.serving.replies import as_record, from_record
from askagain.storage.journal import Journal, MemoryJournal, Record

# Tells the replies to one prompt apart. The same number always gives the same reply.
Number = int | str

# Enough for a verdict in Markdown and the mark after it, which tells "No," from "No idea".
OPENING_TOKENS = 3
_SECONDS_BETWEEN_WEIGHT_CHECKS = 10
_LIMITS = {"max_tokens", "max_completion_tokens"}

log = logging.getLogger(__name__)


class Draw(NamedTuple):
    """One reply, by its place in the journal."""

    key: str
    number: Number
    request: Request  # with the study's seed, and no room to think
    room: int = 0


class Sampler:
    """The journal's replies, and the server's for the rest. Threads may share one."""

    scale = 1.0  # how many calls each stands for

    def __init__(self, connection: Connection, journal: MemoryJournal, model: Model) -> None:
        self.connection = connection
        self.sampling = model.sampling
        self._price = model.price
        self._journal, self._keeps_readings = journal, isinstance(journal, Journal)
        extra = model.openai.extra_body if model.openai else {}
        self._limit_is_ours = not _LIMITS & extra.keys()
        # The same weights may think under one entry and not under another.
        self._manner = fingerprint(model.sampling.think, hidden(extra))[:8]
        # A thread that has no slot of its own sends a prompt's requests together, which keeps
        # them next to each other in the server's queue, and so in its prompt cache.
        self._fans_out = not connection.slots_known
        self._guard = threading.Condition()
        self._probing = threading.Lock()
        self._opens_thinking: bool | None = None
        self._in_flight: set[str] = set()
        self._used: dict[str, Reply] = {}
        self._options: dict[str, dict[str, Any]] = {}
        self._notes: set[Note] = set()
        self._ignored: set[str] = set()
        self._thought = False
        self._unchecked: list[str] = []
        self._checked = time.monotonic()
        self.fresh_calls = 0

    @property
    def takes_prompts_whole(self) -> bool:
        """Whether a prompt's samples come from one request, or each thread has its own slot."""
        return self.connection.slots_known or self.connection.most_choices > 1

    def sample(
        self,
        messages: Messages,
        numbers: Sequence[Number],
        *,
        sampling: Sampling | None = None,
        schema: dict[str, Any] | None = None,
        top_logprobs: int | dict[Number, int] | None = None,
        fields: dict[str, Any] | None = None,
        at_once: bool = False,
    ) -> list[Reply]:
        """One reply for each of `numbers`. `top_logprobs` is for all of them, or by number.

        `at_once` takes one round of calls, even if the server then reads the prompt for each.
        """
        tops = (
            top_logprobs if isinstance(top_logprobs, dict) else dict.fromkeys(numbers, top_logprobs)
        )
        request = Request(messages, sampling or self.sampling, schema, fields=fields or {})
        plain = [
            self._draw(replace(request, top_logprobs=tops.get(n)), n)
            for n in dict.fromkeys(numbers)
        ]
        found: dict[Number, Reply] = {}
        fresh: set[Number] = set()
        with self._alone_with({draw.key for draw in plain}):
            while waiting := [draw for draw in plain if draw.number not in found]:
                missing: list[Draw] = []
                # A server that ignores `n` would cost a second round.
                untried = at_once and self.connection.choices_untried
                most = 1 if untried else self.connection.most_choices
                for draw, reply in map(self._look_up, waiting):
                    if reply:
                        found[draw.number] = self._give_out(draw, reply, draw.number in fresh)
                    elif not missing or draw.room == missing[0].room:
                        missing.append(draw)
                        if len(missing) == most and not (self._fans_out or at_once):
                            break
                fresh.update(draw.number for draw in missing)
                calls = [missing[at : at + most] for at in range(0, len(missing), most)]
                if len(calls) == 1:
                    self._call(missing)
                elif calls:
                    if at_once:
                        self.connection.expect(len(calls))
                    if untried:
                        calls[0] *= 2  # a spare reply tells whether one request will do next time
                    in_threads(self._call, calls, calls.__len__)
        return [found[number] for number in numbers]

    def map(
        self,
        work: Callable[[Unit], Result],
        units: Iterable[Unit],
        progress: Progress | None = None,
        steps: Callable[[Unit], float] = lambda unit: 1,
    ) -> list[Result]:
        """`work` on each, in as many threads as the server takes calls."""

        def counted(unit: Unit) -> Result:
            calls_before = self.fresh_calls
            result = work(unit)
            if progress:
                progress.advance(steps(unit), cached=self.fresh_calls == calls_before)
            return result

        return in_threads(counted, units, lambda: self.connection.parallel)

    def has(self, request: Request, number: Number) -> bool:
        """Whether this was asked before, as it stands."""
        return self._journal.get(self._draw(request, number).key) is not None

    def once(self, key: str, read: Callable[[], Record]) -> Record:
        """What `read` first gave. Later prompts hold it, so a mended reader must not change it."""
        if (reading := self._journal.get(key)) is None:
            reading = read()
            if self._keeps_readings:
                self._journal.add(key, reading)
        return reading

    def usage(self, model: str, task: str, step: str) -> Usage:
        """What the replies given out so far cost."""
        replies = self._used.values()
        return Usage(
            model=model,
            task=task,
            query=step,
            calls=round(sum(1 / reply.one_of for reply in replies)),
            prompt_tokens=sum(reply.prompt_tokens or 0 for reply in replies),
            reply_tokens=sum(reply.reply_tokens or 0 for reply in replies),
            seconds=round(sum(reply.seconds for reply in replies), 2),
            served_by=dict(Counter(reply.served_by for reply in replies)),
            options=[self._options[name] for name in sorted(self._options)],
            notes=sorted(self._notes),
            served_as=sorted({reply.model for reply in replies} - {""}),
            ignored=sorted(self._ignored),
            thought=self._thought,
        )

    def catch_up(self) -> None:
        self._journal.catch_up()

    def forget_usage(self) -> None:
        """For a sampler that lives as long as a service does."""
        with self._guard:
            self._used = {}

    def check_weights(self) -> None:
        """Withdraw the replies that may have come from other weights, and raise if any may."""
        with self._guard:
            if not self._unchecked:
                return
            keys, self._unchecked = self._unchecked, []
            try:
                self.connection.check_weights()
            except UserError:
                for key in keys:
                    self._journal.withdraw(key)
                raise
            self._checked = time.monotonic()

    @cached_property
    def _thinks(self) -> bool:
        return any(record.get("thinker") == self._manner for record in self._journal.records())

    def _asked_for(self, sampling: Sampling) -> dict[str, Any]:
        """By value, so that `temperature: 1` and `temperature: 1.0` share their replies."""
        return {name: whole_as_int(v) for name, v in self.connection.options(sampling).items()}

    def _draw(self, request: Request, number: Number, *marks: object) -> Draw:
        options = self._asked_for(request.sampling)
        # Stored journals depend on this key: changing it would ask everything again. It holds
        # what the config asks for, whatever was sent. The context's size is no part of it, since
        # a call that does not fit is never stored.
        shaping = {name: value for name, value in options.items() if name != "num_ctx"}
        asked = request.messages, shaping, request.schema, request.top_logprobs, number
        marks += (request.fields,) if request.fields else ()
        return Draw(fingerprint(self.connection.digest, *asked, *marks), number, request)

    def _look_up(self, plain: Draw) -> tuple[Draw, Reply | None]:
        """The stored reply for `plain`, or else the draw that has to be asked for.

        One that thinking has cut off does not count: it is drawn again with room to think, and
        with the model's own limit in place of a shorter one.
        """
        first = self._read(plain)
        if not self._limit_is_ours or (first and not first.cut_off_by_thinking):
            return plain, first
        sampling = plain.request.sampling
        limit = max(sampling.max_tokens, self.sampling.max_tokens)
        request = replace(plain.request, sampling=sampling.but(max_tokens=limit))
        if first and limit > sampling.max_tokens:
            whole = self._draw(request, plain.number)
            if (reply := self._read(whole)) and not reply.cut_off_by_thinking:
                return whole, reply
        # The key leaves out how much room, so that more of it repeats only what was cut off.
        room = sampling.thinking_tokens
        roomy = self._draw(request, plain.number, "room")._replace(room=room)
        reply = self._read(roomy)
        if reply and reply.cut_off_by_thinking and reply.room < room:
            roomy = self._draw(request, plain.number, "room", room)._replace(room=room)
            return roomy, self._read(roomy)
        return (roomy, reply) if reply or first or self._thinks else (plain, None)

    def _read(self, draw: Draw) -> Reply | None:
        """The stored reply, marked as thoughts if it is cut off in a block that it did not open."""
        reply, sampling = self._stored(draw), draw.request.sampling
        if not reply or reply.finish != "length" or reply.thought or not is_prose(reply.text):
            return reply
        # An opening without a verdict is asked for in full anyway.
        is_thought = sampling.max_tokens > OPENING_TOKENS and self._thinks_unseen(sampling)
        return replace(reply, text=f"<think>{reply.text}") if is_thought else reply

    def _thinks_unseen(self, sampling: Sampling) -> bool:
        with self._probing:
            if self._opens_thinking is None:
                limit = min(EASY_TOKENS, sampling.num_ctx // 2)
                easy = Request(EASY_PROMPT, sampling.but(max_tokens=limit))
                is_untold = opens_thinking(self._journal.records(), self._manner) is None
                if is_untold and not self.has(easy, 0):
                    self._call([self._draw(easy, 0)])
                self._opens_thinking = bool(opens_thinking(self._journal.records(), self._manner))
            return self._opens_thinking

    def _stored(self, draw: Draw) -> Reply | None:
        if not (record := self._journal.get(draw.key)):
            return None
        reply = from_record(record)
        with self._guard:
            self._used[draw.key] = replace(reply, text="", logprobs=[])
        return reply

    def _give_out(self, draw: Draw, reply: Reply, fresh: bool) -> Reply:
        asked = self._asked_for(_with_room(draw.request.sampling, reply.room))
        sent = adapted(asked, reply.adapted) | reply.added
        with self._guard:
            if (name := str(sent)) not in self._options:
                self._options[name] = hidden(sent)
            news = [note for note in notes_on(reply, sent) if note not in self._notes]
            self._notes.update(news)
            self._ignored.update(shown_ignored(reply, sent))
            self._thought |= reply.thought
        for note in news if fresh else ():
            if first_time_in_run(f"{self.connection.digest} {note.text}"):
                log.warning("Note: %s.", note.text)
        return reply

    def _call(self, draws: list[Draw]) -> None:
        """One request. The draws that it brings no reply for stay missing."""
        request = replace(one_request(draws), known_to_think=self._thinks)
        replies = self.connection.chat(request, self._price)
        for draw, reply in zip({d.key: d for d in draws}.values(), replies, strict=False):
            logprobs = [] if draw.request.top_logprobs is None else _trimmed(reply)
            record = as_record(replace(reply, logprobs=logprobs, room=draw.room))
            record["manner"] = self._manner
            if draw.room and reply.thought:
                record["thinker"], self._thinks = self._manner, True
            self._journal.add(draw.key, record)
            with self._guard:
                self._unchecked.append(draw.key)
                self.fresh_calls += 1
        if time.monotonic() - self._checked > _SECONDS_BETWEEN_WEIGHT_CHECKS:
            self.check_weights()

    @contextmanager
    def _alone_with(self, keys: set[str]) -> Iterator[None]:
        with self._guard:
            self._guard.wait_for(lambda: self._in_flight.isdisjoint(keys))
            self._in_flight |= keys
        try:
            yield
        finally:
            with self._guard:
                self._in_flight -= keys
                self._guard.notify_all()


def one_request(draws: Sequence[Draw]) -> Request:
    """It has the first draw's seed: that of a stored reply would bring the same reply again."""
    _, number, request, room = draws[0]
    tops = [draw.request.top_logprobs for draw in draws if draw.request.top_logprobs is not None]
    # One seed for all samples would make them agree falsely.
    seed = int(fingerprint(request.sampling.seed, request.messages, number), 16) % 2**31
    sampling = _with_room(request.sampling.but(seed=seed), room)
    return replace(request, sampling=sampling, top_logprobs=max(tops, default=None), n=len(draws))


def _with_room(sampling: Sampling, room: int) -> Sampling:
    return sampling.but(max_tokens=sampling.max_tokens + room, num_ctx=sampling.num_ctx + room)


def _trimmed(reply: Reply) -> list[list[Any]]:
    """Alternatives are most of a journal's bytes: keep them only where a verdict may stand."""
    steps = reply.logprobs
    start = len(steps) - len(answer_tokens(reply.text, steps)) if reply.thought else 0
    return [
        [token, logprob, others if at == start or (at > start and is_verdict(token)) else []]
        for at, (token, logprob, others) in enumerate(steps)
    ]
