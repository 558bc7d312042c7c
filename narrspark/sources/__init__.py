"""Finds the films and series in users' folders, archives and manifests."""
