from askagain.asking.keys import probe_values
from askagain.running.asking_job import asking_job
from askagain.storage.tables import read_parquet, write_parquet

shard = int(snakemake.wildcards.get("shard", 1)) - 1, snakemake.params.get("shards", 1)

with asking_job(snakemake, writer=f"{snakemake.wildcards.model}.{shard[0]}") as pipeline:
    items = read_parquet(snakemake.input.table)
    keys = probe_values(read_parquet(snakemake.input.key[0])) if snakemake.input.key else None
    replies = pipeline.ask(snakemake.params.model, snakemake.params.query, items, keys, shard)
    if snakemake.output.get("replies"):
        write_parquet(replies, snakemake.output.replies)
