from askagain.replay.logs import log_tables
from askagain.running.job import job
from askagain.storage.tables import write_parquet

with job(snakemake):
    params = snakemake.params
    tables = log_tables(params.files[0], params.query, params.limit, params.columns)
    write_parquet(tables["items"], snakemake.output.table)
    write_parquet(tables["generation"], snakemake.output.generation)
    write_parquet(tables["key"], snakemake.output.key)
    write_parquet(tables[f"replies/{params.query}"], snakemake.output.replies)
