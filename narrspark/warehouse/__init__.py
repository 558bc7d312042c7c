"""The tables on disk: layout, commits and reading, all without Spark."""
