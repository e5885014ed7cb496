"""The commands `init`, for a study outside the checkout, and `quickstart`, for the small grid."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import yaml

from askagain.bundle import ROOT
from askagain.config.documents import Document, read_yaml
from askagain.errors import UserError
from askagain.storage.files import write_text
from askagain.workspace import RESULTS

_SUMMARY = Path(RESULTS.file("summary.txt"))
_ESTIMATE = "A first run fetches a model of 270 MB, then takes about 4 minutes on two cores."
_NO_ESTIMATE = "Its time depends on the model, and is shown once the first replies are in."
_ADVICE = "These findings are about a very small model. To try a capable one: {command}"
_SNAKEFILE = '''\
"""The askagain workflow, as installed. Rules of your own may follow."""

from askagain.bundle import ROOT

workflow.include(str(ROOT / "Snakefile"), overwrite_default_target=True)
'''


def init(arguments: Namespace) -> None:
    init_study(arguments.folder)
    print(f"A new study is in {arguments.folder.resolve()}")
    print("There, run `askagain quickstart`, or edit config.yaml and run `snakemake --cores 4`.")


def quickstart(arguments: Namespace) -> None:
    sys.exit(run_quickstart(arguments.model, arguments.options))


def init_study(folder: Path) -> None:
    copied = [ROOT / "config.yaml", *sorted(ROOT.glob("profiles/*/*.yaml"))]
    files = {folder / "Snakefile": _SNAKEFILE, folder / ".gitignore": "/results/\n.snakemake/\n"}
    files |= {folder / file.relative_to(ROOT): file.read_text(encoding="utf-8") for file in copied}
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a new folder.")
    for path in files:
        if path.exists():
            raise UserError(f"{path} exists already, so nothing was written. Name a new folder.")
    for path, text in files.items():
        write_text(text, path)


def run_quickstart(model: str | None, options: list[str]) -> int:
    config = read_yaml(ROOT / "workflow" / "quickstart.yaml")
    if model:
        config["models"] = [model_entry(model)]
        del config["server"]
    # In the study's own folder, so that a cluster's nodes can read it too.
    config_file = Path(RESULTS.file("quickstart.yaml"))
    write_text(yaml.safe_dump(config, sort_keys=False), config_file)
    snakefile = "Snakefile" if Path("Snakefile").exists() else str(ROOT / "Snakefile")
    before = _SUMMARY.exists() and _SUMMARY.stat().st_mtime_ns
    # The user's words come first, since --configfile would take a target for a file.
    command = [sys.executable, "-m", "snakemake", *options, "--snakefile", snakefile]
    command += ["--configfile", str(config_file)]
    # Jobs are run by the `python` on the PATH.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    print(f"A small grid of three tasks. {_NO_ESTIMATE if model else _ESTIMATE}", flush=True)
    status = subprocess.call(command, env=os.environ | {"PATH": path})
    if status == 0 and _SUMMARY.exists():
        # A run with nothing to do has not printed the table.
        if _SUMMARY.stat().st_mtime_ns == before:
            print(_SUMMARY.read_text(encoding="utf-8"))
        if by_make := "MAKELEVEL" in os.environ:
            print("To have the `snakemake` command, first run: source .venv/bin/activate")
        if not model:
            again = "make run MODEL=" if by_make else "askagain quickstart --model "
            print(_ADVICE.format(command=f"{again}llama3.2:3b"))
    return status


def model_entry(model: str) -> str | Document:
    path = Path(model).expanduser()
    if path.suffix == ".gguf" or (path / "config.json").exists() or model.startswith(("/", ".")):
        return {"name": "checkpoint", "path": str(path)}
    if model.count("/") == 1 and ":" not in model:
        return {"name": model, "huggingface": model}
    return model
