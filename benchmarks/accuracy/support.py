"""How well do the support scores tell right from wrong on real models' logs, and at what cost?

The method was settled on the even rows of each log (the first, the third, ...).
"""

import argparse
import gc
import json
import re
import time

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from askagain import assess
from askagain.reading.places import country_code
from askagain.reading.text import english_words
from benchmarks.data import is_supplied, rows_of

HALVES = {"settled on": slice(0, None, 2), "set aside": slice(1, None, 2), "all": slice(None)}
LENGTH_BANDS = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", help="nli, or nli:MODEL")
    parser.add_argument("--only", choices=MEASURES)
    arguments = parser.parse_args()
    for name, measure in MEASURES.items():
        if arguments.only in (None, name) and is_supplied(log := f"logs/{name}.jsonl"):
            print(name)
            table = pd.DataFrame(measure(rows_of(log), arguments.judge))
            print(table.T.round(3).to_string(), end="\n\n")
    if not arguments.only:
        growth()


def trivia(rows, judge):
    right = np.array([holds_a_key(row) for row in rows])
    for row in rows[:5]:
        assess(row["question"], row["answer"], row["samples"][10:], judge=judge)  # Warm up.
    english_words(), country_code("Peru")  # Two tables, which a process loads at most once.
    gc.collect()  # or its pass over them and over scikit-learn falls into the timing
    table = {}
    for count in (10, 3):
        start = time.process_time()
        scores = scores_of(rows, count, judge)
        if count == 10:
            print(f"{(time.process_time() - start) / len(rows) * 1000:.2f} ms of CPU an answer")
        table[f"{count} samples"] = by_half(lambda half, s=scores: auc(right[half], s[half]))
        plain = np.array([word_overlap(row["answer"], row["samples"][:count]) for row in rows])
        table[f"word overlap, {count}"] = by_half(lambda half, s=plain: auc(right[half], s[half]))
    return table


def wordy(rows, judge):
    right = np.array([row["correct"] for row in rows])
    scores = scores_of(rows, 10, judge)
    short = -np.array([len(row["answer"].split()) for row in rows], dtype=float)
    plain = np.array([word_overlap(row["answer"], row["samples"]) for row in rows])
    answered = ~np.isnan(scores)
    print(f"{(~answered).sum()} refusals, of which {right[~answered].sum()} are labelled right")
    bands = pd.qcut(short, LENGTH_BANDS, labels=False)

    def table(values):
        def among(kept):
            return by_half(lambda half: auc(right[half][kept[half]], values[half][kept[half]]))

        within = [among(answered & (bands == band)) for band in range(LENGTH_BANDS)]
        return {
            "": among(np.ones_like(answered)),
            ", no refusals": among(answered),
            ", no refusals, within fifths by length": {"all": np.mean([w["all"] for w in within])},
        }

    return {
        name + variant: aucs
        for name, values in (("support", scores), ("overlap", plain), ("shorter is right", short))
        for variant, aucs in table(values).items()
    }


def passages(rows, judge):
    found = [
        assess(None, row["answer"], row["samples"], sentences=row["sentences"], judge=judge)
        for row in rows
    ]
    right = [[label == "accurate" for label in row["sentence_labels"]] for row in rows]
    scores = [[sentence.score or 0 for sentence in one.sentences] for one in found]
    recorded = [[-score for score in row["recorded_scores"]["nli"]] for row in rows]
    marked = np.array([sentence.doubtful for one in found for sentence in one.sentences])
    flat = np.concatenate(right)
    print(f"Marked: {marked[~flat].mean():.0%} of false, {marked[flat].mean():.0%} of accurate")
    logs = np.log(np.concatenate(scores) + 0.01)[:, None]
    settled = np.concatenate([[at % 2 == 0] * len(labels) for at, labels in enumerate(right)])
    model = LogisticRegression(C=np.inf, class_weight="balanced").fit(logs[settled], flat[settled])
    even = np.exp(-model.intercept_[0] / model.coef_[0, 0]) - 0.01
    print(f"With as many false as accurate, a sentence is likelier false below {even:.2f}")
    split = [{s.text for s in assess(None, row["answer"], []).sentences} for row in rows]
    same = [s in ours for row, ours in zip(rows, split, strict=True) for s in row["sentences"]]
    print(f"Split as the log splits them: {sum(same)} of {len(same)} sentences")

    def pooled(values, places):
        return auc(*(np.concatenate([column[i] for i in places]) for column in (right, values)))

    draws = np.random.default_rng(0).integers(len(rows), size=(1000, len(rows)))
    low, high = np.quantile([pooled(scores, draw) for draw in draws], [0.025, 0.975])
    print(f"95% interval over all, resampling passages: {low:.2f} to {high:.2f}")
    return {
        name: by_half(lambda half, values=values: pooled(values, range(len(rows))[half]))
        for name, values in (("sentence support", scores), ("SelfCheckGPT's NLI", recorded))
    }


def growth():
    """At either size, each sample differs from the answer in every fifth number."""

    def passage(items):
        return " ".join(f"Mill {name} ground {count} sacks in Ulvik." for name, count in items)

    def invoice(items):
        return json.dumps({"items": [{"sku": name, "count": count} for name, count in items]})

    def seconds(reply, size, salt):
        answer, *samples = (
            reply([(f"{salt}{size}{n}", n + 7 + more * (n % 5 == 0)) for n in range(size)])
            for more in range(4)
        )
        start = time.process_time()
        assess("What happened?", answer, samples)
        return time.process_time() - start

    for reply in (passage, invoice):
        small, large = (min(seconds(reply, n, salt) for salt in "ABCDE") for n in (50, 500))
        print(f"Ten times the {reply.__name__} takes {large / small:.1f} times as long")


def scores_of(rows, count, judge):
    found = (assess(r["question"], r["answer"], r["samples"][:count], judge=judge) for r in rows)
    return np.array([one.score for one in found], dtype=float)


def word_overlap(answer, samples):
    """The usual baseline: the mean Jaccard index of the words."""
    ours, *theirs = (set(re.findall(r"\w+", text.lower())) for text in (answer, *samples))
    return np.mean([len(ours & words) / max(len(ours | words), 1) for words in theirs])


def holds_a_key(row):
    """A label that owes nothing to our own grader, which shares code with the score."""

    def plain(text):
        return " ".join(re.sub(r"\b(?:a|an|the)\b|[^\w\s]", " ", text.lower()).split())

    return any(plain(key) in plain(row["answer"]) for key in row["gold"])


def by_half(measure):
    return {name: measure(half) for name, half in HALVES.items()}


def auc(right, scores):
    return roc_auc_score(right, np.nan_to_num(scores)) if len(set(right)) == 2 else np.nan


MEASURES = {"llama13b_trivia": trivia, "sac3_nq": wordy, "wikibio": passages}

if __name__ == "__main__":
    main()
