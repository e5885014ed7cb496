from askagain.asking.usage import Usage, served_as
from askagain.case import Origin
from askagain.evaluation.detectors import own_ensemble
from askagain.filtering.basis import Basis
from askagain.filtering.cell import filter_cell, have_subjects
from askagain.labelling.labellers import whose_labels
from askagain.running.job import job
from askagain.scoring.method import Method
from askagain.serving.weights import Weights
from askagain.storage.files import read_json
from askagain.storage.tables import read_by_name, read_parquet, write_csv, write_parquet

with job(snakemake):
    items, labels = read_parquet(snakemake.input.table), read_parquet(snakemake.input.labels)
    protocol = snakemake.params.protocol
    basis = Basis(
        method=Method(own_ensemble(protocol.queries), 0),
        scoring=snakemake.params.scoring,
        labels=whose_labels(labels, snakemake.params.labeller),
        refit=f"`snakemake {snakemake.output.saved}` in its study",
        origin=Origin(
            served=served_as([Usage(**read_json(path)) for path in snakemake.input.usage]),
            weights=tuple(Weights.read(record).digest for record in snakemake.input.records),
        ),
        protocol=protocol,
        prices=snakemake.params.prices,
        items_have_subjects=have_subjects(items),
        shows_context="context" in items,
    )
    verdicts, trials, fitted = filter_cell(
        basis=basis,
        task=snakemake.wildcards.task,
        items=items,
        labels=labels,
        scores=read_by_name(snakemake.input.scores),
        fdr=snakemake.params.fdr,
        confidence=snakemake.params.confidence,
        seed=snakemake.params.seed,
    )
    write_csv(verdicts, snakemake.output.verdicts)
    write_parquet(trials, snakemake.output.trials)
    fitted.write(snakemake.output.saved)
