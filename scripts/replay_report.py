from pathlib import Path

from askagain.replay.recordings import RECORDINGS
from askagain.replay.report import replay_report
from askagain.running.job import job
from askagain.storage.files import write_text
from askagain.storage.tables import read_parquet

with job(snakemake):
    page = replay_report(
        RECORDINGS,
        read_parquet(snakemake.input.compared),
        read_parquet(snakemake.input.auc),
        tables=list(map(Path, snakemake.input.tables)),
        figures=Path(snakemake.output.figures),
    )
    write_text(page, snakemake.output.page)
