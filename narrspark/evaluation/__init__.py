"""Metrics and label files."""
