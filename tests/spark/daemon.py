"""PySpark's parent of workers, with narrspark imported, so that a new worker starts at once."""

from pyspark.daemon import manager

import narrspark.api.aligning
import narrspark.api.recapping
import narrspark.spark  # noqa: F401

if __name__ == "__main__":
    manager()
