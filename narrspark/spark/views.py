"""A warehouse's tables, and the usual joins of them, as Spark SQL views."""

from collections.abc import Collection
from os import PathLike

from pyspark.sql import SparkSession

from narrspark.spark.table_io import read_table
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.tables import TABLES
from narrspark.warehouse.views import JOINED_VIEWS, VIEWS


def register_views(spark: SparkSession, warehouse: str | PathLike[str]) -> None:
    """Make a temporary view of each table and each usual join, all as of one commit.

    Call it again to see later commits.
    """
    register_named(spark, open_warehouse(warehouse), VIEWS)


def register_named(spark: SparkSession, snapshot: Snapshot, names: Collection[str]) -> None:
    """A table takes a while to open, so this opens only those that `names` need."""
    joins = {name: query for name, query in JOINED_VIEWS.items() if name in names}
    joined_words = " ".join(joins.values()).split()
    for name in TABLES:
        if name in names or name in joined_words:
            # Behind a filter the view is read-only: no INSERT or DELETE can bypass a commit.
            read_table(spark, snapshot, name).where("true").createOrReplaceTempView(name)
    for name, query in joins.items():
        spark.sql(query).createOrReplaceTempView(name)
