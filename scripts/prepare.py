from askagain.running.cluster import can_submit, fetch_for_nodes, install_for_nodes
from askagain.running.job import job

study = snakemake.params.study

with job(snakemake):
    if can_submit():
        install_for_nodes(study, study.models_in_use)
        fetch_for_nodes(study, study.models_in_use)
