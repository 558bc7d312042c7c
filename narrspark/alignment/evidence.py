"""The passage of a scene that best supports a link."""

from collections.abc import Sequence

import numpy as np

from narrspark.alignment.matrices import Pair, cosines
from narrspark.alignment.passages import Passage
from narrspark.alignment.signals import standardised
from narrspark.alignment.story import Story
from narrspark.text.bm25 import bm25


def evidence(story: Story, links: Sequence[Pair]) -> list[Passage]:
    """A quotation for each link, judged on its own text: the signals also credit its neighbours."""
    support = standardised(bm25(story.terms, story.sentences.terms))
    if story.vectors is not None and story.sentences.vectors is not None:
        support += standardised(cosines(story.vectors, story.sentences.vectors))
    starts = np.searchsorted(story.scenes, np.arange(story.scene_count + 1))
    return [
        story.passages[starts[i] + support[starts[i] : starts[i + 1], j].argmax()] for i, j in links
    ]
