from pathlib import Path

from askagain.running.job import job
from askagain.scoring.scores import score_query
from askagain.storage.tables import read_parquet, write_parquet

with job(snakemake):
    judgements = snakemake.input.judgements
    tables = score_query(
        read_parquet(snakemake.input.table),
        read_parquet(snakemake.input.replies),
        snakemake.params.query,
        read_parquet(judgements[0]) if judgements else None,
    )
    for path in snakemake.output:
        # Another task may score a query of this name by support. Here its score is the agreement.
        write_parquet(tables.get(Path(path).stem, tables[snakemake.params.query.name]), path)
