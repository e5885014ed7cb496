"""A filter that the workflow saved, run on new subjects or items."""

import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from askagain.asking.samplers import Samplers
from askagain.checking.filter_file import FilterFile, have_subjects
from askagain.checking.filter_secrets import with_secrets
from askagain.config.access import Access, may_go_online
from askagain.config.queries import Query
from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.cells import as_text
from askagain.inputs.sources import items_to_ask, load_subjects
from askagain.inputs.text import quoted
from askagain.notes import Note, distinct
from askagain.pipeline import Pipeline
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tags
from askagain.storage.files import PathLike

_OF_OWN_ITEMS = {"log(position)", "mean(logprob)"}

log = logging.getLogger(__name__)


class StudyFilter:
    def __init__(self, path: PathLike, saved: FilterFile) -> None:
        if log_file := saved.protocol.model.recording:
            raise UserError(
                f"{path}: fitted on a recording, which cannot be asked about new items. For a "
                f"filter that takes further logs, run `askagain fit {log_file} --fdr 0.1`."
            )
        if saved.fitted is None:
            raise UserError(
                f"{path}: the labels were too few or the scores too weak to keep anything at "
                "this target. See the note in verdicts.csv beside it."
            )
        self.path, self.saved = path, saved
        self._protocol, self._fitted = saved.protocol, saved.fitted

    @property
    def notes(self) -> tuple[Note, ...]:
        refits = (
            Note(
                "refit",
                f"{reason}, so its target may not hold, and it should be refitted. To refit it, "
                "run its study again, which repeats no call.",
            )
            for reason in self._reasons_to_refit()
        )
        return tuple(distinct([*refits, self._fitted.no_promise]))

    def run(self, inputs: Any, server: str | None, journal: PathLike | None) -> pd.DataFrame:
        protocol, table = with_secrets(self._protocol, self.path), self._read(inputs)
        if not protocol.generate and self.saved.items_have_subjects and not have_subjects(table):
            raise UserError(
                f"{self.path}: fitted on supplied or borrowed items with their subjects, so "
                "it takes the same. Give pairs, or a table with the columns `subject` and `text`."
            )
        access = Access(online=may_go_online(), tags=ollama_tags(protocol.models)).but(url=server)
        self._check_weights(access)
        blind = [q.name for q in protocol.queries if q.compare == "answer" and _ignores_item(q)]
        if blind and not protocol.generate:
            log.warning(
                "Warning: %s: %s measures how well the samples agree with each other, and never "
                "looks at your answers, so a wrong answer to an easy question may be kept. Refit "
                "the filter with `score: support` on that query.",
                self.path,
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
        return items[["item_id", "subject"]].merge(verdicts, on="item_id", validate="one_to_one")

    def _read(self, inputs: Any) -> pd.DataFrame:
        load = load_subjects if self._protocol.generate else items_to_ask
        if isinstance(inputs, str | os.PathLike):
            return load(Inputs.model_construct(source=os.fspath(inputs)))
        if isinstance(inputs, Mapping):
            raise UserError("`inputs` is one dict. Give a list of them, or a DataFrame.")
        rows = list(inputs.to_dict("records") if isinstance(inputs, pd.DataFrame) else inputs)
        if not any(isinstance(row, Mapping | tuple | list) for row in rows):
            return load(Inputs.model_construct(source=rows))
        # By way of a file, so that headers and cells are read just as they are from one.
        with TemporaryDirectory() as scratch:
            file = Path(scratch, "inputs.jsonl")
            lines = (json.dumps(self._named(row), default=as_text) + "\n" for row in rows)
            file.write_text("".join(lines), encoding="utf-8")
            try:
                return load(Inputs.model_construct(source=str(file)))
            except UserError as error:
                said = str(error).replace(f"{file}, line", f"{file}, row")
                raise UserError(said.replace(str(file), "`inputs`")) from None

    def _named(self, row: Any) -> dict[str, Any]:
        if isinstance(row, Mapping):
            return {str(header): cell for header, cell in row.items()}
        if self._protocol.generate:
            raise UserError(
                f"{self.path}: fitted on items that the model produced, so it takes subjects "
                "alone. To judge answers that you have, use Checker or `askagain check`."
            )
        if not isinstance(row, tuple | list) or len(row) != 2:
            raise UserError(f"`inputs`: {quoted(str(row))} is not a pair of subject and text.")
        return {"subject": row[0], "text": row[1]}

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
                        f"{self.path}: fitted on the weights {digest[:12]}, but `{found.tag}` is "
                        f"now {found.digest[:12]}. Restore that model, or run the workflow again "
                        "to fit a filter for this one."
                    )


def _ignores_item(query: Query) -> bool:
    return not query.support and not query.uses("item")
