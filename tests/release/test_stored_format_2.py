"""What release 81c1dbd stored is rebuilt by today's version, with no call and no search."""

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from release.format_2 import CHECKS, TABLES
from release.released import TINY
from studies import run

from askagain import Filter


@pytest.fixture(scope="module")
def rerun(study_2):
    run(study_2.folder, "snakemake", *TABLES)
    run(study_2.recording, "snakemake", "results/auc.parquet")
    return study_2


@pytest.fixture(params=["study", "recording"])
def files(request, stored_2, rerun):
    """Each stored file of `results/` that fits a pattern: its name, its old path and its new."""

    def matching(pattern):
        found = sorted((stored_2.parent / request.param / "results").glob(pattern))
        assert found, pattern
        names = [old.relative_to(stored_2.parent) for old in found]
        return [(str(n), stored_2.parent / n, rerun.folder.parent / n) for n in names]

    return matching


def assert_same(files, key, columns=None):
    for name, *paths in files:
        old, new = (pd.read_parquet(path).set_index(key).sort_index() for path in paths)
        wanted = columns or list(old.columns)
        assert_frame_equal(new[wanted], old[wanted], check_dtype=False, obj=name)


def test_every_table_is_rebuilt_and_nothing_is_asked(rerun, files):
    for name, old, new in files("**/*.parquet"):
        assert new.stat().st_mtime > old.stat().st_mtime, name
    assert (rerun.chat.prompts(), rerun.catalogue.queries) == ([], [])


def test_journals_and_caches_keep_their_lines(stored_2, rerun):
    journals = list(stored_2.glob("results/journal/**/*.jsonl"))
    assert journals
    for old in journals:
        new = rerun.folder / old.relative_to(stored_2)
        assert new.read_bytes().startswith(old.read_bytes()), new
    [old], [new] = (list(f.glob("results/cache/**/*.jsonl")) for f in (stored_2, rerun.folder))
    assert new.read_bytes() == old.read_bytes()


def test_items_and_replies_are_unchanged(files):
    assert_same(files("*/*/items.parquet"), "item_id")
    assert_same(files("*/*/generation.parquet"), ["subject", "round"])
    assert_same(files("*/*/replies/*.parquet"), ["item_id", "sample"])


def test_scores_and_labels_are_unchanged(files):
    assert_same(files("*/*/scores/*.parquet"), "item_id", ["score"])
    assert_same(files("*/*/labels.parquet"), "item_id", ["label", "comparable"])


def test_aucs_are_unchanged(files):
    assert_same(files("*/*/auc.parquet"), "detector", ["auc"])


# Scores that were lowered on purpose since the release, and the reason.
RESCORED = {
    "checked/supplied.jsonl": "A name that no sample has keeps the score from being high.",
    "checked/long.jsonl": "A sentence that the samples contradict sinks its passage.",
}


@pytest.mark.parametrize("output", CHECKS)
def test_a_check_reruns_with_no_call_and_the_same_scores(stored_2, study_2, output):
    flags = ["--output", output, "--server", study_2.chat.url]
    run(study_2.folder, "askagain", *CHECKS[output].split(), *flags)
    assert study_2.chat.prompts() == []
    old, new = (
        (pd.read_csv(path) if path.suffix == ".csv" else pd.read_json(path, lines=True))
        for path in (stored_2 / output, study_2.folder / output)
    )
    old, new = (table.set_index("question").sort_index() for table in (old, new))
    wanted = [name for name in ("answer", "samples", "logprob", "p_true", "score") if name in old]
    if output in RESCORED:
        assert (new["score"].dropna() <= old["score"].dropna()).all()
        wanted.remove("score")
    assert_frame_equal(new[wanted], old[wanted], check_dtype=False)


def test_the_studys_filter_is_refitted_with_no_call_and_then_gives_verdicts(rerun):
    refitted = Filter.load(rerun.folder / TINY / "quiz/filter.json")
    assert "refit" not in [note.code for note in refitted.notes]
    where = {"server": rerun.chat.url, "journal": rerun.folder / "results/journal"}
    assert refitted.run(rerun.folder / "new.txt", **where, kept_only=False)["score"].notna().any()
    assert rerun.chat.prompts() == []
