"""Series through parse, embed and recap, a row an episode, on the caller's own session."""

from os import PathLike

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from narrspark.errors import InputError, UsageError
from narrspark.locations import absolute
from narrspark.recap.settings import RecapSettings
from narrspark.sources.series import find_series
from narrspark.spark import series_steps as steps
from narrspark.spark.embedding import embed_texts
from narrspark.spark.tasks import CAREFUL_NEEDS_A_JOB
from narrspark.warehouse.tables import EPISODES, RECAPS


def list_episodes(spark: SparkSession, *inputs: str | PathLike[str]) -> DataFrame:
    """The episodes in series' folders, and after each series' last, one that has not `aired`.

    A folder or a file that cannot be placed raises InputError.
    """
    found, rejections = find_series([absolute(folder) for folder in inputs])
    if strays := [*rejections, *(stray for series in found for stray in series.rejections)]:
        raise InputError(strays[0].path, strays[0].reason)
    sources = [source for series in found for source in series.to_recap(lookahead=False)]
    return steps.spread(steps.episode_frame(spark, sources))


def parse_series(listed: DataFrame, settings: RecapSettings) -> DataFrame:
    """Read each episode and remove its own recap. Settings that look ahead drop the unaired."""
    if "aired" not in listed.columns:
        raise UsageError("parse_series takes the result of list_episodes")
    episodes = listed.where("aired") if settings.lookahead else listed
    return steps.brief_series(steps.parse_episodes(episodes, settings), settings)


def embed_episodes(parsed: DataFrame, settings: RecapSettings) -> DataFrame:
    """Add `vectors`, on the GPU that Spark assigns to the task. The default method needs none."""
    if "brief" not in parsed.columns:
        raise UsageError("embed_episodes takes the result of parse_series")
    return embed_texts(parsed, settings.encoder)


def recap_series(embedded: DataFrame, settings: RecapSettings) -> DataFrame:
    """Pick the recaps. TREM learns W during this call, so persist `embedded` first for it."""
    if settings.careful:
        raise UsageError(CAREFUL_NEEDS_A_JOB)
    if not {"brief", "vectors"} <= set(embedded.columns):
        raise UsageError("recap_series takes the result of embed_episodes")
    return steps.recap_episodes(embedded, settings, steps.learn_matrices(embedded, settings))


def series_tables(recapped: DataFrame) -> dict[str, DataFrame]:
    """`recap_series`' result as flat tables, by name. Persist it first if you use several."""
    rejected = recapped.where(F.col("rejection").isNotNull())
    return {
        EPISODES.name: recapped.select(f"{EPISODES.name}.*"),
        RECAPS.name: recapped.select(F.inline(RECAPS.name)),
        "rejections": rejected.select("series_id", "rejection.*"),
    }
