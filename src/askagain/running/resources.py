"""What an asking job requests of a cluster."""

import math
from pathlib import Path

from askagain.config.access import ServerSettings
from askagain.config.models import Model
from askagain.errors import UserError
from askagain.serving.weights import Weights

_GB = 2**30
_USUAL_BYTES = 5 * _GB
_GPU_GB = 40
_USUAL_CPUS = 4
# Few partitions allow less, and a job that asks for more than is allowed never starts.
_MOST_MINUTES = 4 * 60


def is_served_by_job(model: Model, server: ServerSettings) -> bool:
    return model.in_ollama and not server.url


def job_resources(
    model: Model, server: ServerSettings, record: Path, calls: int, attempt: int
) -> dict[str, int]:
    """`gpus`, `cpus`, `mem_mb` and `minutes` from the weights' size, unless the entry sets them.

    The time is rough: a job that runs out loses no call, and is resubmitted with twice as much.
    """
    known = _size(record)
    gigabytes = (known or _USUAL_BYTES) / _GB
    seconds_per_call = 0.2 + 0.1 * gigabytes
    minutes = math.ceil(15 + calls * seconds_per_call / 60) * 2 ** (attempt - 1)
    request = {"gpus": 0, "cpus": 1, "mem_mb": 2000, "minutes": min(minutes, _MOST_MINUTES)}
    if is_served_by_job(model, server):
        request |= {
            "gpus": math.ceil(gigabytes * 1.3 / _GPU_GB),
            "cpus": server.threads or _USUAL_CPUS,
            "mem_mb": math.ceil(3000 + 2000 * gigabytes),
        }
    return request | {name: value for name, value in model.resources if value is not None}


def expected_calls(table: str, calls_per_row: int) -> int:
    """From the job's table, which exists by the time that the job is submitted."""
    from pyarrow.parquet import read_metadata

    try:
        return int(read_metadata(table).num_rows) * calls_per_row
    except (OSError, ValueError):
        return 0


def _size(record: Path) -> int | None:
    try:
        return Weights.read(record).bytes
    except (OSError, UserError):
        return None
