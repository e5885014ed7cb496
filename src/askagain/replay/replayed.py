"""One recording with its results under both sets of labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from askagain.replay.recordings import LABEL_SETS, RATE, Recording
from askagain.replay.rows import read_rows
from askagain.reporting.notes import any_leak
from askagain.storage.tables import read_parquet
from askagain.workspace import RESULTS

Tables = Mapping[str, pd.DataFrame]

_RESULTS = ("auc", "rate", "detectors", "queries")
_DOWNLOADS = Path(RESULTS.download())


@dataclass(frozen=True)
class Replayed:
    recording: Recording
    rows: pd.DataFrame
    grades: pd.DataFrame | None
    published: Tables
    corrected: Tables

    @classmethod
    def read(cls, recording: Recording) -> Self:
        results = [
            {name: read_parquet(f"{recording.folder(labels)}/{name}.parquet") for name in _RESULTS}
            for labels in LABEL_SETS
        ]
        grades = read_rows(_DOWNLOADS / recording.grades) if recording.grades else None
        return cls(recording, read_rows(_DOWNLOADS / recording.file), grades, *results)

    def leaks(self, measure: str) -> bool:
        """Whether the published labels seem made from this detector's score; of the rate, any."""
        auc, rate = self.published["auc"], self.published["rate"]
        return any_leak(rate if measure == RATE else auc[auc["detector"] == measure])


def stacked(replays: list[Replayed], name: str) -> pd.DataFrame:
    """Every recording's table of this name, with the column `labels` after the task."""
    tables = []
    for replay in replays:
        for labels, results in zip(LABEL_SETS, (replay.published, replay.corrected), strict=True):
            tables.append(results[name].assign(task=replay.recording.task))
            tables[-1].insert(2, "labels", labels)
    return pd.concat(tables, ignore_index=True)
