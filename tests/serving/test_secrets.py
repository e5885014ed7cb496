"""Keys in `extra_body`, and control characters in what a server says."""

import json
import logging

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from samplers import endpoint, sampler_on

from askagain.checking.new_items import with_secrets
from askagain.config.protocol import Protocol
from askagain.config.secrets import hidden
from askagain.config.study import load_study
from askagain.errors import PlainFormatter, UserError
from askagain.reporting.provenance import described

BODY = {"top_k": 40, "route": {"apiKey": "hush"}}


@pytest.mark.parametrize(
    "body",
    [
        {"api_key": "hush"},
        {"a": [{"b": {"X-Auth-Token": "hush"}}]},
        {"extra_headers": {"X-Mine": "hush"}},
        {"provider_keys": ["hush"]},
        {"aws_secret_access_key": "hush"},
        {"user": "sk-hush-it"},
        {"via": "https://me:hush@proxy"},
        {"via": "hush1234567890abcdefghijklmn"},
    ],
)
def test_a_key_is_known_by_its_name_or_its_look(body):
    assert "hush" not in json.dumps(hidden(body))


def test_ordinary_settings_stay_on_record():
    body = {"max_tokens": 5, "stop_token_ids": [2], "eos_token": "</s>", "reasoning_effort": "low"}
    body |= {"thinking": {"budget_tokens": 2048}, "model": "Llama-3.3-70B-Instruct", "seed": None}
    assert hidden(body) == body


def test_a_key_is_sent_and_reaches_no_record_or_message(server, tmp_path, caplog):
    entry = endpoint(server, extra_body=BODY)
    prompt = [{"role": "user", "content": "IATA code LHR?"}]
    with sampler_on(server, tmp_path, entry) as sampler:
        sampler.sample(prompt, [0])
        server.fault = lambda handler, body: not handler.send({"error": f"\x1b]0;{body}\x07"}, 500)
        with pytest.raises(UserError, match=r"\\x1b\]0;") as raised:
            sampler.sample(prompt, [1])
    study = load_study({"models": [entry], "tasks": ["airports"]})
    shown = [raised.value, caplog.text, sampler.usage("m", "t", "q"), described(study), study]
    shown += [path.read_text() for path in tmp_path.rglob("*.jsonl")]
    assert server.chats[0]["route"] == BODY["route"]
    assert not [text for text in map(str, shown) if "hush" in text or "\x1b" in text]


def test_a_saved_filter_gets_its_key_back(server, tmp_path, monkeypatch, caplog):
    config = {"models": [endpoint(server, extra_body=BODY)], "tasks": ["airports"]}
    study = load_study(config)
    stored = study.protocol(study.grid[0], study.tasks["airports"]).model_dump(mode="json")
    assert "hush" not in json.dumps(stored)
    monkeypatch.chdir(tmp_path)

    def key():
        path = tmp_path / "study/results/remote/airports/filter.json"
        restored = with_secrets(Protocol.checked(stored, "filter"), {}, path)
        return restored.model.openai.extra_body["route"]["apiKey"]

    assert key() is None and "ASKAGAIN_BODY_ROUTE_APIKEY" in caplog.text
    (tmp_path / "study").mkdir()
    (tmp_path / "study/config.yaml").write_text(yaml.safe_dump(config))
    assert key() == "hush"
    stored["model"]["openai"]["url"] += "/elsewhere"
    assert key() is None
    monkeypatch.setenv("ASKAGAIN_BODY_ROUTE_APIKEY", "new")
    assert key() == "new"
    stored["model"]["openai"]["extra_body"] = BODY  # as the first release saved it
    assert key() == "hush"


@given(st.text(st.characters(max_codepoint=0xFF)))
def test_no_message_or_log_line_holds_a_control_character(text):
    record = logging.makeLogRecord({"msg": "%s", "args": (text,)})
    for shown in (str(UserError(text)), PlainFormatter().format(record)):
        assert not {c for c in shown if c < " " or "\x7f" <= c < "\xa0"} - {"\t", "\n"}


def test_a_password_in_ollama_host_reaches_no_message(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("OLLAMA_HOST", server.url.replace("://", "://ada:hush@"))
    server.fault = lambda handler, body: not handler.send({"error": "broken"}, 500)
    monkeypatch.setattr(logging.getLogger("askagain"), "propagate", True)
    with pytest.raises(UserError) as raised, sampler_on(server, tmp_path, url=None) as sampler:
        sampler.sample([{"role": "user", "content": 'Is "A Primer" real?'}], [0])
    said = [str(raised.value), *map(PlainFormatter().format, caplog.records)]
    assert len(said) > 1 and all(server.url in line and "hush" not in line for line in said)
