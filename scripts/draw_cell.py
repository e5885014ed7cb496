from pathlib import Path

from askagain.reporting.cells import read_cell
from askagain.reporting.figures import draw_cell
from askagain.running.job import job

with job(snakemake):
    draw_cell(read_cell(Path(snakemake.input[0]).parent), Path(snakemake.output[0]).parent)
