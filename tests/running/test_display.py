import io
import logging
import re

import pytest

from askagain.config.study import load_study
from askagain.progress import Progress
from askagain.running.display import Display, JobState, Step, leaving_state, outlook, state_file
from askagain.running.steps import step_of


def steps(*models):
    return [Step(f"job{n}", f"{n}.log", model, lambda: 100) for n, model in enumerate(models)]


def test_the_time_left_covers_jobs_and_models_that_have_not_started():
    jobs = steps("fast", "slow", "slow", "new")
    assert outlook(jobs, {}) == (0, None)
    states = {
        "0.log": JobState(started=0, seconds=10, done=1, worked=1, ended=True),
        "1.log": JobState(started=10, seconds=20, done=0.5, worked=0.5),
    }
    # 150 units at 0.4 s for `slow`, and 100 at the mean of 0.2 s for `new`.
    assert outlook(jobs, states) == pytest.approx((0.9 * 150 / 400 + 0.1 / 4, 80))


def test_replies_from_the_journal_say_nothing_about_speed():
    resumed = {"0.log": JobState(started=0, seconds=1, done=0.8)}
    assert outlook(steps("m", "m"), resumed) == pytest.approx((0.9 * 0.4, None))
    resumed = {"0.log": JobState(started=0, seconds=10, done=0.9, worked=0.1)}
    assert outlook(steps("m", "m"), resumed)[1] == pytest.approx(110)


def test_jobs_side_by_side_shorten_the_time_left():
    states = {f"{n}.log": JobState(started=0, seconds=10, done=0.5, worked=0.5) for n in (0, 1)}
    assert outlook(steps("m", "m"), states)[1] == pytest.approx(10)


def test_a_long_job_that_asks_no_model_sets_the_time_left():
    states = {"label.log": JobState(started=0, seconds=60, done=0.1, worked=0.1)}
    assert outlook([Step("label", "label.log")], states)[1] == pytest.approx(540)


def test_a_jobs_progress_reaches_the_line_and_an_earlier_runs_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with leaving_state("1.log"):
        pass
    display = Display(stream := io.StringIO())
    display.start(steps("m", "m"))
    display.stop()
    state_file("1.log").write_text('{"started": ')
    with leaving_state("0.log"):
        progress = Progress(10)
        progress.advance(5)
        progress.finish()
        assert display.line()[1] == "22%, 0/2 jobs, about 0 s left, job0 5/10 items"
    assert display.line()[1].startswith("50%, 1/2 jobs") and not stream.getvalue()


def test_work_is_told_from_the_config_until_there_are_tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = load_study({"models": ["m"], "tasks": ["airports", "jeopardy"], "limit": 2})

    def work(rule, **wildcards):
        params = {"model": study.grid[0]}
        return step_of(study, rule, "results/logs/x.log", wildcards | {"model": "m"}, params).work()

    # 2 continents of 200 codes against 2 clues, at 5 samples each.
    assert (
        work("ask", task="airports", query="dq1")
        == 200 * work("ask", task="jeopardy", query="dq_own")
        > 0
    )
    assert work("generate", task="airports") > work("judge_answers", task="jeopardy") > 0
    assert step_of(study, "compare", "results/logs/compare.log", {}, {}).work() == 0


def test_a_warning_from_a_clusters_node_reaches_the_terminal_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = [Step(f"job{n}", f"{n}.log", on_a_node=n > 0) for n in range(3)]
    display, log = Display(stream := io.StringIO()), logging.getLogger("askagain.serving")
    display.start(jobs)
    for job in jobs:
        with leaving_state(job.log):
            log.warning("Warning: %s runs on the CPU", "\x1bm" if job.on_a_node else "local")
            log.warning("HTTP 503; trying again")
    display.stop()
    assert re.findall(r"(?m)^\[.*", stream.getvalue()) == [r"[job1] Warning: \x1bm runs on the CPU"]
