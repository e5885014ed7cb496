"""A study that the release made is rebuilt by today's version, from its journals and caches.

Columns, rows and files may be added. Numbers are compared only where they have no reason to move.
"""

import json

import pandas as pd
import pytest
from pandas.api import types
from pandas.testing import assert_frame_equal
from release.released import BUILT_IN, GRID, TINY
from studies import run

from askagain.storage.journal import read_journal

# An upgrade changes the code behind every table, but leaves the models' records as they are.
FIRST_OF_GRID = ["results/tasks/refs/subjects.parquet"]
FIRST_OF_BUILT_IN = [
    *(f"results/tasks/{task}/subjects.parquet" for task in ("quiz", "airports", "references")),
    f"{TINY}/supplied/items.parquet",
]


@pytest.fixture(scope="module")
def rerun(study):
    run(study.folder, "snakemake", *GRID, "--forcerun", *FIRST_OF_GRID)
    built_in = ["--configfile", "built_in.yaml", "--forcerun", *FIRST_OF_BUILT_IN]
    run(study.folder, "snakemake", *BUILT_IN, *built_in)
    return study


@pytest.fixture
def files(stored, rerun):
    """Each stored file of `results/` that fits a pattern: its name, its old path and its new."""

    def matching(*patterns):
        for pattern in patterns:
            found = sorted((stored / "results").glob(pattern))
            assert found, pattern
            for old in found:
                name = old.relative_to(stored)
                yield str(name), old, rerun.folder / name

    return matching


def read(path):
    return pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)


def assert_same(files, key, columns=None):
    for name, *paths in files:
        old, new = (read(path).set_index(key).sort_index() for path in paths)
        wanted = columns or list(old.columns)
        assert_frame_equal(new[wanted], old[wanted], check_dtype=False, obj=name)


def kind(column):
    if types.is_bool_dtype(column):
        return "truth"
    if types.is_numeric_dtype(column):
        return "number"
    first = column.dropna().iloc[0]
    return {str: "text", bool: "truth"}.get(type(first), "list")


def test_every_table_is_rebuilt_and_no_model_is_asked(rerun, files):
    for name, old, new in files("**/*.parquet"):
        assert new.stat().st_mtime > old.stat().st_mtime, name
    assert rerun.chat.prompts() == []


def test_only_what_the_narrower_search_missed_is_searched_again(stored, rerun):
    [cache] = stored.glob("results/cache/catalogues/*")
    missed = [answer["query"] for answer in read_journal(cache).values() if not answer["records"]]
    assert missed
    # This stand-in has no work, so no batch bears itself out.
    assert sorted(q for q in rerun.catalogue.queries if " OR " not in q) == sorted(missed)


def test_no_file_is_lost(files):
    # Hidden files are the workflow's own notes, and the cache has moved to the new address.
    lost = [name for name, _, new in files("**/[!.]*") if not new.exists() and "cache" not in name]
    assert lost == []


def test_journals_and_caches_keep_their_lines(stored, rerun, files):
    for name, old, new in files("journal/**/*.jsonl"):
        assert new.read_bytes().startswith(old.read_bytes()), name
    old, new = (
        {line for file in folder.glob("results/cache/**/*.jsonl") for line in lines_of(file)}
        for folder in (stored, rerun.folder)
    )
    assert old
    assert old <= new


def lines_of(file):
    return file.read_bytes().splitlines()


def test_every_column_is_still_there_with_its_kind_of_value(files):
    for name, *paths in files("**/*.parquet", "**/*.csv"):
        old, new = map(read, paths)
        assert set(old.columns) - set(new.columns) == set(), name
        for column in old.columns:
            if old[column].notna().any() and new[column].notna().any():
                assert kind(new[column]) == kind(old[column]), (name, column)


def test_items_keep_their_id_and_text(files):
    assert_same(files("*/*/items.parquet"), "item_id", ["subject", "text"])
    assert_same(files("*/refs/items.parquet"), "item_id", ["position"])


def test_replies_are_the_stored_ones(files):
    columns = ["text", "finish", "reply_tokens", "seconds"]
    assert_same(files("*/*/replies/*.parquet"), ["item_id", "sample"], columns)
    assert_same(files("*/*/judgements/*.parquet"), ["item_id", "first", "second"], ["text"])


def test_the_wrong_answers_stay_those_of_their_first_writer(files):
    assert_same(files("tasks/quiz/wrong.parquet"), "subject", ["wrong"])


def test_direct_scores_are_unchanged(files):
    assert_same(files("*/*/scores/dq*.parquet"), "item_id", ["score"])


def test_titles_and_codes_keep_their_labels(files):
    assert_same(files("*/refs/labels.parquet", "*/supplied/labels.parquet"), "item_id", ["label"])


def test_corrections_still_apply(rerun):
    corrections = pd.read_csv(rerun.folder / "corrections.csv").set_index("text")
    assert (corrections["correction"] != corrections["label"]).all()
    for model in ("tiny-1b", "remote"):
        cell = rerun.folder / "results" / model / "refs"
        labelled = read(cell / "items.parquet").merge(read(cell / "labels.parquet"), on="item_id")
        labels = labelled.set_index("text")["label"]
        assert labels[corrections.index].tolist() == corrections["correction"].tolist()


def test_every_detector_is_still_there_and_direct_queries_keep_their_auc(files):
    for name, *paths in files("*/*/auc.parquet"):
        old, new = (read(path).set_index("detector") for path in paths)
        assert set(old.index) - set(new.index) == set(), name
        if "/refs/" in name:
            assert new.loc["dq1", "auc"] == pytest.approx(old.loc["dq1", "auc"]), name


def test_provenance_keeps_its_parts(files):
    for _, *paths in files("provenance.json"):
        old, new = (json.loads(path.read_text(encoding="utf-8")) for path in paths)
        assert old.keys() <= new.keys()
