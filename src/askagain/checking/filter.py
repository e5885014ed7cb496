"""`Filter`: one name for a filter that was fitted on a log, and one that the workflow saved."""

import logging
from collections.abc import Mapping
from typing import Any, Self

import pandas as pd

from askagain.checking.check_log import checked_table
from askagain.checking.entries import Choices
from askagain.checking.filter_file import read_filter, write_score_filter
from askagain.checking.fitting import GRADED, fit_log
from askagain.checking.study_filter import StudyFilter
from askagain.checking.summaries import fit_summary
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.filtering.score_filter import ScoreFilter, Verdict
from askagain.inputs.logs import Log
from askagain.notes import Note
from askagain.scoring.method import Method, Unit
from askagain.storage.files import PathLike

log = logging.getLogger(__name__)


class Filter:
    """Keeps answers so that the share of wrong ones among them is bounded. Use `fit` or `load`."""

    def __init__(self, fitted: ScoreFilter | StudyFilter) -> None:
        if not isinstance(fitted, ScoreFilter | StudyFilter):
            raise UserError("Make a filter with Filter.fit(rows, fdr=0.1) or Filter.load(path).")
        self._fitted = fitted

    @classmethod
    def fit(
        cls,
        rows: Log,
        *,
        fdr: float,
        confidence: float = 0.9,
        samples: int | None = None,
        judge: str | Judge | None = None,
        support_only: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> Self:
        """Calibrate a probability, and certify a threshold, on labelled answers.

        `rows` is a file, a DataFrame or dicts, with `question`, `answer`, `samples`, and `correct`
        or `gold`; or with `sentences` and `sentence_labels`. With probability `confidence`, at
        most the share `fdr` of the like answers that it keeps are wrong. Only the first `samples`
        of each answer are used. `support_only` leaves log-probabilities out, as `assess` does.
        `columns` names your headers, as in {"answer": "reply"}.
        """
        return cls(fit_log(rows, fdr, confidence, Choices(samples, judge, support_only), columns))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        saved = read_filter(path)
        loaded = cls(saved if isinstance(saved, ScoreFilter) else StudyFilter(path, saved))
        for note in loaded.notes:
            if note.code != GRADED:
                log.warning("Warning: %s: %s", path, note.text)
        return loaded

    def save(self, path: PathLike) -> None:
        if isinstance(self._fitted, ScoreFilter):
            write_score_filter(self._fitted, path)
        else:
            self._fitted.saved.write(path)

    def run(
        self,
        inputs: Any,
        *,
        server: str | None = None,
        journal: PathLike | None = None,
        kept_only: bool = True,
    ) -> pd.DataFrame:
        """Judge a file, a DataFrame, or a list of texts, dicts or pairs.

        The workflow's filter has its model produce items for these subjects, or takes them as the
        items if it was fitted on supplied ones. `server` is Ollama's address, if not the usual
        one. Replies are kept in the folder `journal`, so that a rerun asks only what is new.
        A filter from `fit` takes a log with samples, and asks nothing.
        """
        if isinstance(self._fitted, ScoreFilter):
            table, keep = checked_table(inputs, self._fitted)
        else:
            table, keep = self._fitted.run(inputs, server, journal), "keep"
        log.info("Kept %d of %d items", table[keep].sum(), len(table))
        if not kept_only:
            return table
        has_own_index = isinstance(inputs, pd.DataFrame) and isinstance(self._fitted, ScoreFilter)
        return table[table[keep]] if has_own_index else table[table[keep]].reset_index(drop=True)

    @property
    def notes(self) -> tuple[Note, ...]:
        """What limits it: too few labels, a promise that is withdrawn, and the like."""
        return self._fitted.notes

    @property
    def threshold(self) -> float | None:
        """The lowest score that is kept; None if the labels certify none."""
        return self.on_scores.threshold

    @property
    def targets(self) -> pd.DataFrame:
        """What each `fdr` would keep: `threshold`, `kept`, `wrong` and `more_labels`."""
        return pd.DataFrame([target.model_dump() for target in self.on_scores.targets], dtype=float)

    @property
    def caveats(self) -> tuple[Note, ...]:
        return self.on_scores.caveats

    @property
    def unit(self) -> Unit:
        return self.on_scores.unit

    def verdict(self, score: float | None, method: Method) -> Verdict:
        return self.on_scores.verdict(score, method)

    @property
    def on_scores(self) -> ScoreFilter:
        if isinstance(self._fitted, StudyFilter):
            raise UserError(
                f"{self._fitted.path}: fitted by the workflow, on the scores of its own queries. "
                "Use it with `askagain filter` or Filter.run. For single answers, fit a filter on "
                "a labelled log with `askagain fit` or Filter.fit."
            )
        return self._fitted

    def __repr__(self) -> str:
        if isinstance(self._fitted, ScoreFilter):
            return fit_summary(self._fitted)
        return f"Filter.load({str(self._fitted.path)!r})"
