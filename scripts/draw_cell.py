from pathlib import Path

from askagain.reporting.figures import draw_cell
from askagain.running.job import job
from askagain.storage.tables import read_parquet

with job(snakemake):
    files = list(map(Path, snakemake.output))
    draw_cell(
        read_parquet(snakemake.input.curves),
        read_parquet(snakemake.input.auc),
        **{file.stem: [same for same in files if same.stem == file.stem] for file in files},
    )
