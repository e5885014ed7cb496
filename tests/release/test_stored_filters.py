"""Filters that the release saved keep the same items, from the journal that it wrote."""

from pathlib import Path

import pandas as pd
import pytest
from logged import logged
from pandas.testing import assert_frame_equal
from release.released import FILTERS, run

from askagain import Checker, Filter

pytestmark = pytest.mark.xdist_group("release_filters")


def assert_as_released(verdicts, released):
    old, new = (table.set_index("item_id").sort_index() for table in (released, verdicts))
    assert_frame_equal(new[old.columns], old, check_dtype=False)


@pytest.mark.parametrize("name", FILTERS)
def test_the_library_keeps_the_same_items(study, name):
    folder = study.folder / "filters"
    released = pd.read_parquet(folder / f"{name}.parquet")
    saved = Filter.load(path=folder / f"{name}.json")
    topics = list(released["subject"].unique())
    where = {"server": study.chat.url, "journal": folder / "journal"}
    assert_as_released(saved.run(inputs=topics, kept_only=False, **where), released)
    kept = saved.run(study.folder / "new_topics.txt", **where)
    assert_as_released(kept, released[released["keep"]])
    assert study.chat.prompts() == []


def test_the_command_keeps_the_same_items(study):
    flags = ["--output", "all.csv", "--server", study.chat.url, "--journal", "filters/journal"]
    run(study.folder, "askagain", "filter", "filters/plain.json", "new_topics.txt", *flags, "--all")
    released = pd.read_parquet(study.folder / "filters/plain.parquet")
    assert_as_released(pd.read_csv(study.folder / "all.csv"), released)
    assert study.chat.prompts() == []


def test_a_borrowers_filter_on_an_endpoint_loads(stored):
    # It is not run, since it names the address that the endpoint had then.
    assert isinstance(Filter.load(stored / "results/remote/refs/filter.json"), Filter)


def test_p_true_is_asked_for_as_when_the_filter_was_fitted(server, tmp_path):
    """Commit f5e503c fitted the stored one on these rows, and asked in the first of these ways."""
    rows = [row | {"logprob": -1.2, "p_true": 0.75} for row in logged(120, n_samples=3)]
    stored = Filter.load(Path(__file__).with_name("log_filter_format_2.json"))
    asked = {
        "Quiz clue: Who?\nProposed answer: Ada\n"
        "Is the proposed answer right? Reply yes or no.": stored,
        "Who?\nIs it Ada?": Filter.fit(rows, fdr=0.2),
    }
    server.script = lambda prompt, seed: "Yes" if "Ada" in prompt[-1] else "Ada"
    for prompt, fitted in asked.items():
        fitted.save(saved := tmp_path / "filter.json")
        with Checker("tiny:1b", server=server.url, filter=Filter.load(saved)) as checker:
            assert checker.check("Who?").keep
        assert server.prompts()[-1] == prompt
