from askagain.replay.recordings import find_recording
from askagain.replay.rows import corrected_tables, published_tables, read_rows
from askagain.running.job import job
from askagain.storage.tables import write_parquet

with job(snakemake):
    recording = find_recording(snakemake.wildcards.recorded, snakemake.wildcards.kind)
    rows = read_rows(snakemake.input.recording)
    for labels, convert in (("published", published_tables), ("corrected", corrected_tables)):
        for name, table in convert(rows, recording.layout).items():
            write_parquet(table, f"{recording.folder(labels)}/{name}.parquet")
