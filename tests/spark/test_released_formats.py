"""Warehouses as earlier releases wrote them. Never regenerate one; add the next version's."""

import shutil

import pytest

from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.tables import FORMAT_VERSION, TABLES
from tests.spark.conftest import ROOT
from tests.warehouses import results

ARCHIVES = sorted((ROOT / "tests/fixtures").glob("warehouse-v*.tar.gz"))


def test_todays_format_has_its_fixtures():
    expected = {f"warehouse-v{FORMAT_VERSION}-{kind}.tar.gz" for kind in ("delta", "parquet")}
    assert expected <= {archive.name for archive in ARCHIVES}


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_it_opens_whole_and_takes_more_films(cli, films, tmp_path, archive):
    warehouse = tmp_path / "wh"
    shutil.unpack_archive(archive, warehouse, filter="data")
    snapshot = open_warehouse(warehouse)
    for name, table in TABLES.items():
        files = list(snapshot.dataset(name).get_fragments())
        assert snapshot.dataset(name).count_rows() > 0, name
        assert all(file.physical_schema.names == table.schema.names for file in files), name
    before = results(warehouse)

    assert cli("report", warehouse, "--out", tmp_path / "report")[0] == 0
    assert cli("align", films / "Cold Storage", "--out", warehouse, "--preset", "fast")[0] == 0
    after = results(warehouse)
    assert all(row in after[name] for name, rows in before.items() for row in rows)
    query = "SELECT DISTINCT movie_id FROM aligned_pairs ORDER BY 1"
    assert cli("sql", warehouse, query, "--output", "csv")[1] == "movie_id\nCold Storage\nLamp\n"
