import json

import numpy as np
import pandas as pd
import pytest
from filtering.simulated import QUERIES, apply, cell, fit, flipped, reordered

from askagain.errors import UserError
from askagain.filtering.calibration import Batch, calibrate
from askagain.filtering.fitted import Fitted
from askagain.filtering.notes import fewest_labels
from askagain.identity import checksum


def reloaded(fitted, folder):
    fitted.write(folder / "filter.json")
    return Fitted.read(folder / "filter.json")


@pytest.mark.parametrize("confidence", [None, 0.9])
@pytest.mark.parametrize(("n_subjects", "name"), [(19, "iq+dq"), (80, "learned")])
def test_a_filter_gives_the_same_verdicts_after_a_trip_through_json(
    n_subjects, name, confidence, tmp_path
):
    items, labels, scores = cell(n_subjects)
    for table in scores.values():
        table.loc[:3, "score"] = np.nan
    fitted = fit(items, labels, scores, fdr=0.2, confidence=confidence)
    loaded = reloaded(fitted, tmp_path)
    new_items, _, new_scores = cell(seed=1)
    del new_scores["dq_gold"]  # new items have no answer key
    verdicts = apply(loaded, new_items, new_scores)
    assert (loaded.detector is not None, loaded.keeps_nothing) == (name == "learned", None)
    assert list(verdicts) == ["item_id", "text", "score", "keep", "note"]
    assert 0.2 < verdicts["keep"].mean() < 0.8
    assert verdicts.equals(apply(fitted, new_items, new_scores))


def test_no_calibration_item_or_its_subject_was_fitted_on():
    items, labels, scores = cell()
    batch = Batch.of_study(items, scores, QUERIES)
    grounded = (labels.set_index("item_id")["label"] == "grounded")[batch.ids].to_numpy()
    before = calibrate(batch, grounded, 0)
    roles = []
    for subject in range(80):
        after = calibrate(batch, grounded ^ (batch.subjects == subject), 0)
        roles.append((after.detector != before.detector, (after.grounded != before.grounded).sum()))
    assert (roles.count((True, 0)), roles.count((False, 5))) == (24, 56)


def test_the_default_formula_stays_the_one_that_was_calibrated(tmp_path):
    items, labels, scores = cell(12)
    queries = [QUERIES[0].but(support=True, for_default=True)]
    richer = scores | {"logprob": scores["dq1"]}

    def fitted_on(tables):
        return reloaded(fit(items, labels, tables, queries, fdr=0.2), tmp_path)

    plain, rich = fitted_on(scores), fitted_on(richer)
    assert apply(plain, items, richer).equals(apply(plain, items, scores))
    assert not apply(rich, items, richer).equals(apply(plain, items, richer))
    lacking = apply(rich, items, scores)
    assert not lacking["keep"].any() and lacking["note"].str.contains("lacks a signal").all()


def test_few_labels_all_go_to_calibration():
    assert len(fit(*cell(12)).rule.scores) == 60


def test_one_sided_labels_fall_back_without_reusing_the_part_set_aside():
    fitted = fit(*cell(rate=0.005))
    assert fitted.detector is None
    assert len(fitted.rule.scores) == 280


def test_row_order_changes_neither_the_filter_nor_its_verdicts():
    fitted = fit(*cell())
    assert fit(*reordered(*cell())) == fitted
    items, _, scores = cell(seed=1)
    mixed_items, _, mixed_scores = reordered(*cell(seed=1))
    pd.testing.assert_frame_equal(
        apply(fitted, mixed_items, mixed_scores),
        apply(fitted, items, scores).loc[mixed_items.index].reset_index(drop=True),
    )


def test_labels_of_items_that_are_not_comparable_play_no_part():
    items, labels, scores = cell()
    labels["comparable"] = labels.index < 200
    other = flipped(labels, ~labels["comparable"])
    assert fit(items, labels, scores) == fit(items, other, scores)


def test_the_stated_number_of_labels_is_what_it_takes():
    needed = fewest_labels(0.1, None)
    assert fit(*cell(needed, 1, rate=0)).keeps_nothing is None
    assert "too few" in fit(*cell(needed - 1, 1, rate=0)).keeps_nothing.text


def test_an_empty_batch_gets_no_verdicts():
    items, _, scores = cell(0)
    assert apply(fit(*cell()), items, scores).shape == (0, 5)


def test_an_item_that_lacks_a_fitted_score_is_not_kept_and_says_why():
    items, labels, scores = cell()
    fitted = fit(items, labels, scores | {"dq1_prob": scores["dq1"]})
    lacks = items.index % 2 == 0
    partly = scores["dq1"].assign(score=scores["dq1"]["score"].mask(lacks))
    verdicts = apply(fitted, items, scores | {"dq1_prob": partly})
    assert verdicts["keep"][~lacks].any() and not verdicts["keep"][lacks].any()
    assert verdicts["note"].str.contains("has no dq1_prob").tolist() == lacks.tolist()


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.clear(),
        lambda stored: stored.pop("rule"),
        lambda stored: stored.update(confidence=10),
        lambda stored: stored["basis"].pop("scoring"),
        lambda stored: stored["detector"]["terms"][0].update(weight="heavy"),
        lambda stored: stored["rule"].update(grounded=["hallucinated"] * 280),
    ],
)
@pytest.mark.parametrize("said", ["values were changed", "not a saved filter"])
def test_a_damaged_filter_is_refused_whatever_its_checksum(damage, said, tmp_path):
    fit(*cell()).write(path := tmp_path / "filter.json")
    stored = json.loads(path.read_text())
    damage(stored["fitted"])
    if said == "not a saved filter":
        stored["fitted_checksum"] = checksum(stored["fitted"])
    path.write_text(json.dumps(stored))
    with pytest.raises(UserError, match=said):
        Fitted.read(path)


@pytest.mark.parametrize("stored", [None, [], "filter", 1, {"askagain_filter": 2, "fitted": 1}])
def test_other_json_is_refused(stored, tmp_path):
    (path := tmp_path / "filter.json").write_text(json.dumps(stored))
    with pytest.raises(UserError, match="not a saved filter"):
        Fitted.read(path)
