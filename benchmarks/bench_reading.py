"""Reading: line F1, the corpus, cut scenes, growth with length, and listing many films."""

import csv
import json
import os
import random
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import mean

from benchmarks.gold_films import data_folder
from benchmarks.line_scores import line_f1
from narrspark.formats.episodes.scenes import as_film
from narrspark.formats.episodes.subtitles import read_subtitles
from narrspark.formats.episodes.transcripts import read_transcript
from narrspark.formats.film_times import with_subtitles
from narrspark.formats.limits import Limits
from narrspark.formats.screenplay.scenes import MIN_SCENES
from narrspark.records import Episode, Script
from narrspark.sources.films import film_digest, find_films, load_film
from tests.screenplays import SUMMARY, TYPED, pdf, pdf_page, read

LIMITS = Limits()
LONGER = 10
MOST_GROWTH = 12
REPEATS = 3
LISTED_FILMS = 20_000


def cpu_seconds(work, *arguments):
    """This process's and its children's, since a child reads each PDF."""
    start, children = time.process_time(), sum(os.times()[2:4])
    work(*arguments)
    return time.process_time() - start + sum(os.times()[2:4]) - children


def peak_bytes(work, *arguments):
    tracemalloc.start()
    work(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def report_line_f1(data):
    labels = sorted(data.glob("formats/line_labels/*.json"))
    pairs = ((read(x.with_suffix(".txt").read_bytes()), json.loads(x.read_text())) for x in labels)
    scores = ", ".join(f"{kind} {score:.3f}" for kind, score in line_f1(pairs).items())
    print(f"line F1 over {len(labels)} scripts: {scores}")


def report_corpus(data):
    sources, rejections = find_films([str(data / "films/corpus")], limits=LIMITS)
    seconds, few, warned = [], 0, 0
    for source in sources:
        start = time.process_time()
        film = load_film(source, LIMITS)
        seconds.append(time.process_time() - start)
        few += len(film.scenes) < MIN_SCENES
        warned += bool(film.warnings)
    print(
        f"corpus: {len(sources)} read, {len(rejections)} rejected, {warned} with a warning, "
        f"{few} under {MIN_SCENES} scenes; {mean(seconds):.3f} s of CPU a film"
    )


def report_subtitles(data):
    """Buffy's transcripts stand in for scripts. Scenes of the episode before stand for cut ones."""
    rng, earlier = random.Random(0), []
    own = own_cut = added = added_cut = 0
    for path in sorted(data.glob("series/buffy/transcripts/*"))[::4]:
        subtitles = path.parent.parent / "subtitles" / f"{path.stem}.srt"
        if not (subtitles.exists() and path.read_bytes().strip()):
            continue
        moments = read_transcript(path.read_bytes(), path.name, LIMITS)
        filmed = as_film(Episode(path.stem, 0, False, moments)).scenes
        scenes, foreign = list(filmed), rng.sample(earlier, min(len(earlier), 5))
        for scene in foreign:
            scenes.insert(rng.randrange(len(scenes)), scene)
        timed = with_subtitles(Script(tuple(scenes)), read_subtitles(subtitles.read_bytes(), ""))
        cut = [x for x, y in zip(scenes, timed.scenes, strict=True) if y.probably_cut]
        found = sum(scene in foreign for scene in cut)
        own, own_cut = own + len(filmed), own_cut + len(cut) - found
        added, added_cut = added + len(foreign), added_cut + found
        earlier = [scene for scene in filmed if len(scene.characters) > 1]
    print(f"probably cut: {added_cut} of {added} added scenes, {own_cut} of {own} filmed ones")


def short_and_long_scripts(data):
    def text(name):
        return (data / "formats" / name).read_text("utf-8", "replace")

    def repeated(content, opening="", closing=""):
        start = content.index(opening) + len(opening)
        end = content.index(closing) if closing else len(content)
        return content, content[:start] + content[start:end] * LONGER + content[end:]

    return {
        "script.txt": repeated(text("same_script/Big-Fish.imsdb.txt")),
        "script.html": repeated(text("imsdb_html/Joker.html"), "<pre>", "</pre>"),
        "script.fountain": repeated(text("same_script/Big-Fish.fountain")),
        "script.fdx": repeated(text("same_script/Big-Fish.fdx"), "<Content>", "</Content>"),
        "script.pdf": tuple(pdf([pdf_page(TYPED)] * pages) for pages in (50, 50 * LONGER)),
    }


def report_growth(data):
    """Whether every format kept within MOST_GROWTH. A PDF's memory leaves out the child's."""
    worst = 0
    for name, versions in short_and_long_scripts(data).items():
        short, long = (x.encode() if isinstance(x, str) else x for x in versions)
        # Ten short readings against one long, in turns, so that both meet the same noise.
        rounds = [
            (sum(cpu_seconds(read, short, name) for _ in range(LONGER)) / LONGER,
             cpu_seconds(read, long, name))
            for _ in range(REPEATS)
        ]  # fmt: skip
        short_time, long_time = map(min, zip(*rounds, strict=True))
        memory = peak_bytes(read, long, name) / peak_bytes(read, short, name)
        worst = max(worst, long_time / short_time, memory)
        print(
            f"{name}: {short_time:.3f} s; {LONGER} times as long takes "
            f"{long_time / short_time:.1f} times the time and {memory:.1f} times the memory"
        )
    return worst <= MOST_GROWTH


def report_listing(scratch):
    for number in range(LISTED_FILMS):
        folder = scratch / "films" / str(number)
        folder.mkdir(parents=True)
        (folder / "script.txt").touch()
        (folder / "summary.txt").touch()
    seconds = cpu_seconds(lambda: find_films([str(scratch / "films")], limits=LIMITS))
    print(f"listing {LISTED_FILMS:,} film folders: {seconds:.1f} s")


def report_manifest(scratch):
    def list_and_fetch(path):
        for source in find_films([str(path)], limits=LIMITS)[0]:
            film_digest(source, LIMITS)

    for count in (1000, 1000 * LONGER):
        with (scratch / "films.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([number, TYPED, SUMMARY] for number in range(count))
            csv.writer(file).writerows([["id", "script_text", "summary_text"], *rows])
        seconds = cpu_seconds(list_and_fetch, scratch / "films.csv")
        print(f"listing and fetching a manifest of {count:,} texts: {seconds:.2f} s")


def main():
    data = data_folder()
    report_line_f1(data)
    report_corpus(data)
    report_subtitles(data)
    is_linear = report_growth(data)
    with tempfile.TemporaryDirectory() as scratch:
        report_listing(Path(scratch))
        report_manifest(Path(scratch))
    if not is_linear:
        raise SystemExit(f"a script {LONGER} times as long cost over {MOST_GROWTH} times as much")


if __name__ == "__main__":
    main()
