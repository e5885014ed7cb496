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
    by_sentence = snakemake.params.labeller == "reference"
    judge = pipeline.judge_sentences if by_sentence else pipeline.judge_answers
    judgements = judge(snakemake.params.model, items, subjects)
    write_parquet(judgements.assign(own=snakemake.params.own), snakemake.output.judgements)
