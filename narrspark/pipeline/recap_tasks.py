"""The recap job's tasks. Briefs and vectors pass between them as files in the staging folder."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial

from pydantic import TypeAdapter

from narrspark.encoders.devices import Device
from narrspark.errors import NarrsparkError
from narrspark.formats.episodes.scenes import as_film
from narrspark.llm.requests import Request
from narrspark.locations import read_file, write_file
from narrspark.pipeline import vectors
from narrspark.pipeline.aligning.story_notices import note_answer
from narrspark.pipeline.asking import ANSWERED, Answers
from narrspark.pipeline.keys import work_key
from narrspark.pipeline.outcome import Outcome
from narrspark.pipeline.series import EpisodeText, read_episode
from narrspark.recap import careful
from narrspark.recap.briefs import Brief, brief_episodes
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.reconstruction import Matrix, RidgeSums, code_all
from narrspark.recap.paper.views import Embedding, texts_to_embed
from narrspark.recap.series import description_pair
from narrspark.recap.settings import RecapSettings
from narrspark.records import TextToEmbed
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.warehouse.data_files import RowWriter, StoredRows
from narrspark.warehouse.rows import Row, Rows, episode_text_rows, with_ids
from narrspark.warehouse.tables import EMBEDDINGS, EPISODES, RECAPS, series_owner

_BRIEF = TypeAdapter(Brief)


@dataclass(frozen=True)
class Due:
    """An episode to recap, with its row of `episodes` so far."""

    text: EpisodeText
    head: Row
    stores_text: bool


@dataclass(frozen=True)
class Series:
    path: str
    episodes: Sequence[EpisodeText]
    due: Sequence[Due]

    @property
    def series_id(self) -> str:
        return self.episodes[0].source.series_id


@dataclass(frozen=True)
class Workshop:
    staging: str
    settings: RecapSettings

    def brief(self, part: Sequence[Series], _: Device) -> Outcome:
        """One pass through each series, after which every episode can be solved alone."""

        def stage(series: Series) -> None:
            wanted = {due.text.name for due in series.due}
            briefs = brief_episodes((text.load() for text in series.episodes), self.settings)
            for text, brief in zip(series.episodes, briefs, strict=True):
                if self.settings.embeds or text.name in wanted:
                    file = self._file(series.series_id, text.source.position, "brief")
                    write_file(file, _BRIEF.dump_json(brief))

        failed = Outcome()
        for series in part:
            failed.attempt(partial(stage, series), series.series_id, series.path)
        return failed

    def embed(
        self, encoder_key: str, part: Sequence[tuple[EpisodeSource, StoredRows]], device: Device
    ) -> tuple[Outcome, int]:
        """Also gives the vectors' length."""
        outcome, dimensions, encoder = Outcome(), 0, self.settings.encoder
        with RowWriter(self.staging) as out:
            for source, stored in part:
                owner, episode = series_owner(source.series_id), self._brief(source).episode
                texts = [TextToEmbed(None, text) for text in texts_to_embed(episode, self.settings)]
                found = vectors.look_up(
                    stored, owner, source.episode_id, texts, encoder, encoder_key
                )
                vectors.compute([found], device)
                outcome.put(owner, {EMBEDDINGS.name: [found.row()] if texts else []}, out)
                outcome.counts["embedded"] += found.is_new
                file = self._file(source.series_id, source.position, "vectors")
                write_file(file, found.packed or b"")
                dimensions = dimensions if found.vectors is None else found.vectors.shape[1]
        outcome.files = out.files
        return outcome, dimensions

    def code(self, w: Matrix, part: Sequence[EpisodeSource], _: Device) -> RidgeSums | None:
        briefs = ((source, self._brief(source)) for source in part)
        pairs = (description_pair(brief, self._embeddings(s, brief)) for s, brief in briefs)
        return code_all(pairs, w, gamma=self.settings.trem.gamma)

    def requests(self, source: EpisodeSource) -> list[Request]:
        return brief_requests(self._brief(source), self.settings)

    def solve(
        self,
        matrices: Mapping[str, Matrix | None],
        answers: Answers,
        part: Sequence[Due],
        _: Device,
    ) -> Outcome:
        outcome = Outcome()
        with RowWriter(self.staging) as out:
            for due in part:
                series_id = due.text.source.series_id
                solve = partial(self._rows, due, matrices[series_id], answers)
                if rows := outcome.attempt(solve, series_id, due.text.path):
                    outcome.put(due.text.name, rows, out)
                    outcome.counts["done"] += 1
                    note_answer(due.text.name, rows[EPISODES.name][0]["llm_status"], outcome)
                elif due.text.row() != due.text.stored_row:
                    outcome.put(due.text.name, {EPISODES.name: [due.text.row()]}, out)
        outcome.files = out.files
        return outcome

    def _rows(self, due: Due, w: Matrix | None, answers: Answers) -> Rows:
        source, settings = due.text.source, self.settings
        brief = self._brief(source)
        answer = status = None
        if settings.careful:
            _, found, status = answers.to(partial(brief_requests, brief, settings), settings.llm)
            answer = next(iter(found.values()), None)
        recap = make_recap(brief, settings, self._embeddings(source, brief), w, answer=answer)
        head = due.head | {"warnings": list(recap.warnings), "llm_status": status}
        if status not in (None, ANSWERED):
            head["work_key"] = None  # so that the next run tries again
        ids = {"series_id": source.series_id, "episode_id": source.episode_id}
        rows = with_ids(ids, {EPISODES.name: [head], RECAPS.name: list(map(asdict, recap.picks))})
        if due.stores_text:
            episode = due.text.load()
            rows |= episode_text_rows(source.series_id, episode, as_film(episode).scenes)
        return rows

    def _embeddings(self, source: EpisodeSource, brief: Brief) -> tuple[Embedding, Embedding]:
        found: list[Embedding] = []
        for episode in (brief.previous, brief.episode):
            texts = texts_to_embed(episode, self.settings) if episode else []
            packed = (
                self._read(source.series_id, episode.position, "vectors")
                if episode and texts
                else None
            )
            rows = vectors.unpack(packed, len(texts))
            found.append({} if rows is None else dict(zip(texts, rows, strict=True)))
        return found[0], found[1]

    def _brief(self, source: EpisodeSource) -> Brief:
        return _BRIEF.validate_json(self._read(source.series_id, source.position, "brief"))

    def _read(self, series_id: str, position: int, kind: str) -> bytes:
        content = read_file(self._file(series_id, position, kind))
        if content is None:
            raise NarrsparkError(f"every worker must see the same {self.staging}, and one does not")
        return content

    def _file(self, series_id: str, position: int, kind: str) -> str:
        return f"{self.staging}/{work_key(series_id)[:16]}-{position}.{kind}"


def brief_requests(brief: Brief, settings: RecapSettings) -> list[Request]:
    return list(filter(None, [careful.request(brief, settings)]))


def series_requests(series: SeriesSource, settings: RecapSettings) -> list[Request]:
    """Straight from the files, for a dry run."""
    sources = series.to_recap(lookahead=settings.lookahead)
    briefs = brief_episodes((read_episode(source, settings) for source in sources), settings)
    return [request for brief in briefs for request in brief_requests(brief, settings)]
