"""The recap job's work on beats. An episode whose text is unchanged keeps those that it has."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from narrspark.formats.episodes.opening import is_story, without_own_recaps
from narrspark.llm.requests import ContextTooSmall, Request
from narrspark.llm.settings import LlmSettings
from narrspark.pipeline.asking import ANSWERED, Answers
from narrspark.pipeline.keys import ALIGN, RECAP
from narrspark.pipeline.outcome import Outcome
from narrspark.pipeline.series import EpisodeText
from narrspark.recap.beats.storylines import Storylines
from narrspark.recap.learned.lines import Lines
from narrspark.recap.settings import RecapSettings
from narrspark.records import Beat, Episode
from narrspark.stages.beats import beat_requests, careful_beats, found_beats
from narrspark.warehouse.beats import beat_in, beat_rows
from narrspark.warehouse.data_files import RowWriter, StoredRows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.tables import BEATS

_COLUMNS = ["episode_id", "beat_index", "content", "work_key"]


@dataclass(frozen=True)
class BlockWork:
    """A block of a series, as far as the last of its episodes that is `wanted`, by position."""

    series_id: str
    path: str
    texts: Sequence[EpisodeText]
    wanted: frozenset[int]
    stored_beats: StoredRows

    @property
    def size(self) -> int:
        return sum(text.outline.size for text in self.texts)

    def episodes(self) -> Iterator[Episode]:
        return (text.in_series() for text in self.texts)

    def beat_requests(self, llm: LlmSettings) -> list[Request]:
        requests = []
        for episode in filter(is_story, without_own_recaps(self.episodes())):
            if episode.position in self.wanted:
                with suppress(ContextTooSmall):
                    requests += beat_requests(Lines(episode), llm)
        return requests


@dataclass(frozen=True)
class Unwritten:
    """Why an episode has no beats from the language model. A refusal is likely to be repeated."""

    status: str
    is_refused: bool


@dataclass
class Briefing:
    """`unwritten` is by the episode's name."""

    outcome: Outcome = field(default_factory=Outcome)
    unwritten: dict[str, Unwritten] = field(default_factory=dict)


class BlockBeats:
    """The beats of a block's episodes. New ones go to `out`, to be committed with the recaps."""

    def __init__(
        self,
        block: BlockWork,
        settings: RecapSettings,
        answers: Answers,
        found: Briefing,
        out: RowWriter,
    ) -> None:
        self._series_id, self._settings, self._answers = block.series_id, settings, answers
        self._stored = _by_episode(block.stored_beats, block.series_id)
        self._found, self._out = found, out

    def of(self, lines: Lines) -> list[Beat]:
        episode, written = lines.episode, None
        name = f"{self._series_id}/{episode.episode_id}"
        if self._settings.careful:
            written = careful_beats(lines, self._settings.llm, self._answers.store.get_all)
            if written is None:
                self._found.unwritten[name] = self._unwritten(lines)
        key = RECAP.key(ALIGN.key(), repr(written or (episode.moments, episode.summary)))
        if (stored := self._stored[episode.episode_id]) and stored[0]["work_key"] == key:
            return list(map(beat_in, stored))
        beats = written or found_beats(lines)
        rows = beat_rows(self._series_id, episode.episode_id, beats, key)
        self._found.outcome.put(name, {BEATS.name: rows}, self._out)
        self._found.outcome.counts["beats_made"] += 1
        return beats

    def _unwritten(self, lines: Lines) -> Unwritten:
        llm, answers = self._settings.llm, self._answers
        requests, found, status = answers.to(partial(beat_requests, lines, llm), llm)
        missing = {request.key for request in requests} - found.keys()
        return Unwritten(status or ANSWERED, is_refused=missing <= answers.refused)


@dataclass(frozen=True)
class BeatFiles:
    """Where a series' beats lie: `staged` for the `renewed` episodes, and else `stored`."""

    series_id: str
    episode_ids: list[str]
    renewed: frozenset[str]
    staged: StoredRows
    stored: StoredRows


class EarlierBeats:
    """A series' storylines, which grow as one episode after another asks for them."""

    def __init__(self, files: BeatFiles) -> None:
        self._files, self._storylines, self._taken = files, Storylines(), 0
        self._staged = _by_episode(files.staged, files.series_id)
        self._stored = _by_episode(files.stored, files.series_id)

    def before(self, position: int) -> Storylines:
        for episode_id in self._files.episode_ids[self._taken : position]:
            rows = self._staged if episode_id in self._files.renewed else self._stored
            self._storylines.add(episode_id, self._taken, list(map(beat_in, rows[episode_id])))
            self._taken += 1
        return self._storylines


def _by_episode(files: StoredRows, series_id: str) -> defaultdict[str, list[Row]]:
    found = defaultdict(list)
    for row in sorted(files.rows(_COLUMNS, series_id=series_id), key=itemgetter("beat_index")):
        found[row["episode_id"]].append(row)
    return found
