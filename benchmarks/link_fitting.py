"""How the soft method's constants are fitted: the order, the signals' weights, the confidence."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from benchmarks.gold_films import scorer_for, vectors_for
from narrspark.alignment.constants import Logistic, SoftModel
from narrspark.alignment.order import Jump, Order, decay, walk
from narrspark.alignment.reranking import with_relevance
from narrspark.alignment.signals import evenly_weighted, signals
from narrspark.alignment.soft import link_traits, posterior
from narrspark.alignment.story import Story, read_story, with_vectors
from narrspark.records import Film

FIRST_JUMPS = np.array([0.5, 2, -0.5, -5])  # near and far, forward and back
RIDGE = 5.0
# The chance that a label is one that no signal could find. It keeps those from steering the fit.
LABEL_NOISE = 0.01
# Pairs below this posterior are never links, and would swamp the calibration.
CALIBRATION_FLOOR = 0.003
PLANTED = 3


@dataclass(frozen=True, eq=False)
class Example:
    """`truth` is (scenes, sentences). `planted` are the sentences taken from other films."""

    story: Story
    signals: tuple
    truth: np.ndarray
    planted: tuple = ()


@dataclass(frozen=True)
class Recipe:
    """A model to fit. `without` names signals and traits to leave out."""

    order: Order
    without: frozenset = frozenset()


def scenes_by_sentence(gold):
    scenes = defaultdict(list)
    for scene, sentence in sorted(gold.links):
        scenes[sentence].append(scene)
    return [scenes[sentence] for sentence in range(gold.sentence_count)]


def fit_order(golds):
    """Maximum likelihood, on the jumps between the scenes of neighbouring sentences."""
    moves, unlinked = [], []
    for gold in golds:
        scenes, share = scenes_by_sentence(gold), gold.scene_count / gold.sentence_count
        unlinked += [not found for found in scenes]
        for before, after in pairwise(scenes):
            moves += [(b - a, share, 1 / len(before) / len(after)) for a in before for b in after]
    steps, shares, weights = np.array(moves).T
    ways = np.sign(FIRST_JUMPS)

    def unpack(x):
        return softmax(x[: len(ways)]), ways * np.exp(x[len(ways) :])

    def loss(x):
        chances, means = unpack(x)
        ratios = decay(means[:, None] * shares)
        each = (1 - ratios) * ratios ** np.abs(steps) * (ways[:, None] * steps >= 0)
        return -weights @ np.log(chances @ each) / weights.sum()

    start = np.r_[np.zeros(len(ways)), np.log(np.abs(FIRST_JUMPS))]
    chances, means = unpack(minimize(loss, start, tol=1e-7).x)
    jumps = map(Jump, chances.round(3).tolist(), means.round(2).tolist())
    return Order(tuple(jumps), absent=round(float(np.mean(unlinked)), 3))


def example(film, links, settings, order, *, original=None, planted=()):
    story, vectors = read_story(film), vectors_for(film, settings, same_script=original)
    story = story if vectors is None else with_vectors(story, vectors)
    truth = np.zeros((len(film.scenes), len(film.sentences)), dtype=bool)
    truth[tuple(np.array(sorted(links)).T)] = True
    found = signals(story)
    if settings.reranker:
        scorer = scorer_for(settings.encoder.with_model(settings.reranker))
        found = with_relevance(story, found, order, scorer)
    return Example(story, found, truth, tuple(planted))


def with_planted(gold_film, donors, settings, order):
    """The film with a few sentences of other summaries put in, which nothing should link.

    Few of the gold sentences are missing from their scripts, too few to learn how that looks.
    """
    film = gold_film.film
    random = np.random.default_rng(len(film.scenes))
    sentences = list(enumerate(film.sentences))
    others = [donor.film.sentences for donor in donors if donor is not gold_film]
    for index in random.choice(len(others), PLANTED, replace=False):
        foreign = others[index][random.integers(len(others[index]))]
        sentences.insert(random.integers(len(sentences) + 1), (None, foreign))
    moved = {old: new for new, (old, _) in enumerate(sentences)}
    return example(
        Film(film.scenes, tuple(sentence for _, sentence in sentences)),
        {(scene, moved[sentence]) for scene, sentence in gold_film.gold.links},
        settings,
        order,
        original=film,
        planted=[new for new, (old, _) in enumerate(sentences) if old is None],
    )


def fit_soft(examples, recipe):
    weights = [_fit_weights(examples, grain, recipe) for grain in (0, 1)]
    rows = []
    for one in examples:
        chances, traits = traits_of(one, SoftModel(*weights, Logistic({}, 0)), recipe)
        rows.append((traits, one.truth, chances > CALIBRATION_FLOOR))
    return SoftModel(*weights, fit_confidence(rows))


def traits_of(one, model, recipe):
    """The posterior of each pair, and its traits, as `align` computes them."""
    chances = posterior(one.story, one.signals, model, recipe.order)
    traits = link_traits(one.story, chances)
    return chances, {n: t for n, t in traits.items() if n not in recipe.without}


def fit_confidence(rows):
    """Logistic regression on (traits, truth, mask) for each film."""
    names = list(rows[0][0])
    inputs = np.vstack([np.column_stack([t[name][mask] for name in names]) for t, _, mask in rows])
    labels = np.concatenate([truth[mask] for _, truth, mask in rows])
    fit = LogisticRegression(solver="newton-cholesky").fit(inputs, labels)
    weights = dict(zip(names, fit.coef_[0].round(2).tolist(), strict=True))
    return Logistic(weights, bias=round(float(fit.intercept_[0]), 2))


def _fit_weights(examples, grain, recipe):
    """The weights that best place each labelled unit in a gold scene, given where the walk over
    the other units expects it.
    """
    names = tuple(name for name in examples[0].signals[grain] if name not in recipe.without)
    cases = [_cases(one, grain, names, recipe.order) for one in examples]

    def loss(weights):
        value, gradient = RIDGE * weights @ weights / 2, RIDGE * weights
        for stacked, log_context, truth, share in cases:
            chances = softmax(stacked @ weights + log_context, axis=0)
            right = (chances * truth).sum(axis=0)
            value -= share @ np.log(right + LABEL_NOISE)
            pull = chances * (truth - right) * share / (right + LABEL_NOISE)
            gradient -= np.tensordot(pull, stacked, 2)
        return value, gradient

    best = minimize(loss, np.full(len(names), 0.3), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(2).tolist(), strict=True))


@cache
def _cases(one, grain, names, order):
    owners = (one.story.sentences, one.story.clauses)[grain].owners
    stacked = np.stack([one.signals[grain][name] for name in names], axis=-1)
    # Even weights give the context, so that it owes nothing to any film's labels.
    context = walk(
        evenly_weighted({name: one.signals[grain][name] for name in names}), order
    ).context
    truth = one.truth[one.story.scenes][:, owners]
    labelled = truth.any(axis=0)
    log_context = np.log(context[:, labelled] + 1e-4 / len(context))
    return (
        stacked[:, labelled],
        log_context,
        truth[:, labelled],
        1 / np.bincount(owners)[owners][labelled],
    )


def fit_chosen(examples, links, words_model, recipe):
    """The confidence of links that another method chose, from the traits that words give them."""
    rows = []
    for one, chosen in zip(examples, links, strict=True):
        traits = traits_of(one, words_model, recipe)[1]
        rows.append(({"posterior": traits["posterior"]}, one.truth, as_mask(chosen, one)))
    return fit_confidence(rows)


def as_mask(links, one):
    mask = np.zeros_like(one.truth)
    mask[tuple(np.array(links).T)] = True
    return mask


def examples_for(films, settings, order):
    """Each film as it is, and with planted sentences. The second kind is what is fitted on."""
    return (
        [example(one.film, one.gold.links, settings, order) for one in films],
        [with_planted(one, films, settings, order) for one in films],
    )


def leave_one_out(items):
    """For each item, all the others."""
    return [[*items[:index], *items[index + 1 :]] for index in range(len(items))]


def confidence_of(one, model, recipe):
    return model.confidence(traits_of(one, model, recipe)[1])
