"""What Ollama knows of a model: from a server or, with none running, from its store."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from askagain.config.models import Source
from askagain.serving.addresses import UNANSWERED, ask_ollama
from askagain.serving.sources import stored_manifest, template_stamp

_BARE_TEMPLATE = re.compile(r"\s*(\{\{-?\s*\.Prompt\s*-?\}\})?\s*")
_STAMP = re.compile(r"\{\{/\* askagain (\w*) \*/\}\}")
# For other families Ollama may have the rule for splitting text in its code.
_SPLIT_AS_THE_FILE_SAYS = ("llama", "command-r")


@dataclass(frozen=True)
class ModelCard:
    template: str | None = None  # None where it is not known
    # For some families Ollama formats the chat in code, and ignores the template.
    has_renderer: bool = False
    info: dict[str, Any] = field(default_factory=dict)

    @property
    def is_bare(self) -> bool:
        """Whether the model is handed its messages with no chat format around them."""
        if self.template is None or self.has_renderer:
            return False
        return bool(_BARE_TEMPLATE.fullmatch(self.template))

    @property
    def splits_text_by_a_fallback(self) -> bool:
        """Whether Ollama lacks the model's pre-tokenizer, and cuts at all punctuation instead."""
        return (
            self.info.get("general.architecture") in _SPLIT_AS_THE_FILE_SAYS
            and self.info.get("tokenizer.ggml.model") == "gpt2"
            and self.info.get("tokenizer.ggml.pre") == "default"
        )

    def needs_template_of(self, source: Source) -> bool:
        """Whether it has none, or has our translation of a file that has since been edited."""
        stamp = _STAMP.match(self.template or "")
        return self.is_bare or bool(stamp and stamp[1] != template_stamp(source))


def stamped(template: str, source: Source) -> str:
    return "{{/* askagain " + template_stamp(source) + " */}}" + template


def shown_card(url: str, tag: str) -> ModelCard:
    with suppress(*UNANSWERED):
        shown = ask_ollama(url, "show", {"model": tag}, timeout=60)
        renderer = shown.get("renderer") or re.search("(?m)^RENDERER ", shown["modelfile"])
        return ModelCard(shown.get("template", ""), bool(renderer), shown.get("model_info") or {})
    return ModelCard()


def stored_card(tag: str) -> ModelCard:
    if not (manifest := stored_manifest(tag)):
        return ModelCard()

    def blob(layer: dict[str, str]) -> str:
        file = manifest.parents[4] / "blobs" / layer["digest"].replace(":", "-")
        return file.read_text("utf-8")

    with suppress(*UNANSWERED):
        parts = json.loads(manifest.read_bytes())
        templates = [blob(x) for x in parts["layers"] if x["mediaType"].endswith(".template")]
        renderer = json.loads(blob(parts["config"])).get("renderer")
        return ModelCard("".join(templates), bool(renderer))
    return ModelCard()
