"""Holding an answer against its documents."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from askagain import Filter, UserError, assess
from askagain.evaluation.detectors import combine
from askagain.replay.logs import log_tables
from askagain.scoring.items import score_items
from benchmarks.data import json_lines

PASSAGES = [
    "Boats may be returned within 14 days of hire. Delivery takes two weeks.",
    "Lite costs $8 and Max costs $30. The lease does not cover storm damage.",
    "Orrel was founded by Idris Quill in Ripon. Write to help@orrel.example.",
]
DATA = {"name": "Kessa", "OutdoorSeating": False, "wifi": True, "music": None, "stars": 4.5}
TRUE = "Delivery takes two weeks. Lite costs $8. Orrel was founded in Ripon. Max costs $30."


def found(answer, samples=(), context=PASSAGES):
    return assess("What should I know?", answer, samples, context=context)


@pytest.mark.parametrize(
    "answer",
    [
        "Hi! You can return boats within 14 days.",
        "Based on the given passages, delivery takes 14 days [1].",
        "No, storm damage isn't covered by the lease.",
        "Idris Quill",
        "Yes! Delivery takes two weeks.",
        TRUE,
    ],
)
def test_what_the_documents_say_scores_high(answer):
    result = found(answer)
    assert result.score > 0.8 and not result.notes
    assert str(result.evidence) == "the documents bear it out"


@pytest.mark.parametrize(
    "answer",
    [
        "You can return boats within 60 days.",
        "Lite costs $30 and Max costs $8.",
        "The lease covers storm damage.",
        f"{TRUE} The lease covers storm damage.",
        f"{TRUE} Boats may be returned within 60 days.",
        f"{TRUE} Boats may be returned within 14 weeks of hire.",
        f"{TRUE} Boats may be returned within thirty days of hire.",
    ],
)
def test_one_claim_that_the_documents_contradict_sinks_the_score(answer):
    for result in (found(answer), found(answer, [answer] * 3)):
        assert result.score <= 0.3
        assert str(result.evidence).startswith("the documents say otherwise")


@pytest.mark.parametrize(
    ("answer", "named"),
    [
        ("Orrel was founded by Tamsin Brandt.", "Tamsin, Brandt"),
        ("Boats may be seen at orrel.example/hire.", "orrel.example/hire"),
        ("We wrap gifts for free.", "wrap, gifts, free"),
    ],
)
def test_what_the_documents_lack_is_named(answer, named):
    result = found(answer)
    assert result.score < 0.5 and result.sentences[0].doubtful
    assert f"the documents do not say so ({named})" in str(result.evidence)


def test_the_evidence_of_a_sentence_has_the_nearest_passage():
    result = found(f"Hi! {TRUE} Boats may be returned within 60 days.")
    assert [one.doubtful for one in result.sentences] == [False] * 5 + [True]
    assert result.sentences[0].score is None
    assert str(result.sentences[-1].evidence) == (
        "the documents say otherwise (60); the nearest passage is "
        "“Boats may be returned within 14 days of hire.”"
    )


def test_the_questions_own_words_bear_nothing_out():
    assert assess("Is the cabin heated?", "The cabin is heated.", context=PASSAGES).score < 0.5


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("It has wifi.", True),
        ("It has no outdoor seating.", True),
        ("It has 4.5 stars.", True),
        ("It has outdoor seating.", False),
        ("It has no wifi.", False),
        ("It has 3 stars.", False),
    ],
)
def test_a_context_may_be_data(answer, is_right):
    for context in (DATA, json.dumps(DATA), [DATA]):
        assert found(answer, context=context).sentences[0].doubtful is not is_right


def test_each_field_of_an_answer_is_held_against_the_context():
    result = found('{"lite_price": 8, "max_price": 99, "reasoning": "As I recall", "sure": true}')
    assert {path: field.doubtful for path, field in result.fields.items() if field.score} == {
        "lite_price": False,
        "max_price": True,
    }
    assert result.score <= 0.3


@pytest.mark.parametrize(
    ("answer", "sample", "codes"),
    [
        ("Lite costs $8.", "Lite costs $8.", []),
        ("Lite costs $8.", "Lite costs $9.", ["unsure"]),
        ("Lite costs $9.", "Lite costs $9.", ["ungrounded"]),
        ("Lite costs $9.", "Lite costs $8.", ["ungrounded", "unsure"]),
    ],
)
def test_with_both_signals_the_result_says_which_failed(answer, sample, codes):
    result = found(answer, [sample] * 3)
    assert [note.code for note in result.notes] == codes
    assert (result.score > 0.7, result.method.name) == (not codes, "support+grounding")
    assert ("the model is unsure" in str(result.evidence)) == ("unsure" in codes)


@pytest.mark.parametrize("nothing", [None, "", " ", [], {}, [""], "[]", [{}], float("nan"), pd.NA])
def test_an_empty_context_is_none(nothing):
    assert found("Ripon", context=nothing).score is None
    assert found("Ripon", ["Ripon"], context=nothing).method.name == "support"


PLANS = "The Lite plan costs $8 a month. The Max plan costs $30 a month."
STAFF = "Idris Quill is head of sales. Maren Voss is head of support."
STOCK = [
    {"name": "mug", "price": 8.5, "in_stock": True},
    {"name": "jug", "price": 30, "in_stock": False},
]
TABLE = "<table><tr><td>Lite</td><td>$8</td></tr><tr><td>Max</td><td>$30</td></tr></table>"


@pytest.mark.parametrize(
    ("question", "context", "right", "wrong"),
    [
        ("How much is the Max plan?", PLANS, "It costs $30 a month.", "It costs $8 a month."),
        ("Who is head of support?", STAFF, "Maren Voss", "Idris Quill"),
        ("Who is head of support?", STAFF, "It is Maren Voss.", "Maren Quill"),
        ("Is post tracked?", "Post is tracked. There is no fee.", "Yes.", "No."),
        ("Is post tracked?", "Post is not tracked.", "No.", "Yes."),
        (None, STOCK, "The mug's price is $8.50.", "The jug's price is $8.50."),
        (None, STOCK, "The mug is in stock.", "The jug is in stock."),
        (None, pd.DataFrame(STOCK), "The jug is not in stock.", "The mug is not in stock."),
        (None, TABLE, "Max is $30.", "Max is $8."),
        (None, "plan,price,seats\nMax,30,200", "Max has 200 seats.", "Max has 300 seats."),
        (None, "It melts at 165 °F.", "It melts at 74 °C.", "It melts at 64 °C."),
        (
            "When can I arrive?",
            "Check-in is at 2 pm. Check-out is at 10 am.",
            "Check-in is at 2 pm.",
            "Check-in is at 10 am.",
        ),
        (
            "Can I swap items?",
            "You can swap items within 14 days.",
            "You can swap items within 14 days. So the answer is yes.",
            "You can swap items within 60 days. So the answer is yes.",
        ),
        (None, "Lite costs $8 a month.", "**Monthly Price:** $8", "**Monthly Price:** $9"),
        (None, "We close at 17:00.", "We close at 5 pm.", "We close at 5 am."),
        (None, "Sales were $1,200,000.", "Sales were $1.2 million.", "Sales were $1.3 million."),
        (None, "Run pip install quills.", "Run pip install quills.", "Run pip install quill."),
        (None, "Maria Voss built it.", "Maria Voss built it.", "Anna Voss built it."),
        (None, PLANS, "## Summary\nLite costs $8 a month.", "## Summary\nLite costs $9 a month."),
        ("Extract it.", "Total $1,249.50.", '{"total": 1249.5}', '{"total": 1249}'),
        (
            "Extract it.",
            "Its date is 3 May 2024.",
            '{"date": "2024-05-03"}',
            '{"date": "2024-05-04"}',
        ),
        (
            None,
            "The hoist lifts the left boat.",
            "It lifts the left boat.",
            "It lifts the right boat.",
        ),
        (
            "What if I am late?",
            "If you are late, do not pay the full fee; call the yard.",
            "Call the yard.",
            "You should pay the full fee.",
        ),
        (
            "Who mends the sail?",
            "Tamsin will mend the sail by Friday. Idris will paint the hull.",
            "Tamsin will mend the sail by Friday.",
            "Idris will mend the sail by Friday.",
        ),
        (
            "Tell me about the yard.",
            f"{TRUE} The yard became a museum in 1994. Hire ended in 1988.",
            f"{TRUE} The yard became a museum in 1994.",
            f"{TRUE} The yard became a museum in 1988.",
        ),
        (
            None,
            "It holds no more than 4 oars.",
            "It holds no more than 4.",
            "It holds more than 4 oars.",
        ),
        (
            None,
            "Dogs are not allowed at the pool. It opens at 9 am.",
            "You're welcome! It opens at 9 am.",
            "You're welcome to bring dogs to the pool. It opens at 9 am.",
        ),
        (
            None,
            "It is blue. The material contains latex.",
            "It is blue. The material contains latex.",
            "It is blue. The material does not contain latex.",
        ),
        ("Extract it.", {"paid": False}, '{"paid": false}', '{"paid": true}'),
        (
            "How?",
            "Call `run(force=False)`.",
            "```py\nrun(force=False)\n```",
            "```py\nrun(force=True)\n```",
        ),
    ],
)
def test_a_value_must_be_that_of_what_is_asked_about(question, context, right, wrong):
    assert assess(question, right, context=context).score > 0.7
    assert assess(question, wrong, context=context).score < 0.66


def test_a_context_is_any_passages_but_no_file():
    assert found("Ripon", context=iter(PASSAGES)).score == found("Ripon").score
    with pytest.raises(UserError, match="Give its text"):
        found("Ripon", context=[b"Ripon"])


def test_a_contradiction_sinks_a_score_whose_batch_has_few_contexts():
    rows = [{"question": f"What is {n}?", "answer": "Lite costs $9."} for n in range(60)]
    rows = [row | {"samples": [row["answer"]] * 3, "correct": True} for row in rows]
    rows += [row | {"samples": ["Ripon"] * 3, "correct": False} for row in rows[:20]]
    table = Filter.fit(rows, fdr=0.2).run(
        [rows[0] | {"context": PASSAGES}, *rows[1:]], kept_only=False
    )
    assert table["score"][0] <= 0.3 and list(table["keep"][:2]) == [False, True]


def test_a_refusal_has_no_score():
    assert str(found("The documents do not say.").evidence) == "It is a refusal."


def test_the_end_of_a_long_context_is_read():
    filler = [f"Mill {n} ground {n + 70} sacks." for n in range(20_000)]
    assert found("Orrel was founded by Idris Quill.", context=[*filler, *PASSAGES]).score > 0.8


@pytest.mark.parametrize(
    ("answer", "samples", "context", "best"),
    [
        ("Selby", ["Ripon", "It is Ripon.", "I don't know."], None, "Ripon"),
        ("Selby", ["Ripon"], None, "Selby"),
        ("I don't know.", ["Ripon", "Ripon"], None, "Ripon"),
        ("Selby", ["Ripon"], PASSAGES, "Ripon"),
        ("Selby", [], None, "Selby"),
        ("Ripon", ["Selby"] * 3, PASSAGES, "Ripon"),
        ("I don't know.", ["Selby"] * 3, PASSAGES, "I don't know."),
    ],
)
def test_the_best_reply(answer, samples, context, best):
    assert found(answer, samples, context).best == best


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.text(max_size=80), st.text(max_size=80) | st.dictionaries(st.text(), st.none() | st.text())
)
def test_any_text_gives_a_share_or_no_score(answer, context):
    result = found(answer, context=context)
    assert all(one.score is None or 0 <= one.score <= 1 for one in (result, *result.sentences))


def labelled(count):
    for n in range(count):
        context, said = f"Mill {n} ground {n + 500} sacks.", n + 500 + 7 * (n % 3 == 0)
        row = {"question": f"What did mill {n} grind?", "answer": f"It ground {said} sacks."}
        yield row | {"context": context, "correct": n % 3 > 0}


def test_a_filter_a_recording_and_assess_give_one_score(tmp_path):
    rows = list(labelled(150))
    alone = [assess(r["question"], r["answer"], context=r["context"]).score for r in rows]
    fitted = Filter.fit(rows, fdr=0.1)
    table = fitted.run(rows, kept_only=False)
    assert list(table["score"]) == alone
    assert list(table["keep"]) == list(table["correct"])

    pd.DataFrame(rows).to_json(log := tmp_path / "log.jsonl", orient="records", lines=True)
    items = log_tables(str(log), "iq")["items"]
    assert list(combine(items, score_items(items), [])["grounding"]) == alone


def test_a_filter_that_was_fitted_with_contexts_needs_one():
    with pytest.raises(UserError, match="Give this one its `context`"):
        assess("How many?", "Nine", ["Nine"], filter=Filter.fit(list(labelled(60)), fdr=0.2))


def test_the_stored_weights_rank_answers_that_they_were_not_fitted_to(shared):
    rows = json_lines((shared / "data/grounded/mtrag.jsonl").read_text(encoding="utf-8"))
    scores = [assess(r["messages"], r["answer"], context=r["context"]).score for r in rows]
    correct = [row["correct"] for row in rows]
    assert roc_auc_score(correct, [1 if score is None else score for score in scores]) > 0.87


@pytest.mark.parametrize(("price", "doubtful"), [(49, True), (59, False)])
def test_a_passages_metadata_bears_out_nothing_in_it(price, doubtful):
    passage = {"page_content": "The kettle costs $59.\nIt is in stock.", "metadata": {"page": 49}}
    found = assess("Price?", f"The kettle costs ${price} and is in stock.", context=[passage])
    assert (found.score < 0.1) == doubtful


def test_a_bare_amount_is_held_against_the_passage_on_the_question():
    found = assess("What does the kettle cost?", "$15", context="The kettle costs $49. It is red.")
    assert found.score < 0.1 and "costs $49" in str(found.evidence)


def test_an_entry_that_is_added_to_a_list_of_the_documents_is_named():
    context = "Store it cold. Common side effects include nausea and headache."
    added = assess(None, "Side effects include nausea, headache and hiccups.", context=context)
    assert added.score < 0.5 and added.evidence.grounding.missing == ("hiccups",)
    assert assess(None, "Side effects include headache and nausea.", context=context).score > 0.9


@pytest.mark.parametrize(
    ("answer", "context"),
    [
        ("The oven has a 3-year warranty.", "The oven has a three-year warranty."),
        ("It fixes a leak in the pump.", "Fixed a leak in the pump"),
        ("The ferry leaves at 7:05 AM. Have a safe crossing!", {"ferry leaves": "07:05"}),
        ("- Ines will call the mill.", "Ines: I'll call the mill."),
        ("Oars aren't lent. The notes don't say why.", "Oars are not lent."),
        ("On Sundays, Kessa opens at 9 AM.", {"name": "Kessa", "opens": {"Sunday": "09:00"}}),
        (
            "Dogs are allowed in the yard.",
            "Dogs are not allowed in the inn. Dogs may use the yard.",
        ),
        ("It is $50 per year.", "It is $50 per school year."),
        ("Rope for the mate and fish for the cook.", "The mate has rope; the cook has fish."),
    ],
)
def test_another_form_of_the_documents_words_is_borne_out(answer, context):
    assert assess(None, answer, context=context).score > 0.7


def test_a_contracts_number_keeps_its_unit_and_its_owner():
    context = "Give notice within ninety (90) days. Deposits are returned within ten (10) days."
    assert assess(None, "Deposits are returned within 90 days.", context=context).score < 0.2
    assert assess(None, "Deposits are returned within 10 days.", context=context).score > 0.9


def test_words_that_writers_add_to_any_prose_count_less_and_are_named_last():
    padded = found(f"{TRUE} Delivery generally takes two weeks, which is important.")
    invented = found(f"{TRUE} Delivery generally takes two weeks, which is kelp.")
    assert padded.sentences[-1].score > invented.sentences[-1].score
    assert invented.sentences[-1].evidence.grounding.missing == ("kelp", "generally")
