from askagain.inputs.downloads import fetch
from askagain.running.job import job

with job(snakemake) as run:
    name = snakemake.wildcards.name
    fetch(name, snakemake.output.file, mirror=run.access.mirror, online=run.access.online)
