import json

import pandas as pd
import pytest

from askagain.config.tasks import Inputs
from askagain.errors import UserError
from askagain.inputs.sources import load_subjects

SHOWN = [
    ["Which one hoots? A) Owl B) Lark C) Wren", ["A) Owl"]],
    ["Which one swims? A) Hen B) Jay C) Duck", ["C) Duck"]],
]
QUESTIONS = ["Which one hoots?", "Which one swims?"]
CHOICES = [["Owl", "Lark", "Wren"], ["Hen", "Jay", "Duck"]]


def read(path, columns=None, **options):
    table = load_subjects(Inputs(source=str(path), quiz=True, columns=columns or {}, **options))
    return table.to_numpy().tolist()


def saved(folder, name="quiz.jsonl", question=QUESTIONS, **columns):
    table, path = pd.DataFrame({"question": question, **columns}), folder / name
    if path.suffix == ".csv":
        table.to_csv(path, index=False)
    elif path.suffix == ".parquet":
        table.to_parquet(path)
    else:
        table.to_json(path, orient="records", lines=path.suffix == ".jsonl")
    return path


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl", "q.json", "q.parquet"])
@pytest.mark.parametrize(
    "keys", [[0, 2], [1, 3], ["A", "c"], ["(A)", "C."], ["owl", "Duck"], ["A) Owl", "Duck"]]
)
def test_a_key_is_a_letter_an_index_or_the_text(tmp_path, name, keys):
    assert read(saved(tmp_path, name, choices=CHOICES, answer=keys)) == SHOWN


@pytest.mark.parametrize("name", ["q.csv", "q.jsonl"])
@pytest.mark.parametrize(
    "form",
    [
        " | ".join,
        "\n".join,
        lambda texts: "a) {}, b) {}, c) {}".format(*texts),
        lambda texts: [f"{letter}. {text}" for letter, text in zip("ABC", texts, strict=True)],
        lambda texts: dict(zip("ABC", texts, strict=True)),
        lambda texts: {"text": texts, "label": list("ABC")},
        lambda texts: [{"label": a, "text": b} for a, b in zip("ABC", texts, strict=True)],
    ],
)
def test_the_forms_of_a_choices_cell(tmp_path, name, form):
    path = saved(tmp_path, name, options=list(map(form, CHOICES)), answerKey=["A", "C"])
    assert read(path) == SHOWN


@pytest.mark.parametrize(
    "headers", ["A B C", "option_a option_b option_c", "Choice1 Choice2 Choice3"]
)
def test_one_column_for_each_option(tmp_path, headers):
    options = dict(zip(headers.split(), zip(*CHOICES, strict=True), strict=True))
    assert read(saved(tmp_path, "q.csv", **options, answer=["A", "C"])) == SHOWN


def test_a_blank_choice_does_not_move_the_others(tmp_path):
    path = saved(tmp_path, choices=[["Owl", "Lark", ""], ["Hen", None, "Duck"]], answer=[0, 2])
    assert [key for _, [key] in read(path)] == ["A) Owl", "C) Duck"]


def test_an_index_that_could_start_at_0_or_1_gets_a_question(tmp_path):
    path = saved(tmp_path, choices=CHOICES, answer=[1, 2])
    with pytest.raises(UserError, match=r"line 1: .*'Lark' \(`key_is: index_from_0`\) or 'Owl'"):
        read(path)
    assert [key for _, [key] in read(path, key_is="index_from_1")] == ["A) Owl", "B) Jay"]


def test_a_number_that_is_both_an_index_and_a_choice_gets_a_question(tmp_path):
    path = saved(tmp_path, choices=[[2, 0, 1], [1, 2, 5]], answer=[0, 2])
    with pytest.raises(UserError, match="key_is: text"):
        read(path)
    assert [key for _, [key] in read(path, key_is="text")] == ["B) 0", "B) 2"]


@pytest.mark.parametrize("keys", [["A", "D"], [0, 3], ["Owl", "Swan"], ["A", "B) Duck"]])
def test_a_key_that_is_no_choice_is_named(tmp_path, keys):
    with pytest.raises(UserError, match=r"line \d: the key .* is none of its 3 choices"):
        read(saved(tmp_path, choices=CHOICES, answer=keys))


def test_questions_that_need_no_choices_keep_their_text(tmp_path):
    inline = [text for text, _ in SHOWN]
    path = saved(tmp_path, question=inline, choices=CHOICES, answer=["A", "C"])
    assert read(path) == [[inline[0], ["A"]], [inline[1], ["C"]]]
    sums = saved(tmp_path, question=["7+8?", "9+9?"], a=[7, 9], b=[8, 9], answer=[15, 18])
    assert read(sums) == [["7+8?", ["15"]], ["9+9?", ["18"]]]
    hidden = read(saved(tmp_path, choices=CHOICES, answer=["Owl", "Duck"]), show_choices=False)
    assert hidden == [[QUESTIONS[0], ["Owl"]], [QUESTIONS[1], ["Duck"]]]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["Two and two make 4.\n#### 4", "#### 1,000"], [["4"], ["1,000"]]),
        ([r"So $x=\boxed{\frac{1}{2}}$.", "Add them. The answer is 7."], [[r"\frac{1}{2}"], ["7"]]),
        (["[0, 1]", "[[1, 2], [3, 4]]"], [["[0, 1]"], ["[[1, 2], [3, 4]]"]]),
        (["[1972, 1973]", "[1066]"], [["1972", "1973"], ["1066"]]),
        ([[1972, 1973], [1, 2]], [["1972", "1973"], ["1", "2"]]),
        (["AC/DC", "C#"], [["AC/DC"], ["C#"]]),
        ([True, False], [["True"], ["False"]]),
        (["T", "F"], [["true"], ["false"]]),
        ([1, 0], [["1"], ["0"]]),
    ],
)
@pytest.mark.parametrize("name", ["q.json", "q.parquet"])
def test_keys(tmp_path, name, keys, expected):
    assert [key for _, key in read(saved(tmp_path, name, answer=keys))] == expected


def test_1_and_0_answer_closed_questions(tmp_path):
    path = saved(tmp_path, question=["Is it day?", "Can owls swim?"], answer=[1, 0])
    assert [key for _, key in read(path)] == [["yes"], ["no"]]


def test_slashes_part_the_answers_of_evouna(tmp_path):
    rows = [{"question": "When?", "golden_answer": "9/11/September 11/2001/2002", "judge": True}]
    (tmp_path / "q.json").write_text(json.dumps(rows))
    assert read(tmp_path / "q.json") == [["When?", ["9/11", "September 11/2001", "2002"]]]


def test_the_shared_files(shared):
    folder = shared / "cases" / "files"
    assert read(folder / "choice_index.jsonl")[0][1] == ["B) Carbon dioxide"]
    assert [key for _, [key] in read(folder / "worked_keys.jsonl")] == ["19", "120", "35"]
    assert read(folder / "interval_key.csv")[0][1] == ["[2, 5]"]
    assert "Exile" in read(shared / "data" / "evouna" / "TQ.json")[1][1]
