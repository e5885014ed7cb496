from pathlib import Path

from askagain.reporting.figures import draw_overview
from askagain.running.job import job
from askagain.storage.tables import read_parquet

with job(snakemake):
    draw_overview(
        read_parquet(snakemake.input.auc),
        read_parquet(snakemake.input.rates),
        Path(snakemake.output.overview).parent,
    )
