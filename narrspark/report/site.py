"""The report: static pages that open from disk, with no network."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Any

from narrspark.evaluation.links import Gold
from narrspark.media.folders import Programme
from narrspark.media.footage import VideoLibrary
from narrspark.output.files import replacing_folder
from narrspark.report.catalog import (
    as_json,
    catalog_entry,
    catalog_script,
    known_pairs,
    quoted_texts,
)
from narrspark.report.recap_page import recap_href
from narrspark.report.rendering import ASSETS, asset, rendered
from narrspark.report.series_pages import SeriesPages
from narrspark.report.story_page import StoryPage, episode_href
from narrspark.report.videos import video_data
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.rows import Row
from narrspark.warehouse.series import StoredEpisode, stored_series
from narrspark.warehouse.stories import StoredStory, stored_episodes, stored_films
from narrspark.warehouse.tables import owner_of

_INDEX = "index.html"


def write_report(
    snapshot: Snapshot, out: Path, gold: Mapping[str, Gold], library: VideoLibrary | None
) -> Path:
    """Write the pages into the folder `out`, and return the index. `gold` goes by story id."""
    corrections = defaultdict(list)
    for row in snapshot.rows("corrections"):
        corrections[row["owner"]].append(row)
    with replacing_folder(out, kind="report") as stage:
        site = _Site(snapshot, stage, out, gold, corrections, library)
        for file in ASSETS.iterdir():
            site.write(f"assets/{file.name}", asset(file.name))
        site.render(
            _INDEX,
            _INDEX,
            films=[site.film(film) for film in stored_films(snapshot, lines=True)],
            series=dict(site.all_series()),
            rejections=sorted(snapshot.rows("rejections"), key=itemgetter("path")),
        )
        site.render("review.html", "review.html")
        site.write("data/catalog.js", catalog_script(snapshot.location, site.catalog))
    return out / _INDEX


@dataclass
class _Site:
    """Writes a story at a time, and keeps only what the index and the catalog need of it."""

    snapshot: Snapshot
    stage: Path
    out: Path
    gold: Mapping[str, Gold]
    corrections: Mapping[str, list[Row]]
    library: VideoLibrary | None
    catalog: list[str] = field(default_factory=list)

    def film(self, film: StoredStory) -> Row:
        is_timed = any(scene["start_ms"] is not None for scene in film.scenes)
        shown = Programme(film.story_id, None, film.head["title"])
        video = video_data(self.library, shown, self.out) if is_timed else None
        return _listed(self._story(film, video))

    def _story(self, story: StoredStory, video: Row | None, tabs: Row | None = None) -> StoryPage:
        corrections = self.corrections.get(owner_of(story.head), [])
        page = StoryPage(story, self.gold.get(story.story_id), corrections)
        self.render("story.html", page.href, page=page, video=video, tabs=tabs)
        scenes = sorted({scene for scene, _ in known_pairs(page)})
        html = rendered("excerpts.html", page=page, scenes=scenes)
        excerpts, texts = self._data(html), self._data(quoted_texts(page))
        self.catalog.append(catalog_entry(page, excerpts=excerpts, texts=texts))
        return page

    def _data(self, value: object) -> str:
        """Write a script for `loadData` in page.js, under a name that changes with `value`."""
        script = f"document.currentScript.data = {as_json(value)};\n"
        href = f"data/{hashlib.sha256(script.encode()).hexdigest()[:20]}.js"
        self.write(href, script)
        return href

    def all_series(self) -> Iterator[tuple[str, list[Row]]]:
        names = self.snapshot.rows("episode_scenes", ["series_id", "episode_id"])
        with_text = {(row["series_id"], row["episode_id"]) for row in names}
        stories = stored_episodes(self.snapshot, lines=True)
        for episodes in stored_series(self.snapshot):
            series = SeriesPages(self.snapshot, episodes[0].series_id, self._data)
            pages = [
                _pages(e, (e.series_id, e.episode_id) in with_text, series.was_edited(e.episode_id))
                for e in episodes
            ]
            yield series.series_id, list(self._series(series, episodes, pages, stories))
            self.write(series.href, series.script)

    def _series(
        self,
        series: SeriesPages,
        episodes: list[StoredEpisode],
        pages: list[Row],
        stories: Iterator[StoredStory],
    ) -> Iterator[Row]:
        """`stories` yields the episodes that have text, in the same order."""
        for episode, before, own, after in zip(
            episodes, [None, *pages], pages, [*pages[1:], None], strict=False
        ):
            tabs = {"before": before, "own": own, "after": after}
            shown = Programme(episode.series_id, episode.episode_id)
            video = video_data(self.library, shown, self.out)
            page = self._story(next(stories), video, tabs) if own["story"] else None
            if own["recap"]:
                self.render(
                    "recap.html",
                    own["recap"],
                    episode=episode,
                    recap=series.recap(episode),
                    series_href=series.href,
                    tabs=tabs,
                    has_videos=self.library is not None,
                )
            series.add(episode.episode_id, page, video)
            listed = _listed(page) if page else {"href": own["recap"], "warnings": []}
            yield listed | {
                "title": episode.episode_id,
                "name": None,
                "recap": own["recap"] if episode.picks else None,
                "Recap": len(episode.clips) or None,
                "warnings": list(dict.fromkeys([*listed["warnings"], *episode.warnings])),
            }

    def render(self, template: str, href: str, **values: Any) -> None:
        shared = {
            "root": "../" * href.count("/"),
            "warehouse": self.snapshot.location.rpartition("/")[2],
            "with_gold": bool(self.gold),
        }
        self.write(href, rendered(template, **shared, **values))

    def write(self, href: str, text: str) -> None:
        (self.stage / href).parent.mkdir(exist_ok=True)
        (self.stage / href).write_text(text, "utf-8")


def _pages(episode: StoredEpisode, has_text: bool, was_edited: bool) -> Row:
    """The addresses of an episode's pages. It has one or both."""
    ids = episode.series_id, episode.episode_id
    return {
        "name": episode.episode_id,
        "story": episode_href(*ids) if has_text else None,
        "recap": recap_href(*ids) if episode.picks or was_edited or not has_text else None,
    }


def _listed(page: StoryPage) -> Row:
    """A row of the index. Figures go by their columns' titles."""
    return {
        "title": page.title,
        "name": page.story.story_id,
        "href": page.href,
        "warnings": page.warnings,
        **page.figures,
    }
