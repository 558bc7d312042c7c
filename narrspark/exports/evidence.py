"""Where a link's evidence stands in its scene, in the user's file, and on screen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from narrspark.exports.passages import Span
from narrspark.warehouse.rows import Row
from narrspark.warehouse.stories import StoredStory


@dataclass(frozen=True)
class Evidence:
    """`span` holds its offsets in the scene's text, and `lines` the rows that it touches."""

    link: Row
    span: Span | None
    lines: Sequence[Row]
    scene_lines: Sequence[Row]

    @property
    def time_estimated(self) -> bool | None:
        """None for a link without times."""
        if self.link["start_ms"] is None:
            return None
        return not self.lines or any(line["time_estimated"] for line in self.lines)


def placed_evidence(story: StoredStory) -> Iterator[Evidence]:
    """For each link of a story that was read with its lines."""
    by_scene = defaultdict(list)
    for line in story.lines:
        by_scene[line["scene_index"]].append(line)
    for link in story.links:
        scene, lines = story.scenes[link["scene_index"]], by_scene[link["scene_index"]]
        start = scene["text"].find(link["evidence"]) if link["evidence"] else -1
        if start < 0:
            yield Evidence(link, None, [], lines)
        else:
            span = Span(start, start + len(link["evidence"]))
            yield Evidence(link, span, list(_touched(lines, *span)), lines)


def _touched(lines: Sequence[Row], start: int, end: int) -> Iterator[Row]:
    """A scene's text is its lines, one after another, as `Scene.text` joins them."""
    offset = 0
    for line in lines:
        length = len(f"{line['speaker']}: " if line["speaker"] else "") + len(line["text"])
        if offset < end and start < offset + length:
            yield line
        offset += length + 1
