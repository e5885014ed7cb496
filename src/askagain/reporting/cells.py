"""The tables in one model and task's folder."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from askagain.errors import UserError
from askagain.reporting.detectors import without_twins
from askagain.reporting.wording import Row, is_set, one_line
from askagain.storage.tables import read_parquet


@dataclass(frozen=True)
class Cell:
    folder: Path
    model: str
    task: str
    fdr: float | None = None  # the filter's target, if this run has a filter
    published: "Cell | None" = None  # in a replay: the same recording, as its study scored it

    @property
    def name(self) -> str:
        return f"{self.model} on {self.task}"

    @cached_property
    def auc(self) -> pd.DataFrame:
        return self.required("auc")

    @cached_property
    def rates(self) -> pd.DataFrame:
        return self.required("rate")

    @cached_property
    def rate(self) -> Row:
        return next(iter(self.rates.to_dict("records")), {})

    @cached_property
    def detectors(self) -> list[Row]:
        """The AUC table's rows, with identical detectors as one."""
        return list(without_twins(self.auc).to_dict("records"))

    @cached_property
    def queries(self) -> list[Row]:
        return self.rows("queries")

    @cached_property
    def trials(self) -> list[Row]:
        # Without a filter in this run, the file would be left over from an earlier one.
        return self.rows("filter_trials") if self.fdr else []

    @property
    def labels(self) -> str:
        """Those that the filter's promise rests on."""
        return next((trial["labels"] for trial in self.trials if "labels" in trial), "the labels")

    @property
    def promised(self) -> bool:
        """False where the filter has withdrawn its promise; the trials' notes say why."""
        return all(trial.get("promised", True) for trial in self.trials)

    @property
    def trial_notes(self) -> dict[str, list[float]]:
        """The filter's distinct notes, each with the targets that it is about; none means all."""
        about = defaultdict(list)
        for row in self.trials:
            if note := one_line(row.get("note")):
                about[note].append(row["target"])
        return {note: some if len(some) < len(self.trials) else [] for note, some in about.items()}

    @cached_property
    def facts(self) -> dict[str, pd.Series]:
        """Each check in words, with its outcome for the items whose truth is on record."""
        facts = {}
        for column, outcomes in self.optional("facts").items():
            if column == "on_continent":
                facts["Lies on the continent asked for"] = outcomes
            elif (field := str(column).removesuffix("_right")) != column:
                facts[f"Majority answer for {field} is right"] = outcomes
        return {check: outcomes.dropna().astype(float) for check, outcomes in facts.items()}

    def flagged(self, flag: str) -> Row | None:
        """The AUC row that is marked `own` or `best`."""
        return next((row for row in self.auc.to_dict("records") if is_set(row.get(flag))), None)

    def rows(self, name: str) -> list[Row]:
        return list(self.optional(name).to_dict("records"))

    def optional(self, name: str) -> pd.DataFrame:
        path = self.folder / f"{name}.parquet"
        return read_parquet(path) if path.exists() else pd.DataFrame()

    def required(self, name: str) -> pd.DataFrame:
        return _required(self.folder, name).assign(model=self.model, task=self.task)


def read_cell(folder: Path, fdr: float | None = None) -> Cell:
    model, task = _required(folder, "rate").iloc[0][["model", "task"]]
    return Cell(folder, model, task, fdr)


def _required(folder: Path, name: str) -> pd.DataFrame:
    path = folder / f"{name}.parquet"
    if not path.exists():
        raise UserError(f"{path}: the report needs this table. Run the workflow again to make it.")
    return read_parquet(path)
