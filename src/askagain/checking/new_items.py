"""A filter that a study saved, run on new subjects or items."""

import json
import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from askagain.asking.samplers import Samplers
from askagain.asking.usage import served_as
from askagain.case import Origin
from askagain.config.access import Access, Caps, may_go_online, study_budget
from askagain.config.documents import read_yaml
from askagain.config.models import Endpoint, Model, Price
from askagain.config.protocol import Protocol
from askagain.config.secrets import HIDDEN, Place, replaced, secrets_in
from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.filtering.calibration import Batch
from askagain.filtering.cell import have_subjects, with_notes
from askagain.filtering.fitted import Fitted
from askagain.inputs.cells import as_object, as_text
from askagain.inputs.network import is_loopback
from askagain.inputs.sources import items_to_ask, load_subjects
from askagain.inputs.text import quoted
from askagain.pipeline import Pipeline
from askagain.serving.provide import identify
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tags
from askagain.source_code import module_file
from askagain.storage.files import PathLike

_STUDY_FOLDER = 3  # above results/{model}/{task}/filter.json

log = logging.getLogger(__name__)


def run_protocol(
    fitted: Fitted, path: PathLike, inputs: Any, server: str | None, journal: PathLike | None
) -> pd.DataFrame:
    basis, where = fitted.basis, f"{path}: "
    assert basis.protocol
    for name in filter(None, (query.own_comparer for query in basis.protocol.queries)):
        # Otherwise someone else's filter could hand replies to any installed function.
        if not module_file(Path.cwd(), name.partition(":")[0]):
            raise UserError(
                f"{where}names the comparer `{name}`, whose file is not in {Path.cwd()}. Copy it "
                "there. A filter runs no code from anywhere else."
            )
    fitted.require(Origin(), where)
    protocol = with_secrets(basis.protocol, basis.prices, path)
    items = _read(inputs, protocol, basis.shows_context)
    if basis.shows_context and protocol.generate and "context" not in items:
        raise UserError(f"{where}fitted on subjects with a context. Add a `context` column.")
    if not protocol.generate and basis.items_have_subjects and not have_subjects(items):
        raise UserError(
            f"{where}fitted on supplied or borrowed items with their subjects, so it takes the "
            "same. Give pairs, or a table with the columns `subject` and `text`."
        )
    access = Access(online=may_go_online(), tags=ollama_tags(protocol.models)).but(url=server)
    access = access.capped(Caps.checked(study_budget(journal), "`budget`"))
    with Server(access) as asked:
        digests = {m.name: identify(m.source, asked, access.online).digest for m in protocol.models}
    fitted.require(Origin(weights=tuple(digests.values())), where)
    for query in protocol.queries if not protocol.generate else ():
        if query.compare == "answer" and not query.support and not query.uses("item"):
            log.warning(
                "Warning: %s: %s measures how well the samples agree with each other, and never "
                "looks at your answers, so a wrong answer to an easy question may be kept. Refit "
                "the filter with `score: support` on that query.",
                *(path, query.name),
            )
    with (
        TemporaryDirectory() as scratch,
        Samplers(access, digests, journal or scratch, "0") as used,
    ):
        pipeline = Pipeline(used, "filter")
        if protocol.generate:
            items, _ = pipeline.generate(protocol.model, protocol.generate, items)
            fitted.require(Origin(served=served_as(used.usages)), where)
        scores = pipeline.scores(protocol, items)
    own = [usage for usage in used.usages if usage.model == protocol.model.name]
    fitted.require(Origin(served=served_as(own)), where)
    batch = Batch.of_study(items, scores, protocol.queries, formula=basis.method.signals)
    verdicts, caveats = fitted.apply(batch)
    for note in (note for note in caveats if note not in fitted.notes):
        log.warning("Warning: %s%s", where, note.text)
    verdicts = with_notes(verdicts.drop(columns="probability"), caveats)
    about = items.filter(["item_id", "subject", "context", "text"])
    return about.join(verdicts, on="item_id", validate="1:1")


def _read(inputs: Any, protocol: Protocol, show_context: bool) -> pd.DataFrame:
    def load(source: Any) -> pd.DataFrame:
        asks = bool(protocol.generate and protocol.generate.gives_answers)
        settings = Inputs.model_construct(source=source, show_context=show_context, questions=asks)
        return (load_subjects if protocol.generate else items_to_ask)(settings)

    if isinstance(inputs, str | os.PathLike):
        return load(os.fspath(inputs))
    if isinstance(inputs, Mapping):
        raise UserError("`inputs` is one dict. Give a list of them, or a DataFrame.")
    rows = list(inputs.to_dict("records") if isinstance(inputs, pd.DataFrame) else inputs)
    if not any(isinstance(row, Mapping | tuple | list) for row in rows):
        return load(rows)
    # By way of a file, so that headers and cells are read just as they are from one.
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "inputs.jsonl")
        lines = (json.dumps(_named(row, protocol), default=as_text) + "\n" for row in rows)
        file.write_text("".join(lines), encoding="utf-8")
        try:
            return load(str(file))
        except UserError as error:
            said = str(error).replace(f"{file}, line", f"{file}, row")
            raise UserError(said.replace(str(file), "`inputs`")) from None


def _named(row: Any, protocol: Protocol) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return {str(header): cell for header, cell in row.items()}
    if protocol.generate:
        raise UserError(
            "The filter was fitted on items that the model produced, so it takes subjects alone. "
            "To judge answers that you have, use Checker or `askagain check`."
        )
    if not isinstance(row, tuple | list) or len(row) != 2:
        raise UserError(f"`inputs`: {quoted(str(row))} is not a pair of subject and text.")
    return {"subject": row[0], "text": row[1]}


def with_secrets(
    protocol: Protocol, prices: Mapping[str, Price | None], path: PathLike
) -> Protocol:
    """Give back the keys of `extra_body`, which filter.json never holds.

    Each comes from a variable named after its place, or else from the study's config.
    """
    folders = [*Path(path).resolve().parents[_STUDY_FOLDER : _STUDY_FOLDER + 1], Path()]

    def restored(model: Model | None) -> Model | None:
        if not (model and model.openai):
            return model
        ours, key_env = _in_configs(model.openai, folders), model.openai.key_env
        known = secrets_in(ours.get("extra_body"))
        if key_env and key_env != ours.get("key_env") and not is_loopback(model.openai.url):
            entry = model.openai.model_dump(include={"url", "model", "key_env"})
            raise UserError(
                f"{path}: would send the key in {key_env} to {model.openai.url}. To allow that, "
                f"list it under `models` in ./config.yaml: {json.dumps({'openai': entry})}"
            )

        def secret(place: Place, stored: Any) -> Any:
            variable = re.sub(r"\W+", "_", f"ASKAGAIN_BODY {place}").strip("_").upper()
            if found := stored if stored != HIDDEN else os.environ.get(variable, known.get(place)):
                return found
            log.warning(
                "Warning: %s: `%s` of `extra_body` is left out, since a filter keeps no key. If "
                "the server needs it, export it as %s.",
                *(path, ".".join(map(str, place)), variable),
            )
            return None

        body = replaced(model.openai.extra_body, secret)
        return model.but(openai=model.openai.but(extra_body=body), price=prices.get(model.name))

    return protocol.but(model=restored(protocol.model), judge=restored(protocol.judge))


def _in_configs(endpoint: Endpoint, folders: list[Path]) -> Mapping[str, Any]:
    """The user's own entry for this address and model, so that a filter sends no key elsewhere."""
    for folder in folders:
        with suppress(UserError):
            models = (config := read_yaml(folder / "config.yaml")).get("models")
            for entry in (*(models if isinstance(models, list) else ()), config.get("judge")):
                written = as_object(as_object(entry).get("openai"))
                if (written.get("url"), written.get("model")) == (endpoint.url, endpoint.model):
                    return written
    return {}
