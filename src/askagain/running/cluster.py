"""The two sides of a cluster: the login node fetches everything, and a compute node nothing.

They speak through the environment, which Slurm hands on to each job.
"""

import math
import os
import shutil
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from askagain.config.access import Access, ServerSettings
from askagain.config.models import Model
from askagain.config.study import Study
from askagain.errors import UserError
from askagain.serving.hardware import has_gpu
from askagain.serving.install import PROGRAM, ollama_program
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tag, ollama_tags, stored_digest
from askagain.serving.weights import Weights

_USUAL_GB = 5
_GPU_GB = 40
_USUAL_CPUS = 4
# Few partitions allow less, and a job that asks for more than is allowed never starts.
_MOST_MINUTES = 4 * 60


def can_submit() -> bool:
    return bool(shutil.which("sbatch"))


def will_run_on_cpu(model: Model) -> bool:
    """A login node's own hardware says nothing of the nodes'."""
    return model.resources.gpus == 0 if can_submit() else not has_gpu()


def ignore_running_ollama() -> None:
    """The nodes cannot reach the login node's, and one on a node is someone else's."""
    # An address that no connection is even tried to.
    os.environ["OLLAMA_HOST"] = "none://own-server"


def refuse_beside_earlier_jobs() -> None:
    """They outlive a killed Snakemake, and new ones would hold GPUs while they wait for them."""
    if not can_submit():
        return
    listing = ["squeue", "--me", "--noheader", "--states=PD,CF,R,S", "--format=%i|%Z|%k"]
    lines = subprocess.run(listing, capture_output=True, text=True).stdout.splitlines()
    if jobs := [line.partition("|")[0] for line in lines if f"|{Path.cwd()}|rule_" in line]:
        raise UserError(
            "Slurm still has jobs of an earlier run in this folder. Wait for them, or end them, "
            f"which keeps their replies: scancel {' '.join(jobs)}"
        )


def install_for_nodes(study: Study, models: Iterable[Model]) -> None:
    """Install the Ollama that will serve `models`, and name it to every later job."""
    ignore_running_ollama()
    if served := [model for model in models if _is_served_by_job(model, study.settings.server)]:
        on_gpus = any(model.resources.gpus != 0 for model in served)
        os.environ[PROGRAM] = ollama_program(for_gpu_nodes=on_gpus)


def fetch_for_nodes(study: Study, models: Iterable[Model]) -> None:
    """Put `models` where the nodes look. Their records may have come from another server."""
    with Server(study.settings.server) as server:
        for model in models:
            served = _is_served_by_job(model, study.settings.server)
            if served and not stored_digest(ollama_tag(model.source)):
                identify(model.source, server, study.access.online)


def job_access(study: Study, on_a_node: bool) -> Access:
    if not on_a_node:
        return study.access.but(tags=ollama_tags(study.models.values()))
    # Keep this job off the internet, and leave alone the models that other jobs have loaded.
    os.environ.setdefault(PROGRAM, "ollama")
    os.environ["HF_HUB_OFFLINE"] = "1"
    return study.access.but(online=False)


def _is_served_by_job(model: Model, server: ServerSettings) -> bool:
    return model.in_ollama and not server.url


def job_resources(
    model: Model, server: ServerSettings, record: Path, calls: int, attempt: int
) -> dict[str, int]:
    """`gpus`, `cpus`, `mem_mb` and `minutes` from the weights' size, unless the entry sets them.

    The time is rough: a job that runs out loses no call, and is resubmitted with twice as much.
    """
    gigabytes: float = _USUAL_GB
    with suppress(OSError, UserError):
        gigabytes = (Weights.read(record).bytes or 0) / 2**30 or _USUAL_GB
    seconds_per_call = 0.2 + 0.1 * gigabytes
    minutes = math.ceil(15 + calls * seconds_per_call / 60) * 2 ** (attempt - 1)
    request = {"gpus": 0, "cpus": 1, "mem_mb": 2000, "minutes": min(minutes, _MOST_MINUTES)}
    if _is_served_by_job(model, server):
        request |= {
            "gpus": math.ceil(gigabytes * 1.3 / _GPU_GB),
            "cpus": server.threads or _USUAL_CPUS,
            "mem_mb": math.ceil(3000 + 2000 * gigabytes),
        }
    return request | {name: value for name, value in model.resources if value is not None}


def n_rows(table: str) -> int:
    """0 until the table is made. A job's table exists by the time that the job is submitted."""
    try:
        return _rows_then(table, Path(table).stat().st_mtime_ns)
    except (OSError, ValueError):
        return 0


@cache
def _rows_then(table: str, _modified: int) -> int:
    from pyarrow.parquet import read_metadata

    return int(read_metadata(table).num_rows)
