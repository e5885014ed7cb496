"""A saved filter: the fitted part, with the model and the prompts that it is valid for."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import pandas as pd

from askagain.asking.asker import Asker, open_asker
from askagain.asking.generate import generate_items
from askagain.asking.judge import judge_pairs
from askagain.asking.queries import ask_query
from askagain.asking.supplied import items_to_ask
from askagain.config.study import default_settings, may_go_online
from askagain.errors import UserError
from askagain.filtering.fitted import FittedFilter
from askagain.identity import fingerprint, second_score
from askagain.inputs.items import read_items
from askagain.inputs.subjects import read_subjects
from askagain.scoring.scores import score_query
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tag
from askagain.storage.files import PathLike, read_json

FORMAT = 1

log = logging.getLogger(__name__)


def saved_form(
    fitted: FittedFilter | None,
    protocol: Mapping[str, Any],
    digests: Mapping[str, str],
    items: pd.DataFrame,
) -> dict[str, Any]:
    stamped = {**protocol, **{role: protocol[role] | {"digest": d} for role, d in digests.items()}}
    stamped["items_have_subjects"] = _have_subjects(items)
    return {
        "askagain_filter": FORMAT,
        "protocol": stamped,
        "protocol_checksum": fingerprint(stamped),
        "fitted": fitted.to_dict() if fitted else None,
    }


def _have_subjects(items: pd.DataFrame) -> bool:
    """An item that was supplied without a subject is its own."""
    return bool((items["subject"] != items["text"]).any())


class Filter:
    """A filter that the workflow saved as results/{model}/{task}/filter.json. Use `load`."""

    def __init__(self, path: PathLike, protocol: dict[str, Any], fitted: FittedFilter) -> None:
        self._path, self._protocol, self._fitted = path, protocol, fitted

    @classmethod
    def load(cls, path: PathLike) -> Self:
        try:
            saved = read_json(path)
            if saved["askagain_filter"] > FORMAT:
                raise UserError(f"{path}: written by a newer askagain. Upgrade to use it.")
            protocol, checksum = saved["protocol"], saved["protocol_checksum"]
            fitted = saved["fitted"]
        except OSError as error:
            raise UserError(
                f"{path}: cannot be read ({error.strerror}). Check the path."
            ) from error
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{path}: not a saved filter. Use a filter.json from a run with `fdr` set."
            ) from error
        if fingerprint(protocol) != checksum:
            raise UserError(
                f"{path}: its prompts or its model were changed, and the guarantee holds only for "
                "those that it was fitted with. Make the change in the config and run it again."
            )
        if fitted is None:
            raise UserError(
                f"{path}: the labels were too few or the scores too weak to keep anything at "
                "this target. See the note in verdicts.csv beside it."
            )
        try:
            return cls(path, protocol, FittedFilter.from_dict(fitted))
        except UserError as error:
            raise UserError(f"{path}: {error}") from error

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
        protocol = self._protocol
        models = [protocol[role] for role in ("model", "judge") if role in protocol]
        access = default_settings()["server"] | {
            "url": server,
            "online": may_go_online(),
            "tags": [ollama_tag(m["source"]) for m in models if "openai" not in m["source"]],
        }
        if protocol["generate"]:
            given = read_subjects(source, quiz=False, columns={}, sample=None, limit=None, seed=0)
        else:
            given = items = items_to_ask(read_items(source, columns={}), None)
            if protocol["items_have_subjects"] and not _have_subjects(items):
                raise UserError(
                    f"{self._path}: fitted on supplied or borrowed items with their subjects, so "
                    "it takes the same. Give a file with the columns `subject` and `text`."
                )
        self._check_weights(models, access)

        with TemporaryDirectory() as scratch:
            folder = Path(journal or scratch)
            with self._asker("model", access, folder) as asker:
                if protocol["generate"]:
                    items, _ = generate_items(asker, list(given["subject"]), protocol["generate"])
                queries = protocol["queries"]
                replies = {name: ask_query(asker, items, q["ask"]) for name, q in queries.items()}
            scores = {}
            for name, query in queries.items():
                judgements = None
                if query["judge"]:
                    with self._asker("judge", access, folder) as judge:
                        judgements = judge_pairs(judge, replies[name], query["judge"])
                second = second_score(query["role"])
                scores[name], scores[second] = score_query(
                    items, replies[name], query["score"], judgements
                )

        verdicts = self._fitted.apply(items, scores)
        table = items[["item_id", "subject"]].merge(verdicts, on="item_id", validate="one_to_one")
        log.info("Kept %d of %d items", table["keep"].sum(), len(table))
        return table[table["keep"]].reset_index(drop=True) if kept_only else table

    def _check_weights(self, models: list[dict[str, Any]], access: Mapping[str, Any]) -> None:
        with Server(access) as server:
            for model in models:
                found = identify(model["source"], server, access["online"])
                if found["digest"] != model["digest"]:
                    raise UserError(
                        f"{self._path}: fitted on the weights {model['digest'][:12]}, but "
                        f"`{found.get('tag')}` is now {found['digest'][:12]}. Restore that model, "
                        "or run the workflow again to fit a filter for this one."
                    )

    @contextmanager
    def _asker(self, role: str, access: Mapping[str, Any], folder: Path) -> Iterator[Asker]:
        model = self._protocol[role]
        with open_asker(
            model, model["digest"], access, folder, "filter", f"{role}.0", Asker
        ) as asker:
            yield asker
