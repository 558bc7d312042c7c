"""The plan that recaps series, or only embeds them for TREM."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from narrspark.pipeline import recap_tasks as tasks
from narrspark.pipeline.aligning.story_notices import unused_answers
from narrspark.pipeline.asking import Answers, ask_ahead
from narrspark.pipeline.beat_tasks import BeatFiles, BlockWork, Unwritten
from narrspark.pipeline.job import Job, label_of
from narrspark.pipeline.keys import ALIGN, READ_EPISODE, RECAP, encoder_key, method_key, work_key
from narrspark.pipeline.outcome import Outcome
from narrspark.pipeline.series import Checked, EpisodeText, SeriesPlan, name_of
from narrspark.recap.blocks import block_of
from narrspark.recap.paper.reconstruction import (
    Matrix,
    Reconstruction,
    RidgeSums,
    learn_reconstructions,
)
from narrspark.recap.settings import RecapSettings
from narrspark.records import Rejection
from narrspark.stages.embed import Flow, pack
from narrspark.stages.recap import ALL_EMPTY
from narrspark.warehouse.data_files import StoredRows
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import among
from narrspark.warehouse.tables import (
    BEATS,
    EMBEDDINGS,
    EPISODE_SUMMARIES,
    EPISODES,
    RECONSTRUCTIONS,
    SERIES_TABLES,
    series_owner,
)


class RecapPlan(SeriesPlan):
    def __init__(
        self, job: Job, settings: RecapSettings, *, embed_only: bool = False, replace: bool = False
    ) -> None:
        super().__init__(job, settings, with_unaired=not settings.lookahead, replace=replace)
        self._settings = settings
        self._embed_only = embed_only
        self._method = work_key(READ_EPISODE.key(), ALIGN.key(), method_key(RECAP, settings))

    def process(self, titles: Sequence[Checked]) -> Outcome:
        job, outcome, label = self._job, Outcome(), label_of(titles, "series")
        texts = self.read(titles, outcome)
        own = among(list(texts), "series_id")
        heads = job.writer.snapshot.rows(EPISODE_SUMMARIES.name, ["series_id", "episode_id"], own)
        aligned = {"/".join(head.values()) for head in heads}
        changed = []
        for title in titles:
            episodes = texts[title.title_id]
            if all(text.kept or not text.outline.has_text for text in episodes):
                outcome.rejections.append(Rejection(title.title_id, title.path, ALL_EMPTY))
                del texts[title.title_id]
                continue
            if any(e.is_edited and name_of(e.source) in aligned for e in title.work.episodes):
                advice = "it has changed since its scenes and links; run `narrspark align` again"
                outcome.warn("stale_links", title.title_id, advice)
            due = self._due(episodes, aligned, outcome)
            if due:
                changed.append(tasks.Series(title.path, episodes, due))
        if not self._embed_only:
            self._drop_unlisted(texts, outcome)

        return self.recap(changed, outcome, label)

    def recap(self, changed: Sequence[tasks.Series], outcome: Outcome, label: str) -> Outcome:
        """Adds the beats and recaps of the episodes that are due to `outcome`."""
        job = self._job
        workshop = tasks.Workshop(job.writer.staging, self._settings, self._embed_only)
        changed = self._brief(workshop, changed, outcome, label)
        if self._settings.embeds and changed:
            outcome.absorb(self._embed(workshop, changed, label))
        if self._embed_only:
            outcome.counts["done"] += sum(len(series.due) for series in changed)
            return outcome
        learned = self._learn(workshop, changed, label) if self._settings.reconstructs else {}
        for series in changed:
            rows = _reconstruction_rows(series.series_id, learned.get(series.series_id))
            outcome.put(series.series_id, {RECONSTRUCTIONS.name: rows})
        due = [episode for series in changed for episode in series.due]
        answers = Answers(job.writer.location)
        if self._settings.careful:
            ready = (episode.text.source for episode in due if not episode.waits)
            blocks = groupby(ready, lambda source: (source.series_id, block_of(source.position)))
            questions = [partial(workshop.requests, list(sources)) for _, sources in blocks]
            answers = ask_ahead(job, questions, self._settings.llm)
        solve = partial(workshop.solve, answers)
        sizes = [episode.text.outline.size for episode in due]
        return outcome.absorb(job.map(solve, due, f"recap {label}", sizes))

    def _brief(
        self,
        workshop: tasks.Workshop,
        changed: Sequence[tasks.Series],
        outcome: Outcome,
        label: str,
    ) -> list[tasks.Series]:
        """Finds the beats and stages the briefs. Gives the series that this did not reject."""
        job, settings = self._job, self._settings
        blocks = [block for series in changed for block in self._blocks(series)]
        answers = Answers(job.writer.location)
        if settings.careful:
            questions = [partial(block.beat_requests, settings.llm) for block in blocks]
            answers = ask_ahead(job, questions, settings.llm)
        sizes = [block.size for block in blocks]
        parts = job.map(partial(workshop.brief, answers), blocks, f"brief {label}", sizes)
        briefed = Outcome().absorb(part.outcome for part in parts)
        outcome.absorb([briefed])
        if settings.method == "learned":
            for files in self._beat_files(changed, briefed):
                workshop.put_beat_files(files)
        unwritten = {name: why for part in parts for name, why in part.unwritten.items()}
        rejected = {rejection.title_id for rejection in briefed.rejections}
        return [_lacking(s, unwritten) for s in changed if s.series_id not in rejected]

    def _blocks(self, series: tasks.Series) -> Iterator[BlockWork]:
        """Those with an episode that is due. TREM embeds every episode, so it briefs them all."""
        texts = series.episodes if self._settings.embeds else [due.text for due in series.due]
        for block, positions in groupby((text.source.position for text in texts), block_of):
            wanted = frozenset(positions)
            read = series.episodes[block.read.start : max(wanted) + 1]
            stored = self._job.writer.stored(BEATS.name, [text.name for text in read])
            yield BlockWork(series.series_id, series.path, read, wanted, stored)

    def _beat_files(self, changed: Sequence[tasks.Series], briefed: Outcome) -> Iterator[BeatFiles]:
        writer, staged = self._job.writer, defaultdict[str, list[str]](list)
        for file in briefed.files:
            for series_id in {name.rpartition("/")[0] for name in file.rows_by_key}:
                staged[series_id] += file.stored.names
        for series in changed:
            ids = {text.name: text.source.episode_id for text in series.episodes}
            renewed = ids.keys() & briefed.replaced[BEATS.name]
            yield BeatFiles(
                series.series_id,
                list(ids.values()),
                frozenset(ids[name] for name in renewed),
                StoredRows(BEATS.name, writer.staging, tuple(staged[series.series_id])),
                writer.stored(BEATS.name, ids),
            )

    def _due(
        self, episodes: Sequence[EpisodeText], aligned: set[str], outcome: Outcome
    ) -> list[tasks.Due]:
        """The episodes to recap. The rows of the others follow their files.

        A recap depends on its episode and the earlier ones; through W, on the later ones too.
        """
        parts = (f"{text.outline.digest} {text.source.gap}" for text in episodes)
        keys = list(accumulate(parts, work_key, initial=self._method))[1:]
        if self._settings.reconstructs:
            keys = [keys[-1]] * len(keys)
        due = []
        for text, key in zip(episodes, keys, strict=True):
            row = text.row()
            if row["work_key"] != key:
                head = row | {"work_key": key, "run_id": self._job.run_id}
                is_asked = self._settings.careful or self._embed_only
                head["llm_status"] = unused_answers(text.stored_row, outcome, careful=is_asked)
                # Links point into the scenes, so only the job that aligns may replace those.
                due.append(tasks.Due(text, head, stores_text=text.name not in aligned))
                continue
            outcome.counts["unchanged"] += not text.kept
            if row != text.stored_row and not self._embed_only:
                outcome.put(text.name, {EPISODES.name: [row]})
        return due

    def _drop_unlisted(self, texts: dict[str, list[EpisodeText]], outcome: Outcome) -> None:
        """An episode that was only expected, or whose files are now another episode's."""
        listed = {text.name for episodes in texts.values() for text in episodes}
        own = among(list(texts), "series_id")
        for row in self._job.writer.snapshot.rows(EPISODES.name, EPISODES.key_columns, own):
            if (name := "/".join(row.values())) not in listed:
                outcome.put(name, {t.name: [] for t in SERIES_TABLES if t is not RECONSTRUCTIONS})

    def _embed(
        self, workshop: tasks.Workshop, changed: Sequence[tasks.Series], label: str
    ) -> list[Outcome]:
        texts = [text for series in changed for text in series.episodes]
        stored = {
            s.series_id: self._job.writer.stored(EMBEDDINGS.name, [series_owner(s.series_id)])
            for s in changed
        }
        items = [tasks.ToEmbed(text.source, stored[text.source.series_id]) for text in texts]
        encoder = self._settings.encoder
        read = partial(workshop.read_texts, encoder_key(encoder))
        flow = Flow(read, encoder, workshop.store_vectors)
        return self._job.map(flow, items, f"embed {label}", [text.outline.size for text in texts])

    def _learn(
        self, workshop: tasks.Workshop, changed: Sequence[tasks.Series], label: str
    ) -> dict[str, Reconstruction]:
        """TREM's W for each series. A round is one stage, over the episodes of them all."""

        def code_round(matrices: Mapping[str, Matrix | None]) -> list[dict[str, RidgeSums]]:
            for series_id, w in matrices.items():
                workshop.put_matrix(series_id, w)
            texts = [text for s in changed if s.series_id in matrices for text in s.episodes]
            sources, sizes = [t.source for t in texts], [t.outline.size for t in texts]
            return self._job.map(workshop.code, sources, f"learn {label}", sizes)

        series_ids = [series.series_id for series in changed]
        learned = learn_reconstructions(code_round, series_ids, self._settings.trem)
        for series_id in series_ids:
            workshop.put_matrix(
                series_id, learned[series_id].matrix if series_id in learned else None
            )
        return learned


def _lacking(series: tasks.Series, unwritten: Mapping[str, Unwritten]) -> tasks.Series:
    """A choice among incomplete beats would be paid for again, so it waits for those to come."""
    marked, earlier, waits = [], None, False
    for due in series.due:
        own = unwritten.get(due.text.name)
        waits = waits or bool(own and not own.is_refused)
        marked.append(replace(due, lacks=own.status if own else earlier, waits=waits))
        if own:
            earlier = f"{own.status} (for the beats of {due.text.source.episode_id})"
    return replace(series, due=marked)


def _reconstruction_rows(series_id: str, learned: Reconstruction | None) -> list[Row]:
    if learned is None:
        return []
    matrix = {"dimensions": len(learned.matrix), "matrix": pack(learned.matrix)}
    return [{"series_id": series_id, **matrix, "objective": learned.objective}]
