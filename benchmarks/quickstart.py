"""The grid of the quick start of commit 9235fd2, at that commit and at this one. For Linux.

python benchmarks/quickstart.py RELEASE                     # its checkout, after `make setup`
python benchmarks/quickstart.py RELEASE --arms now 16-bit   # other arms than `release now`
python benchmarks/quickstart.py RELEASE --tiny              # to see that it works

Each arm runs in a new folder. Fetching and importing the model are not timed.
"""

import argparse
import ctypes
import json
import math
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import yaml

from askagain.bundle import ROOT
from askagain.config.access import ServerSettings
from askagain.config.models import Source
from askagain.inputs.network import http_client
from askagain.serving.hardware import describe_hardware
from askagain.serving.server import Server
from askagain.serving.sources import ollama_tag

PR_SET_CHILD_SUBREAPER = 36
COLUMNS = {
    "runner": "CPU: model",
    "serve": "CPU: Ollama's server",
    "python": "CPU: Python",
    "runners": "Model loads",
    "calls": "Calls",
    "tokens": "Reply tokens",
}


@dataclass
class Arm:
    title: str
    model: dict = field(default_factory=lambda: {"quantize": "q8_0"})
    server: dict = field(default_factory=lambda: {"loaded_models": 2})
    environment: dict = field(default_factory=dict)


ARMS = {
    "release": Arm("At 9235fd2", model={}, server={}),
    "now": Arm("Now"),
    "16-bit": Arm("Now, at 16 bits", model={}),
    "one-job": Arm("Now, one job asking at a time", server={}),
    "two-threads": Arm("Now, one job at a time on two threads", server={"threads": 2}),
    "no-fork": Arm("Now, a new Python for each job", environment={"ASKAGAIN_FORK": "0"}),
    "quickstart": Arm("Today's quick start, a different grid"),
}


def config_of(name: str, release: Path, tiny: bool) -> dict:
    checkout = ROOT if name == "quickstart" else release
    config = yaml.safe_load((checkout / "workflow/quickstart.yaml").read_text())
    if checkout == release:
        config["models"][0] |= ARMS[name].model
        config["server"] |= ARMS[name].server
    if tiny:
        quiz = next(task for task in config["tasks"] if task["name"] == "jeopardy")
        config["tasks"] = [quiz | {"limit": 2, "direct": {"dq_gold": None, "dq_wrong": None}}]
    return config


def measure(name: str, release: Path, tiny: bool) -> Counter:
    checkout = release if name == "release" else ROOT
    python = release / ".venv/bin/python" if name == "release" else Path(sys.executable)
    config = config_of(name, release, tiny)
    environment = os.environ | ARMS[name].environment | {"PYTHONPATH": str(checkout / "src")}
    with TemporaryDirectory() as folder, Path(folder, "output").open("w") as output:
        Path(folder, "config.yaml").write_text(yaml.safe_dump(config))

        def run(*targets: str) -> Counter:
            command = [python, "-m", "snakemake", *targets, "--snakefile", checkout / "Snakefile"]
            process = subprocess.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=output
            )
            spent = watch(process)
            if process.returncode:
                sys.exit(Path(output.name).read_text())
            return spent

        run(f"results/models/{config['models'][0]['name']}.json")
        spent = run()
        results = Path(folder, "results")
        for file in [*results.glob("*/*/usage/*.json"), *results.glob("tasks/*/usage.json")]:
            usage = json.loads(file.read_text())
            spent.update(calls=usage["calls"], tokens=usage["reply_tokens"])
    return spent


def watch(process: subprocess.Popen) -> Counter:
    """Seconds on the clock and on the CPU until `process` ends, the latter by kind of process."""
    before, started = children_cpu(), time.perf_counter()
    ollamas: dict[tuple[str, int], float] = {}
    while process.poll() is None:
        ollamas |= ollamas_cpu()
        time.sleep(0.2)
    spent = Counter(wall=time.perf_counter() - started)
    reap()
    for (kind, _), seconds in ollamas.items():
        spent.update({kind: seconds, f"{kind}s": 1})
    spent["cpu"] = children_cpu() - before
    spent["python"] = spent["cpu"] - sum(ollamas.values())
    return spent


def ollamas_cpu() -> dict[tuple[str, int], float]:
    found = {}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error, IndexError):
            if child.name() == "ollama":
                words = child.cmdline()
                # A runner of Ollama's other engine only looks for GPUs, at the server's start.
                kind = "serve" if "--ollama-engine" in words else words[1]
                found[kind, child.pid] = sum(child.cpu_times()[:2])
    return found


def reap() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_of_a_start(release: Path) -> Counter:
    """Of starting a server and loading the 16-bit model."""
    name = config_of("release", release, False)["models"][0]["huggingface"]
    body = {"model": ollama_tag(Source(huggingface=name))}
    body["options"] = {"num_ctx": 2048, "num_thread": 1}
    with Server(ServerSettings()) as server, http_client(server.url(), 600) as http:
        http.post("/api/generate", json=body).raise_for_status()
        return sum((Counter({kind: s}) for (kind, _), s in ollamas_cpu().items()), Counter())


def print_shares(old: Counter, new: Counter, start: Counter) -> None:
    """Time is CPU time over the cores in use, so the factors below multiply to the speed-up."""
    spared = old["runners"] - new["runners"]
    saved = {
        "`quantize: q8_0`": old["runner"] - new["runner"] - spared * start["runner"],
        f"Servers kept between jobs: {spared} fewer starts": spared * start.total(),
        "Less garbage collection in Ollama": old["serve"] - new["serve"] - spared * start["serve"],
        "Forked jobs, less what new features add": old["python"] - new["python"],
    }
    rows, cpu = [], old["cpu"]
    for change, seconds in saved.items():
        rows.append((change, f"{seconds:.0f}", cpu / (cpu - seconds)))
        cpu -= seconds
    cores = [arm["cpu"] / arm["wall"] for arm in (old, new)]
    title = "Two jobs at once: {1:.2f} cores busy, from {0:.2f}".format(*cores)
    rows.append((title, "", cores[1] / cores[0]))
    print("\n| Change | CPU seconds saved | Factor | Share |\n|---|--:|--:|--:|")
    for change, seconds, factor in rows:
        share = math.log(factor) / math.log(old["wall"] / new["wall"])
        print(f"| {change} | {seconds} | {factor:.2f}× | {share:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=["release", "now"])
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_args()
    release = arguments.release.resolve()
    os.environ |= {"OLLAMA_HOST": "none://own-server", "ASKAGAIN_ONLINE": "0"}
    # A server that outlives its job becomes our child, so that its time is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)

    print(f"{describe_hardware()}; load {os.getloadavg()[0]:.1f}\n")
    print(f"| | Seconds | Speed | {' | '.join(COLUMNS.values())} |\n|---|" + "--:|" * 8)
    arms: dict[str, Counter] = {}
    for name in arguments.arms:
        spent = arms[name] = measure(name, release, arguments.tiny)
        compared = "release" in arms and name != "quickstart"
        speed = f"{arms['release']['wall'] / spent['wall']:.2f}×" if compared else ""
        cells = [f"{spent['wall']:.0f}", speed, *(f"{spent[key]:,.0f}" for key in COLUMNS)]
        print(f"| {ARMS[name].title} | {' | '.join(cells)} |", flush=True)
    if {"release", "now"} <= arms.keys():
        print_shares(arms["release"], arms["now"], cpu_of_a_start(release))


if __name__ == "__main__":
    main()
