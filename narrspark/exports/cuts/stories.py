"""A short version of a film or an episode: a moment for each sentence of its summary."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from narrspark.exports.cuts.clips import Caption, Cut, CutClip
from narrspark.exports.evidence import Evidence, placed_evidence
from narrspark.media.folders import Programme
from narrspark.warehouse.series import is_timed
from narrspark.warehouse.stories import StoredStory

_SHORTEST_MS, _LONGEST_MS = 5_000, 20_000


def story_cut(story: StoredStory) -> Cut:
    """In the summary's order, under its sentences. Moments that overlap become one clip."""
    title_id, *episode_id = story.ids.values()
    source = (
        Programme(title_id, *episode_id)
        if episode_id
        else Programme(title_id, None, story.head["title"])
    )
    clips: list[CutClip] = []
    captions = list(_moments(story))
    for caption in captions:
        last = clips[-1] if clips else None
        if last and caption.start_ms < last.end_ms and last.start_ms < caption.end_ms:
            start, end = min(last.start_ms, caption.start_ms), max(last.end_ms, caption.end_ms)
            clips[-1] = CutClip(source, start, end, _in_turn([*last.captions, caption], start, end))
        else:
            clips.append(CutClip(source, caption.start_ms, caption.end_ms, [caption]))
    name = "-".join([*story.ids.values(), "story"])
    return Cut(name, clips, untimed=len(story.sentences) - len(captions))


def _moments(story: StoredStory) -> Iterator[Caption]:
    """Each sentence's surest link that has times, or whose scene has."""
    for index, found in groupby(placed_evidence(story), lambda e: e.link["sentence_index"]):
        text = " ".join(story.sentences[index]["text"].split())
        for evidence in sorted(found, key=lambda e: -(e.link["confidence"] or 0)):
            scene = story.scenes[evidence.link["scene_index"]]
            if scene.get("probably_cut"):
                continue
            if is_timed(evidence.link):
                (start, end), estimated = _widened(evidence), bool(evidence.time_estimated)
            elif is_timed(scene):
                start, end, estimated = scene["start_ms"], scene["end_ms"], True
            else:
                continue
            if end > start:
                yield Caption(start, min(end, start + _LONGEST_MS), text, estimated)
                break


def _widened(evidence: Evidence) -> tuple[int, int]:
    """A short quotation takes in the scene's nearest lines, so that it can be followed."""
    start, end = evidence.link["start_ms"], evidence.link["end_ms"]
    timed = filter(is_timed, evidence.scene_lines)
    for line in sorted(timed, key=lambda n: max(n["start_ms"] - end, start - n["end_ms"])):
        earlier, later = min(start, line["start_ms"]), max(end, line["end_ms"])
        if end - start < _SHORTEST_MS and later - earlier <= _LONGEST_MS:
            start, end = earlier, later
    return start, end


def _in_turn(captions: list[Caption], start: int, end: int) -> list[Caption]:
    share = (end - start) / len(captions)
    return [
        replace(caption, start_ms=start + round(i * share), end_ms=start + round((i + 1) * share))
        for i, caption in enumerate(captions)
    ]
