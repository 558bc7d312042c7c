"""An episode in the shape of a film, so that the same code aligns both."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from narrspark.records import Element, ElementKind, Episode, Film, Moment, Scene


def as_film(episode: Episode) -> Film:
    """Each of the episode's moments becomes one element, in order."""
    runs = groupby(episode.moments, attrgetter("scene"))
    scenes = tuple(_scene(list(moments)) for _, moments in runs)
    return Film(scenes, episode.summary, episode.warnings, kind="episode")


def _scene(moments: Sequence[Moment]) -> Scene:
    return Scene(
        heading=None,
        start_line=moments[0].line,
        end_line=moments[-1].line,
        elements=tuple(map(_element, moments)),
        start_ms=min((m.start_ms for m in moments if m.start_ms is not None), default=None),
        end_ms=max((m.end_ms for m in moments if m.end_ms is not None), default=None),
    )


def _element(m: Moment) -> Element:
    kind: ElementKind = "dialogue" if m.kind == "dialogue" else "action"
    return Element(kind, m.speaker, m.text, m.line, m.line, m.start_ms, m.end_ms)
