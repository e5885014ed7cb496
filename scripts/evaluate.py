from askagain.asking.usage import Usage, notes_of
from askagain.evaluation.cell import evaluate
from askagain.running.job import job
from askagain.storage.files import read_json
from askagain.storage.tables import read_by_entry, read_by_name, read_parquet, write_parquet

with job(snakemake):
    generation = snakemake.input.get("generation")
    usages = [Usage(**read_json(path)) for path in snakemake.input.get("usage", [])]
    tables = evaluate(
        items=read_parquet(snakemake.input.table),
        labels=read_parquet(snakemake.input.labels),
        scores=read_by_name(snakemake.input.scores),
        generation=read_parquet(generation[0]) if generation else None,
        peers=read_by_entry(snakemake.input.get("peers", [])),
        replies=read_by_name(snakemake.input.replies),
        judgements=read_by_name(snakemake.input.get("judgements", [])),
        asking_notes=notes_of(usages),
        model=snakemake.params.model_name,
        task=snakemake.params.task_name,
        queries=snakemake.params.queries,
        items_by=snakemake.params.items_by,
        whole_population=snakemake.params.whole_population,
        seed=snakemake.params.seed,
    )
    for name, path in snakemake.output.items():
        write_parquet(tables[name], path)
