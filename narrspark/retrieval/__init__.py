"""Scenes found by meaning."""
