"""Transcripts, subtitles and episodes' file names."""
