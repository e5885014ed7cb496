"""`Filter`, whether it was fitted on a log or by a study."""

import logging
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Self

import pandas as pd

from askagain.case import Case
from askagain.checking.assess import named_judge
from askagain.checking.check_log import checked_table
from askagain.checking.fitting import fit_log
from askagain.checking.new_items import run_protocol
from askagain.checking.scorer import Scorer
from askagain.checking.summaries import fit_summary
from askagain.comparing.judges import Judge
from askagain.errors import UserError
from askagain.filtering.fitted import Fitted
from askagain.inputs.logs import Log, LogRow
from askagain.notes import Note, counted, distinct
from askagain.scoring.assessment import Assessment
from askagain.storage.files import PathLike

log = logging.getLogger(__name__)


class Filter:
    """Keeps answers so that the share of wrong ones among them is bounded. Use `fit` or `load`."""

    def __init__(self, fitted: Fitted, path: PathLike = "filter.json") -> None:
        if not isinstance(fitted, Fitted):
            raise UserError("Make a filter with Filter.fit(rows, fdr=0.1) or Filter.load(path).")
        self._fitted, self._path = fitted, path

    @classmethod
    def fit(
        cls,
        rows: Log,
        *,
        fdr: float,
        confidence: float = 0.9,
        labels: PathLike | None = None,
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
        `columns` names your headers, as in {"answer": "reply"}. `labels` is a file that was saved
        from the log's page, and takes the place of the log's own labels.
        """
        scorer = Scorer(samples, named_judge(judge), support_only)
        return cls(fit_log(rows, fdr, confidence, scorer, columns or {}, labels))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        loaded = cls(fitted := Fitted.read(path), path)
        if (protocol := fitted.basis.protocol) and protocol.model.recording:
            raise UserError(
                f"{path}: fitted on a recording, which cannot be asked about new items. For a "
                f"filter that takes further logs, run `askagain fit {protocol.model.recording}`."
            )
        if protocol and fitted.keeps_nothing:
            raise UserError(f"{path}: {fitted.keeps_nothing.text}")
        for note in loaded.notes:
            log.warning("Warning: %s: %s", path, note.text)
        return loaded

    def save(self, path: PathLike) -> None:
        self._fitted.write(path)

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
        if asks := self._fitted.basis.protocol:
            table, keep = run_protocol(self._fitted, self._path, inputs, server, journal), "keep"
        else:
            table, keep = checked_table(inputs, Scorer(filter=self._fitted))
        log.info("Kept %d of %s", table[keep].sum(), counted(len(table), "item"))
        if not kept_only:
            return table
        has_own_index = isinstance(inputs, pd.DataFrame) and not asks
        return table[table[keep]] if has_own_index else table[table[keep]].reset_index(drop=True)

    @property
    def notes(self) -> tuple[Note, ...]:
        """What limits it: too few labels, a promise that is withdrawn, and the like."""
        return tuple(distinct([self._fitted.staleness, *self._fitted.notes]))

    @property
    def threshold(self) -> float | None:
        """The lowest score that is kept; None if the labels certify none."""
        return self._fitted.threshold

    @property
    def targets(self) -> pd.DataFrame:
        """What each `fdr` would keep: `threshold`, `kept`, `wrong` and `more_labels`."""
        return pd.DataFrame(list(map(asdict, self._fitted.targets)), dtype=float)

    def __repr__(self) -> str:
        return fit_summary(self._fitted)


def for_answers(filter: Filter | None) -> Fitted | None:
    """What a filter holds, if it can judge answers that it did not ask for itself."""
    if not isinstance(filter, Filter | None):
        raise UserError("`filter` must be a Filter. Open a saved one with Filter.load(path).")
    if filter and filter._fitted.basis.protocol:
        raise UserError(
            f"{filter._path}: fitted by the workflow, on the scores of its own queries. Use it "
            "with `askagain filter` or Filter.run. For single answers, fit a filter on a labelled "
            "log with `askagain fit` or Filter.fit."
        )
    return filter._fitted if filter else None


def assess_with(filter: Filter, case: Case, judge: Judge | None) -> Assessment:
    [checked] = Scorer(judge=judge, filter=for_answers(filter)).check([LogRow("", {}, case)])
    return checked.found
