"""What one step's replies cost, whenever they were first asked for."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Usage:
    model: str
    task: str
    query: str  # the step: a query's name, `generate`, or the like
    calls: int
    prompt_tokens: int
    reply_tokens: int
    seconds: float
    served_by: dict[str, int]  # how many calls each server answered
    options: list[dict[str, Any]]  # each distinct set that was sent
