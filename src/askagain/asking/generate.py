"""Having the model produce the items."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from askagain.asking.sampler import Sampler
from askagain.chat import Chat
from askagain.config.prompts import render
from askagain.config.task_file import Generate
from askagain.identity import item_id, reading_key, subject_key
from askagain.progress import Progress
from askagain.reading.answers import final_answer, gist
from askagain.reading.choices import choices_in
from askagain.reading.first_answer import short_answer
from askagain.reading.likelihood import likelihood_of
from askagain.reading.lists import read_codes, read_list
from askagain.reading.refusals import is_refusal
from askagain.reading.reply import read_sentences, states_something
from askagain.reading.titles import read_titles
from askagain.reading.withholding import stance_of
from askagain.serving.calls import FILTERED, Reply
from askagain.storage.tables import subject_keys, typed_table

_ITEMS = {"item_id": "str", "subject": "str", "position": "int64", "text": "str"}
_LIKELIHOOD = {"logprob": "float64", "logprob_sum": "float64"}
_WHOLE = {"reply": "str", "cut_off": "bool", "answered": "bool"}
_ROUNDS = {
    "subject": "str",
    "round": "int64",
    "text": "str",
    "outcome": "str",
    "n_items": "int64",
    "n_duplicates": "int64",
    "finish": "str",
    "prompt_tokens": "float64",
    "reply_tokens": "float64",
    "seconds": "float64",
    "gist": "str",
}
_LIST_READERS: dict[str, Callable[[str], list[str]]] = {
    "titles": read_titles,
    "codes": read_codes,
    "list": read_list,
    "sentences": read_sentences,
}
# So that the list of what to leave out still fits the default context.
_MOST_SEEN_IN_A_PROMPT = 250

_Rows = list[dict[str, Any]]
Subject = Mapping[Any, str]  # its text under `subject`, and any `context`

log = logging.getLogger(__name__)


def generate_items(
    sampler: Sampler, subjects: Sequence[str], settings: Generate, contexts: Sequence[str] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The items, and a row for each reply that they were read from."""
    about: dict[str, Sequence[str]] = {"subject": subjects} | (
        {"context": contexts} if contexts else {}
    )
    asked = pd.DataFrame(about).to_dict("records")
    if settings.distinct == "task":
        # One subject after another, so that which of them gets a shared item is never a race.
        taken: set[str] = set()
        progress = Progress(len(subjects) * settings.count)
        parts = [collect(sampler, subject, settings, taken, progress) for subject in asked]
    else:
        progress = Progress(len(subjects), "subjects")
        parts = sampler.map(lambda s: collect(sampler, s, settings, set()), asked, progress)
    progress.finish()
    columns = _ITEMS | _LIKELIHOOD | (_WHOLE if settings.gives_answers else {})
    shown = dict.fromkeys(about, "str")
    items = typed_table([row for rows, _ in parts for row in rows], columns | shown)
    rounds = typed_table([row for _, rows in parts for row in rows], _ROUNDS | shown)
    log.info(
        "Items: %d; duplicates dropped: %d; subjects that gave none: %d",
        *(len(items), rounds["n_duplicates"].sum(), len(subjects) - subject_keys(items).nunique()),
    )
    return items, rounds


def collect(
    sampler: Sampler,
    subject: Subject,
    settings: Generate,
    taken: set[str],
    progress: Progress | None = None,
    chat: Chat | None = None,
) -> tuple[_Rows, _Rows]:
    """Ask until there are enough items, or `patience` replies in a row bring nothing new."""
    items: _Rows = []
    rounds: _Rows = []
    seen: dict[str, None] = {}
    fruitless = 0
    while len(items) < settings.count and fruitless < settings.patience:
        calls_before = sampler.fresh_calls
        reply = ask_round(sampler, subject, settings, len(rounds), list(seen), chat)
        read = settings.read, subject["subject"], reply.text, reply.finish
        reading = sampler.once(reading_key(*read), partial(read_reply, *read))
        before, duplicates = len(items), 0
        for text in reading["texts"]:
            if len(items) == settings.count:
                break
            seen[text] = None
            if text.casefold() in taken:
                duplicates += 1
                continue
            taken.add(text.casefold())
            place = {**subject, "position": len(items) + 1, "text": text}
            place |= {"reply": reply.text, "cut_off": reply.finish == "length", "answered": True}
            total, mean = likelihood_of(text, reply.text, reply.logprobs)
            place |= {"logprob": mean, "logprob_sum": total}
            items.append(place | {"item_id": item_id(subject_key(subject), text)})
        new = len(items) - before
        counts = {"round": len(rounds), "n_items": new, "n_duplicates": duplicates}
        rounds.append(vars(reply) | reading | counts | dict(subject))
        fruitless = 0 if new else fruitless + 1
        if progress:
            progress.advance(new, cached=sampler.fresh_calls == calls_before)
        # Pressing a model that has declined would raise its hallucination rate.
        if not settings.again and reading["outcome"] != "unreadable":
            break
    return items, rounds


def ask_round(
    sampler: Sampler,
    subject: Subject,
    settings: Generate,
    number: int = 0,
    seen: Sequence[str] = (),
    chat: Chat | None = None,
) -> Reply:
    """A `chat` takes the place of the task's prompt."""
    values = {
        **subject,
        "count": settings.per_round or settings.count,
        "seen": ", ".join(seen[-_MOST_SEEN_IN_A_PROMPT:]),
    }
    # Were thinking cut short, only the subjects that need little of it would give items.
    thinking = sampler.sampling.max_tokens if sampler.sampling.think else 0
    sampling = sampler.sampling.but(max_tokens=settings.max_tokens + thinking)
    template = settings.again if seen and settings.again else settings.prompt
    chat = chat or Chat(render(template, values))
    [reply] = sampler.sample(
        chat.messages,
        [f"generate {number}"],
        sampling=sampling.overlaid(settings.sampling),
        schema=settings.shape,
        top_logprobs=0,
        fields=chat.fields,
    )
    return reply


def read_reply(reader: str, subject: str, reply: str, finish: str) -> dict[str, Any]:
    """All that names an item or decides on another round. The gist names a reply without one."""
    whole = gist(reply)
    if reader == "final_answer" and finish == "length" and not final_answer(reply):
        return {"texts": [], "outcome": "unfinished", "gist": whole or "(no answer)"}
    if reader in ("answer", "final_answer"):
        may_decline = finish != FILTERED and not choices_in(subject)
        if may_decline and stance_of(reply, subject) == "declines":
            return {"texts": [], "outcome": "refusal", "gist": whole or "(no answer)"}
        # Asking again until a reply is easy to read would favour some answers over others.
        says_more = finish != "length" and states_something(whole, subject)
        longer = gist(final_answer(reply) or reply) if says_more else ""
        texts = list(filter(None, [short_answer(reply, subject) or longer]))
    else:
        texts = _LIST_READERS[reader](reply)
    # Half a real title would be labelled as invented.
    last_line = reply.rpartition("\n")[2].rstrip(" ,:;-")
    if finish == "length" and texts and last_line.endswith(texts[-1]):
        texts = texts[:-1]
    outcome = "answered" if texts else "refusal" if is_refusal(reply) else "unreadable"
    outcome = FILTERED if finish == FILTERED else outcome
    return {"texts": texts, "outcome": outcome, "gist": None if texts else whole or "(no answer)"}
