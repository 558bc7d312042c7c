"""Rows and warehouse tables as DataFrames."""

import re
from collections.abc import Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import TABLES


def frame(spark: SparkSession, schema: pa.Schema, rows: Sequence[Row]) -> DataFrame:
    """Rows from the driver, passed through Arrow so that no Python worker has to start."""
    return spark.createDataFrame(pa.Table.from_pylist(list(rows), schema=schema))


def read_table(spark: SparkSession, snapshot: Snapshot, name: str) -> DataFrame:
    """From the snapshot's own list of files, which needs none of Delta's jars."""
    schema, files = TABLES[name].schema, snapshot.files(name)
    if not files:
        return frame(spark, schema, [])
    folder = _hadoop_path(f"{snapshot.location}/{name}")
    # As a glob, a path would trip over any bracket or colon in the warehouse's name.
    reader = spark.read.option("__globPaths__", "false").schema(from_arrow_schema(schema))
    return reader.parquet(*(f"{folder}/{file}" for file in files))


def _hadoop_path(location: str) -> str:
    """With an explicit scheme, since a cluster's default file system may be HDFS."""
    path = re.sub("^s3://", "s3a://", location)
    return f"file://{path}" if path.startswith("/") else path
