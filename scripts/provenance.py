from askagain.asking.usage import Usage
from askagain.reporting.provenance import provenance
from askagain.running.job import job
from askagain.serving.weights import Weights
from askagain.storage.files import read_json, write_json

with job(snakemake):
    study = snakemake.params.study
    weights = dict(zip(study["models"], map(Weights.read, snakemake.input.records), strict=True))
    usages = [Usage(**read_json(path)) for path in snakemake.input.usage]
    write_json(provenance(study, weights, usages), snakemake.output.provenance)
