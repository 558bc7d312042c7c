"""The soft method: from signals, through the walk, to the chance of each link."""

import numpy as np
from scipy.special import logit

from narrspark.alignment.constants import SoftModel, weighted_sum
from narrspark.alignment.matrices import Matrix, group_sum
from narrspark.alignment.order import Order, walk
from narrspark.alignment.signals import Signals
from narrspark.alignment.story import Story, Units
from narrspark.alignment.support import has_any_support, scene_coverage, unknown_names

_CERTAINTY = 1 - 1e-5


def posterior(
    story: Story, signals: tuple[Signals, Signals], model: SoftModel, order: Order
) -> Matrix:
    """(scenes, sentences): the chance that a sentence is told in a scene, as two walks see it.

    Whole sentences give more to go on, while clauses can lie in several scenes.
    """
    whole = _told(story, story.sentences, weighted_sum(model.sentences, signals[0]), order)
    split = _told(story, story.clauses, weighted_sum(model.clauses, signals[1]), order)
    return (whole + split) / 2 * has_any_support(story)


def link_traits(story: Story, chances: Matrix) -> dict[str, Matrix]:
    """What a link's confidence is made from. Each is (scenes, sentences), as `chances` is."""
    return {
        "posterior": logit(chances.clip(1 - _CERTAINTY, _CERTAINTY)),
        "coverage": np.sqrt(scene_coverage(story)),
        # Squared, as one new name among known ones says little.
        "unknown_names": np.broadcast_to(unknown_names(story) ** 2, chances.shape),
    }


def _told(story: Story, units: Units, scores: Matrix, order: Order) -> Matrix:
    """A sentence is told in a scene if any of its units is."""
    by_unit = group_sum(walk(scores, order).posterior, story.scenes, story.scene_count)
    missed = np.log1p(-by_unit.clip(max=_CERTAINTY))
    return -np.expm1(group_sum(missed.T, units.owners, len(story.sentences.texts)).T)
