from askagain.running.job import job
from askagain.running.plan import plan

with job(snakemake) as run:
    print(plan(snakemake.params.study, run.access))
