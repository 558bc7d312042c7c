"""The plan that aligns films, or only embeds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from narrspark.alignment.settings import AlignSettings
from narrspark.encoders.devices import Device
from narrspark.errors import InputError
from narrspark.formats.limits import Limits
from narrspark.pipeline.aligning.stories import StorySource, align_stories
from narrspark.pipeline.aligning.story_notices import note_unchanged, unused_answers
from narrspark.pipeline.asking import Questions
from narrspark.pipeline.job import Job, Title, label_of
from narrspark.pipeline.keys import ALIGN, READ_FILM, method_key, reader_key, work_key
from narrspark.pipeline.outcome import GONE, Outcome, attempt
from narrspark.records import Film, Rejection
from narrspark.sources.files import Digest
from narrspark.sources.films import film_digest, film_paths
from narrspark.sources.listing import FilmSource
from narrspark.stages.read import read_film
from narrspark.text.sketches import are_drafts
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory, among
from narrspark.warehouse.tables import MOVIES, film_owner


@dataclass(frozen=True)
class _Checked:
    """A film's files. Only the worker that opens an archive knows their `paths`."""

    digest: Digest
    paths: dict[str, str | None]


def film_titles(sources: Sequence[FilmSource]) -> list[Title[FilmSource]]:
    return [Title(source.movie_id, source.path, source) for source in sources]


def film_story(source: FilmSource, head: Row, size: int = 1) -> StorySource:
    known = {"movie_id": source.movie_id, "title": source.title, **head}
    return StorySource(known, source.path, partial(read_film, source), size)


def film_questions(sources: Sequence[FilmSource], settings: AlignSettings) -> list[Questions]:
    """Straight from the files, for a dry run."""
    return [partial(film_story(source, {}).requests, settings) for source in sources]


class FilmPlan:
    """With `replace`, an unrelated film may take the place of the one stored under its id."""

    def __init__(
        self, job: Job, settings: AlignSettings, *, embed_only: bool = False, replace: bool = False
    ) -> None:
        self._job = job
        self._replace = replace
        self._settings = settings
        self._embed_only = embed_only
        self._method = work_key(reader_key(READ_FILM, settings), method_key(ALIGN, settings))

    def owner(self, title_id: str) -> str:
        return film_owner(title_id)

    def check(
        self, titles: Sequence[Title[FilmSource]]
    ) -> tuple[Outcome, list[Title[StorySource]]]:
        job, outcome = self._job, Outcome()
        task, sources = partial(_check, self._settings.limits), [title.work for title in titles]
        checked = chain.from_iterable(job.map(task, sources, f"check {label_of(titles, 'films')}"))
        wanted = among([] if self._embed_only else [title.title_id for title in titles])
        stored = {
            row["movie_id"]: row for row in job.writer.snapshot.rows(MOVIES.name, filter=wanted)
        }
        changed, unchanged = [], []
        for title, files in zip(titles, checked, strict=True):
            if isinstance(files, Rejection):
                outcome.rejections.append(files)
                continue
            key, row = work_key(self._method, files.digest.sha256), stored.get(title.title_id)
            head = {**files.paths, "work_key": key, "run_id": job.run_id}
            story = film_story(title.work, head, files.digest.size)
            if row and row["work_key"] == key:
                unchanged.append(row)
                if (moved := row | story.head | {"run_id": row["run_id"]}) != row:
                    outcome.put(title.title_id, {MOVIES.name: [moved]})
            elif row is None or self._replace or _keeps_its_files(row, story, outcome):
                status = unused_answers(row, outcome, careful=self._settings.careful)
                story.head["llm_status"] = status
                changed.append(Title(title.title_id, title.path, story))
        note_unchanged(unchanged, outcome)
        return outcome, changed

    def process(self, titles: Sequence[Title[StorySource]]) -> Outcome:
        stories, label = [title.work for title in titles], label_of(titles, "films")
        vet = None if self._replace else _refuse_namesake
        return align_stories(
            self._job, stories, self._settings, label, embed_only=self._embed_only, vet=vet
        )


def _refuse_namesake(story: StorySource, film: Film, stored: StoredStory) -> None:
    """A new draft has much of the stored film's summary, or much of its script."""
    if stored.scenes and not (
        are_drafts([s["text"] for s in stored.sentences], (s.text for s in film.sentences))
        or are_drafts([s["text"] for s in stored.scenes], (s.text for s in film.scenes))
    ):
        raise InputError(
            story.path,
            f"the warehouse has another film called {story.title_id!r}; "
            "--collection keeps both, and --replace replaces that one",
        )


def _keeps_its_files(stored: Row, story: StorySource, outcome: Outcome) -> bool:
    """A film without the script or the summary that it had would lose its links."""
    for column in ("script_path", "summary_path"):
        if stored[column] and not story.head[column]:
            outcome.rejections.append(Rejection(story.title_id, stored[column], GONE))
            return False
    if (path := stored["subtitles_path"]) and not story.head["subtitles_path"]:
        outcome.warn("file_gone", story.title_id, f"{path} is gone, so it has no times")
    return True


def _check(limits: Limits, sources: Sequence[FilmSource], _: Device) -> list[_Checked | Rejection]:
    def check(source: FilmSource) -> _Checked:
        return _Checked(film_digest(source, limits), film_paths(source, limits))

    return [attempt(partial(check, source), source.movie_id, source.path) for source in sources]
