"""Prompt templates: a conversation with {placeholders}."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from askagain.comparing.judges import Matter
from askagain.config.documents import read_yaml
from askagain.config.fields import Settings, must_be, suggestion
from askagain.errors import UserError

Messages = list[dict[str, str]]

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]+)\}")
_OF_JUDGES = Path(__file__).with_name("judge_prompts.yaml")
_ROLES = ("system", "user", "assistant")


def as_turns(prompt: Any) -> Messages:
    turns = [{"user": prompt}] if isinstance(prompt, str) else prompt
    if not isinstance(turns, list | tuple) or not turns:
        raise ValueError("no turns")
    return [_turn(turn) for turn in turns]


Prompt = Annotated[
    Messages,
    BeforeValidator(as_turns, json_schema_input_type=str | Messages),
    must_be(
        "text, or a list of `system`, `user` and `assistant` turns such as `- user: ...` (put "
        "a number, or text that opens with a brace, in quotes)"
    ),
]


class JudgePrompt(Settings):
    prompt: Prompt
    read: Literal["probability", "verdict", "percentage"]


@cache
def judge_prompt(matter: Matter) -> JudgePrompt:
    return JudgePrompt.model_validate(read_yaml(_OF_JUDGES)[matter])


def placeholders(template: Messages) -> set[str]:
    return {name for turn in template for name in _PLACEHOLDER.findall(turn["content"])}


def check_placeholders(template: Messages, allowed: set[str], needed: set[str], where: str) -> None:
    used, allowed = (
        placeholders(template),
        allowed | ({"context"} if "subject" in allowed else set()),
    )
    for word in sorted(used - allowed):
        raise UserError(f"{where} uses {{{word}}}, which is unknown. {suggestion(word, allowed)}")
    if not used & needed:
        options = " or ".join(f"{{{word}}}" for word in sorted(needed))
        raise UserError(f"{where} would be the same every time. Put {options} in it.")


def render(template: Messages, values: Mapping[str, object]) -> Messages:
    """Fill the placeholders in one pass, so that braces in a value stay text.

    A context that has no place of its own opens the user's last turn.
    """
    context = values.get("context")
    if isinstance(context, str) and context and "context" not in placeholders(template):
        at = max((n for n, turn in enumerate(template) if turn["role"] == "user"), default=0)
        opened = template[at] | {"content": "{context}\n\n" + template[at]["content"]}
        template = [*template[:at], opened, *template[at + 1 :]]
    return [
        turn | {"content": _PLACEHOLDER.sub(lambda m: str(values[m[1]]), turn["content"])}
        for turn in template
    ]


def _turn(turn: Any) -> dict[str, str]:
    if isinstance(turn, Mapping) and (len(turn) == 1 or set(turn) == {"role", "content"}):
        role, text = next(iter(turn.items())) if len(turn) == 1 else (turn["role"], turn["content"])
        if role in _ROLES and isinstance(text, str) and text:
            return {"role": role, "content": text}
    raise ValueError("not a turn")
