"""The commands `fit` and `filter`."""

import logging
from argparse import Namespace
from functools import partial

from askagain.checking.exports import WRITERS
from askagain.checking.filter import Filter
from askagain.errors import UserError
from askagain.running.check_command import output_of
from askagain.running.paying import paid_for
from askagain.storage.tables import write_csv


def fit(arguments: Namespace) -> None:
    logging.getLogger("askagain.checking.fitting").setLevel(logging.ERROR)  # the summary has them
    names = "fdr", "confidence", "labels", "samples", "support_only"
    options = {name: getattr(arguments, name) for name in names}
    with output_of(arguments.output, arguments.file, arguments.labels) as output:
        if arguments.output.exists() and b"askagain_filter" not in arguments.output.read_bytes():
            raise UserError(f"{arguments.output}: is no filter. Name another with --output.")
        fitting = partial(Filter.fit, arguments.file, columns=dict(arguments.column), **options)
        fitted = paid_for(lambda _, judge: fitting(judge=judge), arguments)
        fitted.save(output)
        print(fitted)


def filter_new(arguments: Namespace) -> None:
    with output_of(arguments.output, arguments.inputs, arguments.filter) as output:
        if arguments.output.suffix.lower() in WRITERS.keys() - {".csv"}:
            raise UserError(f"{arguments.output}: `filter` writes CSV. Name a .csv file.")
        where = {"server": arguments.server, "journal": arguments.journal}
        saved = Filter.load(arguments.filter)
        write_csv(saved.run(arguments.inputs, kept_only=not arguments.all, **where), output)
