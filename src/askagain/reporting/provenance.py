"""What produced a set of results."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from askagain.asking.usage import Usage, ignored_options, served_as
from askagain.config.fields import Settings
from askagain.config.models import Model
from askagain.config.queries import Query
from askagain.config.study import Study
from askagain.config.tasks import Task
from askagain.serving.weights import Weights

FORMAT = 1
_PACKAGES = (
    *("askagain", "snakemake", "ollama", "pandas", "pyarrow", "numpy", "scipy", "scikit-learn"),
    *("seaborn", "matplotlib", "airportsdata", "pycountry", "rapidfuzz"),
)
_SETTINGS = ("preset", "analysis_seed", "limit", "fdr", "confidence")
_COSTS = ("model", "task", "query", "calls", "prompt_tokens", "reply_tokens", "seconds")

Record = dict[str, Any]


def described(study: Study) -> Record:
    """The part of the provenance that the config gives."""
    return {
        "settings": {key: getattr(study.settings, key) for key in _SETTINGS},
        "models": {model.name: _model(model) for model in study.models_in_use},
        "tasks": {name: _task(_as_asked(study, name)) for name in study.tasks},
        "recordings": {model.name: model.recording for model in study.grid if model.recording},
    }


def provenance(study: Record, weights: Mapping[str, Weights], usages: Sequence[Usage]) -> Record:
    """`study` is as `described` gives it, and `weights` is by model's name."""
    models = {}
    for name, entry in study["models"].items():
        own = [usage for usage in usages if usage.model == name]
        ignored = ignored_options(own)
        sent = (options for usage in own for options in usage.options)
        used = ({key: value for key, value in each.items() if key not in ignored} for each in sent)
        models[name] = {
            **asdict(weights[name]),
            **entry,
            "served_by": sorted({server for usage in own for server in usage.served_by}),
            "served_as": list(served_as(own)),
            "options": list({str(options): options for options in used}.values()),
            "ignored_options": ignored,
        }
    return {
        "format": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "packages": {"python": platform.python_version()} | {p: version(p) for p in _PACKAGES},
        "settings": study["settings"],
        "models": models,
        **({"recordings": study["recordings"]} if study["recordings"] else {}),
        "tasks": study["tasks"],
        "calls": [
            {name: getattr(usage, name) for name in _COSTS}
            | {"hardware": "; ".join(usage.served_by)}
            for usage in usages
        ],
    }


def _model(model: Model) -> Record:
    return {
        "source": _dump(model.source),
        "sampling": _dump(model.sampling),
        "items_from": model.items_from,
    }


def _as_asked(study: Study, name: str) -> Task:
    """Without the prompts that no model was given, since a recording stood in for their replies."""
    model = min(study.grid, key=lambda m: (bool(m.recording), bool(study.owner(m).recording)))
    task = study.task(model, name)
    return task.but(queries=()) if model.recording else task


def _task(task: Task) -> Record:
    parts = {
        "subjects": task.subjects and _dump(task.subjects) | {"sample": task.subjects.draw},
        "generate": task.generate and _dump(task.generate),
        "wrong_answers": task.wrong_answers and _dump(task.wrong_answers),
        "queries": {query.name: _query(query) for query in task.queries},
        "labels": {key: value for key, value in _dump(task.labelling).items() if value}
        | ({"supplied": _dump(task.supplied)} if task.supplied else {}),
    }
    return {name: part for name, part in parts.items() if part}


def _query(query: Query) -> Record:
    judge = {"judge": {"prompt": query.judge_prompt}} if query.judge_prompt else {}
    return _dump(query.but(judge_prompt=None)) | judge


def _dump(settings: Settings) -> Record:
    return settings.model_dump(mode="json", exclude_none=True)
