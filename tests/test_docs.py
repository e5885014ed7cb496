"""The manual's links lead somewhere, its examples run, and it names every key."""

import doctest
import json
import re

import pytest
import yaml

from askagain.bundle import ROOT
from askagain.config.study import load_study

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    def is_broken(link):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    assert not list(filter(is_broken, re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page))))


@each_page
def test_the_benchmarks_that_it_names_exist(page):
    text = page.read_text("utf-8")
    modules = re.findall(r"benchmarks\.([a-z_]+)\.([a-z_]+)", text)
    named = [f"{folder}/{name}.py" for folder, name in modules]
    named += re.findall(r"benchmarks/([a-z_/]+\.py)", text)
    assert not [name for name in named if not (ROOT / "benchmarks" / name).exists()]


@pytest.mark.parametrize("name", ["grounding.md", "reading.md"])
def test_examples_print_what_they_show(name):
    result = doctest.testfile(str(ROOT / "docs" / name), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_every_key_is_named():
    def keys(schema):
        if isinstance(schema, dict):
            yield from schema.get("properties", ())
            schema = list(schema.values())
        for part in schema if isinstance(schema, list) else ():
            yield from keys(part)

    schemas = [json.loads(file.read_text("utf-8")) for file in ROOT.glob("workflow/schemas/*.json")]
    manual = "\n".join(page.read_text("utf-8") for page in PAGES[2:])
    named = set(re.findall(r"(?<=[`.])\w+(?=`)|\w+(?=:)", manual))
    assert "thinking_tokens" in keys(schemas) and set(keys(schemas)) - named == set()


def settings_shown():
    for page in PAGES:
        for text in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.S):
            settings = yaml.safe_load(text)
            if "labeller" in settings:  # of a task
                settings = {"tasks": [{"name": "airports"} | settings]}
            if settings.get("tasks") != ["modules.yaml"]:  # the tutorial has a test of its own
                yield pytest.param(settings, id=page.name)


@pytest.mark.parametrize("settings", list(settings_shown()))
def test_each_config_is_taken(settings):
    assert load_study({"models": ["llama3.2:3b"], "tasks": ["gsm8k"]} | settings).cells
