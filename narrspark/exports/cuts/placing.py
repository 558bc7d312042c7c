"""A cut's clips placed in their videos: at corrected times, with handles, on whole frames."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from narrspark.errors import NarrsparkError
from narrspark.exports.cuts.clips import CutClip, frame_ranges, with_handles
from narrspark.media.folders import Programme
from narrspark.media.footage import Footage
from narrspark.media.shots import find_shots
from narrspark.media.videos import Video
from narrspark.text.times import clock

DEFAULT_FPS = Fraction(24)
# A new shot in so long a pause between two lines may be a new scene, whatever it looks like.
_SCENE_PAUSE_MS = 1500


@dataclass(frozen=True)
class PlacedClip:
    """`clip` has its video's times. `scene_changes` are frames at which a new scene may start."""

    clip: CutClip
    footage: Footage | None
    frames: range
    scene_changes: tuple[int, ...] = ()

    @property
    def video(self) -> Video | None:
        return self.footage.video if self.footage else None


def main_video(clips: Sequence[CutClip], footage: Mapping[Programme, Footage]) -> Video | None:
    """The one that plays longest."""
    playing: Counter[Programme] = Counter()
    for clip in clips:
        playing[clip.source] += clip.end_ms - clip.start_ms
    found = (footage[source].video for source, _ in playing.most_common() if source in footage)
    return next(filter(None, found), None)


def place(
    clips: Sequence[CutClip],
    footage: Mapping[Programme, Footage],
    fps: Fraction,
    *,
    handle_ms: int,
    on_shots: bool,
) -> list[PlacedClip]:
    """With `on_shots`, cuts move onto the changes of shot that are near them."""
    spoken = [_in_video(clip, footage.get(clip.source)) for clip in clips]
    handled = [_within(c, footage.get(c.source)) for c in with_handles(spoken, handle_ms)]
    placed = [
        PlacedClip(clip, footage.get(clip.source), frames)
        for clip, frames in zip(handled, frame_ranges(handled, fps), strict=True)
    ]
    if not on_shots:
        return placed
    return [_on_shots(one, words, fps) for one, words in zip(placed, spoken, strict=True)]


def _in_video(clip: CutClip, footage: Footage | None) -> CutClip:
    if footage is None:
        return clip
    moved = footage.fit.video_ms
    captions = [
        replace(c, start_ms=moved(c.start_ms), end_ms=moved(c.end_ms)) for c in clip.captions
    ]
    seconds = footage.video.seconds if footage.video else None
    doubt = "is it the version that the subtitles were made for?"
    if seconds and (latest := max(caption.start_ms for caption in captions)) >= seconds * 1000:
        raise NarrsparkError(
            f"{footage.file} ends at {clock(round(seconds * 1000))}, before a line of "
            f"{clip.source.name} at {clock(latest)}; {doubt}"
        )
    if min(caption.end_ms for caption in captions) <= 0:
        raise NarrsparkError(
            f"{footage.file} starts after a line of {clip.source.name} at {clock(clip.start_ms)}; "
            f"{doubt}"
        )
    start_ms = max(moved(clip.start_ms), 0)
    return replace(clip, start_ms=start_ms, end_ms=moved(clip.end_ms), captions=captions)


def _within(clip: CutClip, footage: Footage | None) -> CutClip:
    seconds = footage and footage.video and footage.video.seconds
    return replace(clip, end_ms=min(clip.end_ms, round(seconds * 1000))) if seconds else clip


def _on_shots(placed: PlacedClip, spoken: CutClip, fps: Fraction) -> PlacedClip:
    clip, footage, frames = placed.clip, placed.footage, placed.frames
    if footage is None or footage.video is None:
        return placed
    shots = find_shots(footage.video, frames, fps)
    words = range(round(spoken.start_ms * fps / 1000), round(spoken.end_ms * fps / 1000))
    kept = shots.without_flashes(frames, words)
    start_ms = clip.start_ms + round(1000 * (kept.start - frames.start) / fps)
    end_ms = clip.end_ms + round(1000 * (kept.stop - frames.stop) / fps)
    changes = tuple(
        start
        for start in shots.starts
        if footage.speech.is_bare
        and start in kept[1:]
        and (shots.changes_look(kept, start) or _is_in_pause(round(1000 * start / fps), footage))
    )
    return PlacedClip(replace(clip, start_ms=start_ms, end_ms=end_ms), footage, kept, changes)


def _is_in_pause(video_ms: int, footage: Footage) -> bool:
    moved = footage.fit.video_ms
    return any(
        start - end >= _SCENE_PAUSE_MS and moved(end) <= video_ms <= moved(start)
        for (_, end), (start, _) in pairwise(footage.speech.spans)
    )
