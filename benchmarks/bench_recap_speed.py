"""The CPU time of the default's recaps: against `threads`, and as a series grows."""

import time

from benchmarks.gold_films import data_folder
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.methods import make_recap
from narrspark.recap.settings import RecapSettings
from tests.series_labels import labelled_series

EPISODES, PART = 100, 25


def seconds_by_episode(episodes, settings):
    clock = [time.process_time()]
    for brief in brief_episodes(episodes, settings):
        make_recap(brief, settings)
        clock.append(time.process_time())
    return clock


def main():
    (series,) = labelled_series(data_folder(), "buffy")
    start = time.process_time()
    episodes = series.episodes[:EPISODES]
    reading, totals = time.process_time() - start, {}
    print(f"reading {len(episodes)} episodes: {reading:.1f} s")
    for method in ("threads", "learned"):
        clock = seconds_by_episode(episodes, RecapSettings(method=method))
        parts = (f"{b - a:.1f}" for a, b in zip(clock[::PART], clock[PART::PART], strict=False))
        totals[method] = reading + clock[-1] - clock[0]
        print(f"{method}: {totals[method]:.1f} s in all; each {PART} episodes {', '.join(parts)}")
    print(f"learned / threads: {totals['learned'] / totals['threads']:.2f} (target 2)")


if __name__ == "__main__":
    main()
