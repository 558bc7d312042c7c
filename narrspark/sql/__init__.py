"""Spark SQL without a JVM: translated for DuckDB wherever the answer is known to be the same.

Each module lists what it translates, and raises `NeedsSpark` for anything else.
tests/fixtures/sql holds the queries on which the two engines are compared.
"""
