"""The page of `askagain check` in a browser, and the labels that come back from it."""

import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from browser import DESK, PHONE, chromium, label_sample, listed, save_labels
from logged import logged, write
from studies import Study, environment

from askagain.checking import review_page
from askagain.cli import main

NASTY = "</script><script>document.title = 'run'</script><b>\x1b\u202e\ud800"
MIXED = [
    {"id": "q-17", "question": "Capital of Peru?", "answer": "Lima", "samples": ["Lima"] * 2},
    {"id": "q-18", "question": "Who?", "answer": "I don't know.", "samples": ["Ada"] * 2},
    {"id": "q-19", "question": "Café owner?", "answer": "Cher", "samples": ["Parton"] * 2},
    {"question": f"=cmd;=1+1 {NASTY}", "answer": f"@Voss {NASTY}", "samples": [NASTY, "Voss"]},
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def visit(browser, askagain):
    """Opens a page as one person would: in one profile, whose storage all local pages share."""
    contexts, problems = [], []

    def visit(name="page.html", device=DESK, script=""):
        if not contexts:
            contexts.append(browser.new_context(**device))
        page = contexts[0].new_page()
        page.add_init_script(script)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.goto(Path(name).resolve().as_uri())
        return listed(page)

    yield visit
    contexts[0].close()
    assert problems == []


@pytest.fixture
def checked(askagain, visit):
    def checked(rows, options="", **how):
        write(rows)
        askagain(f"check log.jsonl --output page.html {options}")
        return visit(**how)

    return checked


def texts(page, selector):
    return listed(page).locator(selector).all_text_contents()


def opened(page, place=0):
    (row := page.locator(".item").nth(place)).locator("summary").click()
    row.locator(".item-body").wait_for()
    return row


def counts(page):
    return page.locator("[data-fill=counts]").text_content()


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["keyboard", "touch"])
def test_thirty_labels_survive_a_reload_and_the_command_shown_fits_a_filter(
    visit, monkeypatch, tmp_path, device
):
    rows = logged(80)
    truth = {row["question"]: row.pop("correct") for row in rows}
    write(({"it's said": row.pop("answer")} | row for row in rows), "my $log; 1.jsonl")
    options = ["--column", "answer=it's said", "--samples", "4", "--output", "page.html"]
    monkeypatch.setattr(sys, "argv", ["askagain", "check", "my $log; 1.jsonl", *options])
    main()
    page, seen = visit(device=device), []

    def is_right(question, _):
        seen.append(question)
        return truth[question]

    page.tap("#start") if device is PHONE else page.press("#start", "Enter")
    label_sample(page, 20, is_right, device is PHONE)
    page.reload()
    page.get_by_text("Number 21", exact=True).wait_for()
    label_sample(page, 10, is_right, device is PHONE)
    assert len(set(seen)) == 30
    save_labels(page, tmp_path)
    page.select_option("[name=fdr]", "0.3")
    assert page.evaluate("sample.scrollWidth") == device["viewport"]["width"]
    command = page.inner_text(".command")
    subprocess.run(command, shell=True, check=True, env=environment())
    fitted = json.loads(Path("filter.json").read_text())["fitted"]
    assert (fitted["n_labels"], fitted["n_correct"]) == (30, sum(map(truth.get, seen)))
    assert (fitted["basis"]["method"]["n_samples"], fitted["rule"]["fdr"]) == (4, 0.3)


def test_saved_labels_are_loaded_in_another_browser(checked, tmp_path):
    def load(file):
        page.evaluate("loaded.hidden = true")
        with page.expect_file_chooser() as chooser:
            page.click("#load")
        chooser.value.set_files(file)
        page.wait_for_selector("#loaded")
        return page.text_content("#loaded")

    page = checked([*MIXED, {"question": 'A "b",\nc?', "answer": "D", "samples": ["D"]}])
    page.click("#start")
    label_sample(page, 5, lambda _, answer: answer == "Lima", False)
    saved, _ = save_labels(page, tmp_path)
    table = pd.read_csv(saved, dtype=str)
    page.click("#leave")
    page.evaluate("localStorage.clear()")
    page.reload()
    listed(page)
    for change, said in [
        ({"askagain_labels": "1-x"}, "not saved from"),
        ({"label": "ok"}, "write"),
    ]:
        table.assign(**change).to_csv("other.csv", index=False)
        assert said in load("other.csv") and counts(page).startswith("0 labelled")
    table[3:].iloc[:, ::-1].to_csv("resaved.csv", sep=";", index=False)
    assert "loaded 2 of 2" in load("resaved.csv") and "loaded 3 of 5" in load(saved)
    saved.unlink()
    assert pd.read_csv(save_labels(page, tmp_path)[0], dtype=str).equals(table)


def test_it_opens_with_the_finding_and_lists_every_answer_with_its_place(checked):
    page = checked(MIXED[:3])
    assert texts(page, "h1") == ["1 of 3 answers is doubtful; 1 has no score."]
    assert texts(page, "summary .tag") == ["doubtful", "no score", "not doubtful"]
    assert texts(page, ".what > :last-child") == [f"Row {n}, id q-{16 + n}" for n in (3, 2, 1)]
    assert texts(page, ".reason") == [
        "None of 2 samples has “Cher”; a sample says “Parton”.",
        "It is a refusal.",
    ]
    assert texts(opened(page).page, ".reply") == ["Parton" + "2 ×" + "differs"]
    assert page.content().count("fewer than 3 samples") == 1


def test_search_filters_and_links(checked):
    page = checked(MIXED[:3])
    for words, match in [("CAFE", "Café"), ("q-17", "q-17"), ("2", "2")]:
        page.fill("#search", words)
        assert texts(page, ".match b") == [match]
    page.fill("#search", "parton")
    assert texts(page, ".item") == []
    page.check("#in-replies")
    page.get_by_text("A reply: Parton").wait_for()
    page.click("#clear")
    page.select_option("#verdict", "no score")
    assert texts(page, ".subject") == ["Who?"] and page.is_visible("#clear")
    opened(page).get_by_text("Link to this").click()
    page.reload()
    page.locator(".item-body").wait_for()
    assert page.url.endswith("#row-2") and texts(page, ".subject") == ["Who?"]
    page.click("#clear")
    assert len(texts(page, ".item")) == 3 and not page.is_visible("#clear")


def test_with_a_filter_the_marks_agree_with_the_verdicts(askagain, checked):
    write(logged(150), "labelled.jsonl")
    askagain("fit labelled.jsonl --fdr 0.1")
    rows = logged(12, seed=1)
    for row in rows:
        row["answer"] += ". It lies on a river."
        row["samples"] = [f"{sample}. It lies on a river." for sample in row["samples"]]
    page = checked([*rows, *logged(12, seed=2)], "--filter filter.json")
    marked = "all => all.map(e => [e.querySelector('.tag').textContent, !!e.querySelector('mark')])"
    found = page.locator(".item").evaluate_all(marked)
    assert set(map(tuple, found)) == {("rejected", True), ("kept", False)}
    assert texts(page, "h1")[0].startswith(f"{found.count(['rejected', True])} of 24 answers are")


@pytest.mark.parametrize(
    ("answer", "sample"),
    [("Cher", "Parton"), ("It is red. Cher owns it.", "It is red. Parton owns it."),
     ('{"a": "red", "b": "Cher"}', '{"a": "red", "b": "Parton"}')],
)  # fmt: skip
def test_the_reason_for_a_single_mark_is_said_once(askagain, checked, answer, sample):
    page = checked([{"question": "Whose?", "answer": answer, "samples": [sample] * 3}])
    for said in opened(page).inner_text(), " ".join(askagain("check log.jsonl").split()):
        assert said.count("of 3 samples has") == 1


def test_the_passage_stands_beside_the_reason(checked):
    context = "She was <b>born</b> in Oslo. She **died**  in 1867."
    page = checked([{"question": "When?", "context": context, "answer": "She died in 1876."}])
    assert texts(opened(page).page, ".texts dd") == [context]
    assert texts(page, ".texts mark") == ["She **died**  in 1867"]
    assert texts(page, ".query") == []


def test_the_sample_shows_no_result_and_its_order_ignores_scores_and_places(checked):
    rows, shown = [row | {"gold": "Key"} for row in logged(12)], []
    for log in rows, [row | {"samples": ["Other"]} for row in reversed(rows)]:
        page = checked(log)
        page.click("#start")
        page.locator("#card dd").wait_for()
        assert page.locator("#sample").bounding_box() == {"x": 0, "y": 0} | DESK["viewport"]
        assert page.locator("#card mark").count() == 0
        shown.append(page.locator("#card p, #card dd").all_text_contents())
    assert shown[0] == shown[1]
    assert shown[0] in [[row["question"], row["answer"], "Key"] for row in rows]


def test_labels_made_while_browsing_stay_out_of_the_sample(askagain, checked, tmp_path):
    page = checked(logged(8))
    page.locator(".item summary").first.focus()
    page.keyboard.type("rj" * 8)
    assert counts(page) == "0 labelled at random, 8 while browsing"
    path, commands = save_labels(page, tmp_path)
    assert commands == []
    with pytest.raises(SystemExit, match="lacks the start of the random sample"):
        askagain(f"fit log.jsonl --labels {path.name} --fdr 0.2")

    page.click("#start")
    assert page.locator("#sample [aria-pressed=true]").count() == 0
    page.keyboard.type("wwr")
    page.keyboard.press("ArrowLeft")
    page.keyboard.type("c")
    page.keyboard.press("Escape")
    page.select_option("#your-label", "wrong")
    assert opened(listed(page)).get_by_role("button", name="Right").is_disabled()
    page.keyboard.press("r")
    assert counts(page) == "3 labelled at random, 5 while browsing"
    later, [command] = save_labels(page, tmp_path)
    assert later != path
    said = " ".join(askagain(command.removeprefix("askagain")).split())
    assert "Fitted on 3 labelled answers, 0% of them right" in said
    assert "5 labels made while browsing" in said and "1 label that you could not tell" in said


def test_work_belongs_to_the_logs_content_and_tabs_share_it(checked, visit):
    first, second = checked(logged(5)), visit()
    for page, done in (first, 1), (second, 2):
        page.click("#start")
        page.keyboard.press("r")
        for tab in first, second:
            tab.get_by_text(f"{done} labelled at random").wait_for()
    assert counts(checked(logged(6))).startswith("0 labelled")
    assert counts(checked(logged(5), "--samples 3")).startswith("2 labelled")


def test_it_works_where_storage_is_blocked(checked, tmp_path):
    blocked = "Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })"
    page = checked(logged(5), script=blocked)
    page.click("#start")
    page.keyboard.type("rw")
    assert page.is_visible("#unstored")
    assert pd.read_csv(save_labels(page, tmp_path)[0])["label"].tolist() == ["right", "wrong"]


def test_text_stays_text_in_the_page_and_in_the_file(askagain, checked, tmp_path):
    page = checked(MIXED)
    page.fill("#search", "voss")
    assert "<script>" in opened(listed(page)).locator(".reply").first.text_content()
    assert page.title() == "log.jsonl, checked"
    page.click("#start")
    page.keyboard.type("rwrw")
    page.get_by_text("All are labelled").wait_for()
    path, _ = save_labels(page, tmp_path)
    lines = path.read_text("utf-8-sig").splitlines()
    assert ";" not in "".join(lines) and len(lines) == 5
    assert not [cell for row in csv.reader(lines) for cell in row if cell[0] in "=+-@"]
    assert "Fitted on 4" in askagain(f"fit log.jsonl --labels {path.name} --fdr 0.2")


def test_what_the_model_answered_can_be_labelled_and_fitted_on(askagain, checked, server, tmp_path):
    questions = [{"question": f"Who keeps lighthouse number {n}?"} for n in range(6)]
    page = checked(questions, f"--model tiny:1b --server {server.url}")
    page.click("#start")
    page.keyboard.type("rwrw")
    calls, (_, [command]) = server.n_chats, save_labels(page, tmp_path)
    assert shlex.split(command)[2] == "page.checked.jsonl"
    assert "Fitted on 4 labelled answers" in askagain(command.removeprefix("askagain"))
    assert server.n_chats == calls


def test_a_very_long_log_keeps_its_lowest_scores_and_its_sample(checked, monkeypatch):
    monkeypatch.setattr(review_page, "_MOST_LISTED", 2)
    monkeypatch.setattr(review_page, "_LONGEST_SAMPLE", 3)
    page = checked(logged(40))
    assert 3 <= len(texts(page, ".item")) <= 5 and texts(page, ".item-score")[:2] == ["0.00"] * 2
    page.click("#start")
    page.keyboard.type("rrrr")
    assert counts(page).startswith("3 labelled") and "The page holds" in texts(page, ".remarks")[0]


def test_a_studys_corrections_are_made_in_its_report(visit, server, tmp_path):
    task = {"name": "jeopardy", "subjects": "quiz.csv", "direct": None}
    study = Study(tmp_path / "study", server, tasks=[task], analysis_seed=7)
    study.write_quiz(45)
    study.run()
    page, calls = visit(study.results / "report.html", PHONE), server.n_chats
    page.tap("#start")
    label_sample(page, 15, lambda *_: False, by_touch=True)
    page.reload()
    page.get_by_text("Number 16", exact=True).wait_for()
    label_sample(page, 15, lambda *_: True)
    page.tap("#leave")
    page.select_option("#your-label", "none")
    listed(page).locator(".item summary").first.focus()
    page.keyboard.type("wj" * 15)
    _, [command] = save_labels(page, study.folder)
    key, _, file = page.inner_text(".setting").partition(": ")
    study.configure(tasks=[task | {key: file}])
    study.run(*shlex.split(command)[1:])

    [rate] = study.table("tiny-1b/jeopardy/rate").itertuples()
    assert (rate.n_checked, rate.n_hallucinated, server.n_chats) == (30, 30, calls)
    page.evaluate("localStorage.clear()")
    page.reload()
    assert counts(listed(page)) == "30 labelled at random, 15 while browsing"
