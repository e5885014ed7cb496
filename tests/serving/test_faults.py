import threading
import time

import pytest
from samplers import endpoint, sampler_on
from scripted_server import ScriptedServer

from askagain.errors import UserError
from askagain.serving import connection
from askagain.serving.addresses import full_url, list_models
from askagain.storage.journal import read_journal

PROMPT = [{"role": "user", "content": "Answer yes or no. IATA code LHR?"}]
YES = "Yes, it does, I am sure of it."


def drop(handler):
    handler.close_connection = True


FAULTS = {
    "500": lambda handler: handler.send({"error": "runner died"}, 500),
    "503": lambda handler: handler.send({"error": "server busy"}, 503),
    "429": lambda handler: handler.send({"error": "slow down"}, 429),
    "not done": lambda handler: handler.send({"message": {"content": "No"}, "done": False}),
    "html": lambda handler: handler.send("<html>Log in</html>"),
    "no choices": lambda handler: handler.send({"choices": []}),
    "a list": lambda handler: handler.send([]),
    "dropped": drop,
    "time-out": lambda handler: time.sleep(0.7),
}


def fail(server, fault, times):
    def answer(handler, _):
        failing = server.n_chats <= times
        if failing:
            fault(handler)
        return failing

    server.fault = answer


def stored(folder):
    return [record["text"] for record in read_journal(next(folder.glob("*/task"))).values()]


@pytest.mark.parametrize("openai", [False, True])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_never_becomes_a_reply(server, tmp_path, fault, openai):
    fail(server, FAULTS[fault], times=1)
    model = endpoint(server) if openai else "tiny:1b"
    with sampler_on(server, tmp_path, model, timeout=0.5 if fault == "time-out" else 60) as sampler:
        assert sampler.sample(PROMPT, [0])[0].text == YES
    assert stored(tmp_path) == [YES]


def test_a_lasting_fault_backs_off_then_names_the_server(server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(connection.time, "sleep", waits.append)
    fail(server, FAULTS["500"], times=99)
    with (
        pytest.raises(UserError, match=f"{server.url} failed 4 times.*runner died"),
        sampler_on(server, tmp_path, retries=3, backoff=1) as sampler,
    ):
        sampler.sample(PROMPT, [0])
    assert waits[-3:] == pytest.approx([1, 2, 4], rel=0.21)
    assert stored(tmp_path) == []


def test_a_seed_on_which_the_model_loops_is_given_up(server, tmp_path):
    def loops_on_the_first_seed(handler, body):
        loops = body["options"]["seed"] == server.chats[0]["options"]["seed"]
        return loops and not FAULTS["not done"](handler)

    server.fault = loops_on_the_first_seed
    with sampler_on(server, tmp_path, retries=5) as sampler:
        assert sampler.sample(PROMPT, [0])[0].text == YES


def test_a_hiccup_as_a_job_starts_does_not_fail_it(server, tmp_path, monkeypatch):
    hiccups = [None]
    monkeypatch.setattr(
        "askagain.serving.server.list_models",
        lambda url: hiccups.pop() if hiccups else list_models(url),
    )
    with sampler_on(server, tmp_path) as sampler:
        assert sampler.sample(PROMPT, [0])[0].text == YES


def test_retry_after_is_respected(server, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(connection.time, "sleep", waits.append)
    fail(server, lambda handler: handler.send({}, 429, [("Retry-After", "17")]), times=1)
    with sampler_on(server, tmp_path, endpoint(server)) as sampler:
        sampler.sample(PROMPT, [0])
    assert max(waits) == 17


def test_a_server_that_comes_back_is_used_again(server, tmp_path):
    with sampler_on(server, tmp_path, backoff=0.1, retries=8) as sampler:
        sampler.sample(PROMPT, [0])
        server.stop()
        reborn = []
        start = threading.Timer(
            0.2, lambda: reborn.append(ScriptedServer(port=server.port).__enter__())
        )
        start.start()
        assert sampler.sample(PROMPT, [1])[0].text == YES
    start.join()
    reborn[0].stop()


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [
        (400, "the input length exceeds the context length", "sampling.num_ctx"),
        (429, "insufficient_quota", "quota is spent"),
        (404, "model not found", "Check the model's entry"),
    ],
)
def test_what_retrying_cannot_mend_fails_at_once(server, tmp_path, status, error, message):
    fail(server, lambda handler: handler.send({"error": error}, status), times=99)
    with pytest.raises(UserError, match=message), sampler_on(server, tmp_path) as sampler:
        sampler.sample(PROMPT, [0])
    assert server.n_chats == 1


def test_a_prompt_that_an_old_server_cut_in_silence_is_refused(server, tmp_path):
    with (
        pytest.raises(UserError, match="does not fit the context"),
        sampler_on(server, tmp_path, sampling={"num_ctx": 20}) as sampler,
    ):
        sampler.sample(PROMPT, [0])


def test_replies_from_a_tag_that_moved_midway_are_withdrawn(server, tmp_path):
    with sampler_on(server, tmp_path) as sampler:
        sampler.sample(PROMPT, [0])
    with pytest.raises(UserError, match="other weights"), sampler_on(server, tmp_path) as sampler:
        sampler.sample(PROMPT, [1])
        server.digests["tiny:1b"] = "f" * 64
        sampler.sample(PROMPT, [2])
    assert len(stored(tmp_path)) == 1


def test_the_key_is_sent_but_reaches_no_message_or_file(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    with sampler_on(server, tmp_path, endpoint(server, key_env="MY_KEY")) as sampler:
        sampler.sample(PROMPT, [0])
        fail(server, lambda handler: handler.send({"error": "bad key sk-secret"}, 500), times=99)
        with pytest.raises(UserError) as raised:
            sampler.sample(PROMPT, [1])
    assert server.chats[0]["authorization"] == "Bearer sk-secret"
    written = "".join(path.read_text() for path in tmp_path.rglob("*.jsonl"))
    assert "secret" not in f"{raised.value}{caplog.text}{written}{sampler.usage('m', 't', 'q')}"


def test_an_endpoint_gets_standard_fields_only_and_its_rate_limit_holds(
    server, tmp_path, monkeypatch
):
    waits = []
    monkeypatch.setattr(connection.time, "sleep", waits.append)
    extra = {"seed": None, "reasoning_effort": "low"}
    model = endpoint(server, requests_per_minute=1, extra_body=extra)
    answer = {"choices": [{"message": {"content": "No"}, "finish_reason": "stop"}]}
    fail(server, lambda handler: handler.send(answer), times=99)
    with sampler_on(server, tmp_path, model) as sampler:
        sampler.sample(PROMPT, [0])
        sampler.sample(PROMPT, [1])
    fields = {"model", "messages", "temperature", "top_p", "max_tokens", "reasoning_effort"}
    assert set(server.chats[0]) - {"authorization"} == fields
    assert waits[0] == 0 and 30 < waits[1] <= 60


@pytest.mark.parametrize(
    ("address", "url"),
    [("box", "http://box:11434"), ("box:1/", "http://box:1"), ("http://box", "http://box")],
)
def test_addresses_are_read_as_ollama_reads_them(address, url):
    assert full_url(address) == url
