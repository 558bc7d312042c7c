"""The catalog, in the real spark-sql."""

import os
import re
import subprocess
import sys

from narrspark import read_table
from narrspark.spark.jars import spark_home, with_delta
from narrspark.warehouse.views import VIEWS
from tests.spark.servers import FEW_ROWS, SMALL_DRIVER
from tests.sql_queries import ROWS
from tests.warehouses import write_warehouse


def test_stock_spark_sql_finds_the_tables_and_views_with_their_comments(cli, tmp_path):
    """One session runs both formats' catalogs, since each start takes long."""
    script, expected = "", []
    for table_format, folder in (("parquet", "it's $5; -- wh"), ("delta", "my wh")):
        rows = ROWS if table_format == "parquet" else ROWS | {"alignments": ROWS["alignments"][:3]}
        warehouse = write_warehouse(tmp_path / folder, rows, table_format)
        catalog = tmp_path / f"{table_format}.sql"
        assert cli("export", warehouse, "catalog", "--out", catalog)[0] == 0
        statements = catalog.read_text().split(";\n\n")
        assert re.findall(r"VIEW (\w+)", "".join(statements)) == list(VIEWS)
        if table_format == "delta":  # each Delta table takes seconds to open
            statements = [
                s for s in statements if re.search(r"_alignments\b", s) and "episode" not in s
            ]
        script += ";\n".join(statements) + ";\nSELECT 'links', count(*) FROM aligned_pairs;\n"
        expected.append(f"links\t{read_table(warehouse, 'aligned_pairs').num_rows}")
    (tmp_path / "script.sql").write_text(f"{script}DESCRIBE aligned_pairs;\n")

    conf = with_delta({"spark.sql.catalogImplementation": "in-memory"}) | {
        **SMALL_DRIVER,
        **FEW_ROWS,
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.databricks.delta.snapshotPartitions": "1",
    }
    command = [spark_home() / "bin/spark-sql", "--master", "local[1]", "-f", "script.sql"]
    command += [f"--conf={key}={value}" for key, value in conf.items()]
    environment = os.environ | {"SPARK_HOME": str(spark_home()), "PYSPARK_PYTHON": sys.executable}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert run.returncode == 0, run.stderr[-3000:]
    assert re.findall(r"links\t\d+", run.stdout) == expected
    assert len(set(expected)) == 2
    assert re.search(r"confidence\s+double\s+The chance that the link is right", run.stdout)


def test_a_path_that_spark_would_misread_is_refused(cli, tmp_path):
    warehouse = write_warehouse(tmp_path / "wh ${user}", {})
    status, _, err = cli("export", warehouse, "catalog", "--out", tmp_path / "catalog.sql")
    assert (status, (tmp_path / "catalog.sql").exists()) == (1, False)
    assert "read the { in" in err
