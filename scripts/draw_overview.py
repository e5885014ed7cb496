from pathlib import Path

from askagain.reporting.figures import draw_overview
from askagain.running.job import job
from askagain.storage.tables import read_parquet

with job(snakemake):
    files = list(map(Path, snakemake.output))
    draw_overview(
        read_parquet(snakemake.input.auc),
        read_parquet(snakemake.input.rates),
        **{file.stem: [same for same in files if same.stem == file.stem] for file in files},
    )
