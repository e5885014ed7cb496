from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from logged import logged, passages, read, write
from scripted_server import right_answer

from askagain.checking.scorer import refuse_if_unscorable
from askagain.errors import UserError
from askagain.inputs.logs import read_log

ROWS = [
    {"id": 1, "q": "Capital of Peru?", "answer": "Lima", "samples": ["Lima"] * 3, "score": -0.5},
    {"id": 2, "q": "Sum?", "answer": "=1+1", "samples": ["Seven"] * 3, "meta": {"run": [1.5]}},
    {"id": 3, "q": "Who?", "answer": "I don't know.", "samples": ["Ada"] * 3, "score": None},
]


def test_the_least_trustworthy_come_first_and_the_users_columns_stay(askagain):
    write(ROWS)
    said = askagain("check log.jsonl --column question=q --output checked.jsonl")
    checked = read()
    assert [row["askagain_score"] for row in checked] == [None, 0, 1]
    for row, given in zip(checked, reversed(ROWS), strict=True):
        assert {key: row[key] for key in given} == given
    assert said.index("Sum?") < said.index("Peru")
    assert "Lima\n  score 1.00: 3 of 3 samples agree" in said
    assert "No score for 1: It is a refusal." in said


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "parquet", "xlsx"])
def test_what_is_written_is_a_log_too(askagain, suffix):
    write(ROWS)
    askagain(f"check log.jsonl --column question=q --output out.{suffix}")
    entries = list(read_log(f"out.{suffix}"))
    assert [(str(e.values["id"]), e.case.samples[0]) for e in entries] == [
        ("3", "Ada"),
        ("2", "Seven"),
        ("1", "Lima"),
    ]
    assert float(entries[2].values["score"]) == -0.5


def test_no_cell_becomes_a_formula_and_no_number_becomes_text(askagain):
    pd.DataFrame(ROWS).to_csv("log.csv", index=False)
    askagain("check log.csv")
    askagain("check log.csv --output out.xlsx")
    table = pd.read_csv("checked.csv")
    assert (table["answer"][1], table["score"][2]) == ("'=1+1", -0.5)
    cell = openpyxl.load_workbook("out.xlsx").active["C3"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_a_fitted_filter_adds_verdicts_and_one_odd_row_stops_no_others(askagain):
    write(logged(150), "labelled.jsonl")
    assert "* 0.2" in askagain("fit labelled.jsonl --fdr 0.2")
    write([*logged(20, seed=1), {"question": "Who?", "answer": "Ada", "samples": ["Ada"] * 4}])
    said = askagain("check log.jsonl --filter filter.json --output checked.jsonl")
    checked = read()
    [odd] = [row for row in checked if row["probability"] is None]
    assert (odd["score"], odd["keep"]) == (1, False)
    assert "5 samples each, not 4" in odd["note"]
    assert f"keeps {sum(row['keep'] for row in checked)}, for an FDR of at most 0.2" in said


def test_long_answers_are_checked_by_sentence(askagain, tmp_path):
    write(
        [{"answer": "She lived in Oslo. She died in 1876.", "samples": ["She lived in Oslo."] * 3}]
    )
    assert "[[She died in 1876.]]" in askagain("check log.jsonl --output checked.jsonl")
    first, second = read()[0]["sentence_checks"]
    assert first["score"] > second["score"]


def test_documents_under_an_unknown_header_are_asked_for():
    rows = list(read_log([{"question": "When?", "answer": "1876", "chunks": "In 1867."}]))
    with pytest.raises(UserError, match="add a `context` column"):
        refuse_if_unscorable(rows, "log")


def test_a_withdrawn_promise_is_not_made_by_the_command(askagain):
    write(passages(10, n_sentences=12))
    assert "not promised" in askagain("fit log.jsonl --fdr 0.2")
    assert "with no promise" in askagain("check log.jsonl --filter filter.json")


def test_the_model_is_asked_only_for_what_is_missing(askagain, server):
    rows = logged(4, n_samples=3)
    rows[1]["samples"], rows[2]["samples"] = rows[1]["samples"][:1], []
    write(rows)
    askagain(f"check log.jsonl --model tiny:1b --server {server.url} --output checked.jsonl")
    assert server.n_chats == 2 + 3
    for row in read():
        assert row["askagain_samples"][: len(row["samples"])] == row["samples"]
        assert len(row["askagain_samples"]) == 3


def test_a_run_that_failed_resumes_and_its_output_can_be_fitted_on(askagain, server):
    def script(prompt, seed):
        return "Lima" if "0?" in prompt[-1] else f"Town {seed}"

    def fail_from_the_tenth(handler, body):
        if server.n_chats >= 10:
            handler.send({"error": "no"}, 400)
            return True
        return False

    write({"question": f"Capital {n}?", "gold": "Lima"} for n in range(6))
    server.script, server.fault = script, fail_from_the_tenth
    command = f"check log.jsonl --model tiny:1b --server {server.url} --support-only"
    with pytest.raises(SystemExit):
        askagain(command)
    server.fault, before = None, server.n_chats
    askagain(command)
    assert 0 < server.n_chats - before < 6 * 4 - 5
    assert list(pd.read_csv("checked.csv")["answer"])[-1] == "Lima"
    assert "6 labelled answers, 17% of them right" in askagain("fit checked.csv --fdr 0.2")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("check log.jsonl --output log.jsonl", "is an input"),
        ("check log.jsonl --output out.txt", "end the name"),
        ("check absent.csv", "no such file"),
        ("check log.jsonl --samples 9", "5 samples each, not 9"),
        ("check bare.jsonl", "holds no answers. Have a model give them with `askagain check"),
        ("check log.jsonl --filter log.jsonl", "not a saved filter"),
        ("check log.jsonl --filter three.json", "Add --samples 3"),
        ("check passages.jsonl --filter three.json", "fitted on the score `support`"),
        ("fit log.jsonl --fdr 10", "between 0 and 1"),
    ],
)
def test_a_mistake_gets_one_line_and_no_file(askagain, tmp_path, words, said):
    write(logged(4))
    write([{"question": "Who?"}], "bare.jsonl")
    write(passages(2), "passages.jsonl")
    askagain("fit log.jsonl --fdr 0.1 --samples 3 --output three.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=said):
        askagain(words)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_logs_probabilities_count_unless_its_answers_are_wordy(askagain):
    short = {"question": "Capital of Peru?", "answer": "Lima", "logprobs": [-0.5, -0.5]}
    wordy = short | {"answer": "As far as I know, the capital of Peru is the city of Lima."}
    samples = {"samples": ["Lima"] * 3}
    for row, name, expected in (
        (short, "logprob", 0.368),
        (short | samples, "support+logprob", 0.684),
    ):
        write([row, row, row | {"answer": "I don't know."}])
        assert f"`{name}`" in askagain("check log.jsonl --output checked.jsonl")
        assert [row["score"] for row in read()] == [None, *[pytest.approx(expected, abs=1e-3)] * 2]
    write([wordy | samples])
    assert "`support`" in askagain("check log.jsonl")


def test_what_the_model_answered_gives_a_filter_for_its_next_answers(askagain, server):
    write(
        {"question": f"Clue number {n}", "gold": right_answer(f"Clue number {n}")} for n in range(8)
    )
    asking = f"check log.jsonl --model tiny:1b --server {server.url}"
    askagain(asking)
    assert "`support+logprob+p_true` on 3 samples" in askagain("fit checked.csv --fdr 0.5")
    calls = server.n_chats
    askagain(f"{asking} --filter filter.json --output checked.jsonl")
    assert read()[0]["probability"] < read()[-1]["probability"]
    assert server.n_chats == calls


def test_answers_that_the_model_filled_in_are_read_back_as_answers(askagain, server):
    Path("log.csv").write_text("question,response\nWho?,Cher\nWhere?,\n")
    server.script = lambda prompt, seed: "Lima"
    askagain(f"check log.csv --model tiny:1b --server {server.url}")
    entries = {row.case.question: (row.case.answer, row.gold) for row in read_log("checked.csv")}
    assert entries == {"Who?": ("Cher", ()), "Where?": ("Lima", ())}


def test_a_workbook_keeps_long_ids_and_dates(askagain):
    when = pd.Timestamp("2020-01-02")
    pd.DataFrame(logged(1)).assign(id=2**60 + 1, when=when).to_parquet("log.parquet")
    askagain("check log.parquet --output checked.xlsx")
    row = dict(zip(*openpyxl.load_workbook("checked.xlsx").active.values, strict=True))
    assert (row["id"], row["when"]) == (str(2**60 + 1), when)


def test_the_reason_of_a_long_answer_counts_its_doubtful_sentences(askagain):
    text = "Mira Voss was a Dutch painter. She was born in {}."
    write([{"question": "Who?", "answer": text.format(1999), "samples": [text.format(1881)] * 3}])
    askagain("check log.jsonl --output checked.jsonl")
    assert read()[0]["reason"].endswith("doubtful sentences: 1 of 2")


def test_the_filter_command_does_not_write_over_its_input(askagain):
    write(logged(3))
    with pytest.raises(SystemExit, match="is an input"):
        askagain("filter filter.json log.jsonl --output log.jsonl")
    with pytest.raises(SystemExit, match="writes CSV"):
        askagain("filter filter.json log.jsonl --output kept.parquet")


@pytest.mark.parametrize("options", ["", "--filter filter.json"])
def test_a_row_without_a_context_is_told_so_where_only_contexts_count(askagain, options):
    rows = [
        {
            "question": "When?",
            "context": f"She died in {1800 + n}.",
            "answer": f"In {1800 + n % 5}.",
        }
        for n in range(10)
    ]
    write(row | {"correct": n < 5} for n, row in enumerate(rows))
    askagain("fit log.jsonl --fdr 0.2")
    write([*rows, {"question": "When?", "answer": "In 1800."}])
    said = askagain(f"check log.jsonl --output checked.jsonl {options}")
    assert read()[0]["reason"] == "It has no context, which the score is made of."
    assert "no samples" not in said + read()[0]["note"]


def test_a_rejected_answer_is_marked_in_the_terminal_and_a_shared_note_is_said_once(askagain):
    write(logged(20, n_samples=2))
    askagain("fit log.jsonl --fdr 0.01")
    said = askagain("check log.jsonl --filter filter.json --show 20")
    assert "20 of 20 answers are rejected by the filter." in said
    assert (said.count("[["), said.count("fewer than 3 samples")) == (20, 1)
