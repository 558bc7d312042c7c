"""The requests of `--preset careful`, as a batch file for a language model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from narrspark.errors import UsageError
from narrspark.llm.batch_files import request_line
from narrspark.llm.links import link_requests
from narrspark.llm.requests import ContextTooSmall
from narrspark.llm.settings import LlmSettings
from narrspark.output.files import replacing_file
from narrspark.settings import Settings, override, read_config
from narrspark.warehouse.stories import StoredStory


@dataclass
class Batch:
    """`tokens` has each request's estimate, by key. `left_out` says why a story has none."""

    tokens: dict[str, int] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)


class _Asking(Settings):
    llm: LlmSettings = LlmSettings()


def llm_settings(config: str | None, changes: Mapping[str, str]) -> LlmSettings:
    """The file may be a job's, whose other settings have no bearing here."""
    from_file = read_config(config) if config else {}
    own = {key: value for key, value in from_file.items() if key.startswith("llm.")}
    return override(_Asking(), {**own, **changes}).llm


def export_requests(stories: Iterable[StoredStory], out: Path, llm: LlmSettings) -> Batch:
    """Stories with the same texts share a request, since a batch may hold an id only once."""
    batch = Batch()
    with replacing_file(out) as path, path.open("w", encoding="utf-8", newline="\n") as file:
        for story in stories:
            scenes, sentences = (
                [r["text"] for r in rows] for rows in (story.scenes, story.sentences)
            )
            try:
                requests = link_requests(scenes, sentences, llm)
            except ContextTooSmall as error:
                batch.left_out.append(f"{story.story_id}: {error}")
                continue
            for request in requests:
                if request.key not in batch.tokens:
                    batch.tokens[request.key] = request.tokens
                    file.write(request_line(request, llm))
        if batch.left_out and not batch.tokens:
            raise UsageError(batch.left_out[0])
    return batch
