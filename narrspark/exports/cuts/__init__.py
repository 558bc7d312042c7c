"""Recaps and stories as clips: subtitles, edit lists and video."""
