"""A checkpoint that converts in a moment, for tests in which the model need not make sense."""

import json
import struct

import numpy as np

_WIDTH, _TOKENS = 64, 4096
_MATRICES = [f"self_attn.{name}_proj" for name in "qkvo"]
_MATRICES += [f"mlp.{name}_proj" for name in ("gate", "up", "down")]
_NORMS = ["layers.0.input_layernorm", "layers.0.post_attention_layernorm", "norm"]


def shrink(folder):
    """Replaces the links in `folder` to a Llama's files by one layer and its first tokens."""
    config, tokenizer = (_taken(folder / name) for name in ("config.json", "tokenizer.json"))
    config |= {"hidden_size": _WIDTH, "intermediate_size": _WIDTH, "vocab_size": _TOKENS}
    config |= dict.fromkeys(("num_hidden_layers", "num_attention_heads", "num_key_value_heads"), 1)
    (folder / "config.json").write_text(json.dumps(config))

    model = tokenizer["model"]
    model["vocab"] = {token: at for token, at in model["vocab"].items() if at < _TOKENS}
    model["merges"] = [two for two in model["merges"] if two.replace(" ", "") in model["vocab"]]
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))

    shapes = {"embed_tokens": [_TOKENS, _WIDTH], **{name: [_WIDTH] for name in _NORMS}}
    shapes |= {f"layers.0.{name}": [_WIDTH, _WIDTH] for name in _MATRICES}
    header, weights = {}, b""
    for name, shape in shapes.items():
        start, weights = len(weights), weights + np.full(shape, 0.01, "<f4").tobytes()
        place = {"shape": shape, "data_offsets": [start, len(weights)]}
        header[f"model.{name}.weight"] = {"dtype": "F32", **place}
    listed = json.dumps(header).encode()
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(listed)) + listed + weights)


def _taken(link):
    content = json.loads(link.read_text("utf-8"))
    link.unlink()
    return content
