"""Remakes the taught encoder: a smaller all-MiniLM-L6-v2 that has learned how plots are told.

It learns first from the aligner's own confident links, and then from model-labelled passages. Both
come from corpus films and shows of SummScreen that no figure is measured on.
"""

import argparse
import pickle
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from benchmarks.gold_films import SOURCES, data_folder, episode_film, summscreen
from benchmarks.passage_labels import told_films
from benchmarks.student import write_student
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.story import condensed
from narrspark.encoders import taught
from narrspark.encoders.settings import EncoderSettings
from narrspark.encoders.teaching import Lesson, best_device, teach
from narrspark.evaluation.links import read_labels
from narrspark.fitting.link_lessons import anchors, story_lessons
from narrspark.formats.limits import Limits
from narrspark.sources.films import find_films, load_film
from narrspark.stages.solve import score_film

ORIGINAL = EncoderSettings(model=taught.PUBLIC)
SAMPLE_TEXTS = 1400

# The aligner's own links: how often each film is gone over, how many episodes are taken of each
# show, and at most how many lessons of each episode.
FILM_ROUNDS = 3
EPISODES = {"bb": 130, "pc": 100}
LESSONS_AN_EPISODE = 2
OWN_RATE, OWN_ANCHOR_WEIGHT = 2e-4, 8.0

# The labelled passages. Some lessons of the first kind come again, lest episodes be forgotten.
EPOCHS, REPEATED_LESSONS = 2, 120
LABELLED_RATE, LABELLED_ANCHOR_WEIGHT = 3e-4, 3.0
SENTENCES_A_LESSON = 32
# A lesson's sentences lie within about this share of the film of each other.
SPREAD = 1 / 8
# The chance that a sentence brings each of its further passages into a lesson.
FURTHER_PASSAGES = 0.4
# A lesson also has passages that nothing tells of, since most of a script is like that.
UNTOLD_PASSAGES = 6
# A passage of the same scene that is this near to a right one is neither right nor wrong.
NEAR = 2
# The second course learns its films partly by heart, so only this share of its change is kept.
KEPT_CHANGE = 0.6


def own_lessons(data, random):
    lessons, (texts, labels) = [], SOURCES["raw"]
    held_out = read_labels(data / labels)
    for source in find_films([str(data / texts)], limits=Limits())[0]:
        if source.movie_id not in held_out:
            scores = score_film(load_film(source, Limits()), PRESETS["fast"])
            lessons += story_lessons(scores, None, random, rounds=FILM_ROUNDS)
    files = summscreen(data)
    for show, count in EPISODES.items():
        names = sorted(name for name in files if name.startswith(f"{show}-"))
        for name in random.choice(names, count, replace=False):
            if (film := episode_film(files[name])).scenes:
                own = story_lessons(score_film(film, PRESETS["fast"]), None, random)
                lessons += shuffled(own, random)[:LESSONS_AN_EPISODE]
    return shuffled(lessons, random)


def labelled_lessons(data, own, random):
    films, lessons = told_films(data), []
    for epoch in range(EPOCHS):
        repeated = own[epoch:REPEATED_LESSONS:EPOCHS]
        fresh = [lesson for film in films for lesson in film_lessons(*film, random)]
        lessons += shuffled(fresh + repeated, random)
    return lessons


def film_lessons(story, tellings, random):
    """Each sentence once, but for those of the real summary, which come twice."""
    tellings = [each for each in tellings for _ in range(1 + each.is_from_summary)]
    places = np.linspace(0, 1, len(tellings)) + random.normal(0, SPREAD, len(tellings))
    told = [passage for each in tellings for passage in each.passages]
    untold = np.setdiff1d(np.arange(len(story.passages)), told)
    for group in np.array_split(np.argsort(places), round(len(tellings) / SENTENCES_A_LESSON)):
        asked = [tellings[index] for index in group]
        further = [p for each in asked for p in each.passages[1:]]
        further = [p for p in further if random.random() < FURTHER_PASSAGES]
        decoys = random.permutation(untold)[:UNTOLD_PASSAGES]
        rows = np.unique([*(each.passages[0] for each in asked), *further, *decoys])
        yield Lesson(
            [each.text for each in asked],
            [condensed(story.passages[row]) for row in rows],
            right=np.array([np.isin(rows, each.passages) for each in asked]),
            wrong=np.array([~is_near(story, rows, each.passages) for each in asked]),
        )


def is_near(story, rows, right):
    in_scene = story.scenes[rows, None] == story.scenes[right]
    return (in_scene & (np.abs(rows[:, None] - right) <= NEAR)).any(axis=1)


def shuffled(items, random):
    return [items[index] for index in random.permutation(len(items))]


def kept(path, make):
    """What `make` gives, which a run that was stopped need not make again."""
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def take_course(start, lessons, out, **options):
    device = best_device()
    print(f"{out.name}: {len(lessons)} lessons", flush=True)
    if not out.exists():
        targets = kept(out.with_suffix(".anchors"), lambda: anchors(lessons, ORIGINAL, device))
        teach(str(start), lessons, targets, out, device=device, **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="a folder that keeps each step's result")
    scratch, data = parser.parse_args().scratch, data_folder()
    scratch.mkdir(parents=True, exist_ok=True)
    student, first, second = (scratch / name for name in ("student", "first", "second"))

    own = kept(first.with_suffix(".lessons"), lambda: own_lessons(data, np.random.default_rng(0)))
    if not student.exists():
        texts = list(dict.fromkeys(text for lesson in own for text in lesson.texts))
        write_student(ORIGINAL.model, texts[:: len(texts) // SAMPLE_TEXTS], student)
    take_course(student, own, first, rate=OWN_RATE, anchor_weight=OWN_ANCHOR_WEIGHT)

    random = np.random.default_rng(1)
    labelled = kept(second.with_suffix(".lessons"), lambda: labelled_lessons(data, own, random))
    take_course(first, labelled, second, rate=LABELLED_RATE, anchor_weight=LABELLED_ANCHOR_WEIGHT)
    before, after = (load_file(folder / taught.WEIGHTS) for folder in (first, second))
    blend = {name: (1 - KEPT_CHANGE) * before[name] + KEPT_CHANGE * after[name] for name in after}
    taught.pack(blend, Path(taught.__file__).with_name(taught.FILE_NAME))


if __name__ == "__main__":
    main()
