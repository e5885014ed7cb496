"""What release 81c1dbd stored, and the commands that made it, by the file that each wrote.

Nothing here imports askagain, so that the same code drives the release and today's version.
"""

import random

from release.released import HERE, TINY
from scripted_server import knowing, word

ARCHIVE = HERE / "format_2.tar.xz"
TABLES = ["results/auc.parquet", "results/provenance.json", f"{TINY}/quiz/verdicts.csv"]
CHECKS = {
    "checked/own.csv": "check questions.csv --model tiny:1b",
    "checked/supplied.jsonl": "check answers.jsonl --model tiny:1b --judge referee:1b",
    "checked/long.jsonl": "check long.txt --model tiny:1b --long",
    "checked/endpoint.csv": "check new.txt --model endpoint.yaml",
}
FITS = {
    "filters/support.json": "fit labelled.jsonl --fdr 0.2",
    "filters/formula.json": "fit checked/own.csv --fdr 0.3",
    "filters/sentences.json": "fit sentences.jsonl --fdr 0.2",
}
FILTER_RUNS = {
    "kept/support.csv": "check labelled.jsonl --filter filters/support.json",
    "kept/formula.csv": "check new.txt --model tiny:1b --filter filters/formula.json",
    "kept/sentences.jsonl": "check sentences.jsonl --filter filters/sentences.json",
    "kept/plain.csv": "filter filters/plain.json new.txt --all",
    "kept/confident.csv": "filter filters/confident.json new.txt --all",
}


def chatty(prompt, seed):
    """`knowing`, which also writes paragraphs, judges, and wraps some answers in a sentence."""
    last, rng = prompt[-1], random.Random(f"{prompt} {seed}")
    if last.startswith(("Write one", "Who keeps")) and "\nIs it " not in last:
        return f"She lived in Oslo. She then moved to {word(rng)}."
    if "Oslo" in last or last.startswith("Question:"):
        return "Yes" if rng.random() < 0.5 else "No"
    if "moved to" in last:
        return "No"
    reply = knowing(prompt, seed)
    if last.startswith("Clue: ") and rng.random() < 0.2:
        return f"I believe the answer is {reply}."
    return reply
