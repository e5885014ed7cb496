"""What a run says when it ends before its work does."""

from contextlib import suppress
from pathlib import Path

from askagain.config.study import Study
from askagain.errors import BudgetSpent, UserError
from askagain.running.job import failure_in, failures_since
from askagain.serving.budget import Budget
from askagain.workspace import RESULTS


def budget_stopped_a_job(study: Study, start: float) -> bool:
    return study.access.has_budget and any(map(_is_the_budget, failures_since(start)))


def budget_stopped(log_file: str, start: float) -> bool:
    return _is_the_budget(failure_in(Path(log_file), start))


def last_words(study: Study, start: float) -> str:
    failures = failures_since(start)
    lines = [f"Failed: {failure}" for failure in failures if not _is_the_budget(failure)]
    if any(map(_is_the_budget, failures)):
        from askagain.running.plan import plan

        spent = Budget(study.access, RESULTS.journals).statement()
        lines.append(f"\nStopped at the budget: {spent}. Every finished call is kept.")
        # A run for one file may not have fetched all that the whole study needs.
        with suppress(UserError, OSError):
            lines.append(plan(study, study.access, may_call=False))
        lines.append("To go on, raise `budget` and run the same command again.")
    return "".join(f"{line}\n" for line in lines)


def _is_the_budget(failure: str) -> bool:
    return failure.startswith(BudgetSpent.OPENING)
