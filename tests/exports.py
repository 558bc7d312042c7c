"""Running `export`, and reading its rows back."""

import csv
import json

import pyarrow.parquet as pq

from narrspark.cli.main import main


def export(warehouse, kind, out, *options):
    try:
        return main(["export", str(warehouse), kind, "--out", str(out), *options])
    except SystemExit as refusal:
        return refusal.code


def read_rows(path):
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))
