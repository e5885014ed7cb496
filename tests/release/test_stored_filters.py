"""Filters that the release saved keep the same items, from the journal that it wrote."""

from pathlib import Path

import pandas as pd
import pytest
from logged import logged
from pandas.testing import assert_frame_equal
from release.released import FILTERS, run

from askagain import Filter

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


def test_a_filter_on_the_first_default_formula_gives_the_verdicts_that_it_gave():
    """Commit a936e14 fitted it on these rows, and gave these figures."""
    saved = Filter.load(Path(__file__).with_name("first_formula.json"))
    signals = {"logprob": -1.2, "mean_logprob": -0.6, "p_true": 0.75}
    verdicts = saved.run([row | signals for row in logged(120, n_samples=3)], kept_only=False)
    by_score = verdicts.groupby("score")["probability"].first()
    assert list(by_score.index) == pytest.approx([0.3504, 0.4615, 0.5726, 0.6837], abs=1e-4)
    assert list(by_score) == pytest.approx([0.0121, 0.1314, 0.6592, 0.9712], abs=1e-4)
    assert verdicts["keep"].sum() == 38
