"""An episode in the shape of a film, so that the same code aligns both."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from operator import attrgetter

from narrspark.formats.episodes.breaks import inferred_starts
from narrspark.formats.episodes.cleaning import is_numbered_scene
from narrspark.formats.screenplay.heading_parts import parse_heading
from narrspark.records import Element, ElementKind, Episode, Film, Moment, Scene

# Scenes longer than this on average are acts, whose own scenes the transcript does not mark.
MAX_MEAN_SCENE_SENTENCES = 100


def with_scenes(moments: Sequence[Moment]) -> tuple[Moment, ...]:
    """The moments with scenes counted from 0: the marked ones, or inferred if there are too few."""
    starts = {i for i in range(1, len(moments)) if moments[i].scene != moments[i - 1].scene}
    if len(starts) <= len(moments) // MAX_MEAN_SCENE_SENTENCES:
        starts |= inferred_starts(moments, starts)
    scenes = accumulate(int(index in starts) for index in range(len(moments)))
    return tuple(
        moment if moment.scene == scene else replace(moment, scene=scene)
        for moment, scene in zip(moments, scenes, strict=True)
    )


def as_film(episode: Episode) -> Film:
    scenes, warnings = scenes_of(episode.moments), (*episode.warnings, *episode.left_out)
    return Film(scenes, episode.summary, warnings, "episode", episode.left_out)


def scenes_of(moments: Sequence[Moment]) -> tuple[Scene, ...]:
    """Each moment becomes one element, in order."""
    return tuple(_scene(list(own)) for _, own in groupby(moments, attrgetter("scene")))


def time_span(moments: Sequence[Moment]) -> tuple[int | None, int | None]:
    """The first start and the last end, among the moments that have times."""
    return (
        min((m.start_ms for m in moments if m.start_ms is not None), default=None),
        max((m.end_ms for m in moments if m.end_ms is not None), default=None),
    )


def _scene(moments: Sequence[Moment]) -> Scene:
    heading = moments[0].heading
    is_headed = heading is not None and not is_numbered_scene(heading)
    setting, location, time_of_day = parse_heading(heading if is_headed else None)
    start, end = time_span(moments)
    return Scene(
        heading=heading,
        setting=setting,
        location=location,
        time_of_day=time_of_day,
        start_line=min(moment.line for moment in moments),
        end_line=max(moment.line for moment in moments),
        elements=tuple(map(_element, moments)),
        start_ms=start,
        end_ms=end,
    )


def _element(m: Moment) -> Element:
    kind: ElementKind = "dialogue" if m.kind == "dialogue" else "action"
    return Element(kind, m.speaker, m.text, m.line, m.line, m.start_ms, m.end_ms, m.time_estimated)
