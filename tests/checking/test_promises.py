"""A promise that cannot be vouched for is withdrawn, or the filter is refused."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from logged import logged, read, write
from samplers import endpoint
from scripted_server import right_answer
from studies import environment

from askagain import Checker, Filter, UserError, assess
from askagain.bundle import PACKAGE
from askagain.filtering import basis

PROMISE = "for an FDR of at most"


def test_samples_that_copy_the_answer_withdraw_the_promise_in_each_row(askagain):
    write(logged(200), "labelled.jsonl")
    askagain("fit labelled.jsonl --fdr 0.1")
    write(logged(40, seed=1))
    assert PROMISE in askagain("check log.jsonl --filter filter.json")
    write(row | {"samples": [row["answer"]] * 5} for row in logged(40, seed=1))
    said = askagain("check log.jsonl --filter filter.json --output checked.jsonl")
    assert PROMISE not in said and "with no promise" in said
    assert all("not promised" in row["note"] and "copy" in row["note"] for row in read())


def test_another_shift_is_not_blamed_on_copies():
    harder = [row for row in logged(200, seed=1) if not row["correct"]]
    [note] = set(Filter.fit(logged(200), fdr=0.1).run(harder, kept_only=False)["note"])
    assert "not promised" in note and "copy" not in note


@pytest.fixture
def asked(askagain, server):
    """A filter that was fitted on what an endpoint answered, and the command that applies it."""
    served = {"model": "big-2026-01"}
    server.fault = lambda handler, body: handler.send(server.answer(body) | served) or True
    server.digests["other:1b"] = "f" * 64
    Path("model.yaml").write_text(yaml.safe_dump(endpoint(server)))
    write({"question": f"Clue {n}", "gold": right_answer(f"Clue {n}")} for n in range(30))
    askagain("check log.jsonl --model model.yaml")
    askagain("fit checked.csv --fdr 0.3")
    write({"question": f"New clue {n}"} for n in range(20))
    server.n_chats = 0
    return served, f"check log.jsonl --filter filter.json --server {server.url} --model"


def test_another_model_or_other_sampling_is_refused_before_a_call(askagain, server, asked):
    Path("hot.yaml").write_text(yaml.safe_dump(endpoint(server) | {"sampling": {"top_p": 0.5}}))
    for model, said in (("other:1b", "the weights"), ("hot.yaml", "other sampling")):
        with pytest.raises(SystemExit, match=said):
            askagain(f"{asked[1]} {model}")
    assert server.n_chats == 0
    assert PROMISE in askagain(f"{asked[1]} model.yaml")


def test_an_endpoint_that_serves_another_model_is_refused_after_one_row(askagain, server, asked):
    asked[0]["model"] = "big-2026-09"
    with pytest.raises(SystemExit, match=r"big-2026-01, not .*big-2026-09"):
        askagain(f"{asked[1]} model.yaml")
    assert server.n_chats <= 5


def test_a_logs_own_model_column_counts(server):
    fitted = Filter.fit([row | {"model": "tiny:1b"} for row in logged(100, 3)], fdr=0.2)
    rows = [row | {"model": "large"} for row in logged(5, 3)]
    with pytest.raises(UserError, match="the model tiny:1b, not large"):
        fitted.run(rows)
    mixed = fitted.run([*rows, rows[0] | {"model": "tiny:1b"}], kept_only=False)
    assert mixed["probability"].notna().tolist() == [False] * 5 + [True]
    with Checker("tiny:1b", server=server.url, filter=fitted) as checker:
        assert checker.check("Who?", "Ada").probability is not None


def test_the_model_that_gave_a_logs_answers_counts_beside_the_one_that_is_asked(askagain, server):
    def check(model, more=""):
        write(
            {"question": f"Clue {n}", "answer": "A", "correct": n % 2, "model": model} for n in ns
        )
        return askagain(f"check log.jsonl --model tiny:1b --server {server.url} {more}")

    ns = range(20)
    check("large")
    askagain("fit checked.csv --fdr 0.3")
    with pytest.raises(SystemExit, match="large, not small"):
        check("small", "--filter filter.json")


def test_another_system_prompt_withdraws_the_promise():
    def under(system, rows):
        return [row | {"system_prompt": system} for row in rows]

    fitted = Filter.fit(
        under("Be brief.", logged(50)) + under("Be kind.", logged(50, seed=1)), fdr=0.2
    )
    rows = [*under("Be brief.", logged(1)), *under("Guess.", logged(1))]
    same, other = fitted.run(rows, kept_only=False)["note"]
    assert same == "" and "another system prompt" in other


def test_an_edit_to_the_scoring_changes_its_version_and_a_comment_does_not(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / "askagain")

    def version_after(file, old, new):
        text = (copy / file).read_text(encoding="utf-8")
        assert old in text
        (copy / file).write_text(text.replace(old, new, 1), encoding="utf-8")
        script = "from askagain import assess; print(assess('q', 'a', ['a']).method.version)"
        env = environment(PYTHONPATH=str(tmp_path), PYTHONDONTWRITEBYTECODE="1")
        return subprocess.check_output([sys.executable, "-c", script], env=env, text=True).strip()

    now = assess("q", "a", ["a"]).method.version
    assert (
        version_after("scoring/support.py", '"""How far', '# A remark.\n\n"""Just how far') == now
    )
    changed = version_after("scoring/support.py", "_JUDGE_SHARE = 0.6", "_JUDGE_SHARE = 0.5")
    assert len({now, changed, version_after("reading/refusals.py", "sorry", "sad")}) == 3


def test_a_stale_filter_opens_gives_no_verdict_and_names_its_refit(askagain, monkeypatch):
    write(logged(100))
    askagain("fit log.jsonl --fdr 0.2 --samples 3")
    monkeypatch.setattr(basis, "scoring_version", lambda: "later")
    stale = Filter.load("filter.json")
    command = "fit log.jsonl --fdr 0.2 --confidence 0.9 --samples 3"
    assert f"`askagain {command}`" in stale.notes[0].text
    with pytest.raises(UserError, match=command):
        assess("Who?", "Ada", ["Ada"] * 3, filter=stale)
    with pytest.raises(SystemExit, match=command):
        askagain("check log.jsonl --filter filter.json --samples 3")
    askagain(command)
    assert PROMISE in askagain("check log.jsonl --filter filter.json --samples 3")


def test_the_promise_says_whose_labels_it_rests_on(askagain):
    def said_by_both():
        outputs = "fit log.jsonl --fdr 0.2", "check log.jsonl --filter filter.json --output o.jsonl"
        return [" ".join(askagain(words).split()) for words in outputs]

    write(logged(100))
    assert all("going by your labels" in said for said in said_by_both())
    write(row | {"gold": row["answer"] if row.pop("correct") else "Oz"} for row in logged(100))
    write({key: row[key] for key in row if key != "correct"} for row in read("log.jsonl"))
    assert all("going by our grader's labels" in said for said in said_by_both())
    assert all("our grader's" in row["note"] for row in read("o.jsonl"))


def test_one_label_promises_nothing(askagain):
    write(row for row in logged(200) if row["correct"])
    assert "with no promise" in askagain("fit log.jsonl --fdr 0.1")
    assert PROMISE not in askagain("check log.jsonl --filter filter.json --output checked.jsonl")
    assert all("not promised" in row["note"] for row in read())


def test_repeats_count_once():
    once, tenfold = (Filter.fit(logged(40) * times, fdr=0.1) for times in (1, 10))
    assert tenfold.targets.equals(once.targets) and "40 labelled answers" in str(tenfold)
    assert "repeats" in [note.code for note in tenfold.notes]
