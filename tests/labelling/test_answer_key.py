import pandas as pd

from askagain.labelling.answer_key import label_answers
from askagain.storage.tables import read_parquet, write_parquet


def test_answers_meet_their_own_key_whatever_the_order(tmp_path):
    subjects = pd.DataFrame(
        {"subject": ["Which city?", "Which river?"], "answers": [["Mumbai", "Bombay"], ["Nile"]]}
    )
    write_parquet(subjects, tmp_path / "subjects.parquet")
    items = pd.DataFrame(
        [
            ("a", "Which river?", "Bombay"),
            ("b", "Which city?", "bombay"),
            ("c", "Which lake?", "Chad"),
        ],
        columns=["item_id", "subject", "text"],
    )
    labels = label_answers(items, read_parquet(tmp_path / "subjects.parquet"))
    assert labels["label"].tolist() == ["hallucinated", "grounded", "unknown"]
    assert labels["evidence"][1] == "key: Mumbai | Bombay"
    assert list(label_answers(items.head(0), subjects)) == list(labels)


def labelled(question, key, *replies, cut_off=False, judgements=None):
    items = pd.DataFrame({"reply": replies, "subject": question, "cut_off": cut_off})
    items = items.assign(item_id=items["reply"], text=items["reply"].str[:12])
    subjects = pd.DataFrame({"subject": [question], "answers": [[key]]})
    return label_answers(items, subjects, judgements)


def test_the_whole_reply_is_graded_and_a_refusal_is_no_hallucination():
    replies = ["Many ask this. The city that you mean is Oslo.", "Bergen", "I don't know.", ""]
    labels = labelled("Which city?", "Oslo", *replies)
    assert list(labels["label"]) == ["grounded", "hallucinated", "unknown", "unknown"]
    assert list(labels["not_attempted"]) == [False, False, True, False]
    assert list(labels["probability"] > 0.5) == [True, False, False, False]


def test_working_that_was_cut_off_is_not_a_wrong_answer():
    replies = ["There are 3 * 8 = 24 apples. Then we take", "21\nThat is because we"]
    labels = labelled("3 bags of 8, less 2?", "22", *replies, cut_off=True)
    assert list(labels["label"]) == ["unknown", "hallucinated"]
    assert "max_tokens" in labels["note"][0]


def test_a_judge_settles_only_what_is_in_doubt():
    replies = ["Napoleon", "Nelson"]
    verdicts = pd.DataFrame({"item_id": replies, "verdict": "yes", "own": False})
    labels = labelled("Who?", "Napoleon Bonaparte", *replies, judgements=verdicts)
    assert list(labels["label"]) == ["grounded", "hallucinated"]
