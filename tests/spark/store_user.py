"""What the tests of object stores do in a process of their own."""

import json
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO

from narrspark.cli.main import main
from narrspark.locations import list_folder, write_file
from narrspark.warehouse.manifest import read_manifest
from tests.conftest import SAMPLE
from tests.warehouses import last_counts


def run_jobs(root, scratch):
    """Align, then change a film and align again: in either format, the links of a local run."""
    film = {file.name: file.read_bytes() for file in (SAMPLE / "films/Thirteen Strokes").iterdir()}

    def align(folder, table_format, summary):
        for name, content in {**film, "summary.txt": summary}.items():
            write_file(f"{folder}/films/13: [Strokes] é/{name}", content)
        warehouse = f"{folder}/{table_format}"
        options = ("--preset=fast", f"--format={table_format}", "--set=run.workers=1", "--strict")
        assert main(["align", f"{folder}/films", "--out", warehouse, *options]) == 0
        assert last_counts(warehouse)["done"] == 1
        assert not [e for e in list_folder(f"{warehouse}/_narrspark/writers") if e.is_file]
        query = "SELECT * FROM aligned_pairs ORDER BY sentence_index, scene_index"
        with redirect_stdout(StringIO()) as out:
            assert main(["sql", warehouse, query, "--output=jsonl"]) == 0
        return out.getvalue()

    for summary in (film["summary.txt"], film["summary.txt"][:300]):
        expected = align(scratch, "parquet", summary)
        assert expected
        assert align(root, "delta", summary) == expected
        assert align(root, "parquet", summary) == expected
    with redirect_stderr(StringIO()) as err:  # a folder that holds nothing but another
        assert main(["align", f"{root}/films", "--out", f"{root}/films", "--preset=fast"]) == 2
    assert "is not a narrspark warehouse" in err.getvalue()


def print_pins(warehouse):
    print(json.dumps(read_manifest(warehouse).pinned))
