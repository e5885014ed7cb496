import logging

import pytest

from askagain.config.access import ServerSettings
from askagain.config.models import Source
from askagain.config.study import load_study
from askagain.errors import UserError
from askagain.serving.provide import advise
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tag
from askagain.serving.weights import Weights

SMOL = {"name": "smol", "huggingface": "HuggingFaceTB/SmolLM2-135M-Instruct"}


def tag_of(entry):
    return ollama_tag(load_study({"models": [entry], "tasks": ["airports"]}).grid[0])


def test_a_checkpoint_keeps_its_tag_unless_it_is_quantised():
    assert tag_of(SMOL) == "askagain/huggingfacetb-smollm2-135m-instruct:1d62042b461f"
    tags = [tag_of(SMOL | {"quantize": level}) for level in ("q4_K_M", "Q4_K_M", "q8_0")]
    assert tags[0] == tags[1] and len({tag_of(SMOL), *tags}) == 3


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (SMOL | {"quantize": 4}, "must be one of q8_0, q4_K_M"),
        ({"name": "tiny:1b", "quantize": "q8_0"}, "goes with `huggingface` or `path`"),
    ],
)
def test_a_quantisation_that_cannot_be_made_is_refused(entry, message):
    with pytest.raises(UserError, match=message):
        tag_of(entry)


@pytest.mark.parametrize(
    ("level", "on_cpu", "advised"),
    [("F16", True, True), ("F16", False, False), ("Q8_0", True, False)],
)
def test_16_bits_on_a_cpu_get_advice(server, caplog, level, on_cpu, advised):
    weights = Weights("digest", quantisation=level, bytes=3_400_000_000)
    with caplog.at_level(logging.INFO, "askagain"):
        advise(Source(path="mine"), weights, Server(ServerSettings(url=server.url)), on_cpu)
    assert ("about 1806 MB" in caplog.text) == advised
