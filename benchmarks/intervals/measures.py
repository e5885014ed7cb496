"""How often the intervals of a paper's measures hold the truth, in seeded simulations.

Run `python -m benchmarks.intervals.measures [--aside] [TABLE ...]`. The truth is the measure on
400,000 items of the same world, computed here without the package. `--aside` runs other worlds,
sizes and seeds, as a check on methods that were chosen with the first in view.
"""

import argparse
from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, ndtri
from scipy.stats import beta
from sklearn.metrics import roc_auc_score

from askagain.evaluation.calibration import brier, out_of_fold
from askagain.evaluation.comparisons import simultaneous
from askagain.evaluation.ece import ece
from askagain.evaluation.features import folds
from askagain.evaluation.intervals import Measured, measured_share
from askagain.evaluation.outcomes import Outcomes, outcome_columns
from askagain.evaluation.probability import probability_curve
from askagain.evaluation.rejection import rejection_measures
from askagain.evaluation.resampling import Bootstrap

MANY = 400_000
TRIALS = 2000  # a coverage of 95% is then good to ±1 point, and one of 98% to ±0.6
SIZES = [(40, 1), (200, 1), (1000, 1), (40, 5)]  # subjects, and the items of each
SIZES_ASIDE = [(80, 1), (500, 1), (20, 8)]
SHARED = 0.5  # the part of all variance that a subject's items have in common


def noise(rng, subjects, each=1):
    common = rng.normal(size=subjects).repeat(each)
    return np.sqrt(SHARED) * common + np.sqrt(1 - SHARED) * rng.normal(size=len(common))


@cache
def bootstrap(subjects, each, seed):
    rows = np.arange(subjects * each)
    return Bootstrap(pd.DataFrame({"item_id": rows, "subject": rows // each}), seed)


def holds(found: Measured, truth: float) -> float:
    return np.nan if np.isnan(found.value) else float(found.low <= truth <= found.high)


def rejection(auc, rate, digits, confident=0):
    """That share of the wrong items is `confident`, and scores even higher than the right."""

    def draw(rng, *size):
        grounded = ndtr(noise(rng, *size)) > rate
        lift = np.where(grounded, 1, 1.5 * (rng.random(len(grounded)) < confident))
        return ndtr(noise(rng, *size) + np.sqrt(2) * ndtri(auc) * lift).round(digits), grounded

    def area(grounded):
        return np.mean(np.cumsum(~grounded) / np.arange(1, MANY + 1))

    score, grounded = draw(np.random.default_rng(0), MANY)
    aurc, chance = area(grounded[np.argsort(-score, kind="stable")]), 1 - grounded.mean()
    truths = aurc, (chance - aurc) / (chance - area(np.sort(grounded)[::-1]))

    def trial(rng, size, resamples):
        found = rejection_measures(*draw(rng, *size), resamples)
        return dict(zip(("AURC", "PRR"), map(holds, found, truths), strict=True))

    return trial


def true_errors(probability, chance):
    """The ECE and the Brier score, given each item's true chance of being right."""
    bins = np.ceil(probability * 10 - 1e-9).clip(1).astype(int)
    gap = np.abs(np.bincount(bins, chance - probability)).sum() / len(chance)
    return gap, np.mean((probability - chance) ** 2 + chance * (1 - chance))


def claimed(shape, chance_at):
    """Draws probabilities of a beta distribution's shape, and labels by their true chance."""
    quantiles = beta(*shape).ppf(np.linspace(0, 1, 10_002)[1:-1])

    def draw(rng, *size):
        probability = quantiles[(ndtr(noise(rng, *size)) * 9_999).astype(int)]
        return probability, ndtr(noise(rng, *size)) < chance_at(probability)

    return draw, quantiles


def calibration(shape, chance_at):
    draw, everyone = claimed(shape, chance_at)
    true_ece, true_brier = true_errors(everyone, chance_at(everyone))
    median = np.ceil(np.median(everyone) * 10)
    in_bin = chance_at(everyone[np.ceil(everyone * 10) == median]).mean()

    def trial(rng, size, resamples):
        probability, grounded = draw(rng, *size)
        right = measured_share(resamples, np.ceil(probability * 10) == median, grounded)
        return {
            "ECE": holds(ece(probability, grounded, resamples), true_ece),
            "Brier": holds(brier(probability, grounded, resamples), true_brier),
            "a bin of the diagram": holds(right, in_bin),
        }

    return trial


def calibrated(shape, chance_at):
    """The truth is what the five fitted curves would give on new items."""
    draw, everyone = claimed(shape, chance_at)

    def trial(rng, size, resamples):
        (score, grounded), subjects = draw(rng, *size), np.arange(size[0]).repeat(size[1])
        probability, on_new = out_of_fold(score, grounded, subjects, 0), []
        if np.isnan(probability).all():
            return {}
        for fold in folds(subjects, np.random.default_rng(0)):
            curve = probability_curve(score[~fold], grounded[~fold], (~fold).sum())
            on_new.append(np.interp(everyone, *np.transpose(curve)))
        truths = true_errors(np.concatenate(on_new), np.tile(chance_at(everyone), len(on_new)))
        given = probability, grounded, resamples
        found = ece(*given, out_of_fold=True), brier(*given, out_of_fold=True)
        return dict(zip(("ECE", "Brier"), map(holds, found, truths), strict=True))

    return trial


def quiz(rng, hard, accuracy, declines, unanswerable):
    """`hard` is standard normal. The hardest questions are declined, and the next are wrong."""
    answerable = rng.random(len(hard)) >= unanswerable
    declined = np.where(answerable, ndtr(hard) > 1 - declines, rng.random(len(hard)) < 0.6)
    right = answerable & (ndtr(hard) < accuracy * (1 - declines))
    unknown = declined | answerable & (rng.random(len(hard)) < 0.05)
    return Outcomes(right & ~unknown, ~right & ~unknown, declined, answerable)


def true_f_score(accuracy, declines, unanswerable):
    right = (1 - unanswerable) * (1 - declines) * accuracy
    attempts = (1 - unanswerable) * (1 - declines) + unanswerable * 0.4
    return 2 / (attempts / right + (1 - unanswerable) / right)


def outcomes(accuracy, declines, unanswerable):
    truths = {
        "correct": (1 - unanswerable) * (1 - declines) * accuracy * 0.95,
        "not_attempted": (1 - unanswerable) * declines,
        "declined_unanswerable": 0.6,
        "declined_answerable": declines,
        "f_score": true_f_score(accuracy, declines, unanswerable),
    }

    def trial(rng, size, resamples):
        found = quiz(rng, noise(rng, *size), accuracy, declines, unanswerable)
        row = outcome_columns(found, resamples)
        return {
            name: holds(Measured(row[name], row[f"{name}_low"], row[f"{name}_high"]), truth)
            for name, truth in truths.items()
        }

    return trial


def two_models(*settings):
    """Each setting is an accuracy, a share declined and a gap between the classes' scores."""

    def draw(rng, *size):
        hard, sure = noise(rng, *size), noise(rng, *size)
        for accuracy, declines, gap in settings:
            own_hard, own_sure = (0.8 * x + 0.6 * rng.normal(size=len(x)) for x in (hard, sure))
            found = quiz(rng, own_hard, accuracy, declines, 0)
            yield found, np.where(found.graded, own_sure + gap * found.correct, np.nan)

    def figures(drawn, setting):
        found, score = drawn
        auc = roc_auc_score(found.correct[found.graded], score[found.graded])
        return np.array([1 - setting[0], true_f_score(*setting[:2], 0), auc])

    first, second = map(figures, draw(np.random.default_rng(0), MANY), settings)
    truths = dict(zip(("rate", "f_score", "AUC"), first - second, strict=True))

    def estimates(found, score, resamples):
        graded = np.flatnonzero(found.graded)
        return (
            resamples.share(graded, found.incorrect[graded]),
            found.f_score(resamples, np.ones(len(score), bool)),
            resamples.auc(score, found.correct),
        )

    def trial(rng, size, resamples):
        """As `compare_models` does for the same questions, without its tables."""
        pairs = zip(truths, *(estimates(*one, resamples) for one in draw(rng, *size)), strict=True)
        return {
            name: holds(Measured(*simultaneous([pair]).to_numpy()[0, :3]), truths[name])
            for name, *pair in pairs
            if all(pair)
        }

    return trial


def overconfident(probability):
    return expit(0.6 * logit(probability) - 0.8)


def timid(probability):
    return expit(1.6 * logit(probability) + 0.4)


Worlds = dict[str, dict[str, Callable]]
TABLES: Worlds = {
    "outcomes": {
        "half right": partial(outcomes, 0.5, 0.2, 0),
        "mostly right, 30% unanswerable": partial(outcomes, 0.85, 0.1, 0.3),
    },
    "rejection": {
        "AUC 0.75, half wrong": partial(rejection, 0.75, 0.5, 12),
        "AUC 0.9, 20% wrong": partial(rejection, 0.9, 0.2, 12),
        "AUC 0.5, 70% wrong": partial(rejection, 0.5, 0.7, 12),
        "AUC 0.8, 30% wrong, tied scores": partial(rejection, 0.8, 0.3, 1),
        "20% wrong, some confidently": partial(rejection, 0.95, 0.2, 12, 0.08),
    },
    "calibration": {
        "calibrated, spread": partial(calibration, (1.5, 1.5), lambda p: p),
        "calibrated, sure": partial(calibration, (4, 0.5), lambda p: p),
        "calibrated, all near 95%": partial(calibration, (38, 2), lambda p: p),
        "a little too sure": partial(calibration, (2, 1), lambda p: 0.93 * p),
        "far too sure": partial(calibration, (3, 0.6), overconfident),
        "certain, and 95% right": partial(calibration, (50, 0.1), lambda p: 0.95 * p),
        "off in one bin": partial(calibration, (0.5, 0.5), lambda p: p - 0.2 * (p > 0.9)),
        "a little too sure both ways": partial(calibration, (1, 1), lambda p: 0.1 + 0.8 * p),
    },
    "calibrated": {
        "fitted out of fold": partial(calibrated, (2, 1), overconfident),
        "a hump": partial(calibrated, (1, 1), lambda p: 0.2 + 0.7 * np.sin(2.4 * p) ** 2),
        "a step": partial(calibrated, (1, 1), lambda p: 0.15 + 0.7 * (p > 0.6)),
        "a weak score": partial(calibrated, (2, 2), lambda p: 0.7 + 0.1 * p),
    },
    "models": {"two models": partial(two_models, (0.6, 0.1, 1.2), (0.5, 0.25, 0.8))},
}
ASIDE: Worlds = {
    "outcomes": {"mostly wrong": partial(outcomes, 0.15, 0.4, 0.15)},
    "rejection": {
        "AUC 0.85, 75% wrong": partial(rejection, 0.85, 0.75, 12),
        "AUC 0.65, 15% wrong, tied scores": partial(rejection, 0.65, 0.15, 1),
    },
    "calibration": {
        "calibrated, at both ends": partial(calibration, (0.4, 0.3), lambda p: p),
        "far too timid": partial(calibration, (0.6, 2), np.sqrt),
        "timid, mostly one way": partial(calibration, (2, 2), timid),
        "says nothing": partial(calibration, (2, 0.7), lambda p: 0.55 + 0 * p),
    },
    "calibrated": {
        "a bent curve": partial(calibrated, (0.7, 0.7), lambda p: 0.1 + 0.8 * p**3),
        "mostly right": partial(calibrated, (3, 0.6), np.sqrt),
        "confident errors": partial(calibrated, (1, 0.8), lambda p: p - 0.4 * (p > 0.95)),
    },
    "models": {"two alike": partial(two_models, (0.35, 0.05, 1.5), (0.4, 0.05, 1.4))},
}


def coverage(worlds: dict[str, Callable], sizes: list, seed: int) -> pd.DataFrame:
    shares = {}
    for number, (world, make) in enumerate(worlds.items()):
        trial = make()
        for size in sizes:
            rng = np.random.default_rng([seed, number, *size])
            found = [trial(rng, size, bootstrap(*size, 10 * seed + n % 5)) for n in range(TRIALS)]
            for measure, share in pd.DataFrame(found).mean().dropna().items():
                shares.setdefault((measure, world), {})["{} × {}".format(*size)] = 100 * share
    return pd.DataFrame.from_dict(shares, orient="index").sort_index()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=list(TABLES))
    parser.add_argument("--aside", action="store_true")
    arguments = parser.parse_args()
    tables, sizes, seed = (ASIDE, SIZES_ASIDE, 2) if arguments.aside else (TABLES, SIZES, 1)
    for table in arguments.tables:
        covered = coverage(tables[table], sizes, seed)
        under, over = (covered < 92).to_numpy().sum(), (covered > 98).to_numpy().sum()
        print(f"\n{table}: of {covered.count().sum()}, {under} under 92% and {over} over 98%")
        print(covered.round(1).to_string(na_rep=""), flush=True)
