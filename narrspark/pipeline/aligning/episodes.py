"""The plan that aligns episodes with their summaries, or only embeds them."""

from collections.abc import Sequence
from functools import partial

from narrspark.alignment.settings import AlignSettings
from narrspark.formats.episodes.scenes import as_film
from narrspark.llm.links import film_requests
from narrspark.llm.requests import Request
from narrspark.pipeline.aligning.stories import StorySource, align_stories
from narrspark.pipeline.aligning.story_notices import note_unchanged, unused_answers
from narrspark.pipeline.asking import Questions
from narrspark.pipeline.job import Job, label_of
from narrspark.pipeline.keys import ALIGN, READ_EPISODE, method_key, work_key
from narrspark.pipeline.outcome import GONE, Outcome
from narrspark.pipeline.series import Checked, EpisodeText, SeriesPlan
from narrspark.records import Film, Rejection
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.stages.read import read_episode
from narrspark.warehouse.stories import among, story_id_of
from narrspark.warehouse.tables import EPISODE_SUMMARIES, EPISODES

_NOTHING_TO_ALIGN = "the episode has no transcript or subtitles to align its summary with"


def episode_questions(series: Sequence[SeriesSource], settings: AlignSettings) -> list[Questions]:
    """Straight from the files, for a dry run."""
    sources = (episode for one in series for episode in one.episodes)
    return [partial(_requests, source, settings) for source in sources]


class EpisodePlan(SeriesPlan):
    def __init__(
        self, job: Job, settings: AlignSettings, *, embed_only: bool = False, replace: bool = False
    ) -> None:
        super().__init__(job, settings, replace=replace)
        self._settings = settings
        self._embed_only = embed_only
        self._method = work_key(READ_EPISODE.key(), method_key(ALIGN, settings))

    def process(self, titles: Sequence[Checked]) -> Outcome:
        job, outcome = self._job, Outcome()
        texts = self.read(titles, outcome)
        own = among([] if self._embed_only else list(texts), "series_id")
        heads = job.writer.snapshot.rows(EPISODE_SUMMARIES.name, filter=own)
        stored = {story_id_of(head): head for head in heads}
        stories, unchanged = [], []
        for text in (text for series in texts.values() for text in series):
            source, head = text.source, stored.get(text.name)
            is_listed = text.stored_row or text.outline.has_text
            if is_listed and not self._embed_only and text.row() != text.stored_row:
                outcome.put(text.name, {EPISODES.name: [text.row()]})
            summary = _used(text, "summary", "synopsis")
            key = work_key(self._method, text.outline.digest)
            if text.kept and head:
                continue
            if not (text.kept or _used(text, "transcript", "subtitles")):
                if summary:
                    outcome.rejections.append(
                        Rejection(source.series_id, summary, _NOTHING_TO_ALIGN)
                    )
            elif head and head["work_key"] == key:
                unchanged.append(head)
                if head["summary_path"] != summary:
                    moved = {**head, "summary_path": summary}
                    outcome.put(text.name, {EPISODE_SUMMARIES.name: [moved]})
            elif head and head["summary_path"] and not text.outline.has_summary:
                if not text.outline.unused.keys() & {"summary", "synopsis"}:
                    outcome.rejections.append(
                        Rejection(source.series_id, head["summary_path"], GONE)
                    )
            else:
                known = {
                    "series_id": source.series_id,
                    "episode_id": source.episode_id,
                    "summary_path": summary,
                    "work_key": key,
                    "run_id": job.run_id,
                    "llm_status": unused_answers(head, outcome, careful=self._settings.careful),
                }
                stories.append(
                    StorySource(known, source.path, partial(_as_film, text), text.outline.size)
                )
        note_unchanged(unchanged, outcome)
        for title in titles:
            if any(
                e.is_edited and e.stored_row and e.stored_row["work_key"]
                for e in title.work.episodes
            ):
                advice = "it has changed since its recaps; run `narrspark recap` again"
                outcome.warn("stale_recaps", title.title_id, advice)
        label = label_of(titles, "series")
        aligned = align_stories(job, stories, self._settings, label, embed_only=self._embed_only)
        return outcome.absorb([aligned])


def _used(text: EpisodeText, *kinds: str) -> str | None:
    """The path of the first of these kinds of file that the episode was read from."""
    files = text.source.files
    return next((str(files[k]) for k in kinds if k in files and k not in text.outline.unused), None)


def _as_film(text: EpisodeText, _: AlignSettings) -> Film:
    return as_film(text.load())


def _requests(source: EpisodeSource, settings: AlignSettings) -> list[Request]:
    return film_requests(as_film(read_episode(source, settings)), settings.llm)
