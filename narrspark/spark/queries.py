"""A user's SQL, answered in plain Python values."""

import base64
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pyspark.errors import AnalysisException
from pyspark.sql import Row, SparkSession

from narrspark.errors import NarrsparkError
from narrspark.spark.views import VIEWS, register_named
from narrspark.warehouse.reader import open_warehouse


def run_query(
    spark: SparkSession, warehouse: str, query: str, *, limit: int | None
) -> tuple[list[str], Iterator[list[Any]]]:
    """The columns and the streamed rows of a query on the latest commit."""
    words = set(re.findall(r"\w+", query.lower()))
    register_named(spark, open_warehouse(warehouse), VIEWS if "show" in words else words)
    try:
        result = spark.sql(query)
    except AnalysisException as error:
        message = str(error).partition("\n== SQL")[0].partition(" SQLSTATE")[0].strip()
        if error.getCondition() == "TABLE_OR_VIEW_NOT_FOUND":
            message = f"{message.partition('. Verify')[0]}. The views are {', '.join(VIEWS)}."
        raise NarrsparkError(message) from error
    rows = result.toLocalIterator() if limit is None else result.take(limit)
    return result.columns, ([_plain(value) for value in row] for row in rows)


def _plain(value: Any) -> Any:
    """A Spark value in the types that JSON has."""
    match value:
        case Row():
            return _plain(value.asDict())
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list():
            return [_plain(item) for item in value]
        case bytes() | bytearray():
            return base64.b64encode(value).decode()
        case Decimal():
            return float(value)
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
    return str(value)
