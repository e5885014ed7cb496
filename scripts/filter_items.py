from askagain.checking.filter_file import FilterFile, have_subjects
from askagain.filtering.cell import filter_cell
from askagain.running.job import job
from askagain.serving.weights import Weights
from askagain.storage.tables import read_by_name, read_parquet, write_csv, write_parquet
from askagain.workspace import RESULTS

with job(snakemake):
    items, protocol = read_parquet(snakemake.input.table), snakemake.params.protocol
    verdicts, trials, fitted = filter_cell(
        model=protocol.model.name,
        task=snakemake.wildcards.task,
        items=items,
        labels=read_parquet(snakemake.input.labels),
        scores=read_by_name(snakemake.input.scores),
        queries=protocol.queries,
        fdr=snakemake.params.fdr,
        confidence=snakemake.params.confidence,
        seed=snakemake.params.seed,
        own_items=bool(protocol.generate),
    )
    digests = {m.name: Weights.read(RESULTS.weights(m.folder)).digest for m in protocol.models}
    write_csv(verdicts, snakemake.output.verdicts)
    write_parquet(trials, snakemake.output.trials)
    FilterFile(protocol.pinned(digests), have_subjects(items), fitted).write(snakemake.output.saved)
