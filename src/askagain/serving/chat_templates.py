"""Translating a checkpoint's chat template from Jinja into the Go template that Ollama runs.

Ollama keeps a template only if it is close to a built-in one, and otherwise hands the model bare
text. So we render made-up conversations with the checkpoint's own template, take the text between
the messages, and check on longer conversations that these pieces give the same prompt.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, NoReturn

from jinja2.sandbox import ImmutableSandboxedEnvironment

from askagain.config.sampling import LEVELS
from askagain.errors import in_short

# Some templates tell the model the date. The real one would change the digest with each import.
_TODAY = date(2025, 1, 1)
_SYSTEM = "ZqSystemZq"
_MESSAGE = re.compile(r"Zq(?:System|\d+)Zq")
_MARKER = re.compile(r"<[^<>\s]+>|\[/?[A-Z_]+\]")


class UntranslatableError(Exception):
    """Says what is wrong with the template."""


@dataclass(frozen=True)
class JinjaTemplate:
    text: str
    bos_token: str = ""  # empty where the server adds it
    eos_token: str = ""


class GoTemplate(NamedTuple):
    text: str
    stop: list[str]


class Layout(NamedTuple):
    """The text around the messages of a conversation."""

    opening: str  # before the first question, if there is no system message
    before_system: str
    after_system: str
    after_question: str
    after_answer: str
    closing: str  # after the last question

    def prompt(self, system: bool, turns: int) -> str:
        text = self.before_system + _SYSTEM + self.after_system if system else self.opening
        for turn in range(turns - 1):
            text += _content(turn) + (self.after_answer if turn % 2 else self.after_question)
        return text + _content(turns - 1) + self.closing


def translate(template: JinjaTemplate) -> GoTemplate:
    plain, thinking = find_layout(template, False), find_layout(template, True)
    # Ollama lets a model think only if its template shows where past thinking would stand.
    thinks = "</think>" in template.text
    text = _in_go(plain, thinks)
    if thinking != plain:
        text = _either(".Think", _in_go(thinking, thinks), text)
    for level in LEVELS:
        with suppress(UntranslatableError):
            if (layout := find_layout(template, level)) != thinking:
                text = _either(f'eq .ThinkLevel "{level}"', _in_go(layout, thinks), text)
    return GoTemplate(text, _end_of_turn(template))


def find_layout(template: JinjaTemplate, think: bool | str) -> Layout:
    try:
        render = _renderer(template, think)
        opening, after_question, after_answer, closing = _between(render(False, 3), 3)
        try:
            with_system = render(True, 1)
        except UntranslatableError:
            with_system = ""
        if _SYSTEM in with_system:
            before, after, _ = _between(with_system, 2)
        else:
            # A model that knows no system messages gets it at the head of the first question.
            before, after = opening, "\n\n"
        layout = Layout(opening, before, after, after_question, after_answer, closing)
        checks = [(system, n) for system in {False, _SYSTEM in with_system} for n in (1, 3, 7)]
        regular = all(render(*check) == layout.prompt(*check) for check in checks)
    except Exception as error:  # a template can raise anything
        raise UntranslatableError(in_short(error)) from error
    if not regular:
        raise UntranslatableError("its text depends on a message's place in the conversation")
    return layout


def _renderer(template: JinjaTemplate, think: bool | str) -> Callable[[bool, int], str]:
    """Renders as the `transformers` library does."""

    def refuse(reason: str) -> NoReturn:
        raise UntranslatableError(reason)

    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.globals |= {"raise_exception": refuse, "strftime_now": _TODAY.strftime}
    # `generation` blocks only mark what a model is trained on.
    text = re.sub(r"(\{%-?\s*(?:end)?)generation(\s*-?%\})", r"\1with\2", template.text)
    compiled = environment.from_string(text)

    def render(system: bool, turns: int) -> str:
        messages = [{"role": "system", "content": _SYSTEM}] if system else []
        for turn in range(turns):
            messages.append({"role": ("user", "assistant")[turn % 2], "content": _content(turn)})
        return compiled.render(
            messages=messages,
            tools=None,
            add_generation_prompt=turns % 2 == 1,
            bos_token=template.bos_token,
            eos_token=template.eos_token,
            enable_thinking=bool(think),
            **({"reasoning_effort": think} if isinstance(think, str) else {}),
        )

    return render


def _end_of_turn(template: JinjaTemplate) -> list[str]:
    """Not every checkpoint lists the token that ends its turn among those that end a text."""
    with suppress(Exception):
        ending = _between(_renderer(template, False)(False, 2), 2)[-1]
        return _MARKER.findall(ending)[:1]
    return []


def _content(turn: int) -> str:
    return f"Zq{turn}Zq"


def _between(prompt: str, messages: int) -> list[str]:
    pieces = _MESSAGE.split(prompt)
    if len(pieces) != messages + 1:
        raise UntranslatableError("it leaves out or repeats a message")
    return pieces


def _in_go(layout: Layout, thinks: bool) -> str:
    opening, before, after, after_question, after_answer, closing = map(_literal, layout)
    is_last = "eq (len (slice $.Messages $i)) 1"
    past_thinking = "{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}" if thinks else ""
    question = "{{ .Content }}" + _either(is_last, closing, after_question)
    answer = past_thinking + "{{ .Content }}" + _either(is_last, "", after_answer)
    message = _either('eq .Role "user"', question, _either('eq .Role "assistant"', answer, ""))
    head = _either(".System", before + "{{ .System }}" + after, opening)
    return head + "{{ range $i, $_ := .Messages }}" + message + "{{ end }}"


def _either(condition: str, then: str, otherwise: str) -> str:
    return "{{ if " + condition + " }}" + then + "{{ else }}" + otherwise + "{{ end }}"


def _literal(text: str) -> str:
    """Quoted, so that braces in the text stay text."""
    return "{{ " + json.dumps(text, ensure_ascii=False) + " }}"
