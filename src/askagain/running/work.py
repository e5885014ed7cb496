"""What a run has to do, told from its jobs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from askagain.config.models import Model
from askagain.config.study import Study
from askagain.inputs.downloads import is_pinned
from askagain.running.records import recorded_weights
from askagain.running.stamps import Recipe
from askagain.workspace import RESULTS


@dataclass(frozen=True)
class Work:
    to_fetch: list[Model] = field(default_factory=list)  # whose weights are not yet known
    asked: list[Model] = field(default_factory=list)  # the others that a job may ask
    downloads: list[str] = field(default_factory=list)


def must_rerun(study: Study, recipe: Recipe) -> bool:
    """Records of weights and downloads are held to the world, and all else to its stamp."""
    if model := _recorded(study, recipe.outputs[0]):
        return not recorded_weights(model, study.settings.server.url)
    if name := _downloaded(recipe.outputs[0]):
        # One that was deleted is fetched again only if a job needs it.
        return Path(recipe.outputs[0]).exists() and not is_pinned(name, recipe.outputs[0])
    return recipe.is_stale()


def pending_work(study: Study, recipes: Iterable[Recipe]) -> Work:
    work, asked = Work(), set[str]()
    for recipe in recipes:
        output = recipe.outputs[0] if recipe.outputs else ""
        if (model := _recorded(study, output)) and must_rerun(study, recipe):
            work.to_fetch.append(model)
        elif (name := _downloaded(output)) and not is_pinned(name, output):
            work.downloads.append(name)
        elif "model" in recipe.params or not output:
            asked.update(recipe.inputs)
    for model in study.models.values():
        if RESULTS.weights(model.folder) in asked and model not in work.to_fetch:
            work.asked.append(model)
    return work


def _recorded(study: Study, file: str) -> Model | None:
    return next((m for m in study.models.values() if RESULTS.weights(m.folder) == file), None)


def _downloaded(file: str) -> str | None:
    return file.removeprefix(RESULTS.download()) if file.startswith(RESULTS.download()) else None
