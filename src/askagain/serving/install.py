"""Getting the Ollama program, from conda-forge if the machine has none."""

import asyncio
import fcntl
import logging
import os
import platform
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from askagain.bundle import ROOT
from askagain.config.access import NEVER_ONLINE, is_never_online
from askagain.errors import UserError
from askagain.identity import fingerprint
from askagain.storage.files import write_text

if TYPE_CHECKING:
    from rattler import RepoDataRecord

# Names the program to run. With it set nothing is installed, which is how a cluster's nodes run.
PROGRAM = "ASKAGAIN_OLLAMA"
# conda-forge ranks its CUDA builds below the others, so one has to be asked for by name. That for
# CUDA 12 also runs on later drivers, and on GPUs that CUDA 13 has dropped. Apple silicon has one
# build, which is named `cpu` although Ollama compiles Metal into it.
_BUILDS = {"cuda": "ollama * cuda_12*", "cpu": "ollama * cpu*"}
_ASSUMED_CUDA = "12.9"
_LIBRARIES = "lib/ollama"
_CPU_PART_ADDED = ".cpu-part-added"
_NVIDIA_DRIVER = Path("/proc/driver/nvidia/version")

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "askagain"


def ollama_program(for_gpu_nodes: bool = False) -> str:
    """The `ollama` on the PATH, else our own copy, which is installed on first use."""
    named = os.environ.get(PROGRAM)
    if found := shutil.which(named or "ollama"):
        return found
    if named:
        raise UserError(
            f"{named} is no program on {platform.node()}. Mend {PROGRAM}; on a cluster, set "
            "XDG_CACHE_HOME to a folder that the nodes share and run `snakemake prepare`."
        )
    environment, build, prefix = _own_copy(for_gpu_nodes)
    if not _installed_build(environment, build, prefix).startswith(build):
        log.warning(
            "Warning: conda-forge has no CUDA build of Ollama for this system, so models will "
            "run on the CPU, far more slowly. Put Ollama from https://ollama.com/download on the "
            "PATH, or update the NVIDIA driver and delete %s.",
            prefix,
        )
    return str(prefix / "bin" / "ollama")


def needs_installing() -> bool:
    return not (os.environ.get(PROGRAM) or shutil.which("ollama") or _is_complete(_own_copy()[2]))


def _own_copy(for_gpu_nodes: bool = False) -> tuple[dict[str, list[str]], str, Path]:
    build = _wanted_build(for_gpu_nodes)
    environment = yaml.safe_load((ROOT / "envs" / "ollama.yaml").read_text())
    name = f"ollama-{build}-{fingerprint(environment, platform.machine())[:8]}"
    return environment, build, cache_folder() / name


def _wanted_build(for_gpu_nodes: bool) -> str:
    """`cuda` or `cpu`. As in conda, CONDA_OVERRIDE_CUDA stands in for the driver, or hides it."""
    if platform.system() != "Linux":
        return "cpu"
    if "CONDA_OVERRIDE_CUDA" in os.environ:
        return "cuda" if os.environ["CONDA_OVERRIDE_CUDA"] else "cpu"
    has_driver = _NVIDIA_DRIVER.exists() or shutil.which("nvidia-smi")
    return "cuda" if for_gpu_nodes or has_driver else "cpu"


async def _solve(environment: dict[str, list[str]], build: str) -> list["RepoDataRecord"]:
    """The packages of `build`, or of the CPU build if there is no CUDA build that fits."""
    from rattler import Override, VirtualPackage, VirtualPackageOverrides, solve
    from rattler.exceptions import SolverError

    overrides = VirtualPackageOverrides.from_env()
    machine = VirtualPackage.detect(overrides)
    if build == "cuda" and not any(p.into_generic().name.source == "__cuda" for p in machine):
        overrides.cuda = Override.string(_ASSUMED_CUDA)
        machine = VirtualPackage.detect(overrides)
    channels = [channel for channel in environment["channels"] if channel != "nodefaults"]
    specs = [*environment["dependencies"], _BUILDS[build]]
    try:
        return await solve(channels, specs, virtual_packages=machine)
    except SolverError:
        if build == "cpu":
            raise
        return await _solve(environment, "cpu")


def _installed_build(environment: dict[str, list[str]], build: str, prefix: Path) -> str:
    installed = prefix / ".installed"
    if not _is_complete(prefix):
        try:
            if is_never_online():
                raise UserError(NEVER_ONLINE)
            prefix.parent.mkdir(parents=True, exist_ok=True)
            with (prefix.parent / "install.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not _is_complete(prefix):
                    log.info("Installing Ollama from conda-forge into %s", prefix)
                    write_text(asyncio.run(_install(environment, build, prefix)), installed)
        except Exception as error:  # rattler's errors share no base class
            reason = " ".join(str(error).split())
            raise UserError(
                f"Ollama is not on the PATH, and installing it failed ({reason}). Install it from "
                "https://ollama.com/download, or name a running one in `server.url`."
            ) from error
    return installed.read_text()


def _is_complete(prefix: Path) -> bool:
    installed = prefix / ".installed"
    if not installed.exists():
        return False
    return not installed.read_text().startswith("cuda") or (prefix / _CPU_PART_ADDED).exists()


async def _install(environment: dict[str, list[str]], build: str, prefix: Path) -> str:
    from rattler import install

    packages = await _solve(environment, build)
    await install(packages, prefix, show_progress=False)
    got = next(str(p.build) for p in packages if p.name.normalized == "ollama")
    if got.startswith("cuda"):
        await install(await _solve(environment, "cpu"), prefix / "cpu", show_progress=False)
        # The CUDA package leaves out ggml's base library, without which no GPU is found.
        libraries = prefix / _LIBRARIES
        libraries.mkdir(parents=True, exist_ok=True)
        for library in (prefix / "cpu" / _LIBRARIES).iterdir():
            if not (libraries / library.name).exists():
                shutil.copy(library, libraries)
        (prefix / _CPU_PART_ADDED).touch()
    return got
