"""Downloads, against a stand-in for a mirror that serves a model's files and nothing else."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

COMMIT = "a" * 40
SERVED = {"config.json": "{}", "model-1.safetensors": "one", "model-2.safetensors": "two"}
LISTED = [*SERVED, "all_results.json", "trainer_state.json", "onnx/config.json", "README.md"]
FETCH = """
import json, sys
from askagain.config.models import Source
from askagain.errors import UserError
from askagain.serving.checkpoints import all_files, description
try:
    source = Source(huggingface=sys.argv[1])
    described = [file.name for file in description(source).iterdir()]
    print(json.dumps([described, {file.name: file.read_text() for file in all_files(source)}]))
except UserError as error:
    print(json.dumps(str(error)))
"""


class Mirror(BaseHTTPRequestHandler):
    def do_HEAD(self):
        files = [{"rfilename": file} for file in LISTED]
        pages = {"/api/models/a/b": json.dumps({"id": "a/b", "sha": COMMIT, "siblings": files})}
        for revision in ("main", COMMIT):
            pages |= {f"/a/b/resolve/{revision}/{file}": text for file, text in SERVED.items()}
        body = pages.get(self.path.partition("?")[0], "").encode()
        self.send_response(200 if body else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def fetch(tmp_path):
    def run(name, **more):
        # The hub's client reads its settings when it is imported.
        others = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
        own = {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{mirror.server_port}"}
        env = others | own | {"no_proxy": "127.0.0.1"} | more
        return json.loads(subprocess.check_output([sys.executable, "-c", FETCH, name], env=env))

    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever).start()
        yield run
        mirror.shutdown()


def test_a_mirror_needs_only_the_models_own_files_and_they_are_found_again_offline(fetch):
    assert fetch("a/b") == [["config.json"], SERVED]
    assert fetch("a/b", HF_HUB_OFFLINE="1")[1] == SERVED


def test_a_model_that_is_not_there_is_named(fetch):
    assert fetch("a/typo").startswith("Model `a/typo` cannot be fetched")


def test_never_online_takes_what_is_cached_and_asks_the_hub_nothing(fetch, monkeypatch):
    assert "network is forbidden" in fetch("a/b", ASKAGAIN_ONLINE="never")
    fetch("a/b")
    asked = []
    monkeypatch.setattr(Mirror, "do_HEAD", lambda handler: asked.append(handler.path))
    assert fetch("a/b", ASKAGAIN_ONLINE="never")[1] == SERVED and asked == []
