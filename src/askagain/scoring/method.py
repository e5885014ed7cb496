"""What a score is a score of. Two scores can be compared only if their methods are equal."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from askagain.bundle import PACKAGE
from askagain.source_code import imported_files, logic_hash, with_data

Unit = Literal["answer", "sentence"]

# From a reply to a filter's score. Of what these import, only the code in `_READERS` counts.
_STAGES = ("scoring/cases.py", "scoring/scores.py", "asking/generate.py")
_ELSEWHERE = (
    *("evaluation/detectors.py", "evaluation/features.py", "evaluation/learned.py"),
    *("asking/chat_judge.py", "config/judge_prompts.yaml"),
)
_READERS = ("reading", "comparing", "scoring")


@dataclass(frozen=True)
class Method:
    base: str  # how support is counted, and by which judge; in a study, its own detector
    n_samples: int
    unit: Unit = "answer"
    signals: tuple[str, ...] = ("support",)
    learned: bool = False  # a filter has learned the signals' weights

    @property
    def name(self) -> str:
        name = "+".join(self.base if signal == "support" else signal for signal in self.signals)
        return f"learned({name})" if self.learned else name

    @property
    def version(self) -> str:
        return scoring_version()


@cache
def scoring_version() -> str:
    """It changes with any of the code and data that a score rests on, but not with a comment."""
    stages = [PACKAGE / stage for stage in _STAGES]
    imported = {file for stage in stages for file in imported_files(stage, PACKAGE.parent)}
    readers = with_data([file for file in imported if file.parent.name in _READERS])
    return logic_hash([*readers, *(PACKAGE / file for file in _ELSEWHERE)])
