from pathlib import Path

from askagain.reporting.page import render_report
from askagain.reporting.tables import terminal_summary
from askagain.running.job import job
from askagain.storage.files import read_json, write_text
from askagain.storage.tables import read_parquet

with job(snakemake):
    cells = [Path(path).parent for path in snakemake.input.cells]
    pictures = list(map(Path, snakemake.input.figures))
    page = render_report(
        cells,
        model_differences=read_parquet(snakemake.input.differences),
        provenance=read_json(snakemake.input.provenance),
        figures={
            cell: {png.stem: png for png in pictures if png.parent.parts[-2:] == cell.parts[-2:]}
            for cell in cells
        },
        overview={png.stem: png for png in map(Path, snakemake.input.overview)},
        filtered=bool(snakemake.input.trials),
    )
    write_text(page, snakemake.output.page)
    table = terminal_summary(read_parquet(snakemake.input.auc), read_parquet(snakemake.input.rates))
    places = "Tables: results/auc.csv   Figures: results/figures/   Report: results/report.html"
    write_text(f"{table.rstrip()}\n\n{places}\n", snakemake.output.summary)
