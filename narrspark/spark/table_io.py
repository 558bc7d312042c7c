"""Reading and replacing a warehouse table's rows with Spark."""

import re
from collections.abc import Collection, Sequence

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema

from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import TABLES, Table
from narrspark.warehouse.writer import Writer

_KEYS_PER_FILE = 250


def frame(spark: SparkSession, schema: pa.Schema, rows: Sequence[Row]) -> DataFrame:
    """Rows from the driver, passed through Arrow so that no Python worker has to start."""
    return spark.createDataFrame(pa.Table.from_pylist(list(rows), schema=schema))


def read_table(spark: SparkSession, snapshot: Snapshot, name: str) -> DataFrame:
    table, state = TABLES[name], snapshot.states.get(name)
    if state is None:
        return frame(spark, table.schema, [])
    folder = _hadoop_path(snapshot.location, table)
    if isinstance(state, int):
        return spark.read.format("delta").option("versionAsOf", state).load(folder)
    return _read_files(spark, folder, table, state)


def replace_rows(
    spark: SparkSession,
    writer: Writer,
    table: Table,
    *,
    keys: Collection[str],
    rows: DataFrame,
    holding: Sequence[str],
) -> None:
    """Put `rows` in place of all rows with one of `keys`, which now lie in the files `holding`.

    Call it inside `Writer.commit`. For Parquet, those files are then superseded.
    """
    folder = _hadoop_path(writer.location, table)
    rows = rows.select(*table.schema.names)
    options = {}
    if holding and writer.format == "delta":
        options["replaceWhere"] = f"{table.key} IN ({', '.join(map(_literal, sorted(keys)))})"
    elif holding:
        others = _read_files(spark, folder, table, holding).where(~F.col(table.key).isin(*keys))
        rows = rows.unionByName(others)
    rows.coalesce(1 + len(keys) // _KEYS_PER_FILE + len(holding) // 2).write.save(
        folder, format=writer.format, mode="overwrite" if options else "append", **options
    )


def _read_files(spark: SparkSession, folder: str, table: Table, names: Sequence[str]) -> DataFrame:
    # As a glob, a path would trip over any bracket or colon in the warehouse's name.
    reader = spark.read.option("__globPaths__", "false").schema(from_arrow_schema(table.schema))
    return reader.parquet(*(f"{folder}/{name}" for name in names))


def _hadoop_path(warehouse: str, table: Table) -> str:
    """With an explicit scheme, since a cluster's default file system may be HDFS."""
    path = re.sub("^s3://", "s3a://", f"{warehouse}/{table.name}")
    return f"file://{path}" if path.startswith("/") else path


def _literal(text: str) -> str:
    """In hexadecimal, so that no id can end the string or be taken for a variable."""
    return f"CAST(X'{text.encode().hex()}' AS STRING)"
