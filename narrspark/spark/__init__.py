"""The stages on DataFrames, for use with your own SparkSession."""

from narrspark.spark.annotations import texts_to_annotate, with_annotations
from narrspark.spark.film_stages import (
    align_films,
    embed_films,
    film_tables,
    list_films,
    parse_films,
)
from narrspark.spark.series_stages import (
    embed_episodes,
    list_episodes,
    parse_series,
    recap_series,
    series_tables,
)
from narrspark.spark.views import register_views

__all__ = [
    "align_films",
    "embed_episodes",
    "embed_films",
    "film_tables",
    "list_episodes",
    "list_films",
    "parse_films",
    "parse_series",
    "recap_series",
    "register_views",
    "series_tables",
    "texts_to_annotate",
    "with_annotations",
]
