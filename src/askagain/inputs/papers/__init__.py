"""The reference list of a paper, in the files that people have."""
