"""A program that acts as `ollama serve`, and notes each start and its slots in $STARTS."""

import os
import sys
import time
from pathlib import Path


def install(folder):
    """The environment in which askagain starts this program as its own server."""
    program = Path(folder, "ollama")
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{__file__}" "$@"\n')
    program.chmod(0o755)
    return {"ASKAGAIN_OLLAMA": str(program), "STARTS": str(Path(folder, "starts"))}


def starts(environment):
    """The process id and the slots of each server so far."""
    file = Path(environment["STARTS"])
    lines = file.read_text().splitlines() if file.exists() else []
    return [tuple(map(int, line.split())) for line in lines]


if __name__ == "__main__":
    from scripted_server import ScriptedServer

    with Path(os.environ["STARTS"]).open("a") as noted:
        print(os.getpid(), os.environ["OLLAMA_NUM_PARALLEL"], file=noted)
    with ScriptedServer(port=int(os.environ["OLLAMA_HOST"].rpartition(":")[2]), record=False):
        time.sleep(600)
