from askagain.labelling.catalogues.local import build_index
from askagain.running.job import job

with job(snakemake):
    build_index(snakemake.params.files[0], snakemake.output.built, snakemake.params.column)
