"""The `askagain` command."""

import argparse
import sys
from importlib.metadata import version
from pathlib import Path

from askagain.running.start import plain_errors, show_log


def main() -> None:
    arguments = _parser().parse_args()
    show_log()
    try:
        with plain_errors():
            arguments.run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="askagain", description="Does a language model know when it is making things up?"
    )
    parser.add_argument("--version", action="version", version=version("askagain"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="make a folder for a new study")
    init.add_argument("folder", type=Path)
    init.set_defaults(run=_init)

    quick = commands.add_parser("quickstart", help="run a small grid of all three tasks")
    quick.add_argument(
        "--model", help="an Ollama tag, a Hugging Face name, a folder or a GGUF file"
    )
    quick.add_argument("options", nargs="*", help="options for Snakemake, after --")
    quick.set_defaults(run=_quickstart)

    keep = commands.add_parser("filter", help="produce items for new subjects, and filter them")
    keep.add_argument("filter", type=Path, help="a filter.json that the workflow saved")
    keep.add_argument("inputs", type=Path, help="a file of topics or questions")
    keep.add_argument("--output", type=Path, default="kept.csv", help="default: kept.csv")
    keep.add_argument("--server", help="Ollama's address, if not the usual one")
    keep.add_argument("--journal", default="results/journal", help="default: results/journal")
    keep.add_argument("--all", action="store_true", help="also write the items that were not kept")
    keep.set_defaults(run=_filter)
    return parser


def _init(arguments: argparse.Namespace) -> None:
    from askagain.running.new_study import init_study

    init_study(arguments.folder)
    print(f"A new study is in {arguments.folder.resolve()}")
    print("There, run `askagain quickstart`, or edit config.yaml and run `snakemake --cores 4`.")


def _quickstart(arguments: argparse.Namespace) -> None:
    from askagain.running.quickstart import run_quickstart

    sys.exit(run_quickstart(arguments.model, arguments.options))


def _filter(arguments: argparse.Namespace) -> None:
    from askagain.checking.filter import Filter
    from askagain.storage.tables import write_csv

    table = Filter.load(arguments.filter).run(
        arguments.inputs,
        server=arguments.server,
        journal=arguments.journal,
        kept_only=not arguments.all,
    )
    write_csv(table, arguments.output)
    print(f"Wrote {arguments.output}")
