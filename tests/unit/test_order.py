from itertools import product

import numpy as np
import pytest

from narrspark.alignment.constants import fitted
from narrspark.alignment.order import Jump, Order, walk, walk_any

ORDER = Order((Jump(0.8, 1.0), Jump(0.2, -2.0)), absent=0.1, anywhere=0.05)
FILM_ORDER = fitted().soft["film"]["words"].orders[0]


def enumerated(scores, order):
    """The posterior by summing over every path, from the model's definition."""
    passages, units = scores.shape
    share = passages / units
    likelihood = np.exp(scores) / np.exp(scores).mean(axis=0)
    start = 0.8 * np.exp(-np.arange(passages) / share) + 0.2 / units

    def jump_chance(steps):
        means = [(j.chance, abs(j.mean) * share) for j in order.jumps if j.mean * steps >= 0]
        near = sum(chance / (1 + m) * (m / (1 + m)) ** abs(steps) for chance, m in means)
        return near + order.anywhere / passages

    posterior, total = np.zeros(scores.shape), 0
    for path in product(range(passages), repeat=units):
        for present in product((False, True), repeat=units):
            weight = start[path[0]] * start[::-1][path[-1]]
            for j, here in enumerate(path):
                steps = here - path[j - 1] if j else 0
                if present[j]:
                    moving = jump_chance(steps) if j else 1
                    weight *= (1 - order.absent) * likelihood[here, j] * moving
                else:
                    weight *= order.absent * (steps == 0)
            total += weight
            posterior[path, range(units)] += weight * np.array(present)
    return posterior / total


def peaked(places, passages=60):
    scores = np.zeros((passages, len(places)))
    for unit, place in enumerate(places):
        scores[place, unit] = 8
    return scores


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (4, 1), (4, 3), (3, 4)])
def test_the_walk_equals_a_sum_over_all_paths(shape):
    scores = np.random.default_rng(1).normal(size=shape) * 2
    assert walk(scores, ORDER).posterior == pytest.approx(enumerated(scores, ORDER), abs=1e-9)


def test_strong_evidence_aligns_a_flashback():
    places = [2, 12, 40, 5, 45, 58]
    assert walk(peaked(places), FILM_ORDER).posterior.argmax(axis=0).tolist() == places


def test_order_settles_a_tie():
    posterior = walk(peaked([2, 12, [22, 55], 32, 45, 58]), FILM_ORDER).posterior
    assert posterior[22, 2] > 5 * posterior[55, 2]


def test_the_order_that_fits_the_summary_prevails():
    strict, loose = Order((Jump(1, 1),), 0.01), Order((), 0.01, anywhere=1)
    for places, fitting in (([*range(2, 60, 6)], strict), ([50, 40, 30, 20, 10, 0], loose)):
        expected = walk(peaked(places), fitting).posterior
        found = walk_any(peaked(places), [strict, loose], np.zeros(len(places), int))
        assert found == pytest.approx(expected, abs=0.01)


def test_a_summary_told_by_plot_starts_over_with_each():
    scores, plots = peaked([5, 30, 55, [10, 57], 35, 50]), np.array([0, 0, 0, 1, 1, 1])
    orders = [Order((Jump(1, 1),), 0.01, by_plot=by_plot) for by_plot in (False, True)]
    assert walk_any(scores, orders, plots).argmax(axis=0).tolist() == [5, 30, 55, 10, 35, 50]


def test_a_long_walk_against_the_order_stays_finite():
    scores = 100 * peaked(range(1999, -1, -10), passages=2000)
    posterior = walk(scores, FILM_ORDER).posterior
    assert np.isfinite(posterior).all()
    assert (posterior.sum(axis=0) <= 1 + 1e-9).all()
