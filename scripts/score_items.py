from pathlib import Path

from askagain.running.job import job
from askagain.scoring.items import score_items
from askagain.storage.tables import read_parquet, write_parquet

with job(snakemake):
    tables = score_items(read_parquet(snakemake.input.table))
    for path in snakemake.output:
        write_parquet(tables[Path(path).stem], path)
