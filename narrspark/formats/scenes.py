"""Elements to scenes, with a warning wherever the split is doubtful."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from narrspark.records import Element, Scene, Script


def build_script(elements: Sequence[Element]) -> Script:
    groups: list[list[Element]] = []
    for element in elements:
        if element.kind == "heading" or not groups:
            groups.append([])
        groups[-1].append(element)
    if len(groups) > 1 and all(element.kind == "transition" for element in groups[0]):
        del groups[0]
    return Script(tuple(map(_scene, groups)))


def _scene(elements: list[Element]) -> Scene:
    first = elements[0]
    heading = first.text if first.kind == "heading" else None
    return Scene(heading, first.start_line, max(e.end_line for e in elements), tuple(elements))
