"""Why a run's jobs have failed, as their logs tell, and what the run then says."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from askagain.config.study import Study
from askagain.errors import BudgetSpent, UserError
from askagain.running.job import FAILED, LOGS
from askagain.serving.budget import Budget
from askagain.workspace import RESULTS


def budget_stopped_a_job(study: Study, start: float) -> bool:
    return study.access.has_budget and any(map(_is_the_budget, _failures_since(start)))


def budget_stopped(log_file: str, start: float) -> bool:
    return _is_the_budget(_failure_in(Path(log_file), start))


def has_said_why(log_files: Iterable[str | Path], start: float) -> bool:
    return any(_failure_in(Path(file), start) for file in log_files)


def last_words(study: Study, start: float) -> str:
    failures = _failures_since(start)
    lines = [f"Failed: {failure}" for failure in failures if not _is_the_budget(failure)]
    if any(map(_is_the_budget, failures)):
        from askagain.running.plan import plan

        spent = Budget(study.access, RESULTS.journals).statement()
        lines.append(f"\nStopped at the budget: {spent}. Every finished call is kept.")
        # A run for one file may not have fetched all that the whole study needs.
        with suppress(UserError, OSError):
            lines += plan(study, study.access, may_call=False)
        lines.append("To go on, raise `budget` and run the same command again.")
    return "".join(f"{line}\n" for line in lines)


def _is_the_budget(failure: str) -> bool:
    return failure.startswith(BudgetSpent.OPENING)


def _failures_since(start: float) -> list[str]:
    """Each distinct reason for which a job has failed, with the first log that gives it."""
    reasons: dict[str, Path] = {}
    for path in sorted(LOGS.rglob("*.log")):
        if reason := _failure_in(path, start):
            reasons.setdefault(reason, path)
    return [f"{reason} ({path})" for reason, path in reasons.items()]


def _failure_in(log_file: Path, start: float) -> str:
    """Why the job with this log has failed since `start`; empty if it has not."""
    if not log_file.exists() or log_file.stat().st_mtime < start:
        return ""
    _, _, reason = log_file.read_text("utf-8", "replace").partition(FAILED)
    return reason.partition("\n")[0]
