from pathlib import Path

from askagain.reporting.page import render_report
from askagain.running.job import job
from askagain.storage.files import write_text
from askagain.storage.tables import read_parquet

with job(snakemake):
    page = render_report(
        [Path(path).parent for path in snakemake.input.cells],
        model_differences=None,
        provenance=None,
        figures={},
        overview={},
        replay=read_parquet(snakemake.input.compared),
    )
    write_text(page, snakemake.output.page)
