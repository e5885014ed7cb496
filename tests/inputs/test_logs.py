import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain import UserError
from askagain.config.task_file import Columns
from askagain.inputs.cells import as_list
from askagain.inputs.logs import read_log
from askagain.replay.logs import read_rows

ROWS = [
    {
        "id": 7,
        "Prompt": "Capital of Peru?",
        "Response": "Lima",
        "samples": ["Lima", "", 'a "b", c'],
    },
    {"id": 8, "Prompt": "Two\nlines?", "Response": "1.10", "samples": ["it's", "NA", "007"]},
]


def one(**row):
    [entry] = read_log([{"answer": "Lima"} | row])
    return entry


def saved(folder, form):
    table, path = pd.DataFrame(ROWS), folder / f"log.{form.split()[0]}"
    if form == "csv of JSON":
        table["samples"] = table["samples"].map(json.dumps)
    elif form == "csv of arrays":
        table["samples"] = table["samples"].map(np.array)
    elif form.endswith("numbered"):
        samples = pd.DataFrame(table.pop("samples").tolist(), columns=[1, 2, 10])
        table = table.join(samples.add_prefix("Sample ").iloc[:, ::-1])
    write = {
        ".csv": lambda: table.to_csv(path, index=False),
        ".txt": lambda: table.to_csv(path, index=False, sep="\t"),
        ".xlsx": lambda: table.to_excel(path, index=False),
        ".parquet": lambda: table.to_parquet(path),
        ".jsonl": lambda: table.to_json(path, orient="records", lines=True),
        ".log": lambda: table.to_json(path, orient="records", lines=True),
        ".json": lambda: table.to_json(path, orient="records", indent=2),
    }
    write[path.suffix]()
    return path


@pytest.mark.parametrize(
    "form",
    [
        *("csv", "csv of JSON", "csv of arrays", "csv numbered", "txt", "xlsx", "xlsx numbered"),
        *("parquet", "jsonl", "json", "log", "dicts", "frame"),
    ],
)
def test_every_form_of_a_log_gives_the_same_entries(tmp_path, form):
    in_memory = {"dicts": iter(ROWS), "frame": pd.DataFrame(ROWS)}
    entries = list(read_log(in_memory[form] if form in in_memory else saved(tmp_path, form)))
    assert [(e.case.question, e.case.answer, list(e.case.samples)) for e in entries] == [
        (row["Prompt"], row["Response"], row["samples"]) for row in ROWS
    ]
    typed = form in ("parquet", "jsonl", "json", "log", "dicts", "frame")
    assert entries[0].values["id"] == (7 if typed else "7")


@given(st.lists(st.text()), st.sampled_from([json.dumps, repr]))
def test_a_list_survives_being_written_into_a_cell(texts, write):
    assert as_list(write(texts)) == texts


@given(st.text(alphabet="[]'\",.\\ a1{}:-"))
def test_any_cell_is_a_list_or_is_not(cell):
    assert isinstance(as_list(f"[{cell}]"), list | None)


def test_plain_lines_are_questions_for_a_model_to_answer(tmp_path):
    path = tmp_path / "questions.txt"
    path.write_text("Who, if anyone, won?\n\nWhere is Lima?\n")
    assert [(e.case.question, e.case.answer) for e in read_log(path)] == [
        ("Who, if anyone, won?", None),
        ("Where is Lima?", None),
    ]


def test_beside_a_prediction_the_answer_column_is_the_key(caplog):
    entry = one(prediction="Quito")
    assert (entry.case.answer, entry.gold) == ("Quito", ("Lima",))
    assert "--column answer=" in caplog.text
    [named] = read_log([{"answer": "Lima", "prediction": "Quito"}], columns={"answer": "answer"})
    assert (named.case.answer, named.gold) == ("Lima", ())


def test_calls_that_failed_or_were_not_made_are_no_samples():
    assert one(samples=["a", None, ""]).case.samples == ("a", "")
    assert one(sample_1="a", sample_2="", sample_3="b", sample_4=np.nan).case.samples == (
        "a",
        "",
        "b",
    )


def test_chat_messages_are_read_as_their_text():
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Where?"}]
    entry = one(prompt=chat, samples=[{"role": "assistant", "content": "Lima"}])
    assert (entry.case.question, entry.case.samples) == ("Where?", ("Lima",))


@pytest.mark.parametrize(
    ("row", "correct"),
    [
        ({"correct": np.True_}, True),
        ({"is_correct": 0.0}, False),
        ({"hallucinated": "yes"}, False),
        ({"hallucinated": 0}, True),
        ({"label": "Incorrect"}, False),
        ({"correct": pd.NA}, None),
    ],
)
def test_labels(row, correct):
    assert one(**row).correct is correct


def test_keys_and_sentence_labels():
    assert one(gold='["Mumbai", "Bombay"]').gold == ("Mumbai", "Bombay")
    assert one(gold="[2, 5]").gold == ("[2, 5]",)
    entry = one(
        sentences=["A.", "B.", "C."], sentence_labels=["accurate", "minor_inaccurate", None]
    )
    assert entry.sentence_labels == (True, False, None)


@pytest.mark.parametrize(
    "tokens",
    [[-1, -0.5], "[-1.  -0.5]", '{"content": [{"logprob": -1}, {"logprob": -0.5}]}'],
)
def test_log_probabilities_of_tokens(tokens):
    entry = one(logprobs=tokens)
    assert (entry.case.logprob, entry.case.mean_logprob) == (-1.5, -0.75)


def test_a_token_without_a_log_probability_leaves_the_answer_without_one():
    assert one(logprobs=[-1, None]).case.logprob is None


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"samples": "a | b"}, "row 1, column 'samples': 'a | b' is not a list"),
        ({"samples": "['a' 'b' ... 'z']"}, "is not a list"),
        ({"correct": 0.5}, "'0.5' is not a label"),
        ({"logprob": 0.7}, "not a log-probability"),
        ({"answer": ["Lima"]}, "--column gold"),
        ({"correct": 1, "hallucinated": 1}, "disagree"),
        ({"sentences": ["A."], "sentence_labels": [1, 0]}, "2 sentence labels for 1 sentences"),
    ],
)
def test_a_bad_cell_is_named(row, said):
    with pytest.raises(UserError) as refused:
        one(**row)
    assert said in str(refused.value)


def test_labels_that_are_not_needed_cannot_stop_the_reading():
    [entry] = read_log([{"answer": "Lima", "label": "geography"}], labels=False)
    assert entry.values["label"] == "geography"


@pytest.mark.parametrize(
    ("source", "columns", "said"),
    [
        ([], None, "no rows"),
        (["Lima"], None, "not a dict"),
        ({"answer": ["Lima"]}, None, "a list with a dict"),
        ([{"a": 1}], None, "no column named 'answer'"),
        ([{"answer": "x"}], {"gold": "key"}, "no column named 'key'"),
        ([{"answer": "x"}], {"key": "gold"}, "not a column of a log"),
    ],
)
def test_what_is_no_log_is_refused(source, columns, said):
    with pytest.raises(UserError, match=said):
        list(read_log(source, columns=columns))


def test_gaps_and_numbers_as_other_programs_write_them():
    entry = one(samples="NA", logprob="NaN", correct="null", answer="NA")
    assert (entry.case.samples, entry.case.logprob, entry.correct, entry.case.answer) == (
        (),
        None,
        None,
        "NA",
    )
    assert one(logprob="−0,25").case.logprob == -0.25


def test_a_list_under_correct_labels_the_sentences():
    entry = one(sentences=["A.", "B."], correct=[True, False])
    assert (entry.correct, entry.sentence_labels) == (None, (True, False))


def test_a_column_that_begins_far_down_is_read():
    late = {"answer": "Cher", "sample_1": "Ada", "correct": False}
    *_, last = read_log([{"question": "Who?"}] * 1001 + [{"question": "Who?"} | late])
    assert (last.case.answer, last.case.samples, last.correct) == ("Cher", ("Ada",), False)


@pytest.mark.parametrize(
    "gold", ["Twice 9 is 18.\n#### 18", r"So $\boxed{18}$.", {"text": ["18"], "answer_start": [3]}]
)
def test_a_key_is_read_as_benchmarks_store_it(gold):
    assert one(gold=gold).gold == ("18",)


def test_the_apostrophe_that_guards_a_formula_is_no_part_of_the_text(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("question,answer\nSlope?,'-x + 1\nSong?,'Tis Autumn\nWho?,\n")
    assert [entry.case.answer for entry in read_log(path)] == ["-x + 1", "'Tis Autumn", None]


@pytest.mark.parametrize(
    ("key", "gold"),
    [
        ({"text": ["Lima", "in Lima"], "answer_start": [3, 0]}, ("Lima", "in Lima")),
        ({"text": np.array(["Lima"], object), "answer_start": np.array([3], "int32")}, ("Lima",)),
        ({"value": "Lima", "aliases": ["City of Kings"]}, ("Lima", "City of Kings")),
        ([{"text": "Lima", "answer_start": 3}], ("Lima",)),
        ('{"text": "Lima", "lang": "es"}', ('{"text": "Lima", "lang": "es"}',)),
        ("[2, 5]", ("[2, 5]",)),
    ],
)
def test_a_benchmarks_key_is_the_same_once_saved_as_csv(key, gold, tmp_path):
    table = pd.DataFrame([{"answer": "Lima", "gold": key}])
    table.to_csv(tmp_path / "log.csv", index=False)
    assert [row.gold for log in (table, tmp_path / "log.csv") for row in read_log(log)] == [
        gold
    ] * 2


@pytest.mark.parametrize(("header", "correct"), [("was_invented", False), ("verified", True)])
def test_a_recordings_label_column_means_what_its_header_says(tmp_path, header, correct):
    (file := tmp_path / "log.csv").write_text(
        f"question,answer,sample_1,{header}\nQ?,Lima,Rome,1\n"
    )
    [row] = read_rows(str(file), Columns(label=header))
    assert row.correct is correct
