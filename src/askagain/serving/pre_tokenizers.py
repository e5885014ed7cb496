"""How a checkpoint splits text before it looks tokens up, and llama.cpp's name for that rule.

Ollama's import knows few rules. For the rest it cuts at all punctuation, and so hands the model
tokens that it was not trained on.
"""

import hashlib
import subprocess
import sys
from pathlib import Path
from typing import Any

from askagain.errors import UserError
from askagain.serving.checkpoints import read_architecture, read_settings

# For other families Ollama has the rule in its code.
_FAMILIES = ("LlamaFor", "MistralFor", "MixtralFor", "CohereFor", "Phi3For")
# DeepSeek's first two rules list whole alphabets. Ollama knows them by these hashes.
_HASHED = {"03df5c5863ad": "deepseek-llm", "21cde974d587": "deepseek-coder"}
KNOWN_TO_OLLAMA = ("llama-bpe", "qwen2", *_HASHED.values())

_GPT2 = "ByteLevel"
_DIGIT = r"\p{N}"
_ENDING = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_WORD = _ENDING + "|" + _LEAD + r"\p{L}+|"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CASED = (f"{_LEAD}{_UPPER}*{_LOWER}+", f"{_LEAD}{_UPPER}+{_LOWER}*")
_SPACE = r"|\s*[\r\n]+|\s+(?!\S)|\s+"
_REST, _REST_AND_SLASH = (rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n{s}]*{_SPACE}" for s in ("", "/"))
_BLOOM = r" ?[^(\s|[.,!?…。，、।۔،])]+"
_NAMES = {
    (_GPT2,): "gpt-2",
    (_DIGIT, _GPT2): "smollm",
    ("Punctuation", _GPT2, r"\p{N}+", "[0-9][0-9][0-9]"): "falcon",
    (_BLOOM,): "bloom",
    (_BLOOM, _DIGIT): "viking",
    (_WORD + r"\p{N}{1,3}" + _REST,): "llama-bpe",
    (_WORD + _DIGIT + _REST,): "qwen2",
    (_WORD + r"\p{N}{1}| ?[^\s\p{L}\p{N}\r\n]+" + _SPACE,): "seed-coder",
    ("|".join(_CASED) + "|" + _DIGIT + _REST_AND_SLASH,): "tekken",
    ("".join(f"{c}{_ENDING}?|" for c in _CASED) + r"\p{N}{1,3}" + _REST_AND_SLASH,): "gpt-4o",
    (
        r"\p{N}{1,3}",
        "[一-龥぀-ゟ゠-ヿ]+",
        r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
        r"| ?[\p{P}\p{S}]+[\r\n]*" + _SPACE,
    ): "deepseek-v3",
}


def rule_of(folder: Path, model: str) -> str | None:
    """The name that the checkpoint's GGUF file must hold, or None if Ollama would not read it."""
    by_file = (read_architecture(folder) or "").startswith(_FAMILIES)
    tokenizer = read_settings(folder / "tokenizer.json")
    if not (by_file and tokenizer) or (folder / "tokenizer.model").is_file():
        return None
    steps = _steps(tokenizer.get("pre_tokenizer") or {})
    hashed = hashlib.sha256("".join(map(_pattern, steps)).encode()).hexdigest()[:12]
    cuts = tuple(cut for step in steps if (cut := _cut(step)))
    if name := _HASHED.get(hashed) or _NAMES.get(cuts):
        return name
    raise wrong_tokens(model)


def wrong_tokens(model: str) -> UserError:
    return UserError(
        f"Model `{model}` splits text by a rule that we cannot give to Ollama, so it would be "
        "handed the wrong tokens. Give its publisher's GGUF file as `path`, or as the tag "
        "`hf.co/USER/REPO:Q8_0`, or serve it with vLLM and use `openai`."
    )


def copy_with_rule(gguf: Path, copy: Path, rule: str) -> None:
    rewrite = [sys.executable, "-m", "gguf.scripts.gguf_new_metadata", "--pre-tokenizer", rule]
    done = subprocess.run([*rewrite, "--force", gguf, copy], capture_output=True, text=True)
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise UserError(f"{copy}: cannot be written ({reason}). It needs as much room as {gguf}.")


def _steps(step: dict[str, Any]) -> list[dict[str, Any]]:
    if step.get("type") != "Sequence":
        return [step]
    return [inner for each in step.get("pretokenizers", []) for inner in _steps(each)]


def _pattern(step: dict[str, Any]) -> str:
    return step.get("pattern", {}).get("Regex", "")


def _cut(step: dict[str, Any]) -> str:
    """Where the step cuts; empty if nowhere. What llama.cpp cannot do matches no rule."""
    match step:
        case {"type": "ByteLevel"} if not step.get("add_prefix_space"):
            return _GPT2 if step.get("use_regex", True) else ""
        case {"type": "Digits"}:
            return _DIGIT if step.get("individual_digits") else _DIGIT + "+"
        case {"type": "Punctuation", "behavior": "Contiguous"}:
            return "Punctuation"
        case {"behavior": "Isolated"} | {"behavior": "Removed", "invert": True} if _pattern(step):
            return _pattern(step).replace("\r", r"\r").replace("\n", r"\n")
    return str(step)
