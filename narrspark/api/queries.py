"""Spark SQL on a warehouse: answered without Java where that is sure, and otherwise by Spark."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa

from narrspark.api.engines import EngineChoice
from narrspark.errors import NarrsparkError
from narrspark.sql import local
from narrspark.sql.refusal import NeedsSpark
from narrspark.warehouse.reader import Snapshot, open_warehouse

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

T = TypeVar("T")
Reader = Callable[[list[str], Iterator[Sequence[Any]]], None]
"""Takes the names of a result's columns, and its rows."""


@dataclass
class Queries:
    """Once Spark has started it answers everything, since a statement may have changed it.

    `only_query` is given where there will be no other, so that Spark gets no jar that it can spare.
    """

    location: str
    engine: EngineChoice
    only_query: str | None
    cleanup: ExitStack
    spark: "SparkSession | None" = None

    def stream(self, statement: str, read: Reader, *, limit: int | None) -> None:
        """For the command line, whose process is narrspark's own."""

        def by_spark(spark: "SparkSession", snapshot: Snapshot) -> None:
            from narrspark.spark.queries import run_query

            read(*run_query(spark, snapshot, statement, limit=limit))

        def locally(snapshot: Snapshot) -> None:
            from narrspark.own_process import without_pandas

            with without_pandas():
                read(*local.run_query(snapshot, statement, limit=limit))

        self._answer(statement, locally, by_spark)

    def table(self, statement: str) -> pa.Table:
        def by_spark(spark: "SparkSession", snapshot: Snapshot) -> pa.Table:
            from narrspark.spark.queries import analysed
            from narrspark.spark.releases import to_arrow

            return to_arrow(analysed(spark, snapshot, statement))

        return self._answer(statement, lambda s: local.statement_table(s, statement), by_spark)

    def _answer(
        self,
        statement: str,
        locally: Callable[[Snapshot], T],
        by_spark: "Callable[[SparkSession, Snapshot], T]",
    ) -> T:
        local.check_statement(statement)
        snapshot = open_warehouse(self.location)
        if self.engine.is_local and self.spark is None:
            try:
                return locally(snapshot)
            except NeedsSpark as reason:
                self._hand_over(f"only Spark can answer this, because of {reason}")
        from narrspark.spark.failures import SPARK_ERRORS, explain

        spark = self.spark = self.spark or self._start_spark(snapshot)
        try:
            return by_spark(spark, snapshot)
        except SPARK_ERRORS as error:
            if self.engine.verbose and self.only_query is not None:
                raise
            raise explain(error) from error

    def _hand_over(self, reason: str) -> None:
        from narrspark.java import require_java

        if self.engine.name == "local":
            raise NarrsparkError(f"{reason}. Drop --engine local to run it there.")
        try:
            require_java()
        except NarrsparkError as error:
            raise NarrsparkError(f"{reason}. {error}") from error
        if sys.stderr.isatty():
            print(f"Starting Spark: {reason}.", file=sys.stderr)

    def _start_spark(self, snapshot: Snapshot) -> "SparkSession":
        from narrspark.spark.session import needs_delta, spark_session

        delta = needs_delta(self.only_query, snapshot.format)
        # Spark would otherwise expand ${...}, even inside quotes.
        conf = {"spark.sql.variable.substitute": "false", **self.engine.conf}
        session = spark_session(conf=conf, delta=delta, verbose=self.engine.verbose)
        return self.cleanup.enter_context(session)


@contextmanager
def open_queries(location: str, engine: EngineChoice, only_query: str | None) -> Iterator[Queries]:
    open_warehouse(location)
    with ExitStack() as cleanup:
        yield Queries(location, engine, only_query, cleanup)
