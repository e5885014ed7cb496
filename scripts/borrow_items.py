from askagain.running.job import job
from askagain.storage.tables import read_parquet, write_parquet

with job(snakemake):
    write_parquet(read_parquet(snakemake.input.table), snakemake.output.table)
    write_parquet(read_parquet(snakemake.input.generation), snakemake.output.generation)
