"""Filters that releases saved keep the same items, or say how to refit them without a call."""

import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from release.format_2 import FILTER_RUNS, FITS
from release.released import FILTERS, TINY, run

from askagain import Filter, UserError

pytestmark = pytest.mark.xdist_group("release_filters")


def verdicts(path):
    table = pd.read_csv(path) if path.suffix == ".csv" else pd.read_json(path, lines=True)
    return table.filter(["item_id", "question", "text", "score", "probability", "keep"])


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
def test_the_last_releases_filters_give_the_same_verdicts(study_2, stored_2, output):
    """If this fails since scoring has changed, see `_AS_RELEASED` in migrations.py."""
    words = FILTER_RUNS[output].split()
    run(study_2.folder, "askagain", *words, "--output", output, "--server", study_2.chat.url)
    assert_frame_equal(verdicts(study_2.folder / output), verdicts(stored_2 / output))
    assert study_2.chat.prompts() == []


@pytest.mark.parametrize("output", FITS)
def test_the_same_labels_give_the_same_filter_and_it_can_be_saved_again(stored_2, tmp_path, output):
    Filter.load(stored_2 / output).save(tmp_path / "saved.json")
    run(stored_2, "askagain", *FITS[output].split(), "--output", tmp_path / "new.json")
    old, new = (Filter.load(tmp_path / name) for name in ("saved.json", "new.json"))
    assert_frame_equal(new.targets, old.targets)


def test_an_edited_one_is_still_refused(stored, stored_2, tmp_path):
    for path in (stored / "filters/plain.json", stored_2 / "filters/plain.json"):
        edited = json.loads(path.read_text())
        edited["protocol"]["generate"]["max_tokens"] = 9
        (tmp_path / "edited.json").write_text(json.dumps(edited))
        with pytest.raises(UserError, match="values were changed"):
            Filter.load(tmp_path / "edited.json")
