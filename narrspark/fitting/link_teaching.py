"""Teaching the encoder on a warehouse's own stories, for `narrspark fit --teach`."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from narrspark.alignment.settings import PRESETS, AlignSettings
from narrspark.cache import whole_folder
from narrspark.encoders.teaching import Lesson, best_device, teach
from narrspark.errors import NarrsparkError, UsageError
from narrspark.fitting.link_examples import Labelled
from narrspark.fitting.link_labels import group_of
from narrspark.fitting.link_lessons import anchors, story_lessons
from narrspark.settings import override
from narrspark.stages.solve import score_film
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.stories import stored_episodes, stored_films

# A lesson takes about a second on one core.
MAX_LESSONS = 1000
_ROUNDS = 2
_RATE, _ANCHOR_WEIGHT = 5e-5, 8.0


def split_labels(labelled: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """The stories that teach the encoder, and those kept from it to fit the other weights on.

    An encoder does too well on what it was taught, so weights fitted there would trust it too much.
    """
    groups = list(dict.fromkeys(story.group for story in labelled if story.gold))
    teaching = set(groups[1::2])
    return (
        [story for story in labelled if story.group in teaching and story.gold],
        [story for story in labelled if story.group not in teaching],
    )


def teach_encoder(
    snapshot: Snapshot,
    teaching: Sequence[Labelled],
    kept: Sequence[Labelled],
    settings: AlignSettings,
    folder: Path,
) -> AlignSettings:
    """Save a taught copy of the settings' encoder in `folder`, and give settings that use it."""
    if settings.variant != "embeddings" or settings.careful or settings.reranker:
        raise UsageError("--teach needs the default preset, and takes no --readings")
    if settings.encoder.layers:
        raise UsageError("--teach trains a whole model; leave out encoder.layers")
    if folder.exists():
        raise UsageError(f"--teach {folder}: this exists already; name a new folder")
    random = np.random.default_rng(0)
    lessons = list(islice(_lessons(snapshot, teaching, kept, random), MAX_LESSONS))
    if not lessons:
        raise UsageError(
            f"{snapshot.location} has no story to teach on, beside those that test the result; "
            "align more films or seasons into it, with or without labels"
        )
    lessons = [lessons[index] for index in random.permutation(len(lessons))]
    try:
        with whole_folder(folder) as draft:
            device = best_device()
            targets = anchors(lessons, settings.encoder, device)
            teach(
                settings.encoder.model,
                lessons,
                targets,
                draft,
                rate=_RATE,
                anchor_weight=_ANCHOR_WEIGHT,
                device=device,
            )
    except OSError as error:
        raise NarrsparkError(f"{folder}: cannot be written: {error}") from error
    return override(settings, {"encoder.model": str(folder.resolve())})


def _lessons(
    snapshot: Snapshot,
    teaching: Sequence[Labelled],
    kept: Sequence[Labelled],
    random: np.random.Generator,
) -> Iterator[Lesson]:
    """Labels come first, and then the confident links of the stories that have none."""
    fast = PRESETS["fast"]
    for each in teaching:
        yield from story_lessons(
            score_film(each.film, fast), each.masks()[0], random, rounds=_ROUNDS
        )
    taken, unseen = {each.story_id for each in teaching}, {each.group for each in kept}
    for story in chain(stored_films(snapshot, lines=True), stored_episodes(snapshot, lines=True)):
        is_free = story.story_id not in taken and group_of(story) not in unseen
        if is_free and story.lines and story.sentences:
            yield from story_lessons(score_film(story.film(), fast), None, random, rounds=_ROUNDS)
