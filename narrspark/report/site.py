"""The report: static pages that open from disk, with no network."""

from collections.abc import Mapping
from importlib.resources import files
from operator import itemgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from narrspark.output.files import replacing_folder, safe_name
from narrspark.report import plots
from narrspark.report.evidence import marked_lines
from narrspark.report.film_page import Pairs, film_page
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import clock, is_timed, stored_series
from narrspark.warehouse.stories import stored_films

_INDEX = "index.html"


def film_href(movie_id: str) -> str:
    return f"films/{safe_name(movie_id)}.html"


def episode_href(series_id: str, episode_id: str) -> str:
    return f"episodes/{safe_name(series_id, episode_id)}.html"


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["clock"] = clock
_TEMPLATES.tests["timed"] = is_timed
_TEMPLATES.globals.update(
    film_href=film_href,
    episode_href=episode_href,
    marked_lines=marked_lines,
    histogram=plots.histogram,
    ticks=plots.ticks,
)


def write_report(snapshot: Snapshot, out: Path, *, gold: Mapping[str, Pairs] | None = None) -> Path:
    """Write the pages into the folder `out`, and return the index.

    `gold` gives (scene_index, sentence_index) pairs by movie_id, to lay over the links.
    """
    with replacing_folder(out, kind="report") as stage:
        _copy_assets(stage / "assets")
        _render(
            "index.html",
            stage / _INDEX,
            warehouse=snapshot.location.rpartition("/")[2],
            films=_write_films(snapshot, stage, gold or {}),
            series=_write_series(snapshot, stage),
            rejections=sorted(snapshot.rows("rejections"), key=itemgetter("path")),
        )
    return out / _INDEX


def _write_films(snapshot: Snapshot, stage: Path, gold: Mapping[str, Pairs]) -> list[Row]:
    """Write a page a film, and return the little that the index needs of each."""
    listed = []
    for film in stored_films(snapshot):
        page = film_page(film, gold.get(film.story_id))
        title = film.head["title"] or film.story_id
        _render("film.html", stage / film_href(film.story_id), page=page, film=film, title=title)
        listed.append(
            {
                "movie_id": film.story_id,
                "title": title,
                "scenes": len(film.scenes),
                "sentences": len(film.sentences),
                "links": len(film.links),
                "match_score": film.head["match_score"],
                "agreement": page.agreement,
                "warnings": page.warnings,
            }
        )
    return listed


def _write_series(snapshot: Snapshot, stage: Path) -> list[Row]:
    """Write a page an episode, and return the little that the index needs of each series."""
    listed = []
    for episodes in stored_series(snapshot):
        series_id = episodes[0].series_id
        ids = [episode.episode_id for episode in episodes]
        for episode, before, after in zip(episodes, [None, *ids], [*ids[1:], None], strict=False):
            path = stage / episode_href(series_id, episode.episode_id)
            _render("episode.html", path, episode=episode, before=before, after=after)
        listed.append(
            {
                "series_id": series_id,
                "picks": {episode.episode_id: len(episode.picks) for episode in episodes},
                "warnings": [f"{e.episode_id}: {text}" for e in episodes for text in e.warnings],
            }
        )
    return listed


def _render(template: str, path: Path, **values: Any) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(_TEMPLATES.get_template(template).render(values), "utf-8")


def _copy_assets(folder: Path) -> None:
    folder.mkdir()
    for asset in files(__package__).joinpath("assets").iterdir():
        (folder / asset.name).write_bytes(asset.read_bytes())
