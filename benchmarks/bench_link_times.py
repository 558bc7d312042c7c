"""Whether Buffy's confident links keep their time when the transcripts are taken away."""

import argparse
from dataclasses import replace

from benchmarks.gold_films import align, data_folder
from narrspark.alignment.settings import PRESETS
from narrspark.fitting.links import TRUSTED
from narrspark.formats.episodes.scenes import as_film
from narrspark.sources.series import list_series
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
    parser.add_argument("--every", type=int, default=1, help="take only every nth episode")
    parser.add_argument("--preset", choices=PRESETS, default="default")
    args = parser.parse_args()
    episodes = list_series(str(data_folder() / "series/buffy")).episodes
    complete = [e for e in episodes if {"transcript", "subtitles", "synopsis"} <= e.files.keys()]
    forward, backward = [], []
    for source in complete[:: args.every]:
        files = {kind: file for kind, file in source.files.items() if kind != "transcript"}
        full, bare = (
            timed_links(each, PRESETS[args.preset])
            for each in (source, replace(source, files=files))
        )
        forward += kept(full, bare)
        backward += kept(bare, full)
    for name, found in (("with transcripts", forward), ("from subtitles alone", backward)):
        print(f"confident {name}: {sum(found)} of {len(found)} have the same time in the other run")


if __name__ == "__main__":
    main()
