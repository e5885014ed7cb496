from askagain.running.asking_job import asking_job
from askagain.storage.tables import read_parquet, write_parquet

with asking_job(snakemake, writer=snakemake.wildcards.model) as pipeline:
    items, replies = read_parquet(snakemake.input.table), read_parquet(snakemake.input.replies)
    judgements = pipeline.judge(snakemake.params.model, snakemake.params.query, items, replies)
    write_parquet(judgements, snakemake.output.judgements)
