"""Scenes inferred from bare subtitles, against those that Buffy's transcripts mark.

    NARRSPARK_TEST_DATA=... python -m benchmarks.bench_scenes [--fit]

`--fit` prints weights for formats/episodes/breaks.py, from seasons 1 to 3. Seasons 4 and 5 test.
"""

import sys
from itertools import pairwise

import numpy as np

from benchmarks.gold_films import data_folder
from narrspark.formats.episodes.breaks import break_features, inferred_starts
from narrspark.formats.episodes.subtitles import read_subtitles
from narrspark.formats.episodes.timing import add_times
from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.limits import Limits

# A transcript with fewer scenes marks only its acts.
MIN_MARKED_SCENES = 20
TOLERANCE_SENTENCES = 2


def marked_starts(transcript, subtitles):
    """For each scene but the first, the subtitles' sentence nearest to its first spoken words."""
    spoken = [m for m in transcript if m.kind == "dialogue" and not m.time_estimated]
    times = np.array([moment.start_ms for moment in subtitles])
    firsts = [after for before, after in pairwise(spoken) if after.scene != before.scene]
    return {int(np.abs(times - moment.start_ms).argmin()) for moment in firsts}


def labelled(data, pattern):
    for path in sorted((data / "series/buffy/transcripts").glob(pattern)):
        other = path.parent.parent / "subtitles" / f"{path.stem}.srt"
        subtitles = read_subtitles(other.read_bytes(), other.name)
        transcript = read_transcript(path.read_bytes(), path.name, Limits())
        timed = add_times(transcript, subtitles) if transcript else None
        if timed and len(starts := marked_starts(timed, subtitles)) >= MIN_MARKED_SCENES:
            yield subtitles, starts


def scores(episodes, find_starts):
    """Precision, recall, F1 and scenes an episode. A true start is matched at most once."""
    right = found = true = 0
    for subtitles, starts in episodes:
        unmatched = set(find_starts(subtitles))
        found, true = found + len(unmatched), true + len(starts)
        for start in sorted(starts):
            nearest = min(unmatched, key=lambda index: abs(index - start), default=None)
            if nearest is not None and abs(nearest - start) <= TOLERANCE_SENTENCES:
                unmatched.remove(nearest)
                right += 1
    return right / found, right / true, 2 * right / (found + true), found / len(episodes) + 1


def long_pauses(moments):
    return [i for i in range(1, len(moments)) if moments[i].start_ms - moments[i - 1].end_ms > 4000]


def fit(episodes):
    from sklearn.linear_model import LogisticRegression

    rows = np.vstack([break_features(subtitles) for subtitles, _ in episodes])
    labels = [i in starts for subtitles, starts in episodes for i in range(len(subtitles))]
    model = LogisticRegression(max_iter=1000).fit(rows, labels)
    print("WEIGHTS", model.coef_[0].round(2).tolist())
    # As many starts pass as there are true ones, and half as many again for those that crowd.
    print("THRESHOLD", np.quantile(rows @ model.coef_[0], 1 - 1.5 * np.mean(labels)).round(2))


def main():
    data = data_folder()
    if "--fit" in sys.argv:
        fit(list(labelled(data, "S0[123]*")))
        return
    episodes = list(labelled(data, "S0[45]*"))
    print(f"{len(episodes)} episodes: precision, recall, F1, scenes an episode")
    for name, method in {"pauses over 4 s": long_pauses, "inferred": inferred_starts}.items():
        print(f"{name:16}", *(f"{figure:.2f}" for figure in scores(episodes, method)))


if __name__ == "__main__":
    main()
