from askagain.running.asking_job import asking_job
from askagain.storage.files import write_text
from askagain.storage.tables import read_parquet, write_parquet
from askagain.workspace import RESULTS

model = snakemake.params.model

with asking_job(snakemake, writer=model.folder) as pipeline:
    write_text(model.name, RESULTS.wrong_answers_by)
    subjects = read_parquet(snakemake.input.subjects)
    subjects = pipeline.wrong_answers(model, snakemake.params.settings, subjects)
    write_parquet(subjects, snakemake.output.subjects)
