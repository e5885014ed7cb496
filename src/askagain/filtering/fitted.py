"""A filter fitted on labelled items, to be applied to new ones and stored as JSON."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from askagain.config.queries import ITEM_SCORES, Query
from askagain.errors import UserError
from askagain.evaluation.detectors import DEFAULT, Scores, own_ensemble
from askagain.evaluation.features import label_flags, without_probes
from askagain.evaluation.learned import LinearDetector, Term
from askagain.filtering.calibration import Batch, ConformalRule, Rule, ThresholdRule, calibrate
from askagain.filtering.notes import why_nothing_is_kept
from askagain.filtering.promise import NO_PROMISE, check_share, withdrawn_promise
from askagain.filtering.stored import FORMAT, check_stored
from askagain.notes import Note

# What decides the part that a query plays in the detectors.
_OF_A_QUERY = {"name", "form", "support", "stated", "for_default"}
_NO_VALUE = (
    "No item has a value for %s, which the filter was fitted with. These items may be unlike the "
    "calibration items, and then the guarantee does not hold."
)

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class FittedFilter:
    queries: tuple[Query, ...]  # the queries that new items must be asked; never a probe
    detector: LinearDetector | None  # None: the method's own ensemble
    rule: Rule
    fdr: float
    confidence: float | None
    seed: int
    n_labels: int
    no_promise: Note | None = None
    with_logprob: bool = False  # its score is `default`, and that had the answers' probabilities

    @classmethod
    def fit(
        cls,
        items: pd.DataFrame,
        labels: pd.DataFrame,
        scores: Scores,
        queries: Sequence[Query],
        *,
        fdr: float,
        confidence: float | None = None,
        seed: int = 0,
        own_items: bool = True,
    ) -> Self:
        """Fit and calibrate on the comparable items that have a label. Others play no part.

        Without `own_items`, new items will be supplied, and only what those have is learned from.
        """
        check_share("fdr", fdr, example=0.1)
        if confidence is not None:
            check_share("confidence", confidence, example=0.9)
        batch = Batch.of(items, scores, queries, own_items)
        flags = label_flags(labels, batch.ids)
        usable = flags["usable"].to_numpy()
        calibration = calibrate(batch[usable], flags["grounded"].to_numpy()[usable], seed)
        return cls(
            queries=tuple(
                Query(**query.model_dump(include=_OF_A_QUERY)) for query in without_probes(queries)
            ),
            detector=calibration.detector,
            rule=calibration.rule(fdr, confidence),
            fdr=float(fdr),
            confidence=None if confidence is None else float(confidence),
            seed=int(seed),
            n_labels=int(usable.sum()),
            no_promise=withdrawn_promise(calibration.subjects, confidence),
            with_logprob=own_ensemble(queries) == DEFAULT and _has_logprob(scores),
        )

    @property
    def note(self) -> str:
        """Empty, unless the filter would keep nothing of any batch. Then it says why."""
        above_any_score = np.array([2.0])
        if self.rule.keeps(above_any_score, self.seed).any():
            return ""
        return why_nothing_is_kept(self.n_labels, self.fdr, self.confidence)

    def apply(self, items: pd.DataFrame, scores: Scores) -> pd.DataFrame:
        """`item_id`, `text`, `score` and `keep`, in the items' order.

        Without `confidence` the items are one batch, and each verdict depends on all of them.
        """
        # `default` takes whatever there is, but the rule holds for one formula alone.
        if not self.with_logprob:
            scores = {name: table for name, table in scores.items() if name not in ITEM_SCORES}
        batch = Batch.of(items, scores, self.queries)
        if self.with_logprob and not self.detector and len(batch) and not _has_logprob(scores):
            log.warning(_NO_VALUE, "logprob")
        self._check_features(batch)
        score = batch.scored_by(self.detector)
        verdicts = pd.DataFrame(
            {"score": score, "keep": self.rule.keeps(score, self.seed)}, index=batch.ids
        )
        ids = items[["item_id", "text"]].astype({"item_id": "str"}).reset_index(drop=True)
        return ids.join(verdicts, on="item_id", validate="one_to_one")

    def to_dict(self) -> dict[str, Any]:
        detector = None
        if self.detector is not None:
            terms = [asdict(term) for term in self.detector.terms]
            detector = {"intercept": self.detector.intercept, "terms": terms}
        return {
            "version": FORMAT,
            "fdr": self.fdr,
            "confidence": self.confidence,
            "seed": self.seed,
            "n_labels": self.n_labels,
            "queries": [
                q.model_dump(include=_OF_A_QUERY, exclude_defaults=True) for q in self.queries
            ],
            "detector": detector,
            "rule": _stored_rule(self.rule),
            **({"with_logprob": True} if self.with_logprob else {}),
        } | ({NO_PROMISE: self.no_promise.text} if self.no_promise else {})

    @classmethod
    def from_dict(cls, stored: Any) -> Self:
        check_stored(stored)
        detector = None
        if stored["detector"] is not None:
            terms = tuple(Term(**term) for term in stored["detector"]["terms"])
            detector = LinearDetector(float(stored["detector"]["intercept"]), terms)
        return cls(
            queries=tuple(Query(**query) for query in stored["queries"]),
            detector=detector,
            rule=_loaded_rule(stored),
            fdr=stored["fdr"],
            confidence=stored["confidence"],
            seed=int(stored["seed"]),
            n_labels=int(stored["n_labels"]),
            no_promise=Note(NO_PROMISE, stored[NO_PROMISE]) if NO_PROMISE in stored else None,
            with_logprob=stored.get("with_logprob", False),
        )

    def _check_features(self, batch: Batch) -> None:
        terms = self.detector.terms if self.detector else ()
        for term in terms:
            if term.feature not in batch.features:
                raise UserError(
                    f"The filter was fitted with the score {term.feature!r}, which these items "
                    "lack. Ask them the same queries on the same kind of server, or fit it again."
                )
            if not term.is_null and len(batch) and np.isnan(batch.features[term.feature]).all():
                log.warning(_NO_VALUE, term.feature)


def _has_logprob(scores: Scores) -> bool:
    return "logprob" in scores and bool(scores["logprob"]["score"].notna().any())


def _stored_rule(rule: Rule) -> dict[str, Any]:
    if isinstance(rule, ThresholdRule):
        return {"threshold": rule.threshold}
    scores = [None if np.isnan(score) else score for score in rule.scores.tolist()]
    return {"calibration_scores": scores, "calibration_grounded": rule.grounded.tolist()}


def _loaded_rule(stored: dict[str, Any]) -> Rule:
    rule = stored["rule"]
    if stored["confidence"] is not None:
        return ThresholdRule(rule["threshold"])
    return ConformalRule(
        stored["fdr"],
        np.array(rule["calibration_scores"], dtype=float),
        np.array(rule["calibration_grounded"], dtype=bool),
    )
