"""What the plans for series share: which episodes there are, and their texts, parsed once.

A stored text stands in for an episode whose files are gone or no longer give anything, so that
neither its results nor those of later episodes are lost.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from narrspark.encoders.devices import Device
from narrspark.errors import InputError
from narrspark.formats.settings import ReadingSettings
from narrspark.pipeline.job import Job, Title, label_of
from narrspark.pipeline.keys import READ_EPISODE, reader_key, work_key
from narrspark.pipeline.outcome import GONE, Outcome
from narrspark.pipeline.removal import Named, deletions
from narrspark.records import Episode, Rejection
from narrspark.sources.files import Digest
from narrspark.sources.series import EpisodeSource, SeriesSource
from narrspark.sources.series_episodes import episode_digest
from narrspark.stages.read import read_episode
from narrspark.warehouse.data_files import RowWriter, StoredRows
from narrspark.warehouse.episode_texts import Outline, episode_in, outline_in, text_row
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among
from narrspark.warehouse.tables import EPISODE_TEXTS, EPISODES, PATH_COLUMNS, series_owner

_EPISODES_COMPARED = 3
_SPOKEN = {"transcript", "subtitles"}


@dataclass(frozen=True)
class Listed:
    """An episode after the check. It has no `parse_key` if one of its files cannot be fetched.

    `size` is the bytes of its files.
    """

    source: EpisodeSource
    parse_key: str | None
    size: int
    stored_text: Row | None
    stored_row: Row | None

    @property
    def is_edited(self) -> bool:
        """Whether its files differ from those that an earlier run read."""
        text = self.stored_text
        return bool(self.source.files and text and text["parse_key"] != self.parse_key)

    def lost_paths(self) -> list[str]:
        """The files that an earlier run read, of the kinds that it now lacks."""
        row, files = self.stored_row or {}, self.source.files
        return _paths(row and row | {f"{kind}_path": None for kind in files})


@dataclass(frozen=True)
class EpisodeText:
    """A parsed episode, which any worker can load. A `kept` one stands on its stored text."""

    source: EpisodeSource
    outline: Outline
    stored: StoredRows
    stored_row: Row | None
    kept: bool

    @property
    def name(self) -> str:
        return name_of(self.source)

    def load(self) -> Episode:
        source = self.source
        (row,) = self.stored.rows(series_id=source.series_id, episode_id=source.episode_id)
        return replace(episode_in(row), position=source.position, adjacent=source.adjacent)

    def in_series(self) -> Episode:
        """The episode with the warning of a gap before it, which is no part of its own text."""
        episode = self.load()
        return replace(episode, warnings=(*self.source.gap, *episode.warnings))

    def row(self) -> Row:
        """Its row of `episodes`, with the outcome of its stored recap."""
        row = self.stored_row or {"warnings": [*self.source.gap, *self.outline.warnings]}
        now = episode_row(self.source, self.outline.unused)
        return (
            dict.fromkeys(EPISODES.schema.names)
            | row
            | {
                column: value
                for column, value in now.items()
                if not self.kept or column not in PATH_COLUMNS
            }
        )


@dataclass(frozen=True)
class CheckedSeries:
    source: SeriesSource
    episodes: list[Listed]


Checked = Title[CheckedSeries]


def series_titles(sources: Sequence[SeriesSource]) -> list[Title[SeriesSource]]:
    return [Title(s.series_id, s.path, s, size=len(s.episodes)) for s in sources]


def name_of(source: EpisodeSource) -> str:
    return f"{source.series_id}/{source.episode_id}"


def episode_row(source: EpisodeSource, unused: Mapping[str, str]) -> Row:
    """The columns of `episodes` that come from the listing. A file not used has no path."""
    used = {f"{kind}_path": str(ref) for kind, ref in source.files.items() if kind not in unused}
    ids = {"series_id": source.series_id, "episode_id": source.episode_id}
    return {**ids, "position": source.position, **{c: used.get(c) for c in PATH_COLUMNS}}


class SeriesPlan:
    """With `with_unaired`, each series ends in the episode after its last. With `replace`, an
    unrelated series may take the place of the one stored under its id."""

    def __init__(
        self,
        job: Job,
        settings: ReadingSettings,
        *,
        with_unaired: bool = False,
        replace: bool = False,
    ) -> None:
        self._replace = replace
        self._job = job
        self._reading = settings
        self._with_unaired = with_unaired

    def owner(self, title_id: str) -> str:
        return series_owner(title_id)

    def check(self, titles: Sequence[Title[SeriesSource]]) -> tuple[Outcome, list[Checked]]:
        outcome, own = Outcome(), among([title.title_id for title in titles], "series_id")
        snapshot = self._job.writer.snapshot
        columns = ["series_id", "episode_id", "parse_key", "outline"]
        texts = _by_series(snapshot.rows(EPISODE_TEXTS.name, columns, own))
        rows = _by_series(snapshot.rows(EPISODES.name, filter=own))
        found = []
        obsolete: list[Named] = []
        for series in (title.work for title in titles):
            stored = rows[series.series_id]
            other = self._namesake(series, stored)
            if other and self._replace:
                obsolete.append(("series", series.series_id))
            elif other:
                reason = (
                    f"the warehouse has another series called {series.series_id!r}, with {other}; "
                    "rename this folder to keep both, or give --replace"
                )
                outcome.rejections.append(Rejection(series.series_id, series.path, reason))
            else:
                found.append(series.including(_gone(series, stored, texts[series.series_id])))
        sources = [e for s in found for e in s.to_recap(lookahead=not self._with_unaired)]
        task, label = partial(_digests, self._reading), f"check {label_of(titles, 'series')}"
        digests = chain.from_iterable(self._job.map(task, sources, label))
        reader, listed = reader_key(READ_EPISODE, self._reading), defaultdict(list)
        for source, digest in zip(sources, digests, strict=True):
            key, size = (work_key(reader, digest.sha256), digest.size) if digest else (None, 0)
            before = (table[source.series_id].get(source.episode_id) for table in (texts, rows))
            listed[source.series_id].append(Listed(source, key, size, *before))
        for series in found:
            renumbered = self._renumbered(listed[series.series_id], rows[series.series_id])
            obsolete += (("episode", name) for name in renumbered)
        if obsolete:
            self._job.commit(deletions(snapshot, obsolete))
            return self.check(titles)
        return outcome, [
            Title(s.series_id, s.path, CheckedSeries(s, listed[s.series_id]), len(s.episodes))
            for s in found
        ]

    def read(self, titles: Sequence[Checked], outcome: Outcome) -> dict[str, list[EpisodeText]]:
        """Each series' episodes in order, with their texts stored. Faults go to `outcome`."""
        job = self._job
        listed = [episode for title in titles for episode in title.work.episodes]
        changed = [
            episode
            for episode in listed
            if not (episode.stored_text and episode.parse_key)
            or episode.stored_text["parse_key"] != episode.parse_key
        ]
        task, sizes = partial(_parse, job.writer.staging, self._reading), [e.size for e in changed]
        parts = job.map(task, changed, f"read {label_of(titles, 'series')}", sizes)
        job.commit(Outcome().absorb(stored for stored, _ in parts))
        parsed = {name: found for _, part in parts for name, found in part.items()}
        texts = defaultdict(list)
        for episode in listed:
            source, name = episode.source, name_of(episode.source)
            now, kept = parsed.get(name) or (outline_in(episode.stored_text or {}), False)
            outline = outline_in(episode.stored_text or {}) if kept else now
            stored = job.writer.stored(EPISODE_TEXTS.name, [name])
            texts[source.series_id].append(
                EpisodeText(source, outline, stored, episode.stored_row, kept)
            )
            outcome.rejections += _faults(episode, now, kept=kept)
            if source.files and not kept:
                for warning in (*source.gap, *now.doubts):
                    outcome.warn("reading", name, warning)
                for path in episode.lost_paths():
                    outcome.warn("file_gone", name, f"{path} is gone, so it does without")
        outcome.rejections += (stray for title in titles for stray in title.work.source.rejections)
        return texts

    def _namesake(self, series: SeriesSource, stored: Mapping[str, Row]) -> str | None:
        """A file of the stored series, if that lies elsewhere and has no episode like these."""
        paths = [path for row in stored.values() for path in _paths(row)]
        if not paths or any(path.startswith(f"{series.path}/") for path in paths):
            return None
        shared = [
            e for e in series.episodes if e.episode_id in stored and _paths(stored[e.episode_id])
        ]
        for source in shared[:_EPISODES_COMPARED]:
            if _is_mostly_same(
                self._stored_lines(source), _lines(read_episode(source, self._reading))
            ):
                return None
        return paths[0]

    def _renumbered(self, listed: Sequence[Listed], stored: Mapping[str, Row]) -> Iterator[str]:
        """The names of stored episodes whose files, or whose texts, have another number now."""
        ids = {episode.source.episode_id for episode in listed}
        for episode_id, row in stored.items():
            if _paths(row) and episode_id not in ids:
                yield f"{row['series_id']}/{episode_id}"
        gone = [e.source for e in listed if not e.source.files and _paths(e.stored_row)]
        changed = [
            e.source for e in listed if e.is_edited or (e.source.files and not e.stored_text)
        ]
        if gone and changed:
            before = {name_of(source): self._stored_lines(source) for source in gone}
            task = partial(_found_among, self._reading, before)
            yield from set().union(*self._job.map(task, changed, "find renumbered episodes"))

    def _stored_lines(self, source: EpisodeSource) -> set[str]:
        stored = self._job.writer.stored(EPISODE_TEXTS.name, [name_of(source)])
        rows = stored.rows(series_id=source.series_id, episode_id=source.episode_id)
        return {line for row in rows for line in _lines(episode_in(row))}


def _lines(episode: Episode) -> set[str]:
    return {moment.text for moment in episode.moments}


def _is_mostly_same(lines: set[str], others: set[str]) -> bool:
    return 2 * len(lines & others) > min(len(lines), len(others))


def _found_among(
    settings: ReadingSettings,
    gone: Mapping[str, set[str]],
    sources: Sequence[EpisodeSource],
    _: Device,
) -> set[str]:
    """Those of `gone` whose every line is in one of `sources`, so that nothing of them is lost."""
    texts = (_lines(read_episode(source, settings)) for source in sources)
    return {name for now in texts for name, lines in gone.items() if lines and lines <= now}


def _by_series(rows: Iterator[Row]) -> defaultdict[str, dict[str, Row]]:
    found: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        found[row["series_id"]][row["episode_id"]] = row
    return found


def _paths(row: Row | None) -> list[str]:
    return [row[column] for column in PATH_COLUMNS if row and row[column]]


def _gone(series: SeriesSource, rows: Mapping[str, Row], texts: Mapping[str, Row]) -> list[str]:
    """Stored episodes that are no longer listed. Not those whose files have another number now."""
    listed = {str(ref) for episode in series.episodes for _, ref in episode.refs()}
    return [
        episode_id
        for episode_id, row in rows.items()
        if episode_id in texts and _paths(row) and listed.isdisjoint(_paths(row))
    ]


def _faults(episode: Listed, now: Outline, *, kept: bool) -> Iterator[Rejection]:
    source = episode.source
    note = "; the episode's stored text stands in" if kept else ""
    for kind, reason in now.unused.items():
        yield Rejection(source.series_id, str(source.files[kind]), reason + note)
    if kept:
        yield from (Rejection(source.series_id, path, GONE) for path in episode.lost_paths())


def _digests(
    settings: ReadingSettings, sources: Sequence[EpisodeSource], _: Device
) -> list[Digest | None]:
    def digest_of(source: EpisodeSource) -> Digest | None:
        try:
            return episode_digest(source, settings.limits)
        except InputError:
            return None

    return list(map(digest_of, sources))


def _parse(
    staging: str, settings: ReadingSettings, episodes: Sequence[Listed], _: Device
) -> tuple[Outcome, dict[str, tuple[Outline, bool]]]:
    """By name, each episode's outline as it reads now, and whether its stored text stays."""
    outcome, found = Outcome(), {}
    with RowWriter(staging) as out:
        for episode in episodes:
            source = episode.source
            # Stored without its place, so that an episode added before it changes nothing here.
            alone = read_episode(replace(source, position=0, adjacent=False, gap=()), settings)
            row = text_row(source.series_id, alone, episode.parse_key)
            now = outline_in(row)
            kept = _would_lose_text(episode, now)
            if not kept:
                outcome.put(name_of(source), {EPISODE_TEXTS.name: [row]}, out)
            found[name_of(source)] = now, kept
    outcome.files = out.files
    return outcome, found


def _would_lose_text(episode: Listed, now: Outline) -> bool:
    if not (episode.stored_text and _paths(episode.stored_row)):
        return False
    before = outline_in(episode.stored_text)
    is_outage = episode.parse_key is None and bool(now.unused.keys() - before.unused.keys())
    # A synopsis is no substitute for what is said.
    had_speech = any((episode.stored_row or {})[f"{kind}_path"] for kind in _SPOKEN)
    is_mute = had_speech and not (_SPOKEN & episode.source.files.keys()) - now.unused.keys()
    return before.has_text and (is_outage or is_mute or not now.has_text)
