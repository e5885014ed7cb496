"""What Ollama knows of a model: from a server or, with none running, from its store."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from askagain.config.models import Source
from askagain.serving.addresses import UNANSWERED, ask_ollama
from askagain.serving.sources import stored_manifest, template_stamp

_BARE_TEMPLATE = re.compile(r"\s*(\{\{-?\s*\.Prompt\s*-?\}\})?\s*")
_STAMP = re.compile(r"\{\{/\* askagain (\w*) \*/\}\}")
# For other families Ollama may have the rule for splitting text in its code.
_SPLIT_AS_THE_FILE_SAYS = ("llama", "command-r", "phi3")
# A text in a GGUF file's header: its key, the type 8, and its length.
_SPLITTING = re.compile(
    rb"(general\.architecture|tokenizer\.ggml\.(?:model|pre))\x08\0{3}(.)\0{7}", re.DOTALL
)
_HEADER_BYTES = 2**25
NO_TEMPLATE = "lacked its chat template"
WRONG_TOKENIZER = "was imported with the wrong pre-tokenizer"


@dataclass(frozen=True)
class ModelCard:
    template: str | None = None  # None where it is not known
    # For some families Ollama formats the chat in code, and ignores the template.
    has_renderer: bool = False
    info: dict[str, Any] = field(default_factory=dict)
    weights: str = ""  # the path of its GGUF file, on the server's machine

    @property
    def is_bare(self) -> bool:
        """Whether the model is handed its messages with no chat format around them."""
        if self.template is None or self.has_renderer:
            return False
        return bool(_BARE_TEMPLATE.fullmatch(self.template))

    @property
    def runs_jinja(self) -> bool:
        """From 0.30, Ollama may use the template in the GGUF file in place of its own kind."""
        return "{%" in (self.template or "")

    @property
    def splits_text_by_a_fallback(self) -> bool:
        """Whether Ollama lacks the model's pre-tokenizer, and cuts at all punctuation instead."""
        return (
            self.info.get("general.architecture") in _SPLIT_AS_THE_FILE_SAYS
            and self.info.get("tokenizer.ggml.model") == "gpt2"
            and self.info.get("tokenizer.ggml.pre") == "default"
        )

    def fault_as_import_of(self, source: Source) -> str | None:
        """Why it must be imported anew, if it must. A user's GGUF file is taken at its word."""
        if self.splits_text_by_a_fallback and not Path(source.path or "").is_file():
            return WRONG_TOKENIZER
        if self.is_bare:
            return NO_TEMPLATE
        stamp = _STAMP.match(self.template or "")
        return (
            "has a changed chat template" if stamp and stamp[1] != template_stamp(source) else None
        )


def stamped(template: str, source: Source) -> str:
    return "{{/* askagain " + template_stamp(source) + " */}}" + template


def shown_card(url: str, tag: str) -> ModelCard:
    with suppress(*UNANSWERED):
        shown = ask_ollama(url, "show", {"model": tag}, timeout=60)
        renderer = shown.get("renderer") or re.search("(?m)^RENDERER ", shown["modelfile"])
        info, file = shown.get("model_info") or {}, re.search("(?m)^FROM (.*)", shown["modelfile"])
        return ModelCard(shown.get("template", ""), bool(renderer), info, file[1] if file else "")
    return ModelCard()


def stored_card(tag: str) -> ModelCard:
    if not (manifest := stored_manifest(tag)):
        return ModelCard()

    def blob(layer: dict[str, str]) -> bytes:
        with (manifest.parents[4] / "blobs" / layer["digest"].replace(":", "-")).open("rb") as file:
            return file.read(_HEADER_BYTES)

    with suppress(*UNANSWERED):
        parts = json.loads(manifest.read_bytes())
        layers = {layer["mediaType"].rpartition(".")[2]: layer for layer in parts["layers"]}
        template, header = (blob(layers[k]) if k in layers else b"" for k in ("template", "model"))
        # The `gguf` library takes seconds to open a file, and this is asked on every run.
        info = {
            found[1].decode(): header[found.end() : found.end() + found[2][0]].decode()
            for found in _SPLITTING.finditer(header)
        }
        renderer = json.loads(blob(parts["config"])).get("renderer")
        return ModelCard(template.decode(), bool(renderer), info)
    return ModelCard()
