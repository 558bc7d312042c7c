"""The stages on DataFrames, for use with your own SparkSession."""

from narrspark.spark.film_stages import (
    align_films,
    embed_films,
    film_tables,
    list_films,
    parse_films,
)
from narrspark.spark.series_stages import (
    brief_series,
    embed_episodes,
    learn_matrices,
    list_episodes,
    parse_episodes,
    recap_episodes,
    series_tables,
)
from narrspark.spark.views import register_views

__all__ = [
    "align_films",
    "brief_series",
    "embed_episodes",
    "embed_films",
    "film_tables",
    "learn_matrices",
    "list_episodes",
    "list_films",
    "parse_episodes",
    "parse_films",
    "recap_episodes",
    "register_views",
    "series_tables",
]
