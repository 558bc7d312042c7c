"""Statements that give a stock Spark session a warehouse's tables and views."""

import hashlib
import re
from collections.abc import Iterator
from textwrap import dedent

import sqlglot

from narrspark.errors import NarrsparkError
from narrspark.exports.export import Export, Exported
from narrspark.locations import is_remote
from narrspark.output.files import replacing_file
from narrspark.warehouse.comments import comment_on
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.tables import FORMAT_VERSION, TABLES
from narrspark.warehouse.views import JOINED_VIEWS, VIEWS, spark_type


def export_catalog(export: Export) -> Exported:
    snapshot = export.snapshot
    for name in snapshot.missing:
        snapshot.files(name)
    if snapshot.states.keys() != TABLES.keys():
        raise NarrsparkError(
            f"{snapshot.location} has an earlier format; run `narrspark align` or `recap` on it "
            "once, which migrates it"
        )
    with replacing_file(export.out) as draft:
        draft.write_text("".join(f"{line};\n\n" for line in _statements(snapshot)), "utf-8")
    return Exported.of(export.out, len(VIEWS), "tables and views")


def _statements(snapshot: Snapshot) -> Iterator[str]:
    """Each table gets a name of this warehouse's own, and a view gives it its usual name.

    So the statements can run twice, and never drop or take over a table of the user's. A view also
    refuses INSERT, and can have comments, which Delta takes only from its own log.
    """
    digest = hashlib.sha256(f"{snapshot.location} {FORMAT_VERSION}".encode()).hexdigest()
    for name, table in TABLES.items():
        stored = f"narrspark_{digest[:8]}_{name}"
        typed = ", ".join(f"`{column.name}` {spark_type(column.type)}" for column in table.schema)
        columns = f" ({typed})" if snapshot.format == "parquet" else ""
        place = _literal(f"{_hadoop_path(snapshot.location)}/{name}")
        source = f"USING {snapshot.format} LOCATION {place}"
        yield f"CREATE TABLE IF NOT EXISTS {stored}{columns}\n{source}"
        listed = ", ".join(f"`{column}`" for column in table.schema.names)
        yield _view(name, table.schema.names, f"SELECT {listed} FROM {stored}")
    for name, query in JOINED_VIEWS.items():
        names = [column.output_name for column in sqlglot.parse_one(query, "spark").expressions]
        yield _view(name, names, dedent(query).strip())


def _view(name: str, columns: list[str], query: str) -> str:
    commented = ",\n".join(f"  `{c}` COMMENT {_literal(comment_on(name, c))}" for c in columns)
    return f"CREATE OR REPLACE VIEW {name} (\n{commented}\n) AS\n{query}"


def _hadoop_path(location: str) -> str:
    if wildcard := re.search(r"[][{}*?\\]", location):
        raise NarrsparkError(
            f"Spark would read the {wildcard[0]} in {location} as a wildcard; rename that folder"
        )
    if is_remote(location):
        return re.sub("^s3://", "s3a://", location)
    return f"file:///{location.removeprefix('/')}"  # a path on Windows starts with its drive


def _literal(text: str) -> str:
    """spark-sql cuts its file into lines and at semicolons before it parses them."""
    escaped = re.sub(r"[\\;\x00-\x1f]", lambda found: rf"\u{ord(found[0]):04x}", text)
    return "'" + escaped.replace("'", r"\'") + "'"
