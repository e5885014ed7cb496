"""Filters that releases saved open, and say how to refit them without a call."""

import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from release.format_2 import FILTER_RUNS, FITS
from release.released import FILTERS, TINY
from studies import run

from askagain import Filter, UserError, assess


@pytest.mark.parametrize("name", FILTERS)
def test_one_from_other_readers_opens_and_gives_no_verdict(study, name):
    saved = Filter.load(path=study.folder / f"filters/{name}.json")
    assert saved.notes[0].code == "refit"
    with pytest.raises(UserError, match="run `snakemake` in its study"):
        saved.run(study.folder / "new_topics.txt", server=study.chat.url)


def test_once_refitted_it_keeps_the_same_items_from_its_journal(study):
    run(study.folder, "snakemake", saved := f"{TINY}/refs/filter.json")
    released = pd.read_parquet(study.folder / "filters/plain.parquet")
    where = {"server": study.chat.url, "journal": study.folder / "filters/journal"}
    topics = list(released["subject"].unique())
    found = Filter.load(study.folder / saved).run(inputs=topics, kept_only=False, **where)
    assert_frame_equal(found[released.columns], released, check_dtype=False)
    assert study.chat.prompts() == []


def test_a_borrowers_filter_on_an_endpoint_loads(stored):
    assert isinstance(Filter.load(stored / "results/remote/refs/filter.json"), Filter)


@pytest.mark.parametrize("output", FILTER_RUNS)
def test_the_last_releases_filters_give_no_verdict(study_2, output):
    """A score does not mean what it did when they were fitted."""
    words = [*FILTER_RUNS[output].split(), "--output", "new.csv", "--server", study_2.chat.url]
    with pytest.raises(AssertionError, match=r"askagain fit|`snakemake` in its study"):
        run(study_2.folder, "askagain", *words)
    assert not (study_2.folder / "new.csv").exists()
    assert study_2.chat.prompts() == []


@pytest.mark.parametrize("output", FITS)
def test_the_last_releases_filters_of_logs_open_and_refit(stored_2, tmp_path, output):
    Filter.load(stored_2 / output).save(tmp_path / "saved.json")
    run(stored_2, "askagain", *FITS[output].split(), "--output", tmp_path / "new.json")
    old, new = (Filter.load(tmp_path / name) for name in ("saved.json", "new.json"))
    assert old.notes[0].code == "refit"
    assert "refit" not in [note.code for note in new.notes]
    with pytest.raises(UserError, match="askagain fit"):
        assess("Who?", "Ada", ["Ada"] * 3, filter=old)


def test_an_edited_one_is_still_refused(stored, stored_2, tmp_path):
    for path in (stored / "filters/plain.json", stored_2 / "filters/plain.json"):
        edited = json.loads(path.read_text())
        edited["protocol"]["generate"]["max_tokens"] = 9
        (tmp_path / "edited.json").write_text(json.dumps(edited))
        with pytest.raises(UserError, match="values were changed"):
            Filter.load(tmp_path / "edited.json")
