"""Align screenplays with plot summaries, and pick recaps for series."""
