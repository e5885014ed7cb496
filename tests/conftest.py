import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings
from scripted_server import ScriptedServer

from askagain.serving.hardware import free_memory

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"
_BYTES_A_WORKER = 2 * 2**30  # with its studies, a browser or the real model
_SLOWEST = ["real_model", "replay", "workflow", "release", "reporting", "checking"]


def pytest_configure():
    # The workers already fill the cores, and idle threads of BLAS spin.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"


def pytest_collection_modifyitems(items):
    """A worker takes a whole file, and so builds its fixtures once. Quick files fill the end."""
    ranks = {folder: rank for rank, folder in enumerate(_SLOWEST)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    from joblib import cpu_count  # which knows a container's limit

    return max(min(cpu_count(), free_memory() // _BYTES_A_WORKER), 1)


@pytest.fixture(scope="session", autouse=True)
def no_outside_contact():
    """Keep every test off the internet, and off any Ollama that the developer has running."""
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        os.environ["OLLAMA_HOST"] = f"127.0.0.1:{silent.getsockname()[1]}"
        os.environ["ASKAGAIN_ONLINE"] = "0"
        yield


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data and cases in ../shared")
    return SHARED


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        yield scripted
