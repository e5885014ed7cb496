"""A saved filter, run on new subjects or items."""

import logging
import os
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Self

import pandas as pd

from askagain.asking.samplers import Samplers
from askagain.checking.filter_file import FilterFile, have_subjects
from askagain.config.access import Access, may_go_online
from askagain.config.queries import Query
from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.sources import items_to_ask, load_subjects
from askagain.pipeline import Pipeline
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tags
from askagain.storage.files import PathLike

_OF_OWN_ITEMS = {"log(position)", "mean(logprob)"}

log = logging.getLogger(__name__)


class Filter:
    """A filter that the workflow saved as results/{model}/{task}/filter.json. Use `load`."""

    def __init__(self, path: PathLike, saved: FilterFile) -> None:
        if saved.fitted is None:
            raise UserError(
                f"{path}: the labels were too few or the scores too weak to keep anything at "
                "this target. See the note in verdicts.csv beside it."
            )
        self._path, self._saved = path, saved
        self._protocol, self._fitted = saved.protocol, saved.fitted

    @classmethod
    def load(cls, path: PathLike) -> Self:
        loaded = cls(path, FilterFile.read(path))
        for reason in loaded._reasons_to_refit():
            log.warning(
                "Warning: %s: %s, so its target may not hold, and it should be refitted. To refit "
                "it, run its study again, which repeats no call.",
                path,
                reason,
            )
        return loaded

    def run(
        self,
        inputs: Sequence[str] | PathLike,
        *,
        server: str | None = None,
        journal: PathLike | None = None,
        kept_only: bool = True,
    ) -> pd.DataFrame:
        """Have the model produce items, and return `subject`, `text`, `score` and `keep`.

        `inputs` is a list of subjects, or a file of them; for a filter fitted on supplied or
        borrowed items, they are the items. `server` is Ollama's address, if not the usual one.
        Replies are kept in the folder `journal`, if given, so that a rerun asks only what is new.
        """
        source = os.fspath(inputs) if isinstance(inputs, str | os.PathLike) else list(inputs)
        protocol, given = self._protocol, Inputs.model_construct(source=source)
        table = load_subjects(given) if protocol.generate else items_to_ask(given)
        if not protocol.generate and self._saved.items_have_subjects and not have_subjects(table):
            raise UserError(
                f"{self._path}: fitted on supplied or borrowed items with their subjects, so "
                "it takes the same. Give a file with the columns `subject` and `text`."
            )
        access = Access(online=may_go_online(), tags=ollama_tags(protocol.models)).but(url=server)
        self._check_weights(access)
        blind = [q.name for q in protocol.queries if q.compare == "answer" and _ignores_item(q)]
        if blind and not protocol.generate:
            log.warning(
                "Warning: %s: %s measures how well the samples agree with each other, and never "
                "looks at your answers, so a wrong answer to an easy question may be kept. Refit "
                "the filter with `score: support` on that query.",
                self._path,
                " and ".join(blind),
            )

        with (
            TemporaryDirectory() as scratch,
            Samplers(access, protocol.digests, journal or scratch, "0") as samplers,
        ):
            pipeline, items = Pipeline(samplers, "filter"), table
            if protocol.generate:
                items, _ = pipeline.generate(protocol.model, protocol.generate, table)
            scores = pipeline.scores(protocol, items)

        verdicts = self._fitted.apply(items, scores)
        table = items[["item_id", "subject"]].merge(verdicts, on="item_id", validate="one_to_one")
        log.info("Kept %d of %d items", table["keep"].sum(), len(table))
        return table[table["keep"]].reset_index(drop=True) if kept_only else table

    def _reasons_to_refit(self) -> list[str]:
        protocol, detector = self._protocol, self._fitted.detector
        reasons = []
        if protocol.versions != protocol.current_versions():
            reasons.append("the code that reads and compares replies has changed since its fit")
        features = {term.feature for term in detector.terms} if detector else set()
        if not protocol.generate and features & _OF_OWN_ITEMS:
            reasons.append("it learned from positions or log-probabilities that new items lack")
        return reasons

    def _check_weights(self, access: Access) -> None:
        with Server(access) as server:
            for model in self._protocol.models:
                found = identify(model.source, server, access.online)
                if found.digest != (digest := self._protocol.digests[model.name]):
                    raise UserError(
                        f"{self._path}: fitted on the weights {digest[:12]}, but `{found.tag}` is "
                        f"now {found.digest[:12]}. Restore that model, or run the workflow again "
                        "to fit a filter for this one."
                    )


def _ignores_item(query: Query) -> bool:
    return not query.support and not query.uses("item")
