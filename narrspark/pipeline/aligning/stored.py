"""Deciding links again from what the warehouse holds, so that the scripts need not be at hand.

Each story keeps the settings that it was aligned with.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.stages import prepare
from narrspark.errors import NarrsparkError
from narrspark.llm.settings import LlmSettings
from narrspark.pipeline.aligning.stories import StorySource, align_stories
from narrspark.pipeline.job import Job, Title, label_of
from narrspark.pipeline.outcome import Outcome
from narrspark.settings import override
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory

Changes = Mapping[str, Any]
"""To the stored settings, as for a model that has moved."""


def stored_story(job: Job, stored: StoredStory, answered: LlmSettings | None = None) -> StorySource:
    """It keeps its work key, so that the command that made it does not undo the import."""
    head = {name: stored.head[name] for name in stored.tables.head.schema.names}
    if answered:
        careful = _settings_in(head).model_copy(update={"careful": True, "llm": answered})
        head["settings"] = careful.model_dump_json()
    return StorySource(head | {"run_id": job.run_id}, stored.story_id, None, len(stored.scenes))


def decide_again(job: Job, stories: Sequence[StorySource], changes: Changes) -> None:
    by_settings = defaultdict(list)
    for story in stories:
        by_settings[_settings_in(story.head)].append(Title(story.path, story.path, story))
    plans = [_StoredPlan(job, override(settings, changes)) for settings in by_settings]
    try:
        for plan in plans:
            prepare(plan.settings)
    except NarrsparkError as error:
        raise NarrsparkError(
            f"{error} (these links were made with it; --set can name another. "
            "model= takes the shipped fit, and embeddings=false needs no encoder)"
        ) from error
    for plan, titles in zip(plans, by_settings.values(), strict=True):
        job.run(plan, titles)


def _settings_in(head: Row) -> AlignSettings:
    return AlignSettings.model_validate_json(head["settings"] or "{}")


@dataclass(frozen=True)
class _StoredPlan:
    job: Job
    settings: AlignSettings

    def owner(self, title_id: str) -> None:
        return None

    def check(self, titles: Sequence[Title[Any]]) -> tuple[Outcome, list[Title[Any]]]:
        return Outcome(), list(titles)

    def process(self, titles: Sequence[Title[StorySource]]) -> Outcome:
        stories, label = [title.work for title in titles], label_of(titles, "stories")
        return align_stories(self.job, stories, self.settings, label, ask=False)
