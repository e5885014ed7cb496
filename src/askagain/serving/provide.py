"""Making a model available: pulling a tag, or importing a checkpoint."""

import json
import logging
import os
import struct
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import httpx
from pydantic import ValidationError

from askagain.config.access import ServerSettings
from askagain.config.models import Source
from askagain.errors import UserError, in_short
from askagain.inputs.network import client_options, is_loopback
from askagain.serving.addresses import full_tag
from askagain.serving.cards import WRONG_TOKENIZER, ModelCard, stamped
from askagain.serving.chat_templates import UntranslatableError, translate
from askagain.serving.checkpoints import (
    all_files,
    check_checkpoint,
    description,
    read_architecture,
    read_template,
)
from askagain.serving.install import cache_folder
from askagain.serving.pre_tokenizers import KNOWN_TO_OLLAMA, copy_with_rule, rule_of, wrong_tokens
from askagain.serving.server import Server
from askagain.serving.sources import named_digest, ollama_tag
from askagain.serving.weights import Weights

if TYPE_CHECKING:
    import ollama

_SECONDS_TO_CHECK = 10
_SECONDS_TO_FETCH = 3600
_NO_TENSORS = struct.pack("<Q", 2) + b"{}"
_GO_ONLINE = "go online (`online: true`, and no ASKAGAIN_ONLINE)."
_OWN_MODELFILE = "import it with `ollama create` and a TEMPLATE of your own, and name that tag"

log = logging.getLogger(__name__)


def identify(source: Source, server: Server, online: bool) -> Weights:
    """Which weights `source` stands for. A model that the server lacks is fetched first."""
    if not source.in_ollama:
        return Weights(named_digest(source))
    tag = ollama_tag(source)
    if not source.ollama:
        _import(source, tag, server, online)
    elif full_tag(tag) not in server.models():
        with _client(source, server, online, _SECONDS_TO_FETCH) as client:
            _show_pull(tag, client.pull(tag, stream=True))
    listed = server.models().get(full_tag(tag))
    if not listed:
        raise UserError(f"{server.url()} does not list `{tag}`. Check it with `ollama list`.")
    _check_host(tag, listed, server, online)
    details = listed.get("details") or {}
    return Weights(
        digest=listed["digest"].removeprefix("sha256:"),
        tag=tag,
        quantisation=details.get("quantization_level"),
        parameters=details.get("parameter_size"),
        bytes=listed.get("size"),
        runs_jinja=server.card(tag).runs_jinja,
    )


def check_available(source: Source, server: Server, online: bool) -> None:
    """Raise, within seconds, what `identify` would raise for a model that cannot be had."""
    tag = ollama_tag(source)
    if listed := server.models().get(full_tag(tag)):
        _check_host(tag, listed, server, online)
        return
    with _client(source, server, online, _SECONDS_TO_CHECK) as client:
        if not source.ollama:
            _check_importable(source, client)
        else:
            # The first layer's size shows that the registry has the tag.
            next((step for step in client.pull(tag, stream=True) if step.total), None)


def _check_host(tag: str, listed: dict[str, Any], server: Server, online: bool) -> None:
    if (host := listed.get("remote_host")) and (server.is_ours or not online):
        raise UserError(
            f"Model `{tag}` runs in the cloud, so its prompts would be sent to {host}. Name a "
            "local tag, or " + ("start your own Ollama and sign in." if online else _GO_ONLINE)
        )


def advise(source: Source, weights: Weights, server: Server, on_cpu: bool) -> None:
    """Say what the user could mend about a model that has just been provided."""
    card = server.card(weights.tag or ollama_tag(source))
    if card.splits_text_by_a_fallback:
        log.warning(
            "Note: Ollama splits quotes and apostrophes into other tokens than %s was trained on, "
            "which can lower its scores. For figures to publish, give its publisher's GGUF file "
            "as `path`.",
            _named(source),
        )
    if source.ollama and card.is_bare:
        log.warning(
            "Warning: %s has no chat template in Ollama, so it is handed bare text. Unless that "
            "is meant, name its checkpoint with `huggingface` or `path` instead.",
            source.ollama,
        )
    is_large = weights.quantisation in ("F16", "BF16") and weights.bytes
    if on_cpu and is_large and not source.ollama and is_loopback(server.url()):
        sizes = (round((weights.bytes or 0) * bits / 16e6) for bits in (16, 8.5, 5))
        log.info(
            "These 16-bit weights take %d MB and will run on the CPU. With `quantize: q8_0` in "
            "the model's entry they take about %d MB, and with q4_K_M %d MB. Either is faster, "
            "and its replies differ a little.",
            *sizes,
        )


def _import(source: Source, tag: str, server: Server, online: bool) -> None:
    """So that the checkpoint is asked with its own tokenizer and chat template."""
    is_new = full_tag(tag) not in server.models()
    fault = None if is_new else server.card(tag).fault_as_import_of(source)
    if is_new or fault == WRONG_TOKENIZER:
        with _client(source, server, online, _SECONDS_TO_FETCH) as client:
            rule = _check_importable(source, client)
            files = all_files(source)
            how = f", quantised to {source.quantize}" if source.quantize else ""
            log.info("Importing %s into Ollama%s", _named(source), how)
            with _converted(source, files, rule, server) if rule else nullcontext(files) as ready:
                client.create(tag, files=_uploaded(ready, client), quantize=source.quantize)
    card = server.card(tag)
    if (left := card.fault_as_import_of(source)) == WRONG_TOKENIZER:
        raise wrong_tokens(_named(source))
    if left:
        with _client(source, server, online, _SECONDS_TO_FETCH) as client:
            _supply_template(source, tag, card, client)
    if fault:
        log.warning(
            "%s %s, so it has been imported anew. Its earlier replies are kept but not used, and "
            "its filters need refitting.",
            *(_named(source), fault),
        )


def _uploaded(files: list[Path], client: "ollama.Client") -> dict[str, str]:
    # Ollama refuses some characters in a name, and a lone GGUF file's does not matter.
    return {"model.gguf" if f.suffix == ".gguf" else f.name: client.create_blob(f) for f in files}


@contextmanager
def _converted(
    source: Source, files: list[Path], rule: str, server: Server
) -> Iterator[list[Path]]:
    """The checkpoint as a GGUF file that names its rule for splitting text."""
    draft = f"askagain/draft:{uuid.uuid4().hex}"  # Another run may be importing the same model.
    with ExitStack() as stack:
        # Ollama hands no file back, so where its store is out of reach one of ours converts.
        for converter in (server, stack.enter_context(Server(ServerSettings(), own=True))):
            if not is_loopback(converter.url()):
                continue
            client = stack.enter_context(_client(source, converter, False, _SECONDS_TO_FETCH))
            client.create(draft, files=_uploaded(files, client))
            if os.access(gguf := converter.card(draft).weights, os.R_OK):
                stack.callback(client.delete, draft)
                break
            client.delete(draft)
        else:
            raise wrong_tokens(_named(source))
        # Not in /tmp, which may be held in memory.
        cache_folder().mkdir(parents=True, exist_ok=True)
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=cache_folder()))
        copy_with_rule(Path(gguf), mended := Path(folder, "model.gguf"), rule)
        yield [mended]


@contextmanager
def _client(
    source: Source, server: Server, online: bool, timeout: float
) -> Iterator["ollama.Client"]:
    import ollama

    if tag := source.ollama:
        what = f"`{tag}` cannot be pulled"
        fix = f"Check the tag and the network: `ollama pull {tag}`"
        if not online:
            raise UserError(
                f"Model `{tag}` is not in Ollama, and this run is offline. Run "
                f"`ollama pull {tag}`, or {_GO_ONLINE}"
            )
    else:
        what = f"`{_named(source)}` cannot be imported"
        fix = "It must be a GGUF file, or safetensors of an architecture that Ollama knows"
        fix += "; only 16-bit or 32-bit weights can be quantised" if source.quantize else ""
    url = server.url()
    try:
        yield ollama.Client(url, **client_options(url, timeout))
    except (ValidationError, json.JSONDecodeError):
        raise UserError(f"Model {what}: {url} does not answer as Ollama does. Check it.") from None
    except (ollama.ResponseError, httpx.HTTPError, OSError) as error:
        raise UserError(f"Model {what} ({in_short(error)}). {fix}.") from error


def _show_pull(tag: str, steps: Iterable["ollama.ProgressResponse"]) -> None:
    log.info("Pulling %s", tag)
    shown = time.monotonic()
    for step in steps:
        if step.total and time.monotonic() - shown > 15:
            shown = time.monotonic()
            log.info("Pulling %s: %d/%d MB", tag, (step.completed or 0) >> 20, step.total >> 20)


def _check_importable(source: Source, client: "ollama.Client") -> str | None:
    """Refuse what would fail after a download. Gives the rule that Ollama would miss, if any."""
    import ollama

    if source.path:
        check_checkpoint(Path(source.path))
    place = description(source)
    if place.is_file():
        return None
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
    rule = rule_of(place, _named(source))
    return None if rule in KNOWN_TO_OLLAMA else rule


def _supply_template(source: Source, tag: str, card: ModelCard, client: "ollama.Client") -> None:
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
    return str(source.ollama or source.path or source.huggingface)
