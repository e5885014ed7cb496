"""The command `check`. A log with samples needs no model, and so imports nothing that asks one."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from askagain.checking.check_log import Outcome, check_format, check_log
from askagain.checking.gate import FAILED, Tally
from askagain.checking.scorer import Scorer
from askagain.checking.summaries import check_summary
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.inputs.logs import LogRow, read_log
from askagain.inputs.reference_lists import is_reference_list
from askagain.storage.files import keeping_the_earlier
from askagain.storage.spool import Spool

if TYPE_CHECKING:
    from askagain.checking.asker import Asker


def check(arguments: Namespace) -> None:
    check_format(arguments.output)
    inputs = arguments.file, arguments.filter, *map(Path, arguments.catalogue)
    with output_of(arguments.output, *inputs) as output:
        if arguments.catalogue or is_reference_list(arguments.file):
            from askagain.running.reference_checks import check_list

            summary, tally = check_list(arguments, output)
        else:
            summary, tally = _check_log(arguments, output)
        print(summary)
    if (most := arguments.fail_above) is not None:
        print(tally.against(most), flush=True)
        if tally.exceeds(most):
            sys.exit(FAILED)


def _check_log(arguments: Namespace, output: Path) -> tuple[str, Tally]:
    fitted = None
    if arguments.filter:
        from askagain.checking.filter import Filter, for_answers

        fitted = for_answers(Filter.load(arguments.filter))

    def work(asker: "Asker | None", judge: Judge | None) -> Outcome:
        scorer = Scorer(
            arguments.samples, judge, arguments.support_only, fitted, asker, arguments.long
        )
        return check_log(rows, str(arguments.file), output, scorer)

    with Spool[LogRow]() as rows:
        for row in read_log(arguments.file, columns=dict(arguments.column), labels=False):
            rows.append(row)
        if arguments.model or arguments.judge:
            from askagain.running.paying import paid_for

            outcome = paid_for(work, arguments)
        else:
            outcome = work(None, None)
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return check_summary(outcome, fitted, arguments.show, colour), outcome.tally


@contextmanager
def output_of(path: Path, *inputs: Path | None) -> Iterator[Path]:
    if path.is_dir():
        raise UserError(f"{path}: is a folder. Name a file with --output.")
    if any(one and one.exists() and path.exists() and path.samefile(one) for one in inputs):
        raise UserError(f"{path}: is an input, and would be lost. Name another with --output.")
    with keeping_the_earlier(path) as draft:
        yield draft
    print(f"Wrote {path}")
