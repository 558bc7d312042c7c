"""The presets' links, each story scored by a model that was fitted without it."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import buffy
from benchmarks.gold_films import READINGS, data_folder, describe, labelled
from narrspark.alignment import soft
from narrspark.alignment.constants import fitted
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.story import read_story
from narrspark.alignment.support import MIN_MATCH, match_score
from narrspark.encoders.taught import PUBLIC
from narrspark.evaluation.link_scores import score_links
from narrspark.evaluation.links import Gold
from narrspark.fitting import links
from narrspark.fitting.link_examples import regrouped
from narrspark.fitting.link_labels import with_readings
from narrspark.settings import override
from narrspark.stages.solve import score_film

SOFT = {
    "fast": PRESETS["fast"],
    "untaught": override(PRESETS["default"], {"encoder.model": PUBLIC}),
    "default": PRESETS["default"],
}


def report(name, stories, settings, fits):
    trial = links.Trial(stories, settings, fits)
    trusted = trial.tallies(links.TRUSTED)
    for source, counted in trial.tallies().items():
        sure = score_links(trusted[source])
        print(f"{name:20}{source:23}{describe(counted)}")
        print(f"{'':43}trusted: {sure.link_precision:.0%} right, recall {sure.link_recall:.0%}")


def held_out(name, stories, settings, starts):
    """An opinion is fitted anew on top of each story's own of `starts`."""
    others = ([other for other in stories if other is not story] for story in stories)
    fits = [
        links.fit(rest, settings, start, afresh=True)
        for rest, start in zip(others, starts, strict=True)
    ]
    report(name, stories, settings, fits)


def planted_unlinked(stories, settings, fits):
    """The share of the sentences from other summaries that get no link."""
    unlinked = []
    for story, constants in zip(stories, fits, strict=True):
        one, film = story.examples[0], story.labelled.film
        model = constants.soft_model(one.story, settings.variant)
        best = soft.confidence(soft.link_traits(one.story, one.signals, model), model).max(axis=0)
        planted = [sentence not in film.sentences for sentence in one.story.film.sentences]
        unlinked += list(best[planted] < settings.min_confidence)
    return np.mean(unlinked)


def told_by_name(story, settings):
    """The episode with its sentences gathered by the first name in each."""
    order, old = regrouped(story.scores.story), story.labelled
    film = replace(old.film, sentences=tuple(old.film.sentences[j] for j in order))

    def moved(pairs):
        return frozenset((scene, order.index(sentence)) for scene, sentence in pairs)

    gold = Gold(moved(old.gold.links), *story.scores.story.shape, (*map(moved, old.gold.spans),))
    return links.Scored(replace(old, film=film, gold=gold), score_film(film, settings), [])


def soft_preset(name, labels):
    settings = SOFT[name]
    stories = links.score_stories(labels, settings)
    fits = links.held_out_fits(stories, settings, fitted(), afresh=True)
    report(name, stories, settings, fits)
    print(f"{'':43}planted sentences unlinked: {planted_unlinked(stories, settings, fits):.0%}")
    if name == "default" and labels[0].film.kind == "film":
        quick = override(settings, {"embed_share": 0.15})
        keywords = [replace(s, scores=score_film(s.labelled.film, quick)) for s in stories]
        report(f"{name}, keywords", keywords, quick, fits)
    if friends := [told_by_name(s, settings) for s in stories if s.labelled.source == "friends"]:
        report(f"{name}, regrouped", friends, settings, fits[: len(friends)])
    return fits


def match_scores(films, shift=0):
    """The score of each script against the summary of the film `shift` places on."""
    pairs = zip(films, films[shift:] + films[:shift], strict=True)
    return np.array([match_score(read_story(replace(a, sentences=b.sentences))) for a, b in pairs])


def bench_films(data):
    gold, both = labelled(data, "gold"), labelled(data, "gold") + labelled(data, "raw")
    words, _, default = (soft_preset(name, both)[: len(gold)] for name in SOFT)
    for name, labels, starts in (
        ("careful", with_readings(gold, READINGS), default),
        ("paper", gold, words),
    ):
        held_out(name, links.score_stories(labels, PRESETS[name]), PRESETS[name], starts)
    for name, shift in (("their own", 0), ("others'", 1)):
        flagged = np.sum(match_scores([story.film for story in both], shift) < MIN_MATCH)
        print(f"with {name} summaries, {flagged} of {len(both)} films match below {MIN_MATCH}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("films", "serials", "episodes"))
    only, data = parser.parse_args().only, data_folder()
    if only in (None, "films"):
        bench_films(data)
    for name in SOFT:
        if only in (None, "serials"):
            soft_preset(name, labelled(data, "summscreen"))
        if only in (None, "episodes") and name != "untaught":
            soft_preset(name, labelled(data, "friends") + [s for s, _ in buffy.stories(data)])


if __name__ == "__main__":
    main()
