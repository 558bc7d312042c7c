"""Pages, exports and search over a warehouse."""
