import pytest
import yaml

from askagain.config.documents import read_yaml, reread
from askagain.errors import UserError


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "config.yaml").write_text(text)
        return tmp_path / "config.yaml"

    return save


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampling: {seed: 1}\nlimit: 2\nsampling: {top_k: 3}", "line 3: `sampling` is written tw"),
        ("direct:\n  dq1: {prompt: a}\n  'dq1': {prompt: b}", "line 3: `dq1` is written twice"),
        ('{"limit": 1,\n\t"limit": 2}', "line 2: `limit` is written twice"),
        ("revision: 2024-13-45", "Put it in quotes"),
    ],
)
def test_a_repeated_key_or_an_impossible_value_is_named(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_yaml(saved(text))


def test_a_key_may_replace_one_that_an_anchor_brought(saved):
    assert read_yaml(saved("a: &a {x: 1, y: 2}\nb: {<<: *a, x: 3}"))["b"] == {"x": 3, "y": 2}


def test_numbers_mean_what_they_say(saved):
    text = "[1e-1, 010, 09, 1_000, 0x10, 1:30, -2.5E3, '1e3']"
    assert read_yaml(saved(f"a: {text}"))["a"] == [0.1, 10, 9, 1000, 16, "1:30", -2500, "1e3"]


def test_snakemakes_reading_is_mended_but_the_command_line_still_wins(saved):
    file = saved("fdr: 1e-1\nlimit: 010\nshards: 010\ntasks: [{draw: 020}]")
    config = yaml.safe_load(file.read_text()) | {"shards": 3}
    assert reread(config, [file]) == {"fdr": 0.1, "limit": 10, "shards": 3, "tasks": [{"draw": 20}]}
