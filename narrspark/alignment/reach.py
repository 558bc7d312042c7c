"""How much of its summary a film's subtitles reach, when they are only its first disc."""

from dataclasses import dataclass

import numpy as np
import scipy

from narrspark.records import Film
from narrspark.text.bm25 import bm25
from narrspark.text.times import clock
from narrspark.text.tokens import stems

# A disc of a film ends between these times. Longer subtitles are taken to be whole.
_DISC_MS = range(40 * 60_000, 75 * 60_000)
# The log-likelihood by which a part of the summary must fit better than all of it: on a disc's
# length, and on a shorter one, which a whole short film is likelier to have.
_MIN_DISC_GAIN, _MIN_SHORT_GAIN = 3.5, 7
_MAX_REACHED_SHARE = 0.8
_WINDOWS = 40
# A window's odds grow by this power of e with each standard deviation of its BM25 score.
_SHARPNESS = 1.5
# A sentence lies about this share of the time from its place in the summary, or else anywhere.
_SPREAD, _OUT_OF_ORDER = 0.12, 0.2


@dataclass(frozen=True)
class Reach:
    """The subtitles end at `end_ms`, and with them the first so many `sentences`."""

    sentences: int
    end_ms: int

    def warning(self, total: int) -> str:
        return (
            f"the subtitles seem to stop early, at {clock(self.end_ms)}, so the last "
            f"{total - self.sentences} of the summary's {total} sentences are not linked. If they "
            "are one disc of several, add the rest, named cd1, cd2 and so on"
        )


def early_stop(film: Film) -> Reach | None:
    """None unless the film is only subtitles, and a first part of its summary fits them best."""
    lines = [element for scene in film.scenes for element in scene.elements]
    are_subtitles = all(line.kind == "dialogue" and line.start_ms is not None for line in lines)
    end_ms = max((line.end_ms or 0 for line in lines), default=0)
    if film.kind != "film" or not (are_subtitles and film.sentences and 0 < end_ms < _DISC_MS.stop):
        return None
    windows: list[list[str]] = [[] for _ in range(_WINDOWS)]
    for line in lines:
        windows[(line.start_ms or 0) * _WINDOWS // (end_ms + 1)] += stems(line.text)
    scores = bm25(windows, [stems(sentence.text) for sentence in film.sentences])
    chances = scipy.special.softmax(_SHARPNESS * scores / (scores.std(axis=0).mean() or 1), axis=0)
    fits = np.array([_fit(chances[:, :count]) for count in range(1, len(film.sentences) + 1)])
    reached = int(fits.argmax()) + 1
    is_better = fits.max() - fits[-1] >= (_MIN_DISC_GAIN if end_ms in _DISC_MS else _MIN_SHORT_GAIN)
    return (
        Reach(reached, end_ms) if is_better and reached <= _MAX_REACHED_SHARE * len(fits) else None
    )


def _fit(chances: np.ndarray) -> float:
    """The log-likelihood, against chance, that these sentences span the windows in their order."""
    times, places = ((np.arange(count) + 0.5) / count for count in chances.shape)
    expected = scipy.special.softmax(-0.5 * ((times[:, None] - places) / _SPREAD) ** 2, axis=0)
    in_order = _WINDOWS * (expected * chances).sum(axis=0)
    return float(np.log(_OUT_OF_ORDER + (1 - _OUT_OF_ORDER) * in_order).sum())
