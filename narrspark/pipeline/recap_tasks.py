"""The recap job's tasks. What one leaves for the next is a file in the staging folder."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
from pydantic import TypeAdapter

from narrspark.encoders.devices import Device
from narrspark.errors import NarrsparkError
from narrspark.formats.episodes.opening import is_story
from narrspark.formats.episodes.scenes import as_film
from narrspark.llm.requests import Request
from narrspark.locations import read_file, write_file
from narrspark.pipeline import vectors
from narrspark.pipeline.aligning.story_notices import note_answer
from narrspark.pipeline.asking import ANSWERED, Answers
from narrspark.pipeline.beat_tasks import BeatFiles, BlockBeats, BlockWork, Briefing, EarlierBeats
from narrspark.pipeline.keys import work_key
from narrspark.pipeline.outcome import Outcome
from narrspark.pipeline.series import EpisodeText
from narrspark.recap.briefs import Brief, brief_block, with_earlier_beats
from narrspark.recap.paper.reconstruction import Matrix, RidgeSums, add_sums
from narrspark.recap.paper.views import texts_to_embed
from narrspark.recap.settings import RecapSettings
from narrspark.records import TextToEmbed
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.stages.beats import series_askings
from narrspark.stages.embed import Embeddable
from narrspark.stages.read import read_episode
from narrspark.stages.recap import code_episode, recap_rows, with_vectors
from narrspark.warehouse.data_files import RowWriter, StoredRows
from narrspark.warehouse.rows import Row, Rows, episode_text_rows
from narrspark.warehouse.tables import BEATS, EMBEDDINGS, EPISODES, series_owner

_BRIEF, _BEAT_FILES = TypeAdapter(Brief), TypeAdapter(BeatFiles)


@dataclass(frozen=True)
class Due:
    """An episode to recap, with its row of `episodes` so far.

    Under `careful`, `lacks` says why it or an earlier one has no beats from the language model,
    and it `waits` for those unless they were refused.
    """

    text: EpisodeText
    head: Row
    stores_text: bool
    keeps_key: bool = False
    lacks: str | None = None
    waits: bool = False


@dataclass(frozen=True)
class Series:
    path: str
    episodes: Sequence[EpisodeText]
    due: Sequence[Due]

    @property
    def series_id(self) -> str:
        return self.episodes[0].source.series_id


@dataclass(frozen=True)
class ToEmbed:
    """An episode, with the files that may already hold its vectors."""

    source: EpisodeSource
    stored: StoredRows


@dataclass(frozen=True)
class _Embedded:
    source: EpisodeSource
    embedding: vectors.Embedding


@dataclass(frozen=True)
class Workshop:
    staging: str
    settings: RecapSettings
    embed_only: bool

    def brief(self, answers: Answers, part: Sequence[BlockWork], _: Device) -> Briefing:
        """One pass through each block, which finds its episodes' beats and stages their briefs."""

        def stage(block: BlockWork) -> None:
            beats = BlockBeats(block, self.settings, answers, found, out)
            for brief in brief_block(block.episodes(), block.wanted, self.settings, beats.of):
                file = self._file(block.series_id, f"{brief.episode.position}.brief")
                write_file(file, _BRIEF.dump_json(brief, exclude_defaults=True))
                if not (brief.beats or self.embed_only):
                    name = f"{block.series_id}/{brief.episode.episode_id}"
                    found.outcome.put(name, {BEATS.name: []})

        found = Briefing()
        with RowWriter(self.staging) as out:
            for block in part:
                found.outcome.attempt(partial(stage, block), block.series_id, block.path)
        found.outcome.files = out.files
        return found

    def put_beat_files(self, files: BeatFiles) -> None:
        write_file(self._file(files.series_id, "beats"), _BEAT_FILES.dump_json(files))

    def read_texts(self, encoder_key: str, item: ToEmbed) -> Iterator[Embeddable[_Embedded]]:
        source, settings = item.source, self.settings
        texts = [
            TextToEmbed(None, t) for t in texts_to_embed(self._brief(source).episode, settings)
        ]
        owner = series_owner(source.series_id)
        found = vectors.look_up(
            item.stored, owner, source.episode_id, texts, settings.encoder, encoder_key
        )
        yield found.asking(_Embedded(source, found))

    def store_vectors(self, part: Iterable[Embeddable[_Embedded]], _: Device) -> Outcome:
        outcome = Outcome()
        with RowWriter(self.staging) as out:
            for item in part:
                source, found = item.value.source, item.value.embedding.given(item.vectors)
                rows = [found.row()] if found.texts else []
                outcome.put(found.owner, {EMBEDDINGS.name: rows}, out)
                outcome.counts["embedded"] += found.is_new
                self._put_array(source.series_id, f"{source.position}.vectors", found.vectors)
        outcome.files = out.files
        return outcome

    def put_matrix(self, series_id: str, w: Matrix | None) -> None:
        self._put_array(series_id, "w", w)

    def code(self, part: Sequence[EpisodeSource], _: Device) -> dict[str, RidgeSums]:
        matrices = {i: self._array(i, "w") for i in {source.series_id for source in part}}
        briefs = zip(part, map(self._whole_briefs(), part), strict=True)
        return add_sums(code_episode(s.series_id, b, matrices, self.settings) for s, b in briefs)

    def requests(self, sources: Sequence[EpisodeSource]) -> list[Request]:
        briefs = map(self._whole_briefs(), sources)
        return [request for brief in briefs for request in _requests(brief)]

    def solve(self, answers: Answers, part: Sequence[Due], _: Device) -> Outcome:
        outcome, brief_of = Outcome(), self._whole_briefs()
        matrix = lru_cache(maxsize=1)(partial(self._array, name="w"))
        with RowWriter(self.staging) as out:
            for due in part:
                series_id = due.text.source.series_id
                w = matrix(series_id) if self.settings.reconstructs else None
                solve = partial(self._rows, due, brief_of, w, answers)
                if rows := outcome.attempt(solve, series_id, due.text.source.path):
                    outcome.put(due.text.name, rows, out)
                    outcome.counts["done"] += 1
                    note_answer(due.text.name, rows[EPISODES.name][0]["llm_status"], outcome)
                elif due.text.row() != due.text.stored_row:
                    outcome.put(due.text.name, {EPISODES.name: [due.text.row()]}, out)
        outcome.files = out.files
        return outcome

    def _rows(
        self,
        due: Due,
        brief_of: Callable[[EpisodeSource], Brief],
        w: Matrix | None,
        answers: Answers,
    ) -> Rows:
        source, settings = due.text.source, self.settings
        brief, answer, status = brief_of(source), None, due.head["llm_status"]
        if settings.careful:
            _, found, status = answers.to(partial(_requests, brief), settings.llm)
            answer = next(iter(found.values()), None)
            if due.lacks and (due.waits or status in (None, ANSWERED)):
                status = due.lacks
            elif brief.unasked:
                status = f"failed: {brief.unasked}"
            elif status is None and is_story(brief.episode):
                status = ANSWERED  # its beats, since there is nothing yet to choose from
        head = due.head | {"llm_status": status, "settings": settings.model_dump_json()}
        if settings.careful and status not in (None, ANSWERED) and not due.keeps_key:
            head["work_key"] = None  # so that the next run tries again
        rows = recap_rows(head, brief, settings, w, answer)
        if due.stores_text:
            episode = due.text.load()
            rows |= episode_text_rows(source.series_id, episode, as_film(episode).scenes)
        return rows

    def _whole_briefs(self) -> Callable[[EpisodeSource], Brief]:
        """Gives briefs with their earlier beats or their vectors, in each series' order."""

        @lru_cache(maxsize=1)
        def earlier(series_id: str) -> EarlierBeats:
            return EarlierBeats(_BEAT_FILES.validate_json(self._read(series_id, "beats")))

        def brief_of(source: EpisodeSource) -> Brief:
            brief, series_id, settings = self._brief(source), source.series_id, self.settings
            if settings.method == "learned":
                storylines = earlier(series_id).before(source.position)
                return with_earlier_beats(brief, storylines, settings)
            own, previous = (
                self._array(series_id, f"{e.position}.vectors") if e and settings.embeds else None
                for e in (brief.episode, brief.previous)
            )
            return with_vectors(brief, own, previous, settings)

        return brief_of

    def _brief(self, source: EpisodeSource) -> Brief:
        return _BRIEF.validate_json(self._read(source.series_id, f"{source.position}.brief"))

    def _put_array(self, series_id: str, name: str, array: Matrix | None) -> None:
        content = io.BytesIO()
        if array is not None:
            np.save(content, array)
        write_file(self._file(series_id, name), content.getvalue())

    def _array(self, series_id: str, name: str) -> Matrix | None:
        content = self._read(series_id, name)
        return np.load(io.BytesIO(content)) if content else None

    def _read(self, series_id: str, name: str) -> bytes:
        content = read_file(self._file(series_id, name))
        if content is None:
            raise NarrsparkError(f"every worker must see the same {self.staging}, and one does not")
        return content

    def _file(self, series_id: str, name: str) -> str:
        return f"{self.staging}/{work_key(series_id)[:16]}-{name}"


def _requests(brief: Brief) -> list[Request]:
    return [brief.question.request] if brief.question else []


def series_requests(
    series: SeriesSource, settings: RecapSettings, answers: Answers
) -> list[Request]:
    """Straight from the files, for a dry run."""
    sources = series.to_recap(lookahead=settings.lookahead)
    episodes = (read_episode(source, settings) for source in sources)
    askings = series_askings(episodes, settings, answers.store.get_all)
    return [request for asking in askings for request in asking.requests]
