"""Measure a filter that is fitted on a log: its probability, its bound, and its cost.

Usage: python benchmarks/logs.py simulate
       python benchmarks/logs.py recorded LOG...   (logs with samples and labels)
       python benchmarks/logs.py speed LOG         (a log with short answers and `gold`)
"""

import argparse
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from askagain import Filter, assess, is_correct
from askagain.filtering.score_filter import ScoreFilter
from askagain.inputs.logs import LogEntry, read_log
from askagain.scoring.method import Method

FDR, CONFIDENCE = 0.2, 0.9
N_FITS, N_NEW = 500, 400_000
N_SHUFFLES, N_FOLDS, N_SAMPLES = 3, 5, 10
SEPARATION = 1.466  # between the means of right and wrong, for an AUC of .85
# Passages, sentences in each, and the share of a score's noise that a passage has in common.
SCENES = ((1000, 1, 0), (200, 1, 0), (200, 8, 0.5), (200, 8, 1), (40, 8, 0.5), (10, 50, 0.5))


def calibration_error(probability: np.ndarray, correct: np.ndarray) -> float:
    """Over ten bins of equal width."""
    bins = np.minimum((probability * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, probability - correct)).sum() / len(correct))


def simulate(n_passages: int, size: int, common: float) -> dict[str, object]:
    rng = np.random.default_rng(0)

    def draw(passages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        correct = (rng.random(len(passages)) < 0.5)[passages]
        shared, own = rng.normal(size=(2, len(passages)))
        noise = np.sqrt(common) * shared[passages] + np.sqrt(1 - common) * own
        return expit(SEPARATION * (correct - 0.5) + noise), correct

    passages, method = np.repeat(np.arange(n_passages), size), Method("simulated", 1, N_SAMPLES)
    scores, correct = draw(np.arange(N_NEW))
    order = np.argsort(-scores)
    true_fdr, descending = np.cumsum(~correct[order]) / np.arange(1, N_NEW + 1), scores[order]
    fits = []
    for _ in range(N_FITS):
        fitted = ScoreFilter.fit(
            *draw(passages), {"passage": passages}, method=method, fdr=FDR, confidence=CONFIDENCE
        )
        n_kept = np.searchsorted(-descending, -(fitted.threshold or np.inf), side="right")
        probability = np.interp(scores[::10], *zip(*fitted.curve, strict=True))
        fits.append(
            {
                "promised": fitted.promised,
                "above target": bool(n_kept and true_fdr[n_kept - 1] > FDR),
                "kept": n_kept / N_NEW,
                "ECE": calibration_error(probability, correct[::10]),
            }
        )
    scene = {"passages": n_passages, "each": size, "common noise": common}
    return scene | pd.DataFrame(fits).mean().to_dict()


def held_out(entry: LogEntry, fitted: Filter) -> Iterator[tuple[float | None, bool, bool]]:
    samples = entry.samples[:N_SAMPLES]
    found = assess(entry.question, entry.answer, samples, sentences=entry.sentences, filter=fitted)
    if entry.sentence_labels:
        for sentence, correct in zip(found.sentences, entry.sentence_labels, strict=True):
            yield sentence.probability, sentence.keep, correct
    elif entry.correct is None:
        yield found.probability, found.keep, is_correct(entry.answer, entry.gold, entry.question)
    else:
        yield found.probability, found.keep, entry.correct


def recorded(path: Path) -> dict[str, object]:
    """Each answer is judged by a filter that was fitted on the other folds."""
    entries, rng, shuffles = list(read_log(path)), np.random.default_rng(0), []
    for _ in range(N_SHUFFLES):
        folds, rows = rng.permutation(len(entries)) % N_FOLDS, []
        for fold in range(N_FOLDS):
            known = [entries[at].row for at in np.flatnonzero(folds != fold)]
            fitted = Filter.fit(known, fdr=FDR, confidence=CONFIDENCE, samples=N_SAMPLES)
            for at in np.flatnonzero(folds == fold):
                rows += held_out(entries[at], fitted)
        probability, keep, correct = np.array(rows, dtype=float).T
        scored = ~np.isnan(probability)
        probability, by_chance = probability[scored], rng.random((200, scored.sum()))
        shuffles.append(
            {
                "labels": len(rows),
                "scored": scored.sum(),
                "ECE": calibration_error(probability, correct[scored]),
                "ECE if perfect": np.mean(
                    [calibration_error(probability, luck < probability) for luck in by_chance]
                ),
                "kept": keep.mean(),
                "FDR": (keep * (1 - correct)).sum() / max(keep.sum(), 1),
            }
        )
    return {"log": path.name} | pd.DataFrame(shuffles).mean().to_dict()


def speed(path: Path) -> Iterator[dict[str, object]]:
    """The commands, with their start. A number makes each question new, so no cache helps."""
    entries = list(read_log(path))
    for command, n_rows in (("fit", 10_000), ("check", 10_000), ("check", 100_000)):
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "log.jsonl").open("w") as log:
                for number in range(n_rows):
                    entry = entries[number % len(entries)]
                    row = {"question": f"{number}. {entry.question}", "answer": entry.answer}
                    row |= {"samples": entry.samples[:N_SAMPLES], "gold": entry.gold}
                    log.write(json.dumps(row) + "\n")
            words = [command, "log.jsonl", *["--fdr", str(FDR)] * (command == "fit")]
            program = [sys.executable, "-c", "from askagain.cli import main; main()", *words]
            child = subprocess.Popen(program, cwd=folder, stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(child.pid, 0)
            assert status == 0
        seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss / 1024
        yield {"command": command, "answers": n_rows, "CPU s": seconds, "peak MB": megabytes}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["simulate", "recorded", "speed"])
    parser.add_argument("logs", type=Path, nargs="*")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    results = {
        "simulate": (simulate(*scene) for scene in SCENES),
        "recorded": map(recorded, arguments.logs),
        "speed": (row for log in arguments.logs for row in speed(log)),
    }
    print(pd.DataFrame(results[arguments.what]).round(3).to_string(index=False))
