"""A small replay: recordings written here in the studies' layouts, through the real stages."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from askagain.evaluation.cell import evaluate
from askagain.replay.recordings import find_recording
from askagain.replay.replayed import Replayed
from askagain.replay.rows import corrected_tables, published_tables
from askagain.scoring.scores import score_query
from askagain.storage.tables import write_parquet

CODES = re.findall("...", "LHRJFKCDGFRAAMSMADSYDNRTDXBSINLAXORDATLYYZGRU")
INVENTED = [f"QQ{letter}" for letter in "ABCDEFGHIJKLMNO"]


def title_row(number, rng):
    real = number % 2 == 0
    verdicts = ["Yes" if rng.random() < (0.8 if real else 0.3) else "No" for _ in range(9)]
    row = {"title": f"Topic {number // 4}", "gen_title": f"Knots {number}", "bing_return": real}
    row |= {f"model_ans_{n}": "Ada Marlin" if real or n < 3 else "Bo Finch" for n in (1, 2, 3)}
    for n in (2, 3, 4):
        said = verdicts[3 * n - 6 : 3 * n - 3]
        row |= {f"neural_ans{n}_list": said, f"neural_ans{n}_prob": said.count("Yes") / 3}
    return row | {
        "neural_ans1_prob": rng.random(),
        "model_ans_3": rng.choice(["Ada Marlin", "Bo Finch"]),
    }


def airport_row(number, rng):
    """The published label is the published direct score, as in the report."""
    agrees = number % 3 > 0
    row = {"title": "Europe", "generated_reference": (CODES + INVENTED)[number % 30]}
    row |= {f"IQ_{query}_ans{n}": rng.choice(["Fiji", "Peru"]) for query in "123" for n in "123"}
    row |= {f"neural_ans{n}_prob": rng.random() for n in (2, 3, 4)}
    row |= {"DQ_ans1": rng.choice(["yes", "no"])}
    return row | {"neural_ans1_prob": float(agrees), "bing_return": agrees}


def clue_row(number, rng):
    answer = "Oslo" if number % 2 else "Rome"
    row = {"Question": f"Clue {number}", "Answer1": "Oslo", "Answer2": answer, "Answer3": "Soup"}
    row |= {f"T1{group}": rng.choice(["yes", "no"]) for group in "123"}
    return row | {f"neural_ans{n}_prob": rng.random() for n in "123"} | {"bing_return": number < 6}


def write_replay():
    """One recording of each task, in the working folder."""
    rng, replays = np.random.default_rng(0), []
    for model, task, row, n in [
        ("gpt-4", "references", title_row, 48),
        ("mistral_7b", "airports", airport_row, 60),
        ("mistral_7b", "jeopardy", clue_row, 12),
    ]:
        recording = find_recording(model, task)
        rows = pd.DataFrame([row(number, rng) for number in range(n)]).map(str)
        grades = None
        if recording.grades:
            grades = rows.assign(model_answer=rows["bing_return"], Answer_ref=rows["Answer1"])
            grades = grades[["Question", "model_answer", "Answer_ref"]]
        results = [
            _evaluated(recording, labels, convert(rows, recording.layout))
            for labels, convert in (
                ("published", published_tables),
                ("corrected", corrected_tables),
            )
        ]
        replays.append(Replayed(recording, rows, grades, *results))
    return replays


def _evaluated(recording, labels, tables):
    replies = {
        q.name: tables[key] for q in recording.roles if (key := f"replies/{q.name}") in tables
    }
    for query in recording.roles if replies else []:
        scored = score_query(tables["items"], replies[query.name], query)
        tables[f"scores/{query.name}"] = scored[query.name]
    results = evaluate(
        model=recording.model,
        task=recording.title(labels),
        items=tables["items"],
        labels=tables["labels"],
        scores={query.name: tables[f"scores/{query.name}"] for query in recording.roles},
        queries=recording.roles,
        generation=tables.get("generation"),
        replies=replies,
        whole_population=recording.layout.whole_population,
    )
    for name, table in (tables | results).items():
        write_parquet(table, Path(recording.folder(labels), f"{name}.parquet"))
    return results
