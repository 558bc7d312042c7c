"""Screenplays that mark nothing, and are read by their layout: plain text, web pages and PDFs."""
