import json

import numpy as np
import pandas as pd
import pytest
from filtering.simulated import QUERIES, cell, flipped, reordered

from askagain.errors import UserError
from askagain.filtering.calibration import Batch, calibrate
from askagain.filtering.fitted import FittedFilter
from askagain.filtering.notes import fewest_labels


def fit(items, labels, scores, *, fdr=0.1, confidence=None):
    return FittedFilter.fit(items, labels, scores, QUERIES, fdr=fdr, confidence=confidence, seed=0)


@pytest.mark.parametrize("confidence", [None, 0.9])
@pytest.mark.parametrize(("n_subjects", "name"), [(19, "iq+dq"), (80, "learned")])
def test_a_filter_gives_the_same_verdicts_after_a_trip_through_json(n_subjects, name, confidence):
    items, labels, scores = cell(n_subjects)
    for table in scores.values():
        table.loc[:3, "score"] = np.nan
    fitted = fit(items, labels, scores, fdr=0.2, confidence=confidence)
    loaded = FittedFilter.from_dict(json.loads(json.dumps(fitted.to_dict(), allow_nan=False)))
    new_items, _, new_scores = cell(seed=1)
    del new_scores["dq_gold"]  # new items have no answer key
    verdicts = loaded.apply(new_items, new_scores)
    assert (loaded.detector is not None, loaded.note) == (name == "learned", "")
    assert list(verdicts) == ["item_id", "text", "score", "keep"]
    assert 0.2 < verdicts["keep"].mean() < 0.8
    assert verdicts.equals(fitted.apply(new_items, new_scores))


def test_no_calibration_item_or_its_subject_was_fitted_on():
    items, labels, scores = cell()
    batch = Batch.of(items, scores, QUERIES)
    grounded = (labels.set_index("item_id")["label"] == "grounded")[batch.ids].to_numpy()
    before = calibrate(batch, grounded, 0)
    roles = []
    for subject in range(80):
        after = calibrate(batch, grounded ^ (batch.subjects == subject), 0)
        roles.append((after.detector != before.detector, (after.grounded != before.grounded).sum()))
    assert (roles.count((True, 0)), roles.count((False, 5))) == (24, 56)


def test_the_default_formula_stays_the_one_that_was_calibrated(caplog):
    items, labels, scores = cell(12)
    queries = [QUERIES[0].but(support=True, for_default=True)]
    richer = scores | {"logprob": scores["dq1"]}

    def fitted_on(tables):
        fitted = FittedFilter.fit(items, labels, tables, queries, fdr=0.2)
        return FittedFilter.from_dict(fitted.to_dict())

    plain, rich = fitted_on(scores), fitted_on(richer)
    assert plain.apply(items, richer).equals(plain.apply(items, scores))
    assert not rich.apply(items, richer).equals(plain.apply(items, richer)) and not caplog.text
    rich.apply(items, scores)
    assert "No item has a value for logprob" in caplog.text


def test_few_labels_all_go_to_calibration():
    assert len(fit(*cell(12)).to_dict()["rule"]["calibration_scores"]) == 60


def test_one_sided_labels_fall_back_without_reusing_the_part_set_aside():
    fitted = fit(*cell(rate=0.005))
    assert fitted.detector is None
    assert len(fitted.to_dict()["rule"]["calibration_scores"]) == 280


def test_row_order_changes_neither_the_filter_nor_its_verdicts():
    fitted = fit(*cell())
    assert fit(*reordered(*cell())).to_dict() == fitted.to_dict()
    items, _, scores = cell(seed=1)
    mixed_items, _, mixed_scores = reordered(*cell(seed=1))
    pd.testing.assert_frame_equal(
        fitted.apply(mixed_items, mixed_scores),
        fitted.apply(items, scores).loc[mixed_items.index].reset_index(drop=True),
    )


def test_labels_of_items_that_are_not_comparable_play_no_part():
    items, labels, scores = cell()
    labels["comparable"] = labels.index < 200
    other = flipped(labels, ~labels["comparable"])
    assert fit(items, labels, scores).to_dict() == fit(items, other, scores).to_dict()


def test_the_stated_number_of_labels_is_what_it_takes():
    needed = fewest_labels(0.1, None)
    assert fit(*cell(needed, 1, rate=0)).note == ""
    assert "too few" in fit(*cell(needed - 1, 1, rate=0)).note


def test_an_empty_batch_gets_no_verdicts():
    items, _, scores = cell(0)
    assert fit(*cell()).apply(items, scores).shape == (0, 4)


def test_a_score_that_new_items_lack_is_not_passed_over_in_silence(caplog):
    items, labels, scores = cell()
    fitted = fit(items, labels, scores | {"dq1_prob": scores["dq1"]})
    with pytest.raises(UserError, match="dq1_prob"):
        fitted.apply(items, scores)
    fitted.apply(items, scores | {"dq1_prob": scores["dq1"].assign(score=np.nan)})
    assert "No item has a value for dq1_prob" in caplog.text


@pytest.mark.parametrize("setting", [{"fdr": 0.0}, {"fdr": 10}, {"confidence": 1.0}])
def test_targets_outside_0_to_1_are_refused(setting):
    with pytest.raises(UserError, match="between 0 and 1"):
        fit(*cell(2), **setting)


def test_a_newer_filter_is_refused():
    with pytest.raises(UserError, match="newer askagain"):
        FittedFilter.from_dict({"version": 2, "something": "else"})


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: stored.clear(),
        lambda stored: stored.pop("rule"),
        lambda stored: stored.update(version="1"),
        lambda stored: stored.update(fdr=10),
        lambda stored: stored.update(fdr=float("nan")),
        lambda stored: stored.update(confidence=0.9),
        lambda stored: stored.update(queries=[]),
        lambda stored: stored["detector"]["terms"][0].update(scale=0),
        lambda stored: stored["detector"]["terms"][0].update(weight="1"),
        lambda stored: stored["rule"]["calibration_scores"].pop(),
        lambda stored: stored["rule"].update(calibration_grounded=["hallucinated"] * 280),
    ],
)
def test_a_damaged_filter_is_refused(damage):
    stored = fit(*cell()).to_dict()
    damage(stored)
    with pytest.raises(UserError, match="damaged"):
        FittedFilter.from_dict(stored)


@pytest.mark.parametrize("stored", [None, [], "filter", 1])
def test_other_json_is_refused(stored):
    with pytest.raises(UserError, match="damaged"):
        FittedFilter.from_dict(stored)
