"""The library: the stages of the workflow, run in memory on what the caller has."""
