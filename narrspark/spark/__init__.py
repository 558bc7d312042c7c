"""The stages on DataFrames, for use with your own SparkSession."""

from narrspark.spark.film_stages import (
    align_films,
    embed_films,
    film_tables,
    list_films,
    parse_films,
)
from narrspark.spark.views import register_views

__all__ = [
    "align_films",
    "embed_films",
    "film_tables",
    "list_films",
    "parse_films",
    "register_views",
]
