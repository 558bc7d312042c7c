"""Links and recaps, laid out for reading in a terminal."""

import textwrap

from narrspark.output.cells import printable
from narrspark.text.times import clock
from narrspark.warehouse.reader import Snapshot
from narrspark.warehouse.series import StoredEpisode, clip_beat, clip_span, stored_series
from narrspark.warehouse.stories import StoredStory, stored_films

_WIDTH = 100


def print_tour(snapshot: Snapshot) -> None:
    """Every film's links, and each series' last recap."""
    for film in stored_films(snapshot):
        _print_title(film.story_id)
        _print_links(film)
    for *_, last in stored_series(snapshot):
        _print_title(f"Previously on {last.series_id} (before {last.episode_id})")
        print_recap(last)
    print()


def print_recap(recap: StoredEpisode) -> None:
    for picks in recap.clips:
        where = f"{picks[0]['source_episode_id']}, line {picks[0]['start_line']}"
        if span := clip_span(picks):
            about = "about " if any(pick["time_estimated"] for pick in picks) else ""
            where += f", {about}{'–'.join(map(clock, span))}"
        rows = [f"{where}: {beat}" if (beat := clip_beat(picks)) else where]
        rows += (f"{p['speaker']}: {p['text']}" if p["speaker"] else p["text"] for p in picks)
        print(printable("\n" + "\n  ".join(rows)))


def _print_links(film: StoredStory) -> None:
    for index, sentence in enumerate(film.sentences):
        _print_wrapped(sentence["text"], lead=f"{index:>2}  ")
        links = [link for link in film.links if link["sentence_index"] == index]
        for link in links:
            scene = film.scenes[link["scene_index"]]
            where = f"scene {scene['scene_index']:<2} {scene['heading'] or ''}"
            _print_wrapped(f"{where} ({link['confidence']:.0%})", lead="      -> ")
        if not links:
            print("      -> no scene")


def _print_title(title: str) -> None:
    print(f"\n{printable(title)}\n{'=' * len(title)}")


def _print_wrapped(text: str, *, lead: str) -> None:
    indent = " " * len(lead)
    print(textwrap.fill(printable(text), _WIDTH, initial_indent=lead, subsequent_indent=indent))
