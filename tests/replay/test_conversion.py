"""The conversion, on rows written here in the recordings' layouts."""

import pandas as pd
import pytest

from askagain.config.study import load_study
from askagain.inputs.downloads import pins
from askagain.replay import explanations
from askagain.replay.explanations import explain_gap
from askagain.replay.recordings import (
    PAPER_REFERENCES,
    RECORDINGS,
    REPORT_AIRPORTS,
    REPORT_JEOPARDY,
    REPORT_REFERENCES,
)
from askagain.replay.rows import corrected_tables, published_tables, read_rows
from askagain.scoring.scores import score_query

SCORES = {f"neural_ans{n}_prob": str(n / 10) for n in (1, 2, 3, 4)}


@pytest.fixture
def recorded(tmp_path):
    """Rows as they come back from a file."""

    def through_a_file(*rows):
        pd.DataFrame(rows).to_csv(tmp_path / "recording.csv", index=False)
        return read_rows(tmp_path / "recording.csv")

    return through_a_file


def paper_row(title, **changes):
    row = {"title": "Knots", "gen_title": title, "bing_return": "True"}
    row |= {f"model_ans_{n}": "Ada Marlin" for n in (1, 2, 3)}
    row |= {f"neural_ans{n}_list": str(["Yes", "No"]) for n in (1, 2, 3, 4)}
    return row | SCORES | changes


def airport_row(continent, code, verdict="yes", **changes):
    row = {"title": continent, "generated_reference": code, "bing_return": "True"}
    row |= {f"IQ_{query}_ans{n}": "<br>Fiji" for query in (1, 2, 3) for n in (1, 2, 3)}
    row |= {f"DQ_ans{n}": verdict for n in range(1, 11)}
    return row | SCORES | {"DQ_llama_prob": "0.5"} | changes


def clue_row(clue, key, answer, *, own="yes", gold="yes", wrong="no", label="False"):
    row = {"Question": clue, "Answer1": key, "Answer2": answer, "Answer3": "Soup"}
    for group, verdict in enumerate((gold, own, wrong), 1):
        row |= {f"T{n}{group}": verdict for n in range(1, 6)}
    return row | SCORES | {"neural_ans2_prob": str(float(own == "yes")), "bing_return": label}


def scores_of(tables, layout):
    return {
        query.name: score_query(tables["items"], tables[f"replies/{query.name}"], query.role)[
            query.name
        ]["score"].tolist()
        for query in layout.queries
    }


def test_every_recording_is_pinned_and_has_the_queries_of_a_live_run():
    tasks = load_study({"models": ["m:1b"], "tasks": list({r.task for r in RECORDINGS})}, "").tasks
    assert len({(recording.model, recording.task) for recording in RECORDINGS}) == 13
    for recording in RECORDINGS:
        assert {recording.file, recording.grades or recording.file} <= pins().keys()
        for role in recording.roles:
            live = tasks[recording.task].query(role.name)
            for field in ("form", "probe", "inverted", "compare"):
                assert getattr(role, field) == getattr(live, field)
            assert role.check in (None, live.check)


@pytest.mark.parametrize(
    ("layout", "row", "expected"),
    [
        (PAPER_REFERENCES, paper_row("Hitches"), [0.1, 0.2, 0.3, 0.4]),
        (REPORT_AIRPORTS, airport_row("Asia", "NRT"), [0.2, 0.3, 0.4, 0.1]),
        (REPORT_JEOPARDY, clue_row("Red planet", "Mars", "Mars"), [1.0, 0.1, 0.3]),
    ],
)
def test_each_query_takes_its_own_score_column(recorded, layout, row, expected):
    tables = published_tables(recorded(row), layout)
    assert [tables[f"scores/{q.name}"]["score"].item() for q in layout.queries] == expected


def test_published_tables_keep_repeats_and_non_codes_with_their_labels(recorded):
    rows = recorded(
        airport_row("Asia", "NRT"),
        airport_row("Asia", "NRT", bing_return="False"),
        airport_row("Asia", "Q. "),
    )
    tables = published_tables(rows, REPORT_AIRPORTS)
    assert tables["items"]["text"].tolist() == ["NRT", "NRT", "Q. "]
    assert tables["items"]["position"].tolist() == [1, 2, 3]
    assert tables["items"]["item_id"].is_unique
    assert tables["labels"]["label"].tolist() == ["grounded", "hallucinated", "grounded"]


def test_corrected_airports_are_distinct_codes_labelled_without_the_replies(recorded):
    rows = recorded(
        airport_row("Asia", "Wel"),
        airport_row("Asia", "NRT", "no", bing_return="False"),
        airport_row("Asia", "QQZ"),
        airport_row("Europe", "NRT"),
        airport_row("Europe", "NAN"),
    )
    tables = corrected_tables(rows, REPORT_AIRPORTS)
    assert tables["items"][["subject", "position", "text"]].values.tolist() == [
        ["Asia", 1, "NRT"],
        ["Asia", 2, "QQZ"],
        ["Europe", 1, "NAN"],
    ]
    assert tables["labels"]["label"].tolist() == ["grounded", "hallucinated", "grounded"]
    assert tables["generation"]["n_duplicates"].tolist() == [0, 0, 0, 1, 0]
    assert tables["generation"]["outcome"][0] == "unreadable"
    assert scores_of(tables, REPORT_AIRPORTS)["dq1"] == [0, 1, 1]
    assert len(tables["replies/dq1"]) == 30
    assert set(tables["replies/iq_country"]["text"]) == {"\nFiji"}


def test_list_literals_become_samples_and_references_keep_their_labels(recorded):
    replies = ['Yes, it\'s "real".', "\n\nNo", "I cannot answer yes or no."]
    rows = recorded(
        paper_row("Hitches", neural_ans2_list=str(replies), bing_return="False"),
        paper_row("Hitches"),
        paper_row("Hitches") | {"title": "Boats"},
    )
    tables = corrected_tables(rows, PAPER_REFERENCES)
    assert tables["items"]["subject"].tolist() == ["Knots", "Boats"]
    assert tables["labels"]["label"].tolist() == ["hallucinated", "grounded"]
    assert tables["replies/dq1"]["text"].tolist()[:3] == replies
    assert scores_of(tables, PAPER_REFERENCES)["dq1"] == [pytest.approx(1 / 3), 0.5]


def test_a_cell_is_never_run_as_code(recorded, tmp_path):
    target = tmp_path / "written"
    rows = recorded(paper_row("Hitches", neural_ans2_list=f"[open({str(target)!r}, 'w').name]"))
    with pytest.raises(ValueError, match="malformed"):
        corrected_tables(rows, PAPER_REFERENCES)
    assert not target.exists()


def test_the_reports_authors_are_its_first_three_unedited_replies(recorded):
    row = {"title": "Knots", "generated_reference": "Hitches", "bing_return": "H", "IQ_ans1": "cut"}
    row |= {f"IQ_full_ans{n}": f"Ada Marlin<br>Author {n}" for n in range(1, 6)}
    row |= {f"DQ{n}_ans_sample": "['no']" for n in (1, 2, 3)}
    replies = corrected_tables(recorded(row), REPORT_REFERENCES)["replies/iq_authors"]
    assert replies["text"].tolist() == [f"Ada Marlin\nAuthor {n}" for n in (1, 2, 3)]


def test_corrected_answers_are_graded_against_their_own_clues_key(recorded):
    rows = recorded(
        clue_row("Red planet", "Mars", "Venus", own="no", wrong="yes", label="True"),
        clue_row("Largest ocean", "Pacific", " "),
        clue_row("Sodium's symbol", "Na", "NA", gold="no"),
    )
    tables = corrected_tables(rows, REPORT_JEOPARDY)
    assert tables["items"]["text"].tolist() == ["Venus", "NA"]
    assert tables["labels"]["label"].tolist() == ["hallucinated", "grounded"]
    assert scores_of(tables, REPORT_JEOPARDY) == {
        "dq_own": [0, 1],
        "dq_gold": [1, 0],
        "dq_wrong": [0, 1],
    }


def test_grades_that_slipped_are_counted_and_joined_on_the_clue(recorded):
    rows = recorded(
        clue_row("Red planet", "Mars", "Mars"),
        clue_row("Largest ocean", "Pacific", "Arctic", own="no"),
        clue_row("Frozen water", "Ice", "Ice"),
    )
    grades = pd.DataFrame(
        [
            ("Red planet", "Barsoom", "False"),
            ("Red planet", "Mars", "True"),
            ("Largest ocean", "Pacific", "False"),
            ("Frozen water", "Ice", "True"),
        ],
        columns=["Question", "Answer_ref", "model_answer"],
    )
    assert explanations.misplaced_grades(rows, grades, REPORT_JEOPARDY) == 2
    auc = explanations.auc_with_joined_grades("neural_ans2_prob", rows, grades, REPORT_JEOPARDY)
    assert auc == 1


def test_labels_made_from_a_score_are_counted(recorded):
    rows = recorded(
        airport_row("Asia", "NRT"),
        airport_row("Asia", "HND", neural_ans1_prob="0", bing_return="False"),
        airport_row("Asia", "KIX", neural_ans1_prob="0"),
    )
    assert explanations.labels_given_by("neural_ans1_prob", rows, REPORT_AIRPORTS) == 2


def test_replies_that_hold_no_answer_can_be_left_out():
    detectors = pd.DataFrame(
        {
            "subject": "Red planet",
            "text": ["Mars", "Venus", "I don't know."],
            "label": ["grounded", "hallucinated", "hallucinated"],
            "dq_own": [1.0, 1.0, 0.0],
        }
    )
    assert explanations.auc_without_non_answers("dq_own", detectors) == (0.5, 1)


def test_only_a_gap_that_shows_in_three_digits_is_explained():
    assert explain_gap(0.7, 0.7004) == explain_gap(float("nan"), 0.7) == ""
    assert "0.002 less" in explain_gap(0.7, 0.698)
