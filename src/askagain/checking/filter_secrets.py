"""Giving a saved filter back the keys of `extra_body`, which filter.json never holds."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from askagain.config.documents import read_yaml
from askagain.config.models import Endpoint, Model, Price
from askagain.config.protocol import Protocol
from askagain.config.secrets import HIDDEN, Place, replaced, secrets_in
from askagain.errors import UserError
from askagain.storage.files import PathLike

_STUDY_FOLDER = 3  # above results/{model}/{task}/filter.json

log = logging.getLogger(__name__)


def with_secrets(
    protocol: Protocol, prices: Mapping[str, Price | None], path: PathLike
) -> Protocol:
    """Each key comes from a variable named after its place, or else from the study's config."""
    folders = [*Path(path).resolve().parents[_STUDY_FOLDER : _STUDY_FOLDER + 1], Path()]

    def restored(model: Model | None) -> Model | None:
        if not (model and model.openai):
            return model
        known = _from_configs(model.openai, folders)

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


def _from_configs(endpoint: Endpoint, folders: list[Path]) -> dict[Place, Any]:
    """Only those of the same address and model, so that a filter cannot send a key elsewhere."""
    for folder in folders:
        with suppress(UserError):
            for written in _endpoints(read_yaml(folder / "config.yaml")):
                if (written.get("url"), written.get("model")) == (endpoint.url, endpoint.model):
                    return secrets_in(written.get("extra_body"))
    return {}


def _endpoints(config: dict[str, Any]) -> Iterator[dict[str, Any]]:
    models = config.get("models")
    for entry in (*(models if isinstance(models, list) else ()), config.get("judge")):
        if isinstance(entry, dict) and isinstance(entry.get("openai"), dict):
            yield entry["openai"]
