import numpy as np
import pytest
from filtering.simulated import basis
from scipy.special import expit

from askagain.filtering.calibration import Batch
from askagain.filtering.fitted import Fitted
from askagain.filtering.shift import Reference
from askagain.scoring.default import SIGNALS, Signals


def scored(scores, subjects, questions=None):
    signals = [Signals(score, np.nan, np.nan) for score in scores]
    return Batch.of_signals(signals, ("support",), subjects, questions, scores == 1), scores


@pytest.mark.parametrize("levels", [3, 1000])
@pytest.mark.parametrize(
    ("n_fitted", "n_batch", "each", "by"),
    [
        (200, 5, 1, "subject"),
        (200, 1000, 1, "subject"),
        (1000, 100, 1, "subject"),
        (100, 20, 5, "subject"),
        (100, 3, 5, "subject"),
        (100, 20, 5, "question"),
    ],
)
def test_like_batches_raise_at_most_one_false_alarm_in_100(n_fitted, n_batch, each, by, levels):
    rng = np.random.default_rng(0)

    def draw(n):
        groups = np.repeat(np.arange(n), each)
        scores = (np.minimum(rng.random(n) * 1.5, 1) * levels).round()[groups] / levels
        return scored(scores, groups, groups if by == "question" else None)

    alarms = [Reference.of(*draw(n_fitted)).shift(*draw(n_batch)) for _ in range(300)]
    assert np.mean([alarm is not None for alarm in alarms]) <= 0.01


@pytest.mark.parametrize("n_subjects", [100, 3])
def test_copies_are_seen_even_where_most_answers_were_certain(n_subjects):
    reference = Reference.of(*scored((np.arange(300) < 255).astype(float), np.arange(300)))
    assert "copy" in reference.shift(*scored(np.ones(100), np.arange(100) % n_subjects)).text


def test_the_bound_holds_with_learned_weights():
    rng = np.random.default_rng(0)

    def draw(n):
        correct = rng.random(n) < 0.5
        values = expit(np.outer(correct - 0.5, [1.5, 0.5, 0]) + rng.normal(size=(n, 3)))
        return Batch.of_signals(
            [Signals(*row) for row in values], SIGNALS[:3], np.arange(n)
        ), correct

    new, correct = draw(30_000)
    fits = [Fitted.fit(basis(), *draw(1000), fdr=0.2, confidence=0.9) for _ in range(60)]
    keeps = np.array([one.rule.keeps(new.scored_by(one.detector), 0) for one in fits])
    assert all(one.detector for one in fits) and keeps.mean() > 0.3
    assert np.mean((keeps & ~correct).sum(axis=1) > 0.2 * keeps.sum(axis=1)) <= 0.1
