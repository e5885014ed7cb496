from askagain.asking.unanswered import with_unanswered
from askagain.running.asking_job import asking_job
from askagain.storage.tables import read_parquet, write_parquet

with asking_job(snakemake, writer=snakemake.wildcards.model) as pipeline:
    subjects = read_parquet(snakemake.input.subjects)
    items, rounds = pipeline.generate(snakemake.params.model, snakemake.params.settings, subjects)
    if snakemake.params.graded and "reply" in items:
        items = with_unanswered(items, rounds)
    write_parquet(items, snakemake.output.table)
    write_parquet(rounds, snakemake.output.generation)
