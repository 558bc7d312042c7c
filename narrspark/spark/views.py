"""A warehouse's tables, and the usual joins of them, as Spark SQL views."""

import re
from collections.abc import Collection
from os import PathLike

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from narrspark.errors import NarrsparkError
from narrspark.spark.table_io import read_table
from narrspark.warehouse.reader import Snapshot, open_warehouse
from narrspark.warehouse.tables import TABLES

JOINED_VIEWS = {
    "aligned_pairs": """
        SELECT movie_id, sentence_index, u.text AS sentence, scene_index, s.heading,
               s.text AS scene, s.start_line, s.end_line, a.score, a.confidence, a.evidence
        FROM alignments a
        JOIN summary_sentences u USING (movie_id, sentence_index)
        JOIN scenes s USING (movie_id, scene_index)""",
    "unlinked_sentences": """
        SELECT movie_id, sentence_index, line, text
        FROM summary_sentences LEFT ANTI JOIN alignments USING (movie_id, sentence_index)""",
    "salient_scenes": """
        SELECT movie_id, scene_index, heading, sentence_count, confidence, text
        FROM scenes JOIN (
            SELECT movie_id, scene_index, count(*) AS sentence_count, max(confidence) AS confidence
            FROM alignments GROUP BY ALL
        ) USING (movie_id, scene_index)""",
    "character_scenes": """
        SELECT movie_id, explode(characters) AS character, scene_index, heading,
               start_line, end_line, text
        FROM scenes""",
}
VIEWS = (*TABLES, *JOINED_VIEWS)


def register_views(spark: SparkSession, warehouse: str | PathLike[str]) -> None:
    """Make a temporary view of each table and each usual join, all as of one commit.

    Call it again to see later commits. A Delta warehouse needs a session with Delta's jars.
    """
    _register(spark, open_warehouse(warehouse), VIEWS)


def run_query(spark: SparkSession, warehouse: str, query: str) -> DataFrame:
    """A query on the latest commit. A table takes a while to open, so only those named are."""
    words = set(re.findall(r"\w+", query.lower()))
    _register(spark, open_warehouse(warehouse), VIEWS if "show" in words else words)
    try:
        return spark.sql(query)
    except AnalysisException as error:
        message = str(error).partition("\n== SQL")[0].partition(" SQLSTATE")[0].strip()
        if error.getCondition() == "TABLE_OR_VIEW_NOT_FOUND":
            message = f"{message.partition('. Verify')[0]}. The views are {', '.join(VIEWS)}."
        raise NarrsparkError(message) from error


def _register(spark: SparkSession, snapshot: Snapshot, names: Collection[str]) -> None:
    joins = {name: query for name, query in JOINED_VIEWS.items() if name in names}
    joined_words = " ".join(joins.values()).split()
    for name in TABLES:
        if name in names or name in joined_words:
            # Behind a filter the view is read-only: no INSERT or DELETE can bypass a commit.
            read_table(spark, snapshot, name).where("true").createOrReplaceTempView(name)
    for name, query in joins.items():
        spark.sql(query).createOrReplaceTempView(name)
