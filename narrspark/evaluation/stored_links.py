"""Labels matched to a warehouse's films and episodes, and their links scored."""

from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from narrspark.errors import NarrsparkError
from narrspark.evaluation.link_scores import Tally, tally
from narrspark.evaluation.links import Gold, Labels, as_gold, nearest_labels
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.stories import StoredStory, stored_episodes, stored_films


def match_labels(
    snapshot: Snapshot, labels: Mapping[str, Labels], *, within: str | None = None
) -> dict[str, Labels]:
    """The labels by story id: a movie_id, or SERIES/EPISODE. `within` is a collection or series.

    Labels that fit no story keep their name.
    """
    stored = {row["movie_id"] for row in snapshot.rows("movies", ["movie_id"])}
    episodes = snapshot.rows("episodes", ["series_id", "episode_id"])
    stored |= {f"{row['series_id']}/{row['episode_id']}" for row in episodes}
    matched = {_story_id(name, stored, within): found for name, found in labels.items()}
    if stored.isdisjoint(matched):
        raise NarrsparkError(
            f"{snapshot.location} holds none of the labelled films or episodes, such as "
            f"{min(matched)!r}; a label file is named after its movie_id or episode_id"
        )
    return matched


def stories_among(
    snapshot: Snapshot, story_ids: Collection[str], *, lines: bool = False
) -> Iterator[StoredStory]:
    """The films, and then the episodes, that have these ids."""
    series = {story_id.rpartition("/")[0] for story_id in story_ids}
    stories = chain(
        stored_films(snapshot, list(story_ids), lines=lines),
        stored_episodes(snapshot, list(series), lines=lines),
    )
    return (story for story in stories if story.story_id in story_ids)


def story_gold(story: StoredStory, labels: Labels) -> Gold:
    scenes = [(row["start_line"], row["end_line"]) for row in story.scenes]
    return as_gold(labels, scenes, [row["text"] for row in story.sentences])


def misfit(story: StoredStory, labels: Labels) -> str | None:
    """Why these labels seem to be for another text of the story, if they do."""
    if isinstance(labels, Gold):
        scenes, sentences = story.head["scene_count"], story.head["sentence_count"]
        if (scenes, sentences) == (labels.scene_count, labels.sentence_count):
            return None
        return (
            f"{story.story_id} has {scenes} scenes and {sentences} sentences, but its labels "
            f"count {labels.scene_count} and {labels.sentence_count}, so indices may not agree"
        )
    missing = nearest_labels(labels, [row["text"] for row in story.sentences]).count(None)
    return f"{story.story_id} has {missing} sentences that its labels lack" if missing else None


def tally_warehouse(
    snapshot: Snapshot, labels: Mapping[str, Labels], *, within: str | None = None
) -> tuple[dict[str, Tally], list[str]]:
    """A tally for each labelled story, by id, and warnings about the labels that do not fit.

    A story that the warehouse lacks counts as having no links, so a rejection lowers the score.
    """
    matched = match_labels(snapshot, labels, within=within)
    tallies: dict[str, Tally] = {}
    warnings: list[str] = []
    for story in stories_among(snapshot, matched):
        own = matched[story.story_id]
        links = {(row["scene_index"], row["sentence_index"]) for row in story.links}
        tallies[story.story_id] = tally(links, story_gold(story, own))
        warnings += filter(None, [misfit(story, own)])
    for story_id in sorted(matched.keys() - tallies.keys()):
        warnings.append(f"{story_id} is not in the warehouse, and counts as having no links")
        tallies[story_id] = tally(set(), as_gold(matched[story_id], [], []))
    return {story_id: tallies[story_id] for story_id in matched}, warnings


def _story_id(name: str, stored: Collection[str], within: str | None) -> str:
    if within:
        return name if name.startswith(f"{within}/") else f"{within}/{name}"
    if name in stored:
        return name
    matches = sorted(story_id for story_id in stored if story_id.endswith(f"/{name}"))
    if len(matches) > 1:
        raise NarrsparkError(
            f"the labels of {name} fit {' and '.join(matches)}; "
            "choose one with --collection or --series"
        )
    return matches[0] if matches else name
