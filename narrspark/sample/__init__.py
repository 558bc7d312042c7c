"""The demo's own short films and series."""
