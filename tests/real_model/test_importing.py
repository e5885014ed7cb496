"""Importing checkpoints into real Ollama, with a store of its own."""

import json
import re
import shutil
from dataclasses import asdict, replace
from pathlib import Path

import httpx
import ollama
import pytest
from real_model.small_checkpoint import shrink
from templates import CHATML, HEADERS
from tokenizers import Tokenizer

from askagain.config.access import ServerSettings
from askagain.config.models import Model, Source
from askagain.errors import UserError
from askagain.running import weight_records
from askagain.serving.chat_templates import JinjaTemplate, find_layout
from askagain.serving.checkpoints import all_files
from askagain.serving.importing import _converted
from askagain.serving.provide import advise, check_available, identify
from askagain.serving.server import Server
from askagain.serving.sources import checkpoint_files, ollama_tag
from askagain.storage.files import write_json
from askagain.workspace import RESULTS

pytestmark = pytest.mark.real_model

QUESTION = [{"role": "user", "content": "What is the capital of France?"}]
TEXTS = [
    'Who sang "Jolene"?',
    "It's Kepler's law, isn't it?",
    "In 1984, 12,345 people (roughly) paid $6.50.",
    'Title: "Naïve Bayes: A Survey"\n\n  - 東京?',
]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    with pytest.MonkeyPatch.context() as patch, Server(ServerSettings()) as server:
        patch.setenv("OLLAMA_MODELS", str(store))
        yield server
    shutil.rmtree(store)


@pytest.fixture
def folder(tmp_path):
    """SmolLM2 as `transformers` saves it today: its template is in chat_template.jinja alone."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    for file in all_files(Source(huggingface=name)):
        (tmp_path / file.name).symlink_to(file)
    settings = tmp_path / "tokenizer_config.json"
    tokenizer = json.loads(settings.read_text())
    (tmp_path / "chat_template.jinja").write_text(tokenizer.pop("chat_template"))
    settings.unlink()
    settings.write_text(json.dumps(tokenizer))
    return tmp_path


@pytest.fixture
def small(folder):
    shrink(folder)
    return folder


def chat(server, tag, messages=QUESTION, **more):
    options = {"temperature": 0, "num_predict": 10, "num_thread": 1}
    body = {"model": tag, "messages": messages, "options": options, "stream": False}
    response = httpx.post(
        f"{server.url()}/api/chat", json=body | more, timeout=300, trust_env=False
    )
    return response.raise_for_status().json()


def prompt(*arguments, **more):
    return chat(*arguments, _debug_render_only=True, **more)["_debug_info"]["rendered_template"]


def import_as_it_is(server, model):
    client = ollama.Client(server.url(), trust_env=False)
    files = {file.name: client.create_blob(file) for file in checkpoint_files(Path(model.path))}
    client.create(ollama_tag(model), files=files)
    return server.models()[ollama_tag(model)]["digest"]


def as_gguf(server, folder):
    converted = Model(name="converted", path=str(folder))
    import_as_it_is(server, converted)
    shown = ollama.Client(server.url(), trust_env=False).show(ollama_tag(converted))
    (folder / "my.gguf").symlink_to(re.search(r"^FROM (.*)", shown.modelfile, re.M)[1])
    return folder / "my.gguf"


def is_record_kept(model, weights, url=None):
    write_json(asdict(weights), RESULTS.weights(model.folder))
    weight_records._card.cache_clear()
    return weight_records.recorded_weights(model, url) == weights


def test_a_template_that_ollama_drops_is_supplied_and_followed(own, folder, caplog, monkeypatch):
    monkeypatch.chdir(folder)
    model = Model(name="mine", path=str(folder))
    tag, bare = ollama_tag(model), import_as_it_is(own, model)
    assert prompt(own, tag) == QUESTION[0]["content"]
    old = weight_records.Weights(bare, tag)
    assert not is_record_kept(model, old) and not is_record_kept(model, old, own.url())

    weights = identify(model, own, online=False)
    assert weights.digest != bare and "imported anew" in caplog.text
    reply = chat(own, tag)
    assert "Paris" in reply["message"]["content"]
    assert prompt(own, tag).startswith("<|im_start|>system\nYou are a helpful")
    assert is_record_kept(model, weights) and identify(model, own, online=False) == weights


def test_an_edited_template_is_imported_anew_and_followed(own, small, monkeypatch):
    monkeypatch.chdir(small)
    model = Model(name="mine", path=str(small))
    weights = identify(model, own, online=False)
    tag = weights.tag
    assert is_record_kept(model, weights)
    for text, think in ((HEADERS, False), (CHATML, False), (CHATML, True)):
        (small / "chat_template.jinja").write_text(text)
        assert think or not is_record_kept(model, weights)
        weights = identify(model, own, online=False)
        layout = find_layout(JinjaTemplate(text, "<|im_start|>"), think)
        turns = [{"role": ("user", "assistant")[n % 2], "content": f"Zq{n}Zq"} for n in range(5)]
        assert prompt(own, tag, turns, think=think) == layout.prompt(False, 5)
        system = {"role": "system", "content": "ZqSystemZq"}
        assert prompt(own, tag, [system, turns[0]], think=think) == layout.prompt(True, 1)


def put_in_tokenizer(folder, template):
    settings = folder / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"chat_template": template}))


def test_a_gguf_files_own_template_is_supplied(own, small):
    put_in_tokenizer(small, HEADERS)
    weights = identify(Model(name="mine", path=str(as_gguf(own, small))), own, online=False)
    assert prompt(own, weights.tag).startswith("<|im_start|><h>system</h>")


def test_a_gguf_file_that_names_no_rule_for_splitting_text_gets_a_note(own, small, caplog):
    put_in_tokenizer(small, HEADERS)
    model = Model(name="mine", path=str(as_gguf(own, small)))
    advise(model, identify(model, own, online=False), own, on_cpu=False)
    assert "splits quotes" in caplog.text


def miscounted(server, tag, folder):
    """The texts of whose prompts the model is handed other tokens than its tokenizer makes."""
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
    chats = {text: [{"role": "user", "content": text}] for text in TEXTS}
    return [
        text
        for text, turns in chats.items()
        if chat(server, tag, turns)["prompt_eval_count"]
        != len(tokenizer.encode(prompt(server, tag, turns), add_special_tokens=False).ids)
    ]


def test_an_import_with_the_wrong_tokenizer_is_replaced(own, small, caplog, monkeypatch):
    monkeypatch.chdir(small)
    put_in_tokenizer(small, (small / "chat_template.jinja").read_text())
    model = Model(name="mine", path=str(small))
    old = weight_records.Weights(import_as_it_is(own, model), ollama_tag(model))
    assert len(miscounted(own, old.tag, small)) >= 3
    assert not is_record_kept(model, old) and not is_record_kept(model, old, own.url())

    weights = identify(model, own, online=False)
    assert weights.digest != old.digest and "wrong pre-tokenizer" in caplog.text
    assert miscounted(own, weights.tag, small) == []
    assert is_record_kept(model, weights) and identify(model, own, online=False) == weights
    assert not any("draft" in tag for tag in own.models())


def test_two_runs_can_convert_one_checkpoint_at_once(own, small):
    model = Model(name="mine", path=str(small))
    job = model, all_files(model), "smollm", own
    with _converted(*job) as [first], _converted(*job) as [second]:
        assert first.stat().st_size == second.stat().st_size > 0
    assert not any("draft" in tag for tag in own.models())


def test_a_quantised_import_is_another_model_and_answers(own, folder, monkeypatch):
    # As if the server's store were out of our reach, so that another has to convert.
    card = own.card
    monkeypatch.setattr(own, "card", lambda tag: replace(card(tag), weights="/elsewhere"))
    model = Model(name="mine", path=str(folder), quantize="Q8_0")
    weights = identify(model, own, online=False)
    assert weights.tag != ollama_tag(model.but(quantize=None))
    assert weights.quantisation == "Q8_0" and weights.bytes < 150e6
    assert miscounted(own, weights.tag, folder) == []
    assert "Paris" in chat(own, weights.tag)["message"]["content"]


@pytest.mark.parametrize(
    ("architecture", "refusal"),
    [
        ("Qwen3ForCausalLM", "cannot import 'Qwen3ForCausalLM'.*GGUF"),
        ("LlamaForCausalLM", "has no chat template.*instruction-tuned"),
        ("CohereForCausalLM", "splits text by a rule.*GGUF"),
        (None, "no config.json"),
    ],
)
def test_what_cannot_be_used_is_refused_before_its_download(
    own, tmp_path, monkeypatch, architecture, refusal
):
    def download(_name, _revision, patterns):
        assert not any(re.search(r"\*|safetensors", pattern) for pattern in patterns)
        return tmp_path

    if architecture:
        (tmp_path / "config.json").write_text(json.dumps({"architectures": [architecture]}))
    if "splits" in refusal:
        (tmp_path / "chat_template.jinja").write_text(CHATML)
        (tmp_path / "tokenizer.json").write_text('{"pre_tokenizer": {"type": "Whitespace"}}')
    monkeypatch.setattr("askagain.serving.checkpoints.download", download)
    before = own.models()
    for attempt in (check_available, identify):
        with pytest.raises(UserError, match=refusal):
            attempt(Model(name="theirs", huggingface="some/model"), own, False)
    assert own.models() == before
