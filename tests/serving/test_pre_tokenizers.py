import json

import pytest

from askagain.errors import UserError
from askagain.serving.pre_tokenizers import rule_of

BYTES = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
GPT2 = BYTES | {"use_regex": True}
DIGITS = {"type": "Digits", "individual_digits": True}
# As their tokenizer.json files have them.
LLAMA_3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
TEKKEN = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def split(pattern, **more):
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"} | more


def rule(folder, *steps, architecture="LlamaForCausalLM"):
    (folder / "config.json").write_text(json.dumps({"architectures": [architecture]}))
    whole = steps[0] if len(steps) == 1 else {"type": "Sequence", "pretokenizers": steps}
    (folder / "tokenizer.json").write_text(json.dumps({"pre_tokenizer": whole}))
    return rule_of(folder, "mine")


@pytest.mark.parametrize(
    ("steps", "name"),
    [
        ([GPT2], "gpt-2"),
        ([DIGITS, GPT2], "smollm"),
        ([split(LLAMA_3), BYTES], "llama-bpe"),
        ([split(LLAMA_3, behavior="Removed", invert=True), BYTES], "llama-bpe"),
        ([split(LLAMA_3.replace("{1,3}", "")), BYTES], "qwen2"),
        ([split(TEKKEN), BYTES], "tekken"),
    ],
)
def test_a_rule_is_known_by_what_it_does(tmp_path, steps, name):
    assert rule(tmp_path, *steps) == name


@pytest.mark.parametrize(
    "steps",
    [
        [GPT2 | {"add_prefix_space": True}],
        [split(LLAMA_3), DIGITS, BYTES],  # which Ollama would take for Llama 3's
        [split(LLAMA_3, behavior="Removed"), BYTES],
        [{"type": "Metaspace"}],
    ],
)
def test_another_rule_is_refused_with_the_way_round(tmp_path, steps):
    with pytest.raises(UserError, match="publisher's GGUF"):
        rule(tmp_path, *steps)


def test_a_rule_that_ollama_does_not_read_from_the_file_is_left_alone(tmp_path):
    assert rule(tmp_path, {"type": "Metaspace"}, architecture="Gemma3ForCausalLM") is None
    (tmp_path / "tokenizer.model").touch()
    assert rule(tmp_path, {"type": "Metaspace"}) is None
