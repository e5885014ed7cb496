"""Made-up logs, whose right answers are the better supported."""

import json
import random
from pathlib import Path

from scripted_server import word


def logged(n, n_samples=5, seed=0):
    rng, rows = random.Random(seed), []
    for number in range(n):
        answer, correct = word(rng), rng.random() < 0.5
        chance = 0.9 if correct else 0.25
        samples = [answer if rng.random() < chance else word(rng) for _ in range(n_samples)]
        question = f"Who founded town number {number}?"
        rows.append(
            {"question": question, "answer": answer, "samples": samples, "correct": correct}
        )
    return rows


def write(rows, name="log.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


def read(name="checked.jsonl"):
    return list(map(json.loads, Path(name).read_text().splitlines()))


def with_probabilities(rows, seed=0):
    """`logprob` tells right from wrong, and `p_true` is noise."""
    rng = random.Random(seed)
    return [
        row | {"logprob": -rng.random() * (1 if row["correct"] else 3), "p_true": rng.random()}
        for row in rows
    ]


def passages(n, n_sentences=3, seed=0):
    rng, rows = random.Random(seed), []
    for _ in range(n):
        towns, correct = [word(rng) for _ in range(n_sentences)], rng.random() < 0.5

        def passage(towns):
            return [f"She then lived in {town}." for town in towns]

        samples = [" ".join(passage(t if correct else word(rng) for t in towns)) for _ in range(3)]
        rows.append(
            {
                "sentences": passage(towns),
                "sentence_labels": [correct] * n_sentences,
                "samples": samples,
            }
        )
    return rows
