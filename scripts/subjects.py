from askagain.inputs.sources import load_subjects
from askagain.running.job import job
from askagain.storage.tables import write_parquet

with job(snakemake):
    write_parquet(load_subjects(snakemake.params.settings), snakemake.output.subjects)
