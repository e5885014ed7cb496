"""Make study.tar.xz. From the repository's root, with the Python of a checkout of 9235fd2:

    PYTHONPATH=tests CHECKOUT/.venv/bin/python -m release.make_study NEW_FOLDER

Never make it with a later version: it stands for what users of the release have stored.
"""

import shutil
import sys
import tarfile
from pathlib import Path

import pandas as pd
from catalogue_servers import CatalogueServer
from release.released import ARCHIVE, BUILT_IN, FILTERS, GRID, TAGS, TINY, run, write_settings
from scripted_server import ScriptedServer, real_title, right_answer

from askagain import Filter
from askagain.bundle import ROOT

# Over 100 items, so that the filters hold a learned detector.
TOPICS = [f"Lighthouses, part {n}" for n in range(22)]
NEW_TOPICS = [f"Canals, part {n}" for n in range(6)]
CLUES = [f"Who keeps lighthouse number {n}?" for n in range(16)]


def real_titles(topics):
    return [real_title(topic, number) for topic in topics for number in range(5)]


def write_data(folder):
    (folder / "topics.txt").write_text("\n".join(TOPICS))
    (folder / "new_topics.txt").write_text("\n".join(NEW_TOPICS))
    (folder / "library.txt").write_text("\n".join(real_titles(TOPICS[:8])))
    (folder / "corrections.csv").write_text("text,correction\nNo Such Item,real\n")
    (folder / "every_key/weights.gguf").write_bytes(b"GGUF")
    quiz = pd.DataFrame({"question": CLUES, "answer": map(right_answer, CLUES)})
    quiz.to_csv(folder / "quiz.csv", index=False)


def correct_labels(folder):
    """Overturn three labels of the sample: two by `item_id`, and one by its text alone."""
    sample = pd.read_csv(folder / TINY / "refs/labels_to_check.csv", dtype=str).head(3)
    opposite = {"grounded": "hallucinated", "hallucinated": "grounded"}
    sample["correction"] = sample["label"].map(opposite)
    sample.loc[2, ["item_id", "subject"]] = None
    sample.to_csv(folder / "corrections.csv", index=False)


def make(folder, chat, catalogue):
    run(folder, "askagain", "init", ".")
    write_settings(folder, chat, catalogue)
    write_data(folder)
    shutil.copytree(ROOT / "workflow/tasks", folder / "built_in_tasks")
    run(folder, "snakemake", "-n", "--configfile", "every_key/config.yaml")

    run(folder, "snakemake", f"{TINY}/refs/labels.parquet")
    correct_labels(folder)
    (folder / "filters").mkdir()
    saved = f"{TINY}/refs/filter.json"
    run(folder, "snakemake", saved, "--config", "confidence=0.9")
    shutil.copy(folder / saved, folder / "filters/confident.json")
    run(folder, "snakemake", *GRID)
    shutil.copy(folder / saved, folder / "filters/plain.json")
    for name in FILTERS:
        verdicts = Filter.load(folder / f"filters/{name}.json").run(
            NEW_TOPICS, server=chat.url, journal=folder / "filters/journal", kept_only=False
        )
        assert 0 < verdicts["keep"].sum() < len(verdicts)
        verdicts.to_parquet(folder / f"filters/{name}.parquet")

    built_in = ["--configfile", "built_in.yaml"]
    wrong_answers = "results/tasks/quiz/wrong.parquet"
    run(folder, "snakemake", wrong_answers, *built_in, "--config", "models=['tiny:1b']")
    run(folder, "snakemake", *BUILT_IN, *built_in)


def without_owner_or_time(member):
    if {".snakemake", "logs"} & set(Path(member.name).parts):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=1_700_000_000, deep=False)


if __name__ == "__main__":
    scratch = Path(sys.argv[1]).resolve()
    scratch.mkdir()
    with (
        ScriptedServer(models=TAGS) as chat,
        CatalogueServer("openalex", real_titles(TOPICS[8:])) as catalogue,
    ):
        make(scratch, chat, catalogue)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(scratch, "study", filter=without_owner_or_time)
