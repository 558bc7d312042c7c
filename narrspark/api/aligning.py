"""The job that aligns films and episodes, or only embeds them."""

from collections.abc import Mapping
from typing import Any

from narrspark.alignment.settings import PRESETS
from narrspark.alignment.stages import prepare
from narrspark.api.results import Estimate, Run
from narrspark.api.running import Site, job_settings, result_of
from narrspark.pipeline.aligning.episodes import EpisodePlan, episode_questions
from narrspark.pipeline.aligning.films import FilmPlan, film_questions, film_titles
from narrspark.pipeline.aligning.following import settle_verdicts
from narrspark.pipeline.renames import retire_old_ids
from narrspark.pipeline.series import series_titles
from narrspark.sources.titles import find_titles


def align(
    site: Site,
    source: object,
    preset: str,
    changes: Mapping[str, Any],
    *,
    collection: str | None,
    replace: bool = False,
    embed_only: bool = False,
) -> Run:
    settings, run = job_settings(PRESETS, preset, changes)
    site.check()
    found = find_titles(source, collection=collection, limits=settings.limits)
    films, series = found.films, found.series
    if films or series:
        prepare(settings)
    with site.job("embed" if embed_only else "align", settings, run) as job:
        film_plan = FilmPlan(job, settings, embed_only=embed_only, replace=replace)
        job.run(film_plan, film_titles(films), found.film_rejections)
        episode_plan = EpisodePlan(job, settings, embed_only=embed_only, replace=replace)
        job.run(episode_plan, series_titles(series), found.series_rejections)
        if not embed_only:
            ids = {film.movie_id for film in films}, {one.series_id for one in series}
            retire_old_ids(job, *ids)
            settle_verdicts(job, *ids)
    counts = job.counts
    noun = "Films and episodes" if films and series else "Episodes" if series else "Films"
    if embed_only:
        done, unchanged = f"{counts['embedded']:,} embedded", counts["done"] - counts["embedded"]
    else:
        done = f"{counts['done']:,} aligned with {counts['links']:,} links"
        unchanged = counts["unchanged"]
    return result_of(
        job, f"{noun}: {done}, {unchanged:,} unchanged, {counts['rejected']:,} rejected"
    )


def estimate(
    site: Site, source: object, preset: str, changes: Mapping[str, Any], *, collection: str | None
) -> Estimate:
    settings, run = job_settings(PRESETS, preset, changes)
    site.check()
    found = find_titles(source, collection=collection, limits=settings.limits)
    films = film_questions(found.films, settings)
    questions = [*films, *episode_questions(found.series, settings)] if settings.careful else []
    return site.estimate(questions, settings.llm, run)
