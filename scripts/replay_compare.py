import pandas as pd

from askagain.replay.recordings import RECORDINGS
from askagain.replay.replayed import Replayed, stacked
from askagain.replay.side_by_side import side_by_side
from askagain.replay.summary import replay_summary
from askagain.reporting.tables import auc_latex
from askagain.running.job import job
from askagain.storage.files import write_text
from askagain.storage.tables import write_csv, write_parquet

with job(snakemake):
    replays = [Replayed.read(recording) for recording in RECORDINGS]
    auc, compared = stacked(replays, "auc"), side_by_side(replays)
    write_parquet(auc, snakemake.output.auc)
    write_csv(auc.drop(columns="notes"), snakemake.output.auc_csv)
    versions = [tables for replay in replays for tables in (replay.corrected, replay.published)]
    titled = (pd.concat([tables[name] for tables in versions]) for name in ("auc", "rate"))
    write_text(auc_latex(*titled), snakemake.output.latex)
    write_parquet(stacked(replays, "rate"), snakemake.output.rates)
    write_parquet(compared, snakemake.output.compared)
    write_csv(compared, snakemake.output.compared_csv)
    write_text(replay_summary(compared, auc), snakemake.output.summary)
