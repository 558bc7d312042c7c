"""The one job, its stages and its work keys. Nothing here knows of Spark."""
