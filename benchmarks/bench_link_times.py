"""Whether Buffy's confident links keep their time when the transcripts are taken away.

It takes only the episodes that the shipped model was not fitted on.
"""

import argparse
import json

from benchmarks.buffy import SYNOPSES, episodes
from benchmarks.gold_films import align, data_folder
from narrspark.alignment.settings import PRESETS
from narrspark.fitting.links import TRUSTED
from narrspark.formats.episodes.scenes import as_film
from narrspark.sources.series_episodes import load_episode

TOLERANCE_MS = 30_000


def timed_links(source, settings):
    links = align(as_film(load_episode(source, settings.limits)), settings).links
    return [link for link in links if link.start_ms is not None]


def kept(links, others):
    """For each confident link, whether its sentence has one of `others` within the tolerance."""
    return [
        any(
            other.sentence_index == link.sentence_index
            and max(other.start_ms - link.end_ms, link.start_ms - other.end_ms) <= TOLERANCE_MS
            for other in others
        )
        for link in links
        if link.confidence >= TRUSTED
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="default")
    args = parser.parse_args()
    fitted_on, forward, backward = json.loads(SYNOPSES.read_text()), [], []
    for pair in (pair for pair in episodes(data_folder()) if pair[0].episode_id not in fitted_on):
        full, bare = (timed_links(source, PRESETS[args.preset]) for source in pair)
        forward += kept(full, bare)
        backward += kept(bare, full)
    for name, found in (("with transcripts", forward), ("from subtitles alone", backward)):
        print(f"confident {name}: {sum(found)} of {len(found)} have the same time in the other run")


if __name__ == "__main__":
    main()
