"""Making a model available: pulling a tag, or importing a checkpoint."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import httpx

from askagain.config.models import Source
from askagain.errors import UserError
from askagain.serving.addresses import full_tag, is_loopback
from askagain.serving.server import Server
from askagain.serving.sources import (
    CHECKPOINT_FILES,
    checkpoint_files,
    endpoint_digest,
    ollama_tag,
)
from askagain.serving.weights import Weights

if TYPE_CHECKING:
    import ollama

_SECONDS_TO_CHECK = 10
_SECONDS_TO_FETCH = 3600

log = logging.getLogger(__name__)


def identify(source: Source, server: Server, online: bool) -> Weights:
    """Which weights `source` stands for. A model that the server lacks is fetched first."""
    if source.openai:
        return Weights(endpoint_digest(source.openai, source.revision))
    tag = ollama_tag(source)
    if full_tag(tag) not in server.models():
        with _client(source, server, online, _SECONDS_TO_FETCH) as client:
            if source.ollama:
                _show_pull(tag, client.pull(tag, stream=True))
            else:
                files = _checkpoint(source, CHECKPOINT_FILES)
                log.info("Importing %s into Ollama", tag)
                client.create(tag, files={_name(file): client.create_blob(file) for file in files})
    listed = server.models().get(full_tag(tag))
    if not listed:
        raise UserError(f"{server.url()} does not list `{tag}`. Check it with `ollama list`.")
    details = listed.get("details") or {}
    return Weights(
        digest=listed["digest"].removeprefix("sha256:"),
        tag=tag,
        quantisation=details.get("quantization_level"),
        parameters=details.get("parameter_size"),
        bytes=listed.get("size"),
    )


def check_available(source: Source, server: Server, online: bool) -> None:
    """Raise, within seconds, what `identify` would raise for a model that cannot be had."""
    tag = ollama_tag(source)
    if full_tag(tag) in server.models():
        return
    with _client(source, server, online, _SECONDS_TO_CHECK) as client:
        if not source.ollama:
            _checkpoint(source, ("config.json",))
            return
        # The first layer's size shows that the registry has the tag.
        next((step for step in client.pull(tag, stream=True) if step.total), None)


def check_checkpoint(path: Path) -> list[Path]:
    files = checkpoint_files(path)
    if not any(file.suffix in (".safetensors", ".gguf") for file in files):
        raise UserError(
            f"{path}: no weights there. Name a .gguf file, or a folder with config.json and "
            ".safetensors files."
        )
    return files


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
                f"`ollama pull {tag}`, or go online (`online: true`, and no ASKAGAIN_ONLINE=0)."
            )
    else:
        what = f"`{source.path or source.huggingface}` cannot be imported"
        fix = "It must be a GGUF file, or safetensors of an architecture that Ollama knows"
    url = server.url()
    try:
        yield ollama.Client(url, timeout=timeout, trust_env=not is_loopback(url))
    except (ollama.ResponseError, httpx.HTTPError, OSError) as error:
        raise UserError(f"Model {what} ({_one_line(error)}). {fix}.") from error


def _checkpoint(source: Source, patterns: tuple[str, ...]) -> list[Path]:
    if source.path:
        return check_checkpoint(Path(source.path))
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name = str(source.huggingface)
    disable_progress_bars()
    if len(patterns) > 1:
        log.info("Fetching %s from Hugging Face", name)
    try:
        folder = snapshot_download(name, revision=source.revision, allow_patterns=list(patterns))
    except Exception as error:  # the hub passes on those of its HTTP library
        raise UserError(
            f"Model `{name}` cannot be fetched from Hugging Face ({_one_line(error)}). Check the "
            "name and the network; a gated model needs HF_TOKEN."
        ) from error
    return checkpoint_files(Path(str(folder)))


def _name(file: Path) -> str:
    # Ollama refuses some characters in a file's name, and a lone GGUF file's does not matter.
    return "model.gguf" if file.suffix == ".gguf" else file.name


def _show_pull(tag: str, steps: Iterable["ollama.ProgressResponse"]) -> None:
    log.info("Pulling %s", tag)
    shown = time.monotonic()
    for step in steps:
        if step.total and time.monotonic() - shown > 15:
            shown = time.monotonic()
            log.info("Pulling %s: %d/%d MB", tag, (step.completed or 0) >> 20, step.total >> 20)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200]
