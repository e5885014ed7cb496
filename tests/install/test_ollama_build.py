"""Which Ollama is installed, from a channel on disk with conda-forge's names and ranks."""

import hashlib
import io
import json
import os
import platform
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

from askagain.config.study import load_study
from askagain.errors import UserError
from askagain.running.cluster import install_for_nodes
from askagain.serving import install
from askagain.serving.install import PROGRAM, ollama_program

CPU, CUDA_12, CUDA_13 = "cpu_h0_0", "cuda_129h0_0", "cuda_130h0_0"


def write_package(folder, build):
    index = {"name": "ollama", "version": "1.0", "build": build, "build_number": 0, "depends": []}
    index |= {"subdir": "noarch", "noarch": "generic"}
    if build != CPU:
        index |= {"depends": [f"__cuda >={build[5:7]}"], "track_features": "ollama-p-0"}
    library = "lib/ollama/" + ("libggml-base.so" if build == CPU else "cuda_v12/libggml-cuda.so")
    files = {
        library: build,
        "bin/ollama": f"#!/bin/sh\necho {build}\n",
        "info/index.json": json.dumps(index),
        "info/files": f"bin/ollama\n{library}\n",
    }
    path = folder / f"ollama-1.0-{build}.tar.bz2"
    with tarfile.open(path, "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(text), 0o755
            archive.addfile(member, io.BytesIO(text.encode()))
    return path.name, index | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """A Linux machine with no Ollama and no GPU. Call this to fill its channel."""
    folder = tmp_path / "channel/noarch"
    folder.mkdir(parents=True)
    (tmp_path / "envs").mkdir()
    environment = {"channels": [folder.parent.as_uri()], "dependencies": ["ollama=1.0"]}
    (tmp_path / "envs/ollama.yaml").write_text(yaml.safe_dump(environment))
    monkeypatch.setattr(install, "ROOT", tmp_path)
    monkeypatch.setattr(install, "_NVIDIA_DRIVER", tmp_path / "driver")
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    for name in ("PATH", "XDG_CACHE_HOME", "RATTLER_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    # These are set so that they are restored, whatever the code under test does to them.
    for name in (PROGRAM, "CONDA_OVERRIDE_CUDA", "OLLAMA_HOST"):
        monkeypatch.setenv(name, "")
        monkeypatch.delenv(name)

    def fill(*builds):
        packages = dict(write_package(folder, build) for build in builds)
        (folder / "repodata.json").write_text(json.dumps({"packages": packages}))

    fill(CPU, CUDA_12, CUDA_13)
    return fill


def build_of(program):
    return subprocess.check_output([program], text=True).strip()


@pytest.mark.parametrize(
    ("system", "driver", "override", "for_gpu_nodes", "expected"),
    [
        ("Linux", False, None, False, CPU),
        ("Linux", True, None, False, CUDA_12),
        ("Linux", False, None, True, CUDA_12),
        ("Linux", False, "13.0", False, CUDA_12),
        ("Linux", True, "", True, CPU),
        ("Darwin", False, None, True, CPU),
    ],
)
def test_the_build_suits_the_machine(
    publish, monkeypatch, tmp_path, caplog, system, driver, override, for_gpu_nodes, expected
):
    monkeypatch.setattr(platform, "system", lambda: system)
    if driver:
        (tmp_path / "driver").touch()
    if override is not None:
        monkeypatch.setenv("CONDA_OVERRIDE_CUDA", override)
    assert build_of(ollama_program(for_gpu_nodes)) == expected
    assert "Warning" not in caplog.text


@pytest.mark.parametrize(("builds", "cuda"), [((CPU,), "12.4"), ((CPU, CUDA_12), "11.8")])
def test_falling_back_to_the_cpu_warns_at_every_use(publish, monkeypatch, caplog, builds, cuda):
    publish(*builds)
    monkeypatch.setenv("CONDA_OVERRIDE_CUDA", cuda)
    assert [build_of(ollama_program()) for _ in range(2)] == [CPU, CPU]
    assert caplog.text.count("will run on the CPU") == 2


def test_the_cuda_build_gets_the_libraries_that_its_package_lacks(publish):
    prefix = Path(ollama_program(for_gpu_nodes=True)).parents[1]
    base = prefix / "lib/ollama/libggml-base.so"
    assert base.read_text() == CPU
    assert (prefix / "lib/ollama/cuda_v12/libggml-cuda.so").read_text() == CUDA_12

    # An install of the CUDA package alone is completed too.
    base.unlink()
    (prefix / ".cpu-part-added").unlink()
    assert build_of(ollama_program(for_gpu_nodes=True)) == CUDA_12
    assert base.exists()


def test_a_failed_install_is_one_line_and_is_tried_again(publish):
    publish()
    with pytest.raises(UserError, match=r"^Ollama is not on the PATH.*`server\.url`\.$"):
        ollama_program()
    publish(CPU)
    assert build_of(ollama_program()) == CPU


@pytest.mark.parametrize(("gpus", "expected"), [({}, CUDA_12), ({"gpus": 0}, CPU)])
def test_a_login_node_installs_for_the_nodes_and_names_the_program(publish, gpus, expected):
    study = load_study({"models": [{"name": "tiny:1b", "resources": gpus}], "tasks": ["airports"]})
    install_for_nodes(study, study.grid)
    publish()
    assert build_of(ollama_program()) == build_of(os.environ[PROGRAM]) == expected
