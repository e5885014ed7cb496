"""Filters that the release saved keep the same items, from the journal that it wrote."""

import pandas as pd
import pytest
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
