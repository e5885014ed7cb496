"""Neither a user's work nor their money."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from logged import logged, read, write
from samplers import endpoint
from studies import BIN, environment

QUESTIONS = [{"question": f"Clue {n}"} for n in range(10)]
FORKING = """
import os, sys
from askagain import Checker
checker = Checker("tiny:1b", server=sys.argv[1], journal="journal")
checker.check("Parent", "Parent")
children = []
for worker in range(4):
    if not (child := os.fork()):
        asked = [f"Worker{worker}x{n}" for n in range(15)]
        found = [checker.check(name, name).evidence.samples for name in asked]
        sys.exit(any(s.text != name for name, samples in zip(asked, found) for s in samples))
    children.append(child)
failed = [os.waitpid(child, 0)[1] for child in children]
sys.exit(any(failed) or checker.check("Later", "Later").score != 1)
"""


def test_forked_workers_get_their_own_replies(server, tmp_path):
    server.script = lambda prompt, seed: prompt[-1].removeprefix("Clue: ")
    subprocess.run(
        [sys.executable, "-c", FORKING, server.url], cwd=tmp_path, check=True, timeout=600
    )
    assert server.n_chats == 3 * (60 + 2)


def test_an_output_with_labels_in_it_is_kept_when_the_same_command_reruns(askagain, tmp_path):
    write(logged(3))
    askagain("check log.jsonl")
    askagain("check log.jsonl")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["checked.csv", "log.jsonl"]
    fresh = Path("checked.csv").read_bytes()
    for number in (1, 2):
        pd.read_csv("checked.csv").assign(mine=number).to_csv("checked.csv", index=False)
        askagain("check log.jsonl")
    assert Path("checked.csv").read_bytes() == fresh
    assert [pd.read_csv(f"checked.{n}.csv")["mine"][0] for n in (1, 2)] == [1, 2]


def test_fit_keeps_an_earlier_filter_and_spares_any_other_file(askagain):
    write(logged(50))
    askagain("fit log.jsonl --fdr 0.1")
    first = Path("filter.json").read_bytes()
    askagain("fit log.jsonl --fdr 0.2")
    assert Path("filter.1.json").read_bytes() == first != Path("filter.json").read_bytes()
    Path("data.xlsx").write_bytes(b"mine")
    with pytest.raises(SystemExit, match=r"data\.xlsx: is no filter"):
        askagain("fit log.jsonl --fdr 0.1 --output data.xlsx")
    assert Path("data.xlsx").read_bytes() == b"mine"


@pytest.mark.parametrize("mine", [{}, {"score": 7, "reason": "Too short.", "note": "Mine."}])
def test_checking_an_edited_output_replaces_our_columns_alone(askagain, mine):
    write(logged(100), "labelled.jsonl")
    askagain("fit labelled.jsonl --fdr 0.2")
    write([{"question": "Peru?", "answer": "Lima", "samples": ["Lima"] * 5} | mine])
    askagain("check log.jsonl --filter filter.json")
    table = pd.read_csv("checked.csv").assign(answer="Quito", label=False)
    table.to_csv("edited.csv", index=False)
    askagain("check edited.csv --output checked.jsonl")
    [row] = read()
    ours = [f"askagain_{name}" if mine else name for name in ("score", "reason", "note")]
    assert list(row) == ["question", "answer", "samples", *mine, "label", *ours]
    assert row[ours[0]] == 0 and row.get("note") == mine.get("note", "")


def test_our_columns_are_replaced_wherever_they_were_moved(askagain):
    write([{"question": "Peru?", "answer": "Lima", "samples": ["Lima"] * 5}])
    askagain("check log.jsonl")
    table = pd.read_csv("checked.csv").assign(answer="Quito", mine=1)
    table[sorted(table.columns)].to_csv("edited.csv", index=False)
    askagain("check edited.csv --output checked.jsonl")
    [row] = read()
    assert row["score"] == 0 and "askagain_score" not in row


def test_an_edited_answer_loses_the_probabilities_of_the_one_that_it_replaced(askagain, server):
    write(QUESTIONS[:1])
    askagain(f"check log.jsonl --model tiny:1b --server {server.url} --output checked.jsonl")
    assert "+logprob" in askagain("check checked.jsonl")
    write([read()[0] | {"answer": "Quito"}])
    assert "`support`" in askagain("check log.jsonl")


@pytest.fixture
def priced(askagain, server):
    write(QUESTIONS)
    entry = endpoint(server) | {"price": {"input": 1000, "output": 1000}}
    Path("model.yaml").write_text(yaml.safe_dump(entry))
    Path("one_at_a_time.yaml").write_text("parallel: 1")
    return "check log.jsonl --model model.yaml --server one_at_a_time.yaml"


def test_the_cost_is_said_first_and_a_budget_stops_the_run(askagain, server, priced, capsys):
    with pytest.raises(SystemExit, match="budget is spent"):
        askagain(f"{priced} --budget 0.1")
    assert capsys.readouterr().out.startswith("Still to ask: about 50 calls, for about")
    assert server.n_chats == 5 and not Path("checked.csv").exists()
    assert "about 45 calls" in askagain(f"{priced} --budget 10")
    assert server.n_chats == 50
    assert "about 0 calls" in askagain(priced)


def test_a_studys_spent_budget_holds_for_a_check_in_its_folder(askagain, server, priced):
    Path("config.yaml").write_text("budget: 2")
    Path("results/journal").mkdir(parents=True)
    Path("results/journal/spent.json").write_text(json.dumps({"format": 1, "calls": 9, "money": 2}))
    with pytest.raises(SystemExit, match="budget is spent"):
        askagain(priced)
    assert server.n_chats == 0


def test_another_programs_config_is_no_budget(askagain, priced):
    Path("config.yaml").write_text("db: !ENV ${DB}")
    assert "about 50 calls" in askagain(priced)


def test_two_runs_on_one_journal_pay_once(server, priced):
    command = [BIN / "askagain", *priced.split(), "--output"]
    runs = [subprocess.Popen([*command, f"{n}.csv"], env=environment()) for n in range(2)]
    assert [run.wait(600) for run in runs] == [0, 0]
    assert server.n_chats == 50


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--output log.jsonl/checked.csv", "cannot write"),
        ("--output checked.xlsx", "checked.xlsx: .*a cell holds at most"),
        ("--judge judge.yaml", "NO_SUCH_KEY holds no usable key"),
        ("--filter filter.json", "fitted on the score `mean_sentence_support`"),
        ("--budget -1", "`budget.money` must be"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_call(askagain, server, priced, words, said):
    write(row | {"question": None} for row in logged(30, 3))
    askagain("fit log.jsonl --fdr 0.2")
    write([*QUESTIONS, {"question": "Long?", "remark": "x" * 40_000}])
    judge = endpoint(server, key_env="NO_SUCH_KEY") | {"name": "judge"}
    Path("judge.yaml").write_text(yaml.safe_dump(judge))
    with pytest.raises(SystemExit, match=said):
        askagain(f"{priced} {words}")
    assert server.n_chats == 0
