from askagain.running.job import job
from askagain.running.plan import plan

with job(snakemake) as run:
    for paragraph in plan(snakemake.params.study, run.access):
        print(paragraph, flush=True)
