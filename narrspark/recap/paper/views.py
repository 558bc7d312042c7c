"""TREM's views of an episode (Yu et al. 2016, section 5), and the texts that they need embedded."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from narrspark.recap.settings import RecapSettings
from narrspark.records import Episode, Moment
from narrspark.text.tokens import content_words

Embedding = Mapping[str, NDArray[np.float32]]

# With fewer descriptions than this, as in subtitles, every sentence stands in for them.
MIN_DESCRIPTIONS = 3


def descriptions(episode: Episode) -> tuple[Moment, ...]:
    """The sentences from which the paper's methods pick."""
    found = tuple(moment for moment in episode.moments if moment.kind == "description")
    return found if len(found) >= MIN_DESCRIPTIONS else episode.moments


def view_texts(episode: Episode, view: str) -> list[str]:
    """The sentences of "des", "syn" or "dial"."""
    if view == "syn":
        return list(episode.synopsis)
    if view == "dial":
        return [moment.text for moment in episode.moments if moment.kind == "dialogue"]
    return [moment.text for moment in descriptions(episode)]


def present_views(episode: Episode, views: str) -> list[str]:
    """Those of `views`, such as "des+syn", that the episode has; failing all, its descriptions."""
    return [view for view in views.split("+") if view_texts(episode, view)] or ["des"]


def texts_to_embed(episode: Episode, settings: RecapSettings) -> list[str]:
    """Sentences for sparse reconstruction, then words for concepts unless a file has those."""
    if not settings.embeds:
        return []

    def sentences(*views: str) -> list[str]:
        names = dict.fromkeys("+".join(("des", *views)).split("+"))
        return [text for view in names for text in view_texts(episode, view)]

    trem = settings.trem
    texts = sentences(trem.next) if settings.reconstructs else []
    if trem.word_vectors is None:
        texts += content_words("\n".join(sentences(trem.current, trem.next)))
    return list(dict.fromkeys(texts))


def stack(texts: Sequence[str], embedding: Embedding) -> NDArray[np.float32]:
    return np.array([embedding[text] for text in texts])
