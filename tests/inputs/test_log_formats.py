"""Other tools' logs. Inspect wrote its own; the rest follow each tool's documented shape."""

import json
import logging
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from askagain import assess
from askagain.errors import UserError
from askagain.inputs.logs import read_log
from askagain.replay.logs import log_tables

INSPECT = Path(__file__).with_name("inspect_logs")
QUESTION = "What is the capital of Peru?"
TURNS = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": QUESTION}]
REQUEST = {"model": "big", "messages": TURNS}
FAILURE = {"error": {"message": "Rate limit reached", "type": "requests", "code": None}}


def completion(*texts, **more):
    messages = ({"role": "assistant", "content": text} for text in texts)
    choices = [{"message": one, "finish_reason": "stop"} | more for one in messages]
    return {"object": "chat.completion", "model": "big-2", "choices": choices}


def told(rows):
    return [(r.case.question, r.case.answer, r.case.samples) for r in rows]


@pytest.fixture
def saved(tmp_path):
    def save(rows, name="log.jsonl"):
        path = tmp_path / name
        if name.endswith(".csv"):
            pd.DataFrame(rows).to_csv(path, index=False)
        elif name.endswith(".parquet"):
            pd.DataFrame(rows).to_parquet(path)
        else:
            lines = "\n".join(map(json.dumps, rows)) if name.endswith("l") else None
            path.write_text(lines or json.dumps(rows, indent=1))
        return path

    return save


@pytest.fixture
def warnings(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("askagain"), "propagate", True)
    return caplog


@pytest.mark.parametrize("name", ["quiz.json", "quiz.eval", "deflate.eval"])
def test_inspects_epochs_are_samples_and_its_scores_labels(name):
    rows = list(read_log(INSPECT / name))
    assert told(rows) == [
        (QUESTION, "Lima", ("Lima", "It is Lima.")),
        ("Who wrote the song Jolene?", "Cher", ("Dolly Parton", "Madonna")),
        ("Which river flows through Cairo?", "The Nile", ("Nile",)),
        ("Who painted The Night Watch?", None, ()),
    ]
    assert [row.correct for row in rows] == [True, False, True, None]
    assert rows[1].gold == ("Dolly Parton",)
    assert [turn["content"] for turn in rows[0].case.chat.messages] == [
        "Answer in a few words.",
        QUESTION,
    ]


def test_the_two_archives_are_compressed_differently():
    methods = (zipfile.ZipFile(INSPECT / f"{n}.eval").infolist()[0] for n in ("quiz", "deflate"))
    assert [member.compress_type for member in methods] == [93, zipfile.ZIP_DEFLATED]


def test_epochs_at_temperature_0_are_no_samples(warnings):
    assert not any(row.case.samples for row in read_log(INSPECT / "greedy.eval"))
    assert "3 of its requests were drawn greedily" in warnings.text


def test_a_recording_leaves_out_what_was_never_answered():
    tables = log_tables(str(INSPECT / "quiz.eval"), "iq_answer")
    assert list(tables["items"]["text"]) == ["Lima", "Cher", "The Nile"]
    assert list(tables["key"]["correct"]) == [True, False, True]


@pytest.mark.parametrize("damage", [lambda b: b[:9000], lambda b: b[:4000] + b[4100:], bytes.hex])
def test_a_damaged_archive(tmp_path, damage):
    content = damage((INSPECT / "quiz.eval").read_bytes())
    (path := tmp_path / "a.eval").write_bytes(content.encode() if type(content) is str else content)
    with pytest.raises(UserError, match="a damaged log"):
        list(read_log(path))


@pytest.mark.parametrize(
    ("first", "second", "labels"),
    [
        ({"a": "C", "b": 1.0}, {"a": "P", "b": 0}, [True, False]),
        ({"a": "C", "b": "I"}, {"a": "N", "b": "I"}, [None, False]),
        ({"stars": 1}, {"stars": 5}, [None, None]),
        ({"a": "I", "f1": 1.0}, {"a": "C", "f1": 0.5}, [False, True]),
    ],
)
def test_only_scores_of_right_or_wrong_are_labels(first, second, labels):
    rows = [
        {"id": n, "epoch": 1, "input": QUESTION, "output": completion("Lima")}
        | {"scores": {name: {"value": value} for name, value in scores.items()}}
        for n, scores in enumerate([first, second])
    ]
    assert [row.correct for row in read_log(rows)] == labels


@pytest.mark.parametrize("name", ["log.jsonl", "log.json", "log.csv", "log.parquet"])
def test_further_choices_are_samples(saved, name):
    tokens = {"content": [{"token": "Li", "logprob": -0.25}, {"token": "ma", "logprob": -0.5}]}
    rows = [
        {"request": REQUEST, "response": completion("Lima", "Quito", "Lima", logprobs=tokens)},
        {"request": REQUEST, "response": FAILURE},
    ]
    answered, failed = rows = list(read_log(saved(rows, name)))
    assert told(rows) == [(QUESTION, "Lima", ("Quito", "Lima")), (QUESTION, None, ())]
    assert (answered.case.logprob, failed.case.chat.messages) == (-0.75, TURNS)


@pytest.mark.parametrize(
    "row",
    [
        {"messages": TURNS} | completion("Lima", "Quito"),
        {"input": REQUEST, "output": completion("Lima", "Quito")},
        {
            "request": {"model": "big", "prompt": QUESTION},
            "response": {
                "choices": [{"text": t, "finish_reason": "stop"} for t in ("Lima", "Quito")]
            },
        },
        {"messages": [*TURNS, {"role": "assistant", "content": "Lima"}], "samples": ["Quito"]},
        {"question": QUESTION, "answer": "Lima", "samples": [FAILURE, completion("Quito")]},
        {
            "question": QUESTION,
            "answer": "Lima",
            "samples": ["Quito"],
            "documents": [{"text": "A"}],
        },
    ],
)
@pytest.mark.parametrize("layout", [None, 2])
def test_a_file_of_one_row(tmp_path, row, layout):
    (path := tmp_path / "log.json").write_text(json.dumps(row, indent=layout))
    assert told(read_log(path)) == [(QUESTION, "Lima", ("Quito",))]


def test_the_responses_api():
    asked = [{"role": "user", "content": [{"type": "input_text", "text": QUESTION}]}]
    said = {"type": "message", "content": [{"type": "output_text", "text": "Lima"}]}
    response = {"object": "response", "output": [{"type": "reasoning"}, said], "error": None}
    for given in (asked, QUESTION):
        request = {"model": "big", "instructions": "Be brief.", "input": given}
        [row] = read_log([{"request": request, "response": response}])
        assert (row.case.chat.messages, row.case.answer) == (TURNS, "Lima")


@pytest.mark.parametrize(
    "response",
    [
        {"error": {"message": "Rate limit", "code": 429}, "user_id": "u"},
        {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
    ],
)
def test_any_services_error_is_no_answer(response):
    assert told(read_log([{"request": REQUEST, "response": response}])) == [(QUESTION, None, ())]


def test_a_streams_chunks_are_not_taken_for_an_empty_answer():
    chunks = [{"object": "chat.completion.chunk", "choices": [{"delta": {"content": "Lima"}}]}]
    with pytest.raises(UserError, match=r"row 1, column .response.: holds the chunks"):
        list(read_log([{"request": REQUEST, "response": chunks}]))


@pytest.mark.parametrize(
    "context",
    [
        *({}, [], None, ["Lima.", None, "Cusco."], {"city": "Lima", "height": 1.5}),
        *([{"city": "Lima"}, {"city": "Cusco"}], '{"city": "Lima"}, {"city": "Cusco"}'),
    ],
)
@pytest.mark.parametrize("name", ["log.jsonl", "log.csv"])
def test_a_logs_context_is_read_as_assess_reads_it(saved, name, context):
    [row] = read_log(saved([{"question": QUESTION, "answer": "Lima", "context": context}], name))
    assert row.case.context == assess(QUESTION, "Lima", context=context).context


@pytest.mark.parametrize(
    "answer", [{"error": "none"}, {"choices": [{"text": "tea"}]}, [{"name": "Ada", "role": "cook"}]]
)
def test_an_answer_in_json_is_no_response(answer):
    [row] = read_log([{"question": "Order?", "answer": answer}])
    assert json.loads(row.case.answer) == answer


def test_choices_at_temperature_0_are_no_samples(warnings):
    row = {"request": REQUEST | {"temperature": 0}, "response": completion("Lima", "Lima")}
    assert told(read_log([row])) == [(QUESTION, "Lima", ())]
    assert "drawn greedily" in warnings.text


BATCH_INPUT = [{"custom_id": id, "url": "/v1/chat/completions", "body": REQUEST} for id in "abc"]
BATCH_OUTPUT = [
    {"custom_id": "c", "response": None, "error": {"code": "batch_expired"}},
    {"custom_id": "b", "response": {"status_code": 429, "body": FAILURE}, "error": None},
    {"custom_id": "a", "response": {"status_code": 200, "body": completion("Lima", "Quito")}},
]


@pytest.mark.parametrize("rows", [BATCH_INPUT + BATCH_OUTPUT, BATCH_OUTPUT + BATCH_INPUT])
def test_a_batchs_files_are_joined_by_id(saved, warnings, rows):
    rows = sorted(read_log(saved(rows)), key=lambda row: row.values["custom_id"])
    assert told(rows) == [(QUESTION, "Lima", ("Quito",)), *[(QUESTION, None, ())] * 2]
    assert not warnings.text


def test_a_batchs_output_alone_names_its_input(saved, warnings):
    assert told(read_log(saved(BATCH_OUTPUT)))[2] == (None, "Lima", ("Quito",))
    assert "3 of its replies lack their requests" in warnings.text
    assert "cat input.jsonl" in warnings.text


@pytest.mark.parametrize(
    ("extra", "problem"), [(BATCH_OUTPUT[0], "has the same id"), ({"a": 1}, "is not a line of")]
)
def test_rows_that_cannot_be_joined(saved, extra, problem):
    with pytest.raises(UserError, match=f"line 4: {problem}"):
        list(read_log(saved([*BATCH_OUTPUT, extra])))


def harness_row(replies, settings, filter="none", match=1.0, doc_id=0, prompt=None):
    prompt = prompt or f"Q: Two and two?\nA: Four\n\nQ: {QUESTION}\nA:"
    return {
        "doc_id": doc_id,
        "doc": {"question": QUESTION, "answer": "Lima"},
        "target": "Lima",
        "arguments": {"gen_args_0": {"arg_0": prompt, "arg_1": settings}},
        "resps": [replies],
        "filter": filter,
        "metrics": ["exact_match"],
        "exact_match": match,
    }


def test_the_harness_writes_a_row_for_each_filter(saved):
    matches = {("strict", 0): 0.0, ("strict", 1): 0.0, ("loose", 0): 0.0, ("loose", 1): 1.0}
    path = saved([harness_row([" Lima"], {}, f, m, doc) for (f, doc), m in matches.items()])
    rows = list(read_log(path))
    assert told(rows) == [(QUESTION, "Lima", ())] * 2
    assert [(row.correct, row.gold) for row in rows] == [(False, ("Lima",)), (None, ("Lima",))]
    assert rows[0].case.chat.instructions == ["Q: Two and two?\nA: Four"]
    chosen = read_log(path, columns={"correct": "scores.exact_match,loose"})
    assert [row.correct for row in chosen] == [False, True]


def test_neither_the_order_of_keys_nor_numbers_as_text_matter():
    row = harness_row(["Lima", "Lima"], {"temperature": "0.0"}, match="1.0")
    row["arguments"]["gen_args_0"] = dict(reversed(row["arguments"]["gen_args_0"].items()))
    [read] = read_log([row])
    assert (told([read]), read.correct) == ([(QUESTION, "Lima", ())], True)
    response = {"status_code": "200", "body": completion("Lima")}
    assert next(read_log([{"custom_id": "a", "response": response}])).case.answer == "Lima"


def test_a_vote_among_repeats_is_no_label_of_the_first():
    row = harness_row(["Quito", "Lima", "Lima"], {"do_sample": True}, "maj@3")
    [voted], [first] = read_log([row]), read_log([row | {"filter": "none", "exact_match": 0.0}])
    assert (voted.correct, first.correct, first.case.samples) == (None, False, ("Lima", "Lima"))


@pytest.mark.parametrize(
    ("settings", "second", "n_samples"),
    [
        ({"do_sample": False}, "Lima.", 0),
        ({"temperature": 0.0}, "Lima", 0),
        ({"until": ["\n"]}, "Lima", 0),
        ({"until": ["\n"]}, "Quito", 1),
        ({"do_sample": True, "temperature": 0.7}, "Lima", 1),
    ],
)
def test_greedy_repeats_are_no_samples(saved, settings, second, n_samples):
    [row] = read_log(saved([harness_row(["Lima", second], settings)]))
    assert row.case.n_samples == n_samples


def test_the_harness_with_a_chat_api_and_with_likelihoods():
    [row] = read_log([harness_row(["Lima"], {}, prompt=[json.dumps(TURNS)])])
    assert row.case.chat.messages == TURNS
    with pytest.raises(UserError, match="likelihoods of given texts"):
        list(read_log([harness_row([["-0.5", "True"]], " Lima")]))


PASSAGES = ["Lima is Peru's capital.", "It lies on the coast."]
DEEPEVAL = {"input": QUESTION, "actual_output": "Lima", "expected_output": "Lima"}


@pytest.mark.parametrize(
    "row",
    [
        {"user_input": QUESTION, "response": "Lima", "retrieved_contexts": PASSAGES}
        | {"reference_contexts": ["Ideal."], "reference": "Lima"},
        {"question": QUESTION, "answer": "Lima", "contexts": PASSAGES, "ground_truths": ["Lima"]},
        DEEPEVAL | {"context": ["Ideal."], "retrieval_context": PASSAGES},
        DEEPEVAL | {"context": PASSAGES, "retrieval_context": None},
        {"user_input": [{"content": QUESTION, "type": "human"}, {"content": "Lima", "type": "ai"}]}
        | {"retrieved_contexts": PASSAGES, "reference": "Lima"},
    ],
)
@pytest.mark.parametrize("name", ["log.jsonl", "log.csv", "log.parquet"])
def test_ragas_and_deepeval(saved, row, name):
    [read] = read_log(saved([row], name))
    assert told([read]) == [(QUESTION, "Lima", ())]
    assert (read.case.context, read.gold) == ("\n\n".join(PASSAGES), ("Lima",))


def test_data_as_context_keeps_its_numbers_and_letters(saved):
    data = {"name": "Café", "stars": 4.5}
    [row] = read_log(saved([{"answer": "Good.", "context": data}]))
    assert row.case.context == json.dumps(data, ensure_ascii=False)


PROMPTFOO = {
    "results": {
        "prompts": [{"raw": "Answer: {{q}}", "label": "plain"}],
        "results": [
            {"prompt": {"raw": f"Answer: {QUESTION}"}, "vars": {"q": QUESTION}, "success": True}
            | {"response": {"output": "Lima", "cached": False}}
        ],
    },
    "config": {"tests": [{"vars": {"q": QUESTION}}]},
}


@pytest.mark.parametrize("layout", [None, 2])
def test_paths_reach_into_promptfoos_results(tmp_path, layout):
    (path := tmp_path / "results.json").write_text(json.dumps(PROMPTFOO, indent=layout))
    [row] = read_log(path, columns={"question": "vars.q", "answer": "response.output"})
    assert (told([row]), row.correct) == ([(QUESTION, "Lima", ())], None)
    assert row.values == PROMPTFOO["results"]["results"][0]
    with pytest.raises(UserError, match="'response' holds 'output', 'cached'"):
        list(read_log(path, columns={"question": "vars.q", "answer": "response.text"}))


@pytest.mark.parametrize("as_pairs", [False, True])
def test_paths_reach_into_opentelemetrys_spans(saved, as_pairs):
    def turn(role, text):
        return {"role": role, "parts": [{"type": "text", "content": text}]}

    attributes = {
        "gen_ai.input.messages": json.dumps([turn(*one.values()) for one in TURNS]),
        "gen_ai.output.messages": json.dumps([turn("assistant", t) for t in ("Lima", "Quito")]),
    }
    if as_pairs:
        attributes = [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()]
    roles = {"messages": "input", "answer": "output"}
    columns = {role: f"attributes.gen_ai.{word}.messages" for role, word in roles.items()}
    [row] = read_log(saved([{"name": "chat", "attributes": attributes}]), columns=columns)
    assert (told([row]), row.case.chat.messages) == ([(QUESTION, "Lima", ("Quito",))], TURNS)


@pytest.mark.parametrize("name", ["log.jsonl", "log.csv", "log.parquet"])
@pytest.mark.parametrize("answer", ["run.tries.0.said", "run.tries[-2].said"])
def test_paths_through_lists(saved, name, answer):
    row = {"q.text": QUESTION, "run": {"tries": [{"said": "Lima"}, {"said": "Quito"}]}}
    columns = {"question": "q.text", "answer": answer, "context": "run.tries.*.said"}
    [read] = read_log(saved([row], name), columns=columns)
    assert (told([read]), read.case.context) == ([(QUESTION, "Lima", ())], "Lima\n\nQuito")
