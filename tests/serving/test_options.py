"""Levels of `think`, and options that a server takes without heeding them."""

import re

import pytest
from samplers import endpoint, sampler_on

from askagain.asking.usage import notes_of
from askagain.config.sampling import LEVELS
from askagain.config.study import load_study
from askagain.errors import UserError
from askagain.reporting.provenance import provenance
from askagain.serving.weights import Weights

PROMPT = [{"role": "user", "content": "Answer yes or no. IATA code LHR?"}]


def usage_after(server, folder, model=None, samples=1, **sampling):
    with sampler_on(server, folder, model or endpoint(server), sampling=sampling) as sampler:
        for number in range(samples):
            sampler.sample(PROMPT, [number])
        return sampler.usage("m", "t", "q")


def recorded(usage):
    study = {"models": {"m": {}}, "settings": {}, "recordings": {}, "tasks": {}}
    return provenance(study, {"m": Weights("digest")}, [usage])["models"]["m"]


def efforts(server):
    return [chat.get("reasoning_effort") for chat in server.chats]


@pytest.mark.parametrize("think", [*LEVELS, "none", False, True])
def test_each_level_reaches_either_kind_of_server(server, tmp_path, think):
    usage_after(server, tmp_path, think=think)
    assert efforts(server) == [{False: "none", True: None}.get(think, think)]
    usage_after(server, tmp_path, "tiny:1b", think=think)
    assert server.chats[-1]["think"] == (False if think == "none" else think)


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Unrecognized request argument supplied: reasoning_effort"),
        (400, "Reasoning is mandatory for this endpoint and cannot be disabled."),
        (400, "Bad request"),
        (500, "Jinja exception: unexpected reasoning effort none"),
    ],
)
def test_none_is_dropped_where_it_is_refused(server, tmp_path, status, message):
    server.fault = lambda handler, body: (
        "reasoning_effort" in body and not handler.send({"error": message}, status)
    )
    usage = usage_after(server, tmp_path, samples=2)
    assert efforts(server) == ["none", None, None] and notes_of([usage]) == []
    assert "reasoning_effort" not in usage.options[0]
    server.fault = None
    assert usage_after(server, tmp_path, samples=2) == usage and server.n_chats == 3


def test_none_is_recorded_where_it_is_taken_and_yields_to_the_users_own_field(server, tmp_path):
    assert recorded(usage_after(server, tmp_path))["options"][0]["reasoning_effort"] == "none"
    usage_after(server, tmp_path, endpoint(server, extra_body={"reasoning": {"effort": "high"}}))
    assert efforts(server) == ["none", None]


@pytest.mark.parametrize(
    ("sampling", "text", "ignored"),
    [
        ({"think": "high"}, "Yes.", ["reasoning_effort"]),
        ({"think": "high"}, "<think>Hm.</think>Yes.", []),
        ({"think": False}, "<think>Hm.</think>Yes.", ["reasoning_effort"]),
        ({"max_tokens": 3}, "Yes, it is a large airport to the west of London.", ["max_tokens"]),
        ({"max_tokens": 3}, "Yes, it", []),
    ],
)
def test_an_option_that_replies_went_against_is_not_listed_as_used(
    server, tmp_path, sampling, text, ignored
):
    answer = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
    server.fault = lambda handler, _: not handler.send(answer)
    usage = usage_after(server, tmp_path, **sampling)
    record = recorded(usage)
    assert record["ignored_options"] == ignored
    assert usage.options[0].keys() - record["options"][0].keys() == set(ignored)
    assert [note.code for note in notes_of([usage])] == ["ignored"] * len(ignored)


@pytest.mark.parametrize("wrong", ["deep", 3, [[1]], {"a": 1}])
@pytest.mark.parametrize("place", ["sampling.think", "online", "preset", "budget", "judge.think"])
def test_no_message_shows_pydantics_internals(place, wrong):
    for key in reversed(place.split(".")):
        wrong = {key: wrong}
    try:
        load_study({"models": ["a"], "tasks": ["airports"]} | wrong)
    except UserError as error:
        assert not re.search(r"function-|literal\[|\.(str|bool|list)\b|Input should", str(error))
    else:
        assert place == "budget"
