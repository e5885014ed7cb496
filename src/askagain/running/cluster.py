"""The two sides of a cluster: the login node fetches everything, and a compute node nothing.

They speak through the environment, which Slurm hands on to each job.
"""

import os
import shutil
from collections.abc import Iterable

from askagain.config.access import Access, ServerSettings
from askagain.config.models import Model
from askagain.config.study import Study
from askagain.running.resources import is_served_by_job
from askagain.serving.hardware import has_gpu
from askagain.serving.install import PROGRAM, ollama_program
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tag, ollama_tags, stored_digest


def can_submit() -> bool:
    return bool(shutil.which("sbatch"))


def will_run_on_cpu(model: Model) -> bool:
    """A login node's own hardware says nothing of the nodes'."""
    return model.resources.gpus == 0 if can_submit() else not has_gpu()


def ignore_running_ollama() -> None:
    """The nodes cannot reach the login node's, and one on a node is someone else's."""
    # An address that no connection is even tried to.
    os.environ["OLLAMA_HOST"] = "none://own-server"


def install_for_nodes(study: Study, models: Iterable[Model]) -> None:
    """Install the Ollama that will serve `models`, and name it to every later job."""
    ignore_running_ollama()
    if served := _served_by_jobs(study, models):
        on_gpus = any(model.resources.gpus != 0 for model in served)
        os.environ[PROGRAM] = ollama_program(for_gpu_nodes=on_gpus)


def fetch_for_nodes(study: Study, models: Iterable[Model]) -> None:
    """Put `models` where the nodes look. Their records may have come from another server."""
    with Server(study.settings.server) as server:
        for model in _served_by_jobs(study, models):
            if not stored_digest(ollama_tag(model.source)):
                identify(model.source, server, study.access.online)


def job_access(study: Study, on_a_node: bool) -> Access:
    access = study.access.but(threads=allowed_threads(study.settings.server))
    if not on_a_node:
        return access.but(tags=ollama_tags(study.models.values()))
    # Keep this job off the internet, and leave alone the models that other jobs have loaded.
    os.environ.setdefault(PROGRAM, "ollama")
    os.environ["HF_HUB_OFFLINE"] = "1"
    return access.but(online=False)


def allowed_threads(server: ServerSettings) -> int | None:
    """Ollama counts the node's cores, not the job's, and crawls when it has too many threads."""
    given = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    if not given or server.url:
        return server.threads
    return min(server.threads or int(given), int(given))


def _served_by_jobs(study: Study, models: Iterable[Model]) -> list[Model]:
    return [model for model in models if is_served_by_job(model, study.settings.server)]
