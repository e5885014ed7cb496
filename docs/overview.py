"""Draw the README's figure, in a folder where `snakemake replay` has run."""

from pathlib import Path

import pandas as pd

from askagain.reporting.grid_plots import overview_figure
from askagain.reporting.style import paper_style, save

auc, rates = (
    pd.read_parquet(f"results/replay/{table}.parquet")
    .query("labels == 'corrected' and task == 'references'")
    .drop(columns="labels")
    for table in ("auc", "rates")
)
with paper_style():
    save(overview_figure(auc, rates), [Path(__file__).with_suffix(".png")])
