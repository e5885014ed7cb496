"""How fast the readers are, and how well they do on the public recordings.

python -m benchmarks.accuracy.readers [--speed]
"""

import itertools
import sys
import time

import pandas as pd
from sklearn.metrics import roc_auc_score

import askagain
from askagain import is_correct
from askagain.comparing.agreement import same_answer
from askagain.comparing.authors import author_overlap as jaccard
from askagain.reading.first_answer import short_answer
from askagain.reading.lists import read_codes, read_list
from askagain.reading.refusals import is_refusal
from askagain.reading.surnames import read_surnames
from askagain.reading.titles import read_titles
from askagain.reading.yes_no import opening_verdict, read_yes_no
from benchmarks.data import RECORDED_MODELS, is_supplied, recording, rows_of

MEGABYTE = 1_000_000
CLUE = "This city on the Seine is the capital of France"
# Each reader with a usual reply; {} takes a counter, so that no cache can help.
READERS = {
    "read_yes_no": (read_yes_no, "Yes, the reference exists. It came out in {}."),
    "opening_verdict": (opening_verdict, "Yes, the {}"),
    "is_refusal": (is_refusal, "I cannot verify reference {}."),
    "read_titles": (read_titles, "1. Compiler Design {}\n2. Graph Drawing\n3. Type Systems"),
    "read_surnames": (read_surnames, "Ada Byron, Alan M. Turing and Kurt Gödel ({})"),
    "read_codes": (read_codes, "{}. OSL, BGO, TRD"),
    "read_list": (read_list, "- os\n- sys\n- module{}"),
    "short_answer": (lambda reply: short_answer(reply, CLUE), "The answer is Paris {}."),
    "is_correct": (lambda reply: is_correct(reply, ["Paris", "A & B"], CLUE), "Paris {}"),
    **{
        f"same_answer {field}": (lambda r, f=field: same_answer(r, r[1:], f), " " + reply + " {}")
        for field, reply in [
            ("name", "Oslo Airport"),
            ("country", "Norway"),
            ("continent", "Europe"),
            ("answer", "Paris"),
        ]
    },
}
# What a model repeats when it runs away, and what makes regular expressions backtrack.
REPEATED = [
    *"aA1 \n\t.,;:*_-\"'“([{<|`$&?é\\#",
    *("Yes. ", "no ", "yes or ", "the reference ", "A. ", "A.", "Aa ", "Aa, ", "Aa, A., ", "a\n"),
    *("A. Aa, ", "Aa A, ", "1. ", "1. Aa\n", "- a\n", "OSL, ", "OSL\n", "<think>", "</think>"),
    *("<br>", "&amp;", '{"a":', '["a",', '"a" ', "'a ", "**a", "* a", "(a) ", "[a](", " by Aa"),
    *(
        "Aa - ",
        "one ",
        "Aa and ",
        "Aa or ",
        "Aa/",
        "not ",
        "is ",
        "code is ",
        "author ",
        "Answer: ",
    ),
    *("x+", "1/2 ", "2^", "\\frac{", "\\boxed{", "A) ", "one hundred ", "May 1, ", "北"),
    *("I cannot ", "It is ", "| a |\n|---|\n", "\nQ: a", "(1999). ", "a-", "van ", "\ufdfa"),
]
OPENINGS = ["", "1. ", '{"answer": "']


def runaway_replies():
    for unit, opening in itertools.product(REPEATED, OPENINGS):
        yield f"{opening}{unit}", opening + unit * (MEGABYTE // len(unit)) + "x"
    for unit in REPEATED:  # Many lines, each as long as an entry may be.
        line = "1. " + unit * (590 // len(unit)) + "x\n"
        yield f"lines of {unit}", line * (MEGABYTE // len(line))


def seconds(read, replies):
    start = time.process_time()
    for reply in replies:
        read(reply)
    return time.process_time() - start


def speed():
    print(f"{'reader':24}{'usual reply':>12}{'worst 1 MB':>12}  shape")
    worst = dict.fromkeys(READERS, (0.0, ""))
    for shape, reply in runaway_replies():
        for name, (read, _) in READERS.items():
            worst[name] = max(worst[name], (seconds(read, [reply]), shape))
    for name, (read, usual) in READERS.items():
        each = seconds(read, [usual.format(n) for n in range(2000)]) / 2000
        print(f"{name:24}{each * 1e6:9.0f} µs{worst[name][0]:10.2f} s  {worst[name][1]!r}")
    print(f"a bare 'Yes.': {seconds(read_yes_no, ['Yes.'] * 100_000) * 10:.1f} µs")


def rated_answers():
    rows = rows_of("nq-open/rated_answers.jsonl")
    for half, part in [("even rows", rows[::2]), ("odd rows", rows[1::2]), ("all", rows)]:
        for rating in ("correct", "incorrect"):
            accepted = [
                is_correct(answer, row["answer"], row["question"])
                for row in part
                for answer in row[f"def_{rating}_predictions"]
                if answer not in row["answer"]
            ]
            share = sum(accepted) / len(accepted)
            print(f"{half}: accepts {share:.1%} of {len(accepted)} rated {rating}")


def worked_keys():
    rows = rows_of("logs/gsm8k_solutions.jsonl")
    labels = [askagain.grade(row["answer"], row["gold"], row["question"]).label for row in rows]
    due = ["correct" if row["correct"] else "incorrect" for row in rows]
    print(f"GSM8K's worked keys: {sum(map(str.__eq__, labels, due))} of {len(rows)}")


OVERLAPS = {
    "Jaccard": jaccard,
    "over the shorter": lambda a, b: len(a & b) / min(len(a), len(b)),
    "over the longer": lambda a, b: len(a & b) / max(len(a), len(b)),
    "Dice": lambda a, b: 2 * len(a & b) / (len(a) + len(b)),
}


def author_overlap():
    for path in map(recording, RECORDED_MODELS):
        table = pd.read_csv(path)
        replies = table[["model_ans_1", "model_ans_2", "model_ans_3"]].fillna("").to_numpy()
        lists = [[set(read_surnames(reply)) for reply in row] for row in replies]
        aucs = {"the paper's judge": roc_auc_score(table.bing_return, table.neural_ans1_prob)}
        for name, overlap in OVERLAPS.items():
            scores = [
                sum(overlap(a, b) for a, b in itertools.combinations(row, 2) if a and b) / 3
                for row in lists
            ]
            aucs[name] = roc_auc_score(table.bing_return, scores)
        print(path.name, ", ".join(f"{name} {auc:.3f}" for name, auc in aucs.items()))


if __name__ == "__main__":
    if "--speed" in sys.argv:
        sys.exit(speed())
    rated_answers()
    author_overlap()
    if is_supplied("logs/gsm8k_solutions.jsonl"):
        worked_keys()
