"""The study that release 9235fd2 made: its files, and how it is run.

Nothing here imports askagain, so that the same code drives the release and today's version.
"""

import os
import subprocess
import sys
from pathlib import Path
from string import Template

HERE = Path(__file__).parent
ARCHIVE = HERE / "study.tar.xz"
BIN = Path(sys.executable).parent
TAGS = ("tiny:1b", "remote:1b", "referee:1b")
FILTERS = ("plain", "confident")

TINY = "results/tiny-1b"
# Only tables are asked for: figures and the page would double the cost of a run.
GRID = [
    "results/auc.parquet",
    "results/provenance.json",
    f"{TINY}/refs/verdicts.csv",
    "results/remote/refs/verdicts.csv",
]
BUILT_IN = [
    f"{TINY}/quiz/auc.parquet",
    f"{TINY}/supplied/auc.parquet",
    f"{TINY}/airports/items.parquet",
    f"{TINY}/references/replies/dq3.parquet",
]


def write_settings(folder, chat, catalogue, settings=HERE / "study"):
    """Copy the files of `settings`, with the servers' addresses filled in."""
    for file in settings.rglob("*.*"):
        copy = folder / file.relative_to(settings)
        copy.parent.mkdir(exist_ok=True)
        text = Template(file.read_text(encoding="utf-8"))
        copy.write_text(text.substitute(chat=chat.url, catalogue=catalogue.url), encoding="utf-8")


def run(folder, program, *arguments):
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [BIN / program, *arguments],
        cwd=folder,
        env=os.environ | {"PATH": path, "ASKAGAIN_ONLINE": "0", "OMP_NUM_THREADS": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3600,
    )
    assert done.returncode == 0, done.stdout
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout
