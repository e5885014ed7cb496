"""Deciding whether two answers are the same, and whether a reply gives the key."""
