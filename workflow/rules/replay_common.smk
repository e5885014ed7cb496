# The paths and functions of the replay's rules.

from askagain.replay.recordings import LABEL_SETS, RECORDINGS, find_recording

# `model` and `task` are held to the user's own names, so these rules use other wildcards.
REPLAYED = RESULTS.replay("{labels}/{recorded}/{kind}")
REPLAY_LOG = RESULTS.file("logs/replay/{recorded}/{kind}")


def replayed(labels, *tables):
    return [f"{REPLAYED.replace('{labels}', labels)}/{table}.parquet" for table in tables]


def recording_of(wildcards):
    return find_recording(wildcards.recorded, wildcards.kind)


def each_replayed(table):
    folders = [r.folder(labels) for labels in LABEL_SETS for r in RECORDINGS]
    return [f"{folder}/{table}.parquet" for folder in folders]
