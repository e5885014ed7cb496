"""What a saved filter learns from, and which edits it survives."""

import json

import numpy as np
import pytest
from filtering.simulated import QUERIES, cell, fit

from askagain import Filter, UserError
from askagain.evaluation.cell import evaluate


@pytest.fixture
def saved(tmp_path):
    fit(*cell(), fdr=0.2).write(tmp_path / "filter.json")
    return tmp_path / "filter.json"


@pytest.mark.parametrize("giveaway", ["position", "logprob"])
def test_only_what_new_items_will_have_is_learned_from(giveaway):
    items, labels, scores = cell(signal=0)
    items[giveaway] = np.where(labels["label"] == "grounded", 1, 2)

    def features(own_items):
        fitted = fit(items, labels, scores, QUERIES, fdr=0.2, own_items=own_items)
        return " ".join(term.feature for term in fitted.detector.terms)

    assert giveaway in features(True) and giveaway not in features(False)


def test_the_order_of_supplied_rows_is_no_detector():
    items, labels, scores = cell(signal=0)
    items["position"] = np.where(labels["label"] == "grounded", 1, 2)
    tables = {"items": items, "labels": labels, "scores": scores, "queries": QUERIES}
    auc = evaluate(model="m", task="t", items_by="the user", **tables)["auc"].set_index("detector")
    assert auc.loc["learned", "auc"] < 0.6 and np.isnan(auc.loc["position", "auc"])


def test_a_harmless_resave_loads_and_needs_no_refit(saved, caplog):
    stored = json.loads(
        saved.read_text(), parse_float=lambda n: int(n[0]) if n[1:] == ".0" else float(n)
    )
    assert stored["fitted"]["basis"]["protocol"]["model"]["sampling"]["min_p"].__class__ is int
    saved.write_text(json.dumps(stored, sort_keys=True), encoding="utf-8-sig")
    Filter.load(saved)
    assert "refit" not in caplog.text


def test_an_edited_fit_is_refused(saved):
    saved.write_text(saved.read_text().replace('"fdr": 0.2', '"fdr": 0.5'))
    with pytest.raises(UserError, match="values were changed"):
        Filter.load(saved)
