"""The soft presets on the ten gold films, leave-one-film-out: accuracy, trust and ablations."""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks import link_fitting as fitting
from benchmarks.bench_paper import tally_settings
from benchmarks.fit_links import paper_links
from benchmarks.gold_films import (
    data_folder,
    describe,
    gold_films,
    interval,
    load_films,
    tallies,
)
from narrspark.alignment.constants import fitted
from narrspark.alignment.matrices import linked_pairs
from narrspark.alignment.order import Order
from narrspark.alignment.settings import PRESETS
from narrspark.alignment.signals import standardised
from narrspark.alignment.story import read_story
from narrspark.alignment.support import MIN_MATCH, match_score
from narrspark.evaluation.link_scores import score_links
from narrspark.evaluation.links import read_gold
from narrspark.records import Film
from narrspark.settings import override
from narrspark.text.bm25 import bm25
from narrspark.text.pronouns import ENTITY_ID

THRESHOLD = PRESETS["default"].min_confidence
TRUSTED = 0.8
CURVE = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def cross_validate(plain, planted, recipe):
    """The confidences of each film, and of its planted sentences, from a fit on the others."""
    models = [fitting.fit_soft(others, recipe) for others in fitting.leave_one_out(planted)]
    pairs = list(zip(plain, planted, models, strict=True))
    return (
        [fitting.confidence_of(one, model, recipe) for one, _, model in pairs],
        [fitting.confidence_of(one, model, recipe)[:, one.planted] for _, one, model in pairs],
    )


def tally_at(films, confidences, threshold=THRESHOLD):
    return tallies(films, [linked_pairs(each >= threshold) for each in confidences])


def flat(matrices):
    return np.concatenate([matrix.ravel() for matrix in matrices])


def unlinked_share(planted):
    return np.mean(flat(each.max(axis=0) for each in planted) < THRESHOLD)


def print_trusted(counted):
    hits, kept = sum(film.hits for film in counted), sum(film.predicted for film in counted)
    print(f"  confidence {TRUSTED} or more: {kept} links, {hits / max(kept, 1):.1%} of them gold")


def print_preset(name, films, confidences, planted, baseline):
    counted = tally_at(films, confidences)
    low, high = interval(counted, baseline)
    print(f"\n{name:10}{describe(counted)}")
    print(f"  lead over paper: {low:+.3f} to {high:+.3f}")
    print(f"  as shipped, fitted on all ten: {describe(tally_settings(films, PRESETS[name]))}")
    by_film = zip(films, counted, strict=True)
    print("  " + ", ".join(f"{one.name} {score_links([t]).link_f1:.2f}" for one, t in by_film))
    print_trusted(tally_at(films, confidences, TRUSTED))
    print(f"  planted sentences left unlinked: {unlinked_share(planted):.0%}")


def print_curve(films, confidences, examples):
    print("\nDefault: links at or above a confidence, and the gold share of those below the next")
    values, truth = flat(confidences), flat(one.truth for one in examples)
    for low, high in pairwise((*CURVE, 1.01)):
        scores, band = (
            score_links(tally_at(films, confidences, low)),
            (low <= values) & (values < high),
        )
        print(
            f"  {low:4}  links {np.sum(values >= low):4}  precision {scores.link_precision:.2f}  "
            f"recall {scores.link_recall:.2f}  F1 {scores.link_f1:.3f}  "
            f"in band: confidence {values[band].mean():.2f}, gold {truth[band].mean():.2f}"
        )


def print_paper_trust(films, examples, recipe):
    plain, planted = examples
    links = [paper_links(one.film) for one in films]
    folds = zip(*map(fitting.leave_one_out, (plain, planted, links)), strict=True)
    trusted = []
    for one, chosen, (others, others_planted, their_links) in zip(plain, links, folds, strict=True):
        words = fitting.fit_soft(others_planted, recipe)
        rate = fitting.fit_chosen(others, their_links, words, recipe)
        confidence = rate(fitting.traits_of(one, words, recipe)[1])
        trusted.append([pair for pair in chosen if confidence[pair] >= TRUSTED])
    print_trusted(tallies(films, trusted))


def without_clauses(one):
    story = replace(one.story, clauses=one.story.sentences)
    return replace(one, story=story, signals=(one.signals[0], one.signals[0]))


def without_pronouns(one):
    def named_only(units, found):
        named = [sorted(set(ENTITY_ID.findall(one.story.names.mark(text)))) for text in units.texts]
        return found | {"characters": standardised(bm25(one.story.entities, named))}

    grains = (one.story.sentences, one.story.clauses)
    return replace(one, signals=tuple(map(named_only, grains, one.signals)))


def print_ablations(films, examples, recipe):
    forward = tuple(jump for jump in recipe.order.jumps if jump.mean > 0)
    names = [*examples[0][0].signals[0], "coverage", "unknown_names"]
    changes = {
        "nothing": (recipe, None),
        "order": (replace(recipe, order=Order((), absent=0)), None),
        "going back": (replace(recipe, order=replace(recipe.order, jumps=forward)), None),
        "clauses": (recipe, without_clauses),
        "pronouns": (recipe, without_pronouns),
    } | {name: (replace(recipe, without=frozenset([name])), None) for name in names}
    for name, (changed, transform) in changes.items():
        inputs = [list(map(transform, kind)) if transform else kind for kind in examples]
        confidences, planted = cross_validate(*inputs, changed)
        f1 = score_links(tally_at(films, confidences)).link_f1
        area = average_precision_score(flat(one.truth for one in examples[0]), flat(confidences))
        print(
            f"  without {name:15} link F1 {f1:.3f}  average precision {area:.3f}  "
            f"planted unlinked {unlinked_share(planted):.0%}"
        )


def match_scores(films, shift=0):
    """The score of each script against the summary of the film `shift` places on."""
    summaries = [film.sentences for film in films[shift:] + films[:shift]]
    pairs = zip(films, summaries, strict=True)
    return np.array([match_score(read_story(Film(film.scenes, other))) for film, other in pairs])


def print_matches(data, films):
    print(f"\nPairs flagged for a match score below {MIN_MATCH}")
    corpus = list(load_films(data / "films/corpus").values())
    corpus = [corpus[index] for index in np.random.default_rng(0).permutation(len(corpus))]
    for name, scores in (
        ("gold", match_scores([one.film for one in films])),
        ("corpus", match_scores(corpus)),
        ("corpus, shuffled", match_scores(corpus, shift=1)),
    ):
        low, median, high = np.percentile(scores, [0, 50, 100])
        flagged = f"{np.sum(scores < MIN_MATCH)} of {len(scores)}"
        print(f"  {name:18}{flagged:12}from {low:.2f} to {high:.2f}, median {median:.2f}")


def print_mensa(data):
    golds = read_gold(data / "labels/mensa").values()
    sizes = Counter(min(len(s), 4) for gold in golds for s in fitting.scenes_by_sentence(gold))
    shares = ", ".join(f"{sizes[size] / sizes.total():.0%}" for size in range(5))
    print(f"MENSA sentences with 0, 1, 2, 3 and more scenes: {shares}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fp32", action="store_true", help="also run the default in fp32")
    args, data = parser.parse_args(), data_folder()
    films, recipe = gold_films(data), fitting.Recipe(fitted().order)
    names = ("fast", "default", "accurate")
    examples = {name: fitting.examples_for(films, PRESETS[name], recipe.order) for name in names}
    results = {name: cross_validate(*examples[name], recipe) for name in names}

    print_mensa(data)
    baseline = tally_settings(films, PRESETS["paper"])
    print(f"\n{'paper':10}{describe(baseline)}")
    print_paper_trust(films, examples["fast"], recipe)
    for name in names:
        print_preset(name, films, *results[name], baseline)
    if args.fp32:
        settings = override(PRESETS["default"], {"encoder.precision": "fp32"})
        print(f"\ndefault as shipped, in fp32: {describe(tally_settings(films, settings))}")
    print_curve(films, results["default"][0], examples["default"][0])
    for name in ("fast", "default"):
        print(f"\nAblations of {name}")
        print_ablations(films, examples[name], recipe)
    print_matches(data, films)


if __name__ == "__main__":
    main()
