from askagain.inputs.sources import items_to_ask
from askagain.running.job import job
from askagain.storage.tables import write_parquet

with job(snakemake):
    write_parquet(items_to_ask(snakemake.params.settings), snakemake.output.table)
