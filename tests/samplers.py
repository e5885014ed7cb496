"""A sampler on a scripted server, without the workflow around it."""

from contextlib import contextmanager

import pandas as pd

from askagain.asking.samplers import Samplers
from askagain.config.study import load_study
from askagain.identity import item_id


def resolved(task, **config):
    study = load_study({"models": ["tiny:1b"], "tasks": [task]} | config)
    return next(iter(study.tasks.values()))


@contextmanager
def sampler_on(server, folder, model="tiny:1b", writer="test.0", sampling=None, **access):
    study = load_study({"models": [model], "tasks": ["airports"], "sampling": sampling or {}})
    quick = {"url": server.url, "backoff": 0.001, "retries": 2}
    entry, (step, writer) = study.grid[0], writer.split(".")
    digests = {entry.name: server.digests["tiny:1b"]}
    with (
        Samplers(study.access.but(**quick | access), digests, folder, writer) as samplers,
        samplers.open(entry, "task", step) as sampler,
    ):
        yield sampler


def endpoint(server, **more):
    return {"name": "remote", "openai": {"url": f"{server.url}/v1", "model": "tiny:1b"} | more}


def items_of(*texts, subject="Europe"):
    return pd.DataFrame(
        {
            "item_id": [item_id(subject, text) for text in texts],
            "subject": subject,
            "position": range(1, len(texts) + 1),
            "text": texts,
        }
    )
