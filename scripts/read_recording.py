from askagain.replay.logs import log_tables
from askagain.running.job import job
from askagain.storage.tables import write_parquet

with job(snakemake):
    tables = log_tables(snakemake.params.files[0], snakemake.params.query, snakemake.params.limit)
    write_parquet(tables["items"], snakemake.output.table)
    write_parquet(tables["generation"], snakemake.output.generation)
    write_parquet(tables["key"], snakemake.output.key)
    write_parquet(tables[f"replies/{snakemake.params.query}"], snakemake.output.replies)
