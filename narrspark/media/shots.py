"""Where a video changes from one shot to another, by ffmpeg's measures of each frame."""

import re
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from narrspark.media.ffmpeg import ffmpeg
from narrspark.media.openings import open_stretch
from narrspark.media.videos import Video

# Fewer frames of a shot than this are a flash.
FLASH_FRAMES = 4
_MOST_LOST_FRAMES = 2 * FLASH_FRAMES
# A frame opens a shot if it changes by this many percent more than the frames on its calmer
# side, and by this many times as much. ffmpeg's own score looks only back, and so misses a
# cut out of fast motion.
_MIN_RISE, _MIN_RATIO = 4, 2
# Several frames a side, since animation and converted rates repeat frames.
_SIDE_FRAMES = 4
# Mean colours this far apart, on YUV's scale of 255, are seldom of one place.
_NEW_LOOK = 24
_MEASURES = "scale=96:54,format=yuv420p,signalstats,format=rgb24,scdet=t=100,metadata=print"


@dataclass(frozen=True)
class Shots:
    """`starts` holds the first frame of each new shot among `frames`; `colours` has each
    frame's mean.
    """

    frames: range
    starts: tuple[int, ...]
    colours: NDArray[np.float64]

    def without_flashes(self, clip: range, spoken: range) -> range:
        """The clip less whatever its handles show of other shots than those of `spoken`.

        Only to lose a flash does a cut move into what is spoken, and then by a few frames.
        """
        first = max([clip.start, *(s for s in self.starts if s <= spoken.start)])
        stop = min([clip.stop, *(s for s in self.starts if s >= spoken.stop)])
        for start in self.starts:
            if first < start < min(first + FLASH_FRAMES, spoken.start + _MOST_LOST_FRAMES):
                first = start
        for start in reversed(self.starts):
            if max(stop - FLASH_FRAMES, spoken.stop - _MOST_LOST_FRAMES) < start < stop:
                stop = start
        return range(first, stop) or clip

    def changes_look(self, clip: range, start: int) -> bool:
        """Whether no frame of the clip from `start` on is coloured like any before it."""
        first, middle, stop = (n - self.frames.start for n in (clip.start, start, clip.stop))
        before, after = self.colours[first:middle], self.colours[middle:stop]
        distances = np.linalg.norm(before[:, None] - after, axis=2)
        return bool(distances.size and distances.min() > _NEW_LOOK)


def find_shots(video: Video, frames: range, fps: Fraction) -> Shots:
    """The shots among these frames, which are counted at `fps` from the video's first."""
    seen = range(max(frames.start - _SIDE_FRAMES - 1, 0), frames.stop + _SIDE_FRAMES)
    with open_stretch(video, (), float(seen.start / fps), float(seen.stop / fps)) as opening:
        filters = f"{opening.frames(seen, fps)},{_MEASURES}"
        output = "-map", "0:V:0", "-vf", filters, "-f", "null", "-"
        log = ffmpeg(*opening.arguments, *output, about=video.file)

    def measured(name: str) -> NDArray[np.float64]:
        return np.array(re.findall(rf"lavfi\.{name}=([\d.]+)", log), float)

    change = measured("scd.mafd")
    starts = [
        seen.start + index
        for index in range(1, len(change))
        if _opens_shot(change, index) and seen.start + index in frames
    ]
    colours = np.column_stack([measured(f"signalstats.{plane}AVG") for plane in "YUV"])
    return Shots(seen, tuple(starts), colours)


def _opens_shot(change: NDArray[np.float64], index: int) -> bool:
    before = change[max(index - _SIDE_FRAMES, 0) : index]
    after = change[index + 1 : index + 1 + _SIDE_FRAMES]
    calm = min(side.max() for side in (before, after) if side.size)
    return bool(change[index] > max(calm + _MIN_RISE, calm * _MIN_RATIO))
