"""Make format_2.tar.xz. From the repository's root, with the Python of a checkout of 81c1dbd:

    PYTHONPATH=tests CHECKOUT/.venv/bin/python -m release.make_format_2 NEW_FOLDER

Never make it with a later version: it stands for what users of that release have stored.
"""

import json
import random
import shutil
import sys
import tarfile
from pathlib import Path

import pandas as pd
from catalogue_servers import CatalogueServer
from logged import logged, passages
from release.format_2 import ARCHIVE, CHECKS, FILTER_RUNS, FITS, TABLES, chatty
from release.make_study import real_titles, without_owner_or_time
from release.released import HERE, TAGS, TINY, run, write_settings
from scripted_server import ScriptedServer, right_answer

TOPICS = [f"Windmills, part {n}" for n in range(6)]


def write_log(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def quiz(numbers):
    questions = [f"Who keeps windmill number {n}?" for n in numbers]
    return pd.DataFrame({"question": questions, "gold": map(right_answer, questions)})


def with_probabilities(rows):
    rng = random.Random(0)
    return [
        row | {"logprob": -rng.random() * (1 if row["correct"] else 3), "p_true": rng.random()}
        for row in rows
    ]


def write_data(study, recording):
    # Over 100 questions, so that the quiz's filter holds a learned detector.
    quiz(range(120)).to_csv(study / "quiz.csv", index=False)
    quiz(range(200, 260)).to_csv(study / "questions.csv", index=False)
    quiz(range(300, 310))["question"].to_csv(study / "new.txt", index=False, header=False)
    people = [f"Miller {n}" for n in range(4)]
    lives = {"subject": people, "answer": [f"{name} lived in Oslo." for name in people]}
    pd.DataFrame(lives).to_csv(study / "lives.csv", index=False)
    (study / "topics.txt").write_text("\n".join(TOPICS))
    (study / "long.txt").write_text("Write one factual paragraph about Miller 9.\n")
    answers = quiz(range(400, 404)).assign(answer=["Ada", "Grace", "It was Ada. She said so.", ""])
    write_log(study / "answers.jsonl", answers.to_dict("records"))
    write_log(study / "labelled.jsonl", logged(150, n_samples=3))
    write_log(study / "sentences.jsonl", passages(60))
    write_log(recording / "log.jsonl", with_probabilities(logged(60, n_samples=3)))


def make(folder, chat, catalogue):
    study, recording = folder / "study", folder / "recording"
    for each in (study, recording):
        run(folder, "askagain", "init", each.name)
    write_settings(folder, chat, catalogue, HERE / "format_2_settings")
    write_data(study, recording)
    run(recording, "snakemake", "results/auc.parquet")
    (study / "filters").mkdir()
    saved = f"{TINY}/quiz/filter.json"
    run(study, "snakemake", saved, "--config", "confidence=0.9")
    shutil.copy(study / saved, study / "filters/confident.json")
    run(study, "snakemake", *TABLES)
    shutil.copy(study / saved, study / "filters/plain.json")
    for commands in (CHECKS, FITS, FILTER_RUNS):
        for output, words in commands.items():
            run(study, "askagain", *words.split(), "--output", output, "--server", chat.url)


if __name__ == "__main__":
    scratch = Path(sys.argv[1]).resolve()
    scratch.mkdir()
    with (
        ScriptedServer(chatty, models=TAGS) as chat,
        CatalogueServer("openalex", real_titles(TOPICS)) as catalogue,
    ):
        make(scratch, chat, catalogue)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in ("study", "recording"):
            archive.add(scratch / name, name, filter=without_owner_or_time)
