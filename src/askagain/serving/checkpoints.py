"""A checkpoint's files, from a folder or from Hugging Face, and the chat template among them."""

import json
import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from askagain.config.access import NEVER_ONLINE, bind_the_hub, is_never_online
from askagain.config.models import Source
from askagain.errors import UserError, in_short
from askagain.serving.chat_templates import JinjaTemplate
from askagain.serving.sources import CHECKPOINT_FILES, TEMPLATE_FILE, checkpoint_files

_TOKENIZER_FILES = ("tokenizer.json", "tokenizer.model", "tokenizer_config.json")
_SMALL_FILES = ("config.json", "chat_template.json", TEMPLATE_FILE, *_TOKENIZER_FILES)

log = logging.getLogger(__name__)
_NEVER_LOADED = ["*/*", "*_results.json", "trainer_state.json"]
_DOWNLOADS_AT_ONCE = 8


def check_checkpoint(path: Path) -> list[Path]:
    files = checkpoint_files(path)
    if not any(file.suffix in (".safetensors", ".gguf") for file in files):
        raise UserError(
            f"{path}: no weights there. Name a .gguf file, or a folder with config.json and "
            ".safetensors files."
        )
    return files


def all_files(source: Source) -> list[Path]:
    if source.path:
        return check_checkpoint(Path(source.path))
    log.info("Fetching %s from Hugging Face", source.huggingface)
    return check_checkpoint(_fetch(source, CHECKPOINT_FILES))


def description(source: Source) -> Path:
    """A GGUF file, or a folder with at least the files that describe the model."""
    return Path(source.path) if source.path else _fetch(source, _SMALL_FILES)


def read_architecture(folder: Path) -> str | None:
    named = read_settings(folder / "config.json").get("architectures")
    return str(named[0]) if named and isinstance(named, list) else None


def read_template(place: Path) -> JinjaTemplate | None:
    """Looks where the `transformers` library does, in its order."""
    if place.is_file():
        return _read_gguf_template(place)
    tokenizer = read_settings(place / "tokenizer_config.json")
    if (place / TEMPLATE_FILE).is_file():
        text = (place / TEMPLATE_FILE).read_text("utf-8-sig", "replace")
    else:
        text = (read_settings(place / "chat_template.json") | tokenizer).get("chat_template", "")
    if isinstance(text, list):
        named = {t.get("name"): t.get("template") for t in text if isinstance(t, dict)}
        text = named.get("default")
    if not (isinstance(text, str) and text.strip()):
        return None
    tokens = (tokenizer.get(name) for name in ("bos_token", "eos_token"))
    bos, eos = (token.get("content") if isinstance(token, dict) else token for token in tokens)
    return JinjaTemplate(text, str(bos or ""), str(eos or ""))


def _read_gguf_template(file: Path) -> JinjaTemplate | None:
    from gguf import GGUFReader

    try:
        fields = GGUFReader(file).fields
        if "tokenizer.chat_template" not in fields:
            return None
        ids = (fields.get(f"tokenizer.ggml.{name}_token_id") for name in ("bos", "eos"))
        tokens = (fields["tokenizer.ggml.tokens"].contents(i.contents()) if i else "" for i in ids)
        return JinjaTemplate(fields["tokenizer.chat_template"].contents(), *tokens)
    except (ValueError, LookupError) as error:
        raise UserError(f"{file}: not a whole GGUF file ({in_short(error)}).") from error


def read_settings(file: Path) -> dict[str, Any]:
    if not file.is_file():
        return {}
    try:
        return dict(json.loads(file.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{file}: not a JSON object ({in_short(error)}). Fetch it again.") from None


def _fetch(source: Source, patterns: Sequence[str]) -> Path:
    name = str(source.huggingface)
    try:
        return download(name, source.revision, patterns)
    except Exception as error:  # the hub passes on those of its HTTP library
        if is_never_online():
            raise UserError(
                f"Model `{name}` is not in Hugging Face's cache, and {NEVER_ONLINE}. Copy it to "
                "this machine, and give its folder as `path`."
            ) from None
        raise UserError(
            f"Model `{name}` cannot be fetched from Hugging Face ({in_short(error)}). Check the "
            "name and the network; a gated model needs HF_TOKEN."
        ) from error


def download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    """The folder, in the hub's cache, with those of the model's files that match.

    They are asked for by name. A mirror that HF_ENDPOINT names may lack the listing that
    `snapshot_download` needs, and the logs of the model's training.
    """
    from huggingface_hub import hf_hub_download, model_info, snapshot_download
    from huggingface_hub.utils import disable_progress_bars, filter_repo_objects

    bind_the_hub()
    disable_progress_bars()
    allowed = list(patterns)
    try:
        listed = [file.rfilename for file in model_info(name, revision=revision).siblings or []]
    except Exception:  # the hub passes on those of its HTTP library
        listed = []
    files = list(filter_repo_objects(listed, allow_patterns=allowed, ignore_patterns=_NEVER_LOADED))
    if not files:
        # Offline this finds an earlier download. Otherwise it says what is wrong.
        cached = snapshot_download(
            name, revision=revision, allow_patterns=allowed, ignore_patterns=_NEVER_LOADED
        )
        return Path(str(cached))
    folder = Path(hf_hub_download(name, files[0], revision=revision)).parent
    # The folder is named after its commit, so no file comes from a later one.
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        list(pool.map(lambda file: hf_hub_download(name, file, revision=folder.name), files))
    return folder
