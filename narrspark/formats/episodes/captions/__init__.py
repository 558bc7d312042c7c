"""The stages by which `subtitles` gets from a file to what each voice says."""
