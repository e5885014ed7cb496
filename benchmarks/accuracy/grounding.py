"""How well grounding agrees with people, what it costs, and the fit of its weights.

python -m benchmarks.accuracy.grounding [--refit]
"""

import argparse
import gc
import json
import time
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold

from askagain import assess
from askagain.chat import Chat
from askagain.logistic import Logistic
from askagain.plain_data import context_text
from askagain.reading.reply import plain_text
from askagain.reading.sentences import split_sentences
from askagain.reading.text import english_words
from askagain.scoring import grounding
from askagain.scoring.grounding_measures import measures_of
from benchmarks.data import RAGTRUTH, is_supplied, rows_of

USUAL = 4  # subjects whose answers add a word


def answers_of(name):
    rows = [row | {"set": name} for row in rows_of(f"grounded/{name}.jsonl")]
    for row in rows:
        row["question"] = Chat(row["messages"]).question if "messages" in row else row["question"]
    return rows


def claims_of(row):
    """Each sentence that claims something, and whether it is clear of the annotators' spans."""
    sentences, end = split_sentences(plain_text(row["answer"])), 0
    held = grounding.held(row["question"], sentences, context_text(row["context"]))
    for sentence, one in zip(sentences, held, strict=True):
        start = max(row["answer"].find(sentence[:30], end), end)
        end = start + len(sentence)
        if one:
            yield one, not any(a < end and b > start for a, b, _ in row.get("spans", ()))


def fit(claims):
    """While it is fitted, a word is usual by the other subjects alone, as it is for a new one."""
    added = claims.groupby("subject").held.agg(lambda held: set().union(*(h.missing for h in held)))
    counts = Counter(word for words in added for word in words if word.isalpha())
    usual = frozenset(word for word in counts if counts[word] >= USUAL)
    barely = {word for word in usual if counts[word] == USUAL}
    by_others = {subject: usual - (barely & words) for subject, words in added.items()}
    rows = map(measures_of, claims.held, claims.subject.map(by_others))
    measures = pd.DataFrame(rows, dtype=float)
    model = LogisticRegression(fit_intercept=False, max_iter=1000).fit(measures, claims.good)
    return Logistic(dict(zip(measures, model.coef_[0].round(3).tolist(), strict=True)), usual)


def judged(claims, fitted):
    return [grounding.judged(one, fitted) for one in claims.held]


def cross_validated(answers):
    """Each claim as judged by weights that were fitted to other subjects, and the fit to all."""
    claims = pd.DataFrame(
        [
            (at, *claim)
            for at, row in enumerate(answers.to_dict("records"))
            for claim in row["claims"]
        ],
        columns=["answer", "held", "good"],
    ).join(answers[["set", "subject"]], on="answer")
    labelled, found = claims[claims.set.isin(RAGTRUTH)], {}
    fitted = fit(labelled)
    found |= dict(zip(claims.index, judged(claims, fitted), strict=True))
    for train, test in GroupKFold(10).split(labelled, groups=labelled.subject):
        tested = labelled.iloc[test]
        found |= dict(zip(tested.index, judged(tested, fit(labelled.iloc[train])), strict=True))
    return claims.assign(found=pd.Series(found)), fitted


def report(answers, claims):
    """An answer that claims nothing has nothing unsupported in it, and counts as 1."""
    wholes = claims.groupby("answer").found.agg(lambda found: grounding.of_answer(found).score)
    answers = answers.assign(score=wholes).fillna({"score": 1})
    claims = claims.assign(p=[one.score for one in claims.found])
    for name, own in answers.groupby("set", sort=False):
        print(f"{name}: AUC {roc_auc_score(own.correct, own.score):.3f} on {len(own)} answers")
        if name not in RAGTRUTH:
            print(f"  ragas: {roc_auc_score(own.correct, own.ragas_faithfulness):.3f}")
            continue
        mine = claims[claims.set == name]
        marked = np.array([one.is_doubtful for one in mine.found])
        bins = mine.groupby(pd.qcut(mine.p, 10, duplicates="drop"), observed=True)
        error = (bins.p.mean() - bins.good.mean()).abs().mean()
        print(
            f"  {1 - mine.good[marked].mean():.1%} of the marked sentences are bad, and "
            f"{marked[~mine.good].mean():.1%} of the bad are marked; calibration error {error:.3f}"
        )


def milliseconds(question, answer, context):
    start = time.process_time()
    assess(question, answer, context=context)
    return 1000 * (time.process_time() - start)


def costs(rows):
    """Of all of `assess`. The last few contexts are remembered."""
    firsts = list({row["subject"]: row for row in rows}.values())
    others = [row for row in rows if row not in firsts]
    english_words()  # which a process loads at most once
    gc.collect()
    times = [milliseconds(row["question"], row["answer"], row["context"]) for row in others]
    print(f"{np.mean(times):.1f} ms of CPU time an answer, with five answers to a context")
    times = [milliseconds(row["question"], row["answer"], row["context"]) for row in firsts]
    print(f"{np.mean(times):.1f} ms with one")
    articles = [row["context"] for row in firsts if row["set"] == "ragtruth_summary"]
    for count in (7, 70):
        context = "\n\n".join(articles[:count]).replace(". ", f" ({count}). ")
        gc.collect()  # or its pass over all the rows may fall into one timing
        taken = milliseconds(None, rows[0]["answer"], context)
        print(f"{len(context):,} characters of context: {taken:.0f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--refit", action="store_true", help=f"rewrite {grounding.WEIGHTS.name}")
    arguments = parser.parse_args()
    names = [*RAGTRUTH, "mtrag"] if is_supplied("grounded/mtrag.jsonl") else RAGTRUTH
    rows = [row for name in names for row in answers_of(name)]
    costs([row for row in rows if row["set"] in RAGTRUTH])
    answers = pd.DataFrame([row | {"claims": list(claims_of(row))} for row in rows])
    claims, fitted = cross_validated(answers)
    report(answers, claims)
    if arguments.refit:
        count = claims.set.isin(RAGTRUTH).sum()
        stored = {"version": 2, "fitted_on": f"{count} sentences of RAGTruth"}
        stored |= {"weights": fitted.weights, "usual_words": " ".join(sorted(fitted.usual_words))}
        grounding.WEIGHTS.write_text(json.dumps(stored, indent=2) + "\n", encoding="utf-8")
