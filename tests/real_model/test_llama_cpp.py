"""`n` on llama.cpp's own server, with the quick start's model as Ollama has stored it."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from samplers import endpoint, sampler_on
from studies import wait_until

pytestmark = pytest.mark.real_model

PROMPT = [{"role": "user", "content": "Invent a name for a boat."}]
SAMPLING = {"temperature": 2, "top_p": 1, "max_tokens": 5}
SLOTS = 4


def smallest_gguf():
    store = Path(os.environ.get("OLLAMA_MODELS") or Path.home() / ".ollama/models")
    manifests = [json.loads(file.read_text()) for file in store.glob("manifests/*/*/*135m*/*")]
    layers = [layer for manifest in manifests for layer in manifest["layers"]]
    weights = [(each["size"], each["digest"]) for each in layers if "e.model" in each["mediaType"]]
    return store / "blobs" / min(weights)[1].replace(":", "-") if weights else None


@pytest.fixture
def llama():
    if not (shutil.which("llama-server") and (gguf := smallest_gguf())):
        pytest.skip("needs llama-server, and the quick start's model in Ollama's store")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} -np {SLOTS} -c 1024 -t 1 --no-warmup".split()

    def is_up():
        assert process.poll() is None
        with suppress(httpx.HTTPError):
            return httpx.get(f"{url}/health", trust_env=False).status_code == 200

    with subprocess.Popen(["llama-server", "-m", gguf, *options]) as process:
        try:
            wait_until(is_up, 300)
            yield SimpleNamespace(url=url, digests={"tiny:1b": "0"})
        finally:
            process.kill()


def test_samples_come_several_to_a_request_and_none_repeats_another(llama, tmp_path):
    def sample(count):
        with sampler_on(llama, tmp_path, endpoint(llama), sampling=SAMPLING) as sampler:
            replies = sampler.sample(PROMPT, range(count), top_logprobs={0: 20})
            return replies, sampler.usage("m", "t", "q")

    three, usage = sample(3)
    assert usage.calls == 1
    nine, usage = sample(9)
    assert nine[:3] == three and usage.calls <= 3
    assert len({reply.text for reply in nine}) >= 7
    assert len(nine[0].logprobs[0][2]) == 20
    assert all(reply.reply_tokens == 5 for reply in nine if reply.finish == "length")
