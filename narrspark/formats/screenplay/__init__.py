"""Screenplays, in any file format, as scenes."""
