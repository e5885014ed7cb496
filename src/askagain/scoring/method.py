"""What a score is a score of. Two scores can be compared only if their methods are equal."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["answer", "sentence"]


@dataclass(frozen=True)
class Method:
    name: str
    version: int  # raised by any change that would move a saved filter's threshold
    n_samples: int
    unit: Unit = "answer"
