from askagain.checking.filter import saved_form
from askagain.filtering.cell import filter_cell
from askagain.running.job import job
from askagain.storage.files import read_json, write_json
from askagain.storage.tables import read_by_name, read_parquet, write_csv, write_parquet

with job(snakemake.log[0]):
    items = read_parquet(snakemake.input.table)
    verdicts, trials, fitted = filter_cell(
        items=items,
        labels=read_parquet(snakemake.input.labels),
        scores=read_by_name(snakemake.input.scores),
        **snakemake.params.cell,
        **snakemake.params.target,
    )
    records = {"model": snakemake.input.record, "judge": snakemake.input.judge}
    digests = {role: read_json(record)["digest"] for role, record in records.items() if record}
    write_csv(verdicts, snakemake.output.verdicts)
    write_parquet(trials, snakemake.output.trials)
    write_json(
        saved_form(fitted, snakemake.params.protocol, digests, items), snakemake.output.saved
    )
