"""What this machine has, and what of it this process may use."""

import os
import platform
import re
import subprocess
from pathlib import Path

import psutil

_MB = 2**20
_SLURM_GPUS = ("JOB_GPUS", "STEP_GPUS", "GPUS_ON_NODE")
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def describe_hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    gpus = _output("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines()
    return ", ".join([_processor(), f"{os.cpu_count()} cores", f"{memory:.0f} GiB", *gpus])


def free_gpu_memory() -> int | None:
    """Bytes free on the NVIDIA GPUs that this process may use. None if it has none."""
    query = ("--query-gpu=index,uuid,memory.free", "--format=csv,noheader,nounits")
    gpus = [line.split(", ") for line in _output("nvidia-smi", *query).splitlines()]
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        names = [name.strip() for name in visible.split(",") if name.strip()]
        gpus = [g for g in gpus if g[0] in names or g[1].startswith(tuple(names))]
    free = [int(gpu[2]) * _MB for gpu in gpus if gpu[2:] and gpu[2].isdecimal()]
    return sum(free) if free else None


def has_gpu() -> bool:
    """Whether this job was given a GPU or, outside a cluster, the machine has one."""
    if "SLURM_JOB_ID" in os.environ:
        return any(os.environ.get(f"SLURM_{name}") for name in _SLURM_GPUS)
    is_apple_silicon = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    return is_apple_silicon or free_gpu_memory() is not None


def free_memory() -> int:
    """Bytes that this process may take, within the limit of its Slurm job or its container."""
    limits = [psutil.virtual_memory().available]
    if (granted := os.environ.get("SLURM_MEM_PER_NODE", "")).isdecimal() and int(granted):
        limits.append(int(granted) * _MB)
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        limits.append(int(limit))
    return min(limits)


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    if listing.exists():
        named = re.search(r"model name\s*: (.+)", listing.read_text())
        return named[1] if named else platform.machine()
    return _output("sysctl", "-n", "machdep.cpu.brand_string") or platform.machine()


def _output(*command: str) -> str:
    try:
        return subprocess.check_output(
            command, text=True, timeout=10, stderr=subprocess.DEVNULL
        ).strip()
    except (OSError, subprocess.SubprocessError):
        return ""
