import logging

from askagain.running.asking_job import asking_job
from askagain.storage.tables import read_parquet, write_parquet

with asking_job(snakemake, writer=snakemake.wildcards.model) as pipeline:
    if snakemake.params.own:
        logging.getLogger("askagain").warning(
            "%s grades its own answers, and may favour them. Name another model as `grader`.",
            snakemake.params.model.name,
        )
    items, subjects = read_parquet(snakemake.input.table), read_parquet(snakemake.input.subjects)
    model, labeller = snakemake.params.model, snakemake.params.labeller
    judgements = pipeline.judge_answers(model, labeller, items, subjects)
    write_parquet(judgements.assign(own=snakemake.params.own), snakemake.output.judgements)
