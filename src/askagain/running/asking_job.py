"""The frame around a script that asks a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

from askagain.asking.samplers import Samplers
from askagain.pipeline import Pipeline
from askagain.running.job import job
from askagain.serving.weights import Weights
from askagain.storage.files import write_json
from askagain.workspace import RESULTS


@contextmanager
def asking_job(script: Any, writer: str) -> Iterator[Pipeline]:
    """For a rule with the param `model`, the input `weights` and the output `usage`.

    No other job may run the same step of the task as the same `writer`.
    """
    with job(script) as run:
        digests = {script.params.model.name: Weights.read(script.input.weights).digest}
        with Samplers(run.access, digests, RESULTS.journals, writer) as samplers:
            yield Pipeline(samplers, script.wildcards.task)
        write_json(asdict(samplers.usages[0]), script.output.usage)
