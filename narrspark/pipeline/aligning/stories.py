"""The job's flow for films and episodes alike: the stages, and what the warehouse adds to them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby

from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.stages import Proposal, remaining_texts
from narrspark.encoders.devices import Device
from narrspark.llm.links import film_requests, read_links
from narrspark.llm.requests import Request
from narrspark.pipeline import vectors
from narrspark.pipeline.aligning.corrections import place
from narrspark.pipeline.aligning.story_notices import note_head
from narrspark.pipeline.asking import ANSWERED, Answers, ask_ahead
from narrspark.pipeline.job import Job
from narrspark.pipeline.keys import draft_key, encoder_key
from narrspark.pipeline.outcome import Outcome, attempt
from narrspark.records import Film, Rejection
from narrspark.stages.embed import Embeddable, Flow
from narrspark.stages.read import read
from narrspark.stages.solve import solve, story_rows
from narrspark.warehouse.data_files import RowWriter
from narrspark.warehouse.rows import Row, Rows
from narrspark.warehouse.stories import StoredStory, story_id_of, story_in
from narrspark.warehouse.table_files import StoredTable, no_tables
from narrspark.warehouse.tables import CORRECTIONS, EMBEDDINGS, owner_of, tables_of


@dataclass(frozen=True)
class StorySource:
    """A film or an episode to align, which a worker can `load`, or else finds in the warehouse.

    `head` has its ids, and the columns of its row that aligning does not fill. `size` only
    compares it with others of its kind. `corrections` take the place of its stored ones.
    """

    head: Row
    path: str
    load: Callable[[AlignSettings], Film] | None
    size: int = 1
    corrections: Sequence[Row] = ()

    @property
    def title_id(self) -> str:
        return str(self.head[tables_of(self.head).ids[0]])

    def requests(self, settings: AlignSettings) -> list[Request]:
        assert self.load, "a stored story is only decided again, from stored answers"
        return film_requests(self.load(settings), settings.llm)


@dataclass(frozen=True)
class ReadStory:
    """One group of a story's texts. A story that is only embedded has two, and no `proposal`."""

    story: StorySource
    settings: AlignSettings
    proposal: Proposal | None
    embedding: vectors.Embedding
    has_stale_vectors: bool


Vet = Callable[[StorySource, Film, StoredStory], None]
"""May refuse a text in the place of the stored one, with an InputError."""


@dataclass(frozen=True)
class StorySteps:
    """What workers do before and after embedding, in a job and in the DataFrame stages.

    The latter have no warehouse, so they find nothing `stored`.
    """

    settings: AlignSettings
    stored: Mapping[str, StoredTable] = field(default_factory=no_tables)
    encoder_key: str = ""
    answers: Answers | None = None
    embed_only: bool = False
    vet: Vet | None = None

    def read(self, story: StorySource) -> Sequence[Embeddable[ReadStory | Rejection]]:
        groups = attempt(partial(self._read, story), story.title_id, story.path)
        return [Embeddable(groups)] if isinstance(groups, Rejection) else groups

    def solve(self, group: ReadStory, device: Device) -> Rows:
        if group.proposal is None:
            return {}
        story, film, settings = group.story, group.proposal.film, self.settings
        head, reading = dict(story.head), None
        if settings.careful and self.answers:
            questions = partial(film_requests, film, settings.llm)
            requests, found, head["llm_status"] = self.answers.to(questions, settings.llm)
            if head["llm_status"] == ANSWERED:
                reading = read_links(requests, found)
            elif head["llm_status"]:
                head["work_key"] = None  # so that the next run tries again
        stored = story.corrections or self.stored[CORRECTIONS.name].rows(owner_of(head))
        corrections, verdicts = place(stored, film)
        embedded = Embeddable(group.proposal, vectors=group.embedding.vectors)
        alignment = solve(embedded, settings, device, reading=reading, verdicts=verdicts)
        rows = story_rows(head, film, alignment, settings, with_text=story.load is not None)
        return rows | {CORRECTIONS.name: corrections}

    def solve_and_store(
        self, staging: str, embedded: Iterable[Embeddable[ReadStory | Rejection]], device: Device
    ) -> Outcome:
        outcome = Outcome()

        def readable() -> Iterator[ReadStory]:
            for one in embedded:
                if isinstance(one.value, Rejection):
                    outcome.rejections.append(one.value)
                else:
                    yield replace(one.value, embedding=one.value.embedding.given(one.vectors))

        with RowWriter(staging) as out:
            for _, own in groupby(readable(), lambda group: owner_of(group.story.head)):
                groups = list(own)
                story, solved = groups[0].story, partial(self.solve, groups[0], device)
                if (rows := outcome.attempt(solved, story.title_id, story.path)) is not None:
                    _store(groups, rows, outcome, out)
        outcome.files = out.files
        return outcome

    def _read(self, story: StorySource) -> list[Embeddable[ReadStory | Rejection]]:
        owner, before = owner_of(story.head), partial(story_in, self.stored, story.head)
        film = story.load(self.settings) if story.load else before(lines=True).film()
        if self.vet:
            self.vet(story, film, before(lines=False))
        proposal = read(film, self.settings).value
        texts = [proposal.texts]
        if self.embed_only and self.settings.needs_vectors:
            texts.append(remaining_texts(proposal))
        draft = draft_key(scene.text for scene in film.scenes)
        stored = self.stored[EMBEDDINGS.name].holding([owner])
        keys = stored.rows(["embedding_key"], owner=owner)
        is_stale = any(not row["embedding_key"].startswith(draft) for row in keys)
        look_up = partial(vectors.look_up, stored, owner, draft)
        found = (look_up(group, self.settings.encoder, self.encoder_key) for group in texts)
        to_solve = None if self.embed_only else proposal
        return [
            one.asking(ReadStory(story, self.settings, to_solve, one, is_stale)) for one in found
        ]


def align_stories(
    job: Job,
    stories: Sequence[StorySource],
    settings: AlignSettings,
    label: str,
    *,
    embed_only: bool = False,
    ask: bool = True,
    vet: Vet | None = None,
) -> Outcome:
    """With `embed_only` it stores every vector that aligning and search need, and no results."""
    if not stories:
        return Outcome()
    writer, encoder = job.writer, settings.encoder if settings.needs_vectors else None
    key = encoder_key(encoder) if encoder else ""
    steps = StorySteps(settings, writer.tables, key, Answers(writer.location), embed_only, vet)
    if settings.careful and ask and not embed_only:
        questions = [partial(story.requests, settings) for story in stories]
        steps = replace(steps, answers=ask_ahead(job, questions, settings.llm))
    flow = Flow(steps.read, encoder, partial(steps.solve_and_store, writer.staging))
    label = f"{'embed' if embed_only else 'align'} {label}"
    return Outcome().absorb(job.map(flow, stories, label, [story.size for story in stories]))


def _store(groups: Sequence[ReadStory], rows: Rows, outcome: Outcome, out: RowWriter) -> None:
    story, owner = groups[0].story, owner_of(groups[0].story.head)
    embeddings = [group.embedding for group in groups]
    is_new = any(embedding.is_new for embedding in embeddings)
    if is_new or groups[0].has_stale_vectors:
        outcome.put(owner, {EMBEDDINGS.name: [e.row() for e in embeddings if e.texts]}, out)
    outcome.counts.update(done=1, embedded=is_new)
    if corrections := rows.pop(CORRECTIONS.name, None):
        outcome.put(owner, {CORRECTIONS.name: corrections}, out)
    if rows:
        outcome.put(story_id_of(story.head), rows, out)
        (head,) = rows[tables_of(story.head).head.name]
        outcome.counts["links"] += head["link_count"]
        note_head(head, outcome)
