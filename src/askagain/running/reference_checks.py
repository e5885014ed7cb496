"""The command `check`, on a reference list."""

from argparse import Namespace
from pathlib import Path

from askagain.checking.asker import Asker
from askagain.checking.gate import Tally
from askagain.checking.reference_output import reference_summary, write_references
from askagain.checking.references import CheckedList, check_references, named_catalogue
from askagain.errors import UserError
from askagain.inputs.bibliography import is_bibliography
from askagain.running.paying import paid_for


def check_list(arguments: Namespace, output: Path) -> tuple[str, Tally]:
    for option in ("filter", "judge", "column"):
        if getattr(arguments, option):
            raise UserError(f"--{option} is for logs, and this is a reference list. Leave it out.")
    by_default = not arguments.model and is_bibliography(arguments.file)
    names = arguments.catalogue or ["openalex"] * by_default
    if arguments.fail_above is not None and not names:
        raise UserError("--fail-above counts what catalogues find. Add `--catalogue openalex`.")
    catalogues = [named_catalogue(name, arguments.complete) for name in names]

    def work(asker: Asker | None, _: object) -> CheckedList:
        ask = asker.ask_about if asker else None
        return check_references(arguments.file, catalogues, ask, arguments.model, arguments.samples)

    write_references(checked := paid_for(work, arguments), output)
    return reference_summary(checked, arguments.show), checked.tally
