import json

import pandas as pd
import pytest

from askagain import Checker, UserError, assess
from askagain.cli import main

JOB = ("What was her job?", "a physician", ["a doctor", "a doctor", "a baker"])


def judging(prompt, seed):
    if "yes or no" not in prompt[-1]:
        return "a doctor"
    return "No, they differ." if "baker" in prompt[-1] or "lost" in prompt[-1] else "Yes, they do."


@pytest.fixture(autouse=True)
def script(server):
    server.script = judging


@pytest.mark.parametrize("logprobs", [True, False])
def test_each_distinct_pair_is_asked_once_and_journalled(server, tmp_path, logprobs):
    server.logprobs = logprobs
    for _ in range(2):
        with Checker("tiny:1b", server=server.url, journal=tmp_path) as checker:
            found = assess(*JOB, judge=checker.as_judge())
        assert [sample.support > 0.4 for sample in found.evidence.samples] == [True, True, False]
        assert server.n_chats == 2
    assert server.chats[0]["options"]["temperature"] == 0
    assert found.method.name == "support+chat:tiny:1b"
    with pytest.raises(UserError, match="closed"):
        assess(*JOB, judge=checker.as_judge())


def test_it_sees_a_contradiction_in_a_passage(server):
    passage, samples = "The team lost the final. It is from Oslo.", ["The Oslo team won the final."]
    with Checker("tiny:1b", server=server.url) as checker:
        lost, oslo = assess(None, passage, samples, judge=checker.as_judge()).sentences
    assert lost.evidence.samples[0].support < 0.5 < oslo.evidence.samples[0].support


@pytest.mark.parametrize("judge", ["tiny:1b", {"name": "other", "ollama": "tiny:1b"}])
def test_a_checker_takes_a_model_as_its_judge(server, judge):
    with Checker("tiny:1b", server=server.url, judge=judge) as checker:
        assert checker.check(*JOB[:2]).score > 0.4


def test_the_command_needs_no_model_but_the_judge(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    row = dict(zip(("question", "answer", "samples"), JOB, strict=True))
    (tmp_path / "log.jsonl").write_text(json.dumps(row))
    monkeypatch.setattr(
        "sys.argv", ["askagain", "check", "log.jsonl", "--judge", "tiny:1b", "--server", server.url]
    )
    main()
    assert pd.read_csv("checked.csv")["score"][0] > 0.3
