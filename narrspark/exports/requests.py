"""The requests of `--preset careful`, as batch files for a language model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO, NamedTuple

from narrspark.errors import UsageError
from narrspark.exports.export import Export, Exported, some
from narrspark.exports.options import ExportOptions
from narrspark.llm.answers import AnswerStore
from narrspark.llm.batch_files import is_request_file, request_line
from narrspark.llm.links import link_requests
from narrspark.llm.requests import ContextTooSmall, Request, TokenEstimate, describe_tokens
from narrspark.llm.settings import LlmSettings
from narrspark.output.files import replacing_file
from narrspark.pipeline.asking import Answers
from narrspark.pipeline.stored_recaps import as_careful, recap_settings, stored_askings
from narrspark.settings import Settings, override, read_config
from narrspark.warehouse.tables import EPISODE_SUMMARIES

# OpenAI's limits on one batch file.
MOST_BYTES, MOST_REQUESTS = 200_000_000, 50_000


class Subject(NamedTuple):
    """Something to ask about, such as a film's links, and what builds its requests."""

    name: str
    requests: Callable[[], Sequence[Request]]


@dataclass
class Batch:
    """`tokens` has each written request's estimate, by key. `answered` has the keys of those that
    needed no writing, and `left_out` says why a subject has none."""

    files: list[Path] = field(default_factory=list)
    tokens: dict[str, TokenEstimate] = field(default_factory=dict)
    answered: set[str] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)


class _Asking(Settings):
    llm: LlmSettings = LlmSettings()


def export_requests(export: Export) -> Exported:
    llm = _llm_settings(export.options)
    store = None if export.options.again else Answers(export.snapshot.location).store
    subjects = chain(_link_subjects(export, llm), _recap_subjects(export, llm))
    remedy = "`narrspark align` stores those, and `recap` a series to ask about"
    batch = write_batch(some(subjects, export.lacks("summary", remedy)), export.out, llm, store)
    if batch.answered:
        text = f"Requests left out, as they have answers: {len(batch.answered):,} (see --again)"
        export.note("answered_requests", text)
    if rest := ", ".join(file.name for file in batch.files[1:]):
        export.note("several_batches", f"One batch cannot hold them all, so send these too: {rest}")
    for reason in batch.left_out:
        export.note("left_out", f"Left out {reason}")
    if not llm.model:
        advice = "The requests name no model. OpenAI needs one: --set llm.model=NAME"
        export.note("no_model", advice)
    summary = f"requests: {len(batch.tokens)}, {describe_tokens(batch.tokens.values())}"
    return Exported(tuple(batch.files), len(batch.tokens), summary)


def _llm_settings(options: ExportOptions) -> LlmSettings:
    """The file may be a job's, whose other settings have no bearing here."""
    from_file = read_config(options.config) if options.config else {}
    own = {key: value for key, value in from_file.items() if key.startswith("llm.")}
    return override(_Asking(), {**own, **options.settings}).llm


def _link_subjects(export: Export, llm: LlmSettings) -> Iterator[Subject]:
    for story in export.stories():
        scenes, sentences = ([r["text"] for r in rows] for rows in (story.scenes, story.sentences))
        yield Subject(story.story_id, partial(link_requests, scenes, sentences, llm))


def _recap_subjects(export: Export, llm: LlmSettings) -> Iterator[Subject]:
    """The next round for each chosen series that was recapped under `careful`, or has no links.

    One that has links and the default's recaps is asked about its links alone.
    """
    snapshot = export.snapshot
    heads = snapshot.rows(EPISODE_SUMMARIES.name, ["series_id", "sentence_count"])
    linked = {head["series_id"] for head in heads if head["sentence_count"]}
    for series_id, settings in recap_settings(snapshot).items():
        if series_id in export.series_ids and (settings.careful or series_id not in linked):
            for asking in stored_askings(snapshot, series_id, as_careful(settings, llm)):
                if export.takes(asking.episode_id):
                    yield Subject(f"{series_id}/{asking.episode_id}", asking.requests_or_fault)


def write_batch(
    subjects: Iterable[Subject], out: Path, llm: LlmSettings, store: AnswerStore | None
) -> Batch:
    """Write the requests that `store` has no answer to, in `out` and as many parts as it takes."""
    batch = Batch()
    paths = chain([out], (out.with_stem(f"{out.stem}.part{number}") for number in count(2)))
    with ExitStack() as finished, ExitStack() as opened:

        def next_file() -> BinaryIO:
            opened.close()
            batch.files.append(next(paths))
            draft = finished.enter_context(replacing_file(batch.files[-1]))
            return opened.enter_context(draft.open("wb"))

        file, held = next_file(), 0
        for request in _unanswered(subjects, llm, store, batch):
            line = request_line(request, llm).encode()
            if held == MOST_REQUESTS or (held and file.tell() + len(line) > MOST_BYTES):
                file, held = next_file(), 0
            file.write(line)
            held += 1
        if batch.left_out and not (batch.tokens or batch.answered):
            raise UsageError(batch.left_out[0])
    # The further parts of an earlier export would be sent, and paid for, again.
    while is_request_file(stale := next(paths)):
        stale.unlink()
    return batch


def _unanswered(
    subjects: Iterable[Subject], llm: LlmSettings, store: AnswerStore | None, batch: Batch
) -> Iterator[Request]:
    """Subjects with the same texts share a request, since a batch may hold an id only once."""
    for subject in subjects:
        try:
            requests = subject.requests()
        except ContextTooSmall as error:
            batch.left_out.append(f"{subject.name}: {error}")
            continue
        batch.answered.update(store.get_all(requests, llm) if store else ())
        for request in requests:
            if request.key not in batch.answered and request.key not in batch.tokens:
                batch.tokens[request.key] = request.estimate
                yield request
