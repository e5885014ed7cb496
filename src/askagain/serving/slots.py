"""How many calls our own server should work on at once."""

from collections.abc import Mapping
from typing import Any

from askagain.serving.hardware import free_gpu_memory, free_memory

# A CPU gains little from more. On a GPU, Ollama's sampling on one core sets the limit.
CPU_SLOTS, GPU_SLOTS = 4, 16
_GRAPH_BYTES = 2**30
_USABLE = 0.85
_BYTES_PER_NUMBER = 2


def slots_that_fit(weights: int, info: Mapping[str, Any], num_ctx: int, servers: int = 1) -> int:
    """Each slot holds `num_ctx` tokens in memory beside the weights, which take `weights` bytes."""
    per_token = _cache_bytes_per_token(info)
    if not per_token:
        return CPU_SLOTS

    def fitting(memory: int) -> int:
        spare = memory * _USABLE / servers - weights - _GRAPH_BYTES
        return int(spare // (per_token * num_ctx))

    if (on_gpu := free_gpu_memory()) is not None:
        # A slot too many pushes layers off the GPU, which costs more than all slots gain.
        return min(max(fitting(on_gpu), 1), GPU_SLOTS)
    return min(max(fitting(free_memory()), 1), CPU_SLOTS)


def _cache_bytes_per_token(model_info: Mapping[str, Any]) -> int | None:
    """Keys and values for each layer. Models with sliding windows need less than this."""

    def number(key: str) -> int:
        value = model_info.get(f"{model_info.get('general.architecture')}.{key}")
        return max(value, default=0) if isinstance(value, list) else value or 0

    heads = number("attention.head_count")
    if not heads:
        return None
    width = number("attention.key_length") or number("embedding_length") // heads
    both = width + (number("attention.value_length") or width)
    cached_heads = number("attention.head_count_kv") or heads
    return number("block_count") * cached_heads * both * _BYTES_PER_NUMBER
