"""A study on a hosted model: its price, its budget, its key and its refusals."""

import json
import os
import re
import signal
import threading
import zipfile

import pytest
from samplers import endpoint
from studies import Study, one_query, wait_until

from askagain import Filter, UserError
from askagain.notes import read_notes

SECRET = "open-sesame"


def hosted(server, folder, **config):
    endpoint = {"url": f"{server.url}/v1", "model": "tiny:1b"}
    endpoint["extra_body"] = {"router": [{"credentials": {"value": SECRET}}]}
    model = {"name": "paid", "openai": endpoint, "price": {"input": 1000, "output": 4000}}
    return Study(folder, server, models=[model], tasks=[one_query(count=2)], **config)


def test_a_kill_loses_no_finished_call_and_frees_none_of_the_budget(server, tmp_path):
    server.most_choices, release = 8, threading.Event()
    server.fault = lambda *_: server.n_chats > 8 and not release.wait(120)
    study = hosted(server, tmp_path, budget={"calls": 14})
    study.configure(server=study.config["server"] | {"parallel": 1})
    replies = "results/paid/airports/replies/dq1.parquet"
    run = study.start(replies)
    wait_until(lambda: server.n_chats == 9, 300)
    os.killpg(run.pid, signal.SIGKILL)
    run.communicate()
    release.set()
    assert "14 of 14 calls" in study.run(replies, "--retries", "2", succeeds=False)
    assert max(tmp_path.glob(".snakemake/log/*")).read_text().count("Error in rule ask:") == 1
    assert server.n_chats == 14
    study.configure(budget={"calls": 99})
    study.run(replies)
    assert server.n_chats == 5 + 10 + 1


def test_a_paid_study_is_planned_for_free_stops_at_its_budget_and_resumes(server, tmp_path):
    def refuse_temperature(handler, body):
        error = {"message": f"\x1b[2JNot for {SECRET}", "param": "temperature"}
        if server.n_chats == 1:
            return not handler.send({"error": error}, 500)
        return "temperature" in body and not handler.send({"error": error}, 400)

    study = hosted(server, tmp_path, budget=2.7, shards=2, fdr=0.3)
    study.configure(server=study.config["server"] | {"loaded_models": 2, "parallel": 2})
    planned = study.run("plan")
    assert server.n_chats == 0
    calls, money = re.search(r"total +(\d+) +[\d,]+ +\? +([\d.]+)", planned).groups()
    assert int(calls) >= 50 and float(money) > 50 * 0.032

    server.fault = refuse_temperature
    stopped = study.run(succeeds=False)
    spent = json.loads((study.results / "journal/spent.json").read_text())
    assert 2.7 <= spent["money"] <= 2.7 + 4 * 0.032
    assert stopped.count("Stopped at the budget") == 1 and "Still to ask" in stopped
    assert "rror" not in stopped and "ailed" not in stopped

    study.configure(budget={"money": 100})
    finished = study.run()
    assert sum("temperature" not in chat for chat in server.chats) == 5 + 50
    notes = read_notes(study.table("paid/airports/rate")["notes"][0])
    assert "temperature" in {note.code for note in notes}
    assert "temperature could not be set" in (study.results / "report.html").read_text()

    reported = study.run("--report", "report.zip")
    with zipfile.ZipFile(tmp_path / "report.zip") as report:
        report.extractall(tmp_path / "report")
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert [file.name for file in files if SECRET.encode() in file.read_bytes()] == ["config.yaml"]
    shown = planned + stopped + finished + reported
    assert SECRET not in shown and "\x1b" not in shown and r"\x1b[2JNot for [key]" in shown


def test_a_study_notes_that_an_endpoints_model_changed_and_its_filter_refuses(server, tmp_path):
    def named(handler, body):
        handler.send(server.answer(body) | {"model": f"big-{server.n_chats // 150}"})
        return True

    server.fault = named
    quiz = {"name": "quiz", "subjects": "quiz.csv"}
    study = Study(tmp_path, server, models=[endpoint(server)], tasks=[quiz], fdr=0.3)
    study.write_quiz(40)
    study.run("results/remote/quiz/rate.parquet", saved := "results/remote/quiz/filter.json")
    assert "replies name big-0 and big-1" in study.table("remote/quiz/rate")["note"][0]
    assert set(study.table("remote/quiz/filter_trials")["labels"]) == {"our grader's labels"}
    assert len(Filter.load(tmp_path / saved).run(["Who?"], kept_only=False)) == 1
    server.n_chats = 300
    with pytest.raises(UserError, match="big-0, big-1, not big-2"):
        Filter.load(tmp_path / saved).run(["Who?"])
