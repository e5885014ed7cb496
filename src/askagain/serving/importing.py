"""Importing a checkpoint into Ollama, so that it is asked with its own chat template."""

import json
import logging
import struct
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from askagain.config.models import Source
from askagain.errors import UserError
from askagain.serving.cards import ModelCard, stamped
from askagain.serving.chat_templates import UntranslatableError, translate
from askagain.serving.checkpoints import (
    all_files,
    check_checkpoint,
    description,
    read_architecture,
    read_template,
)

if TYPE_CHECKING:
    import ollama

_NO_TENSORS = struct.pack("<Q", 2) + b"{}"
_OWN_MODELFILE = "import it with `ollama create` and a TEMPLATE of your own, and name that tag"

log = logging.getLogger(__name__)


def check_importable(source: Source, client: "ollama.Client") -> None:
    """Refuse what would fail only after the weights have been downloaded and converted."""
    import ollama

    if source.path:
        check_checkpoint(Path(source.path))
    place = description(source)
    if place.is_file():
        return
    if not (architecture := read_architecture(place)):
        raise UserError(
            f"Model `{_named(source)}` has no config.json that names its architecture. Name a "
            "checkpoint in safetensors, or download its GGUF file and give that as `path`."
        )
    # Ollama's versions differ in what they convert, so we ask this one. It checks the architecture
    # first, and then fails for want of a tokenizer, having made nothing.
    with tempfile.TemporaryDirectory() as folder:
        config, weights = Path(folder, "config.json"), Path(folder, "model.safetensors")
        config.write_text(json.dumps({"architectures": [architecture]}))
        weights.write_bytes(_NO_TENSORS)
        files = {file.name: client.create_blob(file) for file in (config, weights)}
    try:
        client.create("askagain/probe", files=files)
    except ollama.ResponseError as error:
        if "unsupported architecture" in str(error):
            raise UserError(
                f"Model `{_named(source)}`: this Ollama cannot import {architecture!r} from "
                "safetensors. Name its tag in Ollama's library, give its GGUF file as `path`, or "
                "serve it with vLLM or llama.cpp and use `openai`."
            ) from None
    if not read_template(place):
        raise _no_template(source)


def import_checkpoint(source: Source, tag: str, client: "ollama.Client") -> None:
    check_importable(source, client)
    files = all_files(source)
    how = f", quantised to {source.quantize}" if source.quantize else ""
    log.info("Importing %s into Ollama%s", _named(source), how)
    blobs = {_blob_name(file): client.create_blob(file) for file in files}
    client.create(tag, files=blobs, quantize=source.quantize)


def supply_template(source: Source, tag: str, card: ModelCard, client: "ollama.Client") -> None:
    if not (template := read_template(description(source))):
        raise _no_template(source)
    if card.info.get("tokenizer.ggml.add_bos_token", True):
        template = replace(template, bos_token="")
    try:
        text, stop = translate(template)
    except UntranslatableError as error:
        raise UserError(
            f"Model `{_named(source)}`: its chat template cannot be carried over to Ollama "
            f"({error}). Name its tag in Ollama's library, or {_OWN_MODELFILE}."
        ) from None
    client.create(tag, from_=tag, template=stamped(text, source), parameters={"stop": stop or None})


def _no_template(source: Source) -> UserError:
    return UserError(
        f"Model `{_named(source)}` has no chat template, so it would be handed bare text. Use its "
        f"instruction-tuned version, or {_OWN_MODELFILE}."
    )


def _named(source: Source) -> str:
    return str(source.path or source.huggingface)


def _blob_name(file: Path) -> str:
    # Ollama refuses some characters in a file's name, and a lone GGUF file's does not matter.
    return "model.gguf" if file.suffix == ".gguf" else file.name
