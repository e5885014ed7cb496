from askagain.running.job import job
from askagain.scoring.scores import score_query
from askagain.storage.tables import read_parquet, write_parquet

with job(snakemake):
    items = read_parquet(snakemake.input.table)
    for query, replies, destination in zip(
        snakemake.params.queries, snakemake.input.replies, snakemake.output.scores, strict=True
    ):
        write_parquet(score_query(items, read_parquet(replies), query)[query.name], destination)
