"""A request is asked again as it was, and two rows are one case only if all of it is equal."""

import json

import pandas as pd
import pytest
from logged import read, write
from samplers import endpoint

from askagain import Checker, UserError, assess
from askagain.inputs.logs import read_log

CHAT = [
    {"role": "system", "content": "You sell kettles. The red one is $49, and {it} is in stock."},
    {"role": "user", "content": "Show me a red kettle."},
    {"role": "assistant", "content": "Here it is."},
    {"role": "user", "content": "What does it cost?"},
]
REPLY = {"role": "assistant", "content": "It is $49."}
TOOLS = [{"type": "function", "function": {"name": "price", "parameters": {"type": "object"}}}]
SHAPE = {"type": "json_schema", "json_schema": {"name": "p", "schema": {"type": "object"}}}


@pytest.fixture(autouse=True)
def shopkeeper(server):
    server.script = lambda prompt, seed: "It is $49." if "$49" in prompt[0] else "It is $15."


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [*CHAT, REPLY]},
        {"prompt": CHAT, "response": "It is $49."},
        {"request": {"messages": CHAT}, "response": {"choices": [{"message": REPLY}]}},
    ],
)
@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_chat_is_asked_again_as_it_was(askagain, server, row, suffix):
    write([row])
    pd.DataFrame([row]).to_parquet("log.parquet")
    cells = {key: cell if isinstance(cell, str) else json.dumps(cell) for key, cell in row.items()}
    pd.DataFrame([cells]).to_csv("log.csv", index=False)
    askagain(f"check log.{suffix} --model tiny:1b --server {server.url} --output checked.jsonl")
    assert [chat["messages"] for chat in server.chats] == [CHAT] * 3
    assert read()[0]["score"] == 1


def test_the_library_takes_messages(server):
    with Checker("tiny:1b", server=server.url) as checker:
        assert checker.check(CHAT, "It is $15.").score == 0
        own = checker.check(CHAT)
    assert (own.question, own.answer, own.score) == ("What does it cost?", "It is $49.", 1)
    assert all(chat["messages"] == CHAT for chat in server.chats)
    assert assess(CHAT, "$49", ["$49", "$15"]) == assess(own.question, "$49", ["$49", "$15"])


def test_tools_and_a_format_are_part_of_the_request_and_of_its_place_in_the_journal(server):
    row = {"messages": [*CHAT, REPLY]}
    rows = [row, row | {"tools": TOOLS, "response_format": SHAPE}]
    with Checker(endpoint(server), samples=1) as checker:
        checker.check_many(rows)
    sent = sorted(server.chats, key=lambda chat: "tools" in chat)
    assert [chat.get("tools") for chat in sent] == [None, TOOLS]
    assert sent[1]["response_format"] == SHAPE
    with Checker("tiny:1b", server=server.url, samples=1) as checker:
        checker.check_many(rows[1:])
    assert (server.chats[-1]["tools"], server.chats[-1]["format"]) == (TOOLS, {"type": "object"})


def test_ollama_gets_a_history_with_calls_of_tools_in_its_own_form(server):
    call = {"id": "1", "function": {"name": "price", "arguments": '{"colour": "red"}'}}
    history = [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
        {"role": "user", "content": "What does it cost?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "$49", "tool_call_id": "1"},
    ]
    with Checker("tiny:1b", server=server.url, samples=1) as checker:
        checker.check(history, "$49")
    first, _, calling, _ = server.chats[0]["messages"]
    assert first == {"role": "system", "content": "Be brief."}
    assert calling["tool_calls"][0]["function"]["arguments"] == {"colour": "red"}


def test_what_ollama_would_drop_is_refused_before_any_call(server):
    picture = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "a"}}]}]
    with Checker("tiny:1b", server=server.url) as checker, pytest.raises(UserError, match="text"):
        checker.check_many([(CHAT, "$49"), (picture, "A cat")])
    assert server.n_chats == 0


def test_a_long_request_gets_a_context_that_holds_it(server):
    with Checker("tiny:1b", server=server.url, samples=1) as checker:
        checker.check([{"role": "system", "content": "word " * 4000}, CHAT[-1]], "$49")
    assert server.chats[0]["options"]["num_ctx"] == 8192


def test_a_context_or_a_system_prompt_beside_a_question_is_shown(server):
    row = {"question": "Price?", "answer": "$49", "contexts": ["It is $49.", "It is red."]}
    with Checker("tiny:1b", server=server.url, samples=1) as checker:
        [found] = checker.check_many([row])
        checker.check_many([row | {"system_prompt": "Be brief."}])
    assert [[turn["content"] for turn in chat["messages"]] for chat in server.chats] == [
        ["It is $49.\n\nIt is red.\n\nPrice?"],
        ["Be brief.", "It is $49.\n\nIt is red.\n\nPrice?"],
    ]
    assert "request_guessed" in [note.code for note in found.notes]


@pytest.mark.parametrize(
    "row",
    [
        {"system": CHAT[0]["content"], "messages": CHAT[1:]},
        {"request": {"system": CHAT[0]["content"], "messages": CHAT[1:]}},
        {"history": CHAT[:3], "question": CHAT[3]["content"]},
        {"system_prompt": CHAT[0]["content"], "messages": CHAT[1:3], "input": CHAT[3]["content"]},
    ],
)
def test_a_request_in_several_columns_is_put_together(row):
    [found] = read_log([row | {"answer": "$49"}])
    assert (list(found.case.chat.messages), found.case.answer) == (CHAT, "$49")


@pytest.mark.parametrize(
    "turn",
    [
        {"role": "user", "parts": [{"text": "Price?"}, {"inline_data": {"data": "AAAA"}}]},
        {"from": "human", "value": "Price?"},
    ],
)
def test_messages_of_another_form_are_not_sent_empty(askagain, server, turn):
    write([{"messages": [turn], "answer": "$49"}])
    askagain(f"check log.jsonl --model tiny:1b --server {server.url} --output checked.jsonl")
    [row] = read()
    assert server.n_chats == 0 and row["score"] is None
    assert "`role` and a `content`" in row["note"]


@pytest.mark.parametrize("system", ["Be brief.", "You sell red kettles"])
def test_a_sentence_under_system_is_a_system_prompt(system):
    [found] = read_log([{"question": "Price?", "system": system, "answer": "$49"}])
    assert found.case.chat.instructions == [system]


def test_tools_beside_a_bare_question_are_shown():
    [found] = read_log([{"question": "Price?", "tools": TOOLS, "answer": "$49"}])
    assert found.case.chat.fields == {"tools": TOOLS}


@pytest.mark.parametrize("more", [{"system": "baseline-2"}, {"model": {"name": "m", "size": 1}}])
def test_a_column_that_means_something_else_is_left_alone(more):
    row = {"question": "Where?", "answer": "Lima"}
    first, second = (next(read_log([one])).case for one in (row, row | more))
    assert first == second


def test_a_deleted_sample_is_replaced_by_a_new_draw(askagain, server):
    server.script = lambda prompt, seed: f"Town {seed}"
    write([{"question": "Where?", "answer": "Lima"}])
    command = f"check log.jsonl --model tiny:1b --server {server.url} --output checked.jsonl"
    askagain(command)
    write(row | {"samples": row["samples"][1:]} for row in read())
    askagain(f"{command} --samples 3")
    assert len(set(read()[0]["askagain_samples"])) == 3


def test_two_answers_in_one_row_are_refused():
    with pytest.raises(UserError, match=r"row 1: .* --column gold"):
        list(read_log([{"messages": [*CHAT, REPLY], "answer": "$50"}]))


def test_more_samples_of_our_own_output_are_new_draws(askagain, server):
    server.script = lambda prompt, seed: f"Town {seed}"
    write([{"question": "Where?", "answer": "Lima"}])
    asking = f"--model tiny:1b --server {server.url}"
    askagain(f"check log.jsonl {asking} --output checked.jsonl")
    askagain(f"check checked.jsonl {asking} --samples 6 --output six.jsonl")
    six = read("six.jsonl")[0]["askagain_samples"]
    assert six[:3] == read()[0]["samples"]
    assert len(set(six)) == server.n_chats == 6


@pytest.mark.parametrize(
    ("reply", "is_text"),
    [
        ({"text": "Lima", "logprob": -1, "finish_reason": "stop"}, True),
        ({"content": "Lima", "type": "ai", "id": "run-1", "response_metadata": {}}, True),
        ({"message": {"content": "Lima"}}, True),
        ({"text": "Lima", "population": 9}, False),
        ({"text": "Lima", "type": "city"}, False),
    ],
)
def test_a_clients_records_are_no_part_of_a_reply_but_other_fields_are(reply, is_text):
    [row] = read_log([{"question": "Peru?", "answer": reply, "samples": [reply]}])
    expected = "Lima" if is_text else json.dumps(reply)
    assert (row.case.answer, *row.case.samples) == (expected, expected)
