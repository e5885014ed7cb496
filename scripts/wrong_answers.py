from askagain.running.asking_job import asking_job
from askagain.storage.tables import read_parquet, write_parquet

model = snakemake.params.model

with asking_job(snakemake, writer=model.folder) as pipeline:
    subjects = read_parquet(snakemake.input.subjects)
    subjects = pipeline.wrong_answers(model, snakemake.params.settings, subjects)
    write_parquet(subjects, snakemake.output.subjects)
