"""How well a model judges quiz replies, against the grades of EVOUNA's annotators.

python -m benchmarks.real_model.judge --model MODEL    # half of the replies are ones in doubt
"""

from contextlib import nullcontext

import pandas as pd

from askagain.asking.chat_judge import ChatJudge
from askagain.asking.judging import judge_items
from askagain.comparing.grading import grade
from benchmarks.accuracy.grader import graded_replies
from benchmarks.real_model.bench import Bench, parser


def drawn(replies, count):
    """The first replies in a random order that are in doubt, and the first that are not."""
    groups = {True: [], False: []}
    for row in replies.sample(frac=1, random_state=1).itertuples():
        graded = grade(row.reply, row.gold, row.question)
        if len(groups[graded.in_doubt]) < count // 2:
            groups[graded.in_doubt].append((row, graded))
        if len(groups[True]) + len(groups[False]) == count // 2 * 2:
            break
    return [one for pair in zip(groups[True], groups[False], strict=True) for one in pair]


if __name__ == "__main__":
    options = parser(__doc__, items=200)
    options.add_argument("--journal", help="a folder for the replies, so that a run can resume")
    arguments = options.parse_args()
    replies = drawn(graded_replies(), arguments.items)
    bench = Bench(arguments)
    rows = []
    with bench.server, bench.sampler(bench.study(), arguments.journal) as sampler:
        sampler.sampling = sampler.sampling.but(temperature=0)
        judge = ChatJudge("judge", lambda: nullcontext(sampler))
        for row, graded in replies:
            about = {"item_id": "i", "subject": row.question, "text": row.reply}
            item = pd.DataFrame([about | {"answers": row.gold, "in_doubt": True}])
            [verdict] = judge_items(judge, "answer_key", item, item)["verdict"]
            rows.append(
                {
                    "in doubt": graded.in_doubt,
                    "right": row.right,
                    "judge says yes": verdict == "yes",
                }
                | {"judge agrees": verdict == ("yes" if row.right else "no")}
                | {"grader agrees": graded.is_likely == row.right}
            )
            print(len(rows), *rows[-1].values(), flush=True)
    table = pd.DataFrame(rows)
    print(table.groupby("in doubt").mean().round(3), table.mean().round(3), sep="\n")
