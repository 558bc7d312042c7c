"""Picks for the recap that opens an episode."""
