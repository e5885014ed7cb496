"""Whether a check fails a CI job. Only what was checked, and held, counts in its favour."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from askagain.scoring.assessment import Assessment

FAILED = 3  # the exit status; 1 is for an error, and 2 for a wrong option

_LOW = 0.5


@dataclass
class Tally:
    noun: str
    total: int = 0
    failing: Counter[str] = field(default_factory=Counter)  # by what is wrong

    def add(self, fault: str | None) -> None:
        self.total += 1
        self.failing.update([fault] if fault else [])

    def exceeds(self, most: Fraction) -> bool:
        return self.failing.total() > most * self.total

    def against(self, most: Fraction) -> str:
        count = self.failing.total()
        kinds = "; ".join(f"{number:,} {fault}" for fault, number in self.failing.most_common())
        return (
            f"{'FAILED' if self.exceeds(most) else 'Passed'}: {count:,} of {self.total:,} "
            f"{self.noun} ({count / self.total:.1%}) did not hold, and --fail-above allows "
            f"{float(100 * most):g}%{f': {kinds}' if kinds else ''}."
        )


def fault_of(found: Assessment) -> str | None:
    """A filter's verdict, or else the marks of the output."""
    if found.score is None:
        return "without a score"
    if found.keep is not None:
        return None if found.keep else "rejected by the filter"
    is_marked = any(part.doubtful for part in (*found.sentences, *found.fields.values()))
    return "doubtful" if is_marked or found.score < _LOW else None
