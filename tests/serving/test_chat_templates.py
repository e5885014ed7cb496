"""Templates written after the layouts of Llama 3, Qwen, Gemma and Mistral."""

import json

import pytest
from gguf import GGUFWriter
from hypothesis import given, settings
from hypothesis import strategies as st
from templates import CHATML, HEADERS

from askagain.errors import UserError
from askagain.serving.chat_templates import (
    JinjaTemplate,
    Layout,
    UntranslatableError,
    find_layout,
    translate,
)
from askagain.serving.checkpoints import read_template

NO_SYSTEM = """{% for m in messages %}
{% if m.role == 'system' %}{{ raise_exception('no system role') }}{% endif %}
<turn>{{ m.role }} {{ m.content }}</turn>{% endfor %}
{% if add_generation_prompt %}<turn>assistant {% endif %}"""


def test_a_dated_default_system_message_is_kept_and_the_date_is_fixed():
    layout = find_layout(JinjaTemplate(HEADERS, "<bos>"), think=False)
    assert layout.opening == "<bos><h>system</h>\n\nIt is 01 Jan 2025.\n<eot><h>user</h>\n\n"
    assert layout.closing == "<eot><h>assistant</h>\n\n"
    assert translate(JinjaTemplate(HEADERS)).stop == ["<eot>"]


def test_thinking_is_switched_as_the_template_says():
    off, on = (find_layout(JinjaTemplate(CHATML), think) for think in (False, True))
    assert off.closing == on.closing + "<think>\n\n</think>\n\n"
    assert translate(JinjaTemplate(CHATML)).text.startswith("{{ if .Think }}")


def test_a_model_without_a_system_role_gets_it_with_the_first_question():
    layout = find_layout(JinjaTemplate(NO_SYSTEM), think=False)
    assert (layout.before_system, layout.after_system) == ("<turn>user ", "\n\n")


@settings(max_examples=20)
@given(st.lists(st.text('<>|{}%#"\\ \nab', max_size=6), min_size=6, max_size=6))
def test_any_text_between_the_messages_is_found(pieces):
    opening, before, after, question, answer, closing = map(json.dumps, pieces)
    template = (
        f"{{{{ {before} if messages[0].role == 'system' else {opening} }}}}"
        "{% for m in messages %}{{ m.content }}"
        f"{{{{ {closing} if loop.last else "
        f"dict(system={after}, user={question}, assistant={answer})[m.role] }}}}{{% endfor %}}"
    )
    assert find_layout(JinjaTemplate(template), think=False) == Layout(*pieces)


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{% for m in messages %}{{ loop.index }}. {{ m.content }}{% endfor %}", "place"),
        ("{{ messages[-1].content }}", "leaves out"),
        ("{% for m in messages %}", "end of template"),
        ("{{ messages.__class__.__mro__ }}", "unsafe"),
    ],
)
def test_what_cannot_be_carried_over_exactly_is_refused(template, reason):
    with pytest.raises(UntranslatableError, match=reason):
        translate(JinjaTemplate(template))


@pytest.mark.parametrize(
    "files",
    [
        {"chat_template.jinja": "T", "tokenizer_config.json": {"chat_template": "older"}},
        {"tokenizer_config.json": {"chat_template": "T"}},
        {"tokenizer_config.json": {"chat_template": [{"name": "default", "template": "T"}]}},
        {"chat_template.json": {"chat_template": "T"}},
    ],
)
def test_a_template_is_found_in_each_place_that_checkpoints_keep_it(tmp_path, files):
    assert read_template(tmp_path) is None
    tokens = {"bos_token": {"content": "<s>"}, "eos_token": "</s>"}
    files = files | {"tokenizer_config.json": files.get("tokenizer_config.json", {}) | tokens}
    for name, content in files.items():
        (tmp_path / name).write_text(content if content == "T" else json.dumps(content))
    assert read_template(tmp_path) == JinjaTemplate("T", "<s>", "</s>")


def test_a_gguf_files_template_is_read_and_a_cut_file_is_named(tmp_path):
    file = tmp_path / "model.gguf"
    writer = GGUFWriter(file, "llama")
    writer.add_token_list(["a", "<s>", "</s>"])
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    writer.add_chat_template("T")
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    assert read_template(file) == JinjaTemplate("T", "<s>", "</s>")
    file.write_bytes(file.read_bytes()[:60])
    with pytest.raises(UserError, match="not a whole GGUF file"):
        read_template(file)
