"""One pass through a series, after which every recap can be made on its own.

A brief depends on its episode and the earlier ones only, and the pass takes linear time.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from narrspark.recap.clips import Clip
from narrspark.recap.learned.model import read_model
from narrspark.recap.learned.ranking import Ranker
from narrspark.recap.opening import without_own_recaps
from narrspark.recap.settings import RecapSettings
from narrspark.recap.threads.callbacks import Archive, Callback
from narrspark.recap.threads.salience import NO_THREADS, Threads
from narrspark.records import Episode


@dataclass(frozen=True, slots=True)
class Brief:
    """All that the recap of `episode` draws on. Neither episode holds its own recap any more.

    `previous` is the latest earlier episode that is not empty. `rarity` is the inverse document
    frequency, from 0 to 1, of each term in the two. The method `learned` fills `shortlist`, and
    `threads` fills `callbacks`. `coming` is empty when the recap may not look ahead.
    """

    episode: Episode
    previous: Episode | None
    rarity: dict[str, float]
    coming: Threads
    callbacks: tuple[Callback, ...] = ()
    shortlist: tuple[Clip, ...] = ()

    @property
    def is_consecutive(self) -> bool:
        """Whether `previous` aired directly before `episode`."""
        position = self.episode.position
        return self.episode.adjacent and bool(
            self.previous and self.previous.position == position - 1
        )


def brief_episodes(
    episodes: Iterable[Episode], settings: RecapSettings, *, character: str | None = None
) -> Iterator[Brief]:
    """A brief for each of a series' episodes, which must come in order.

    With `character`, shortlists hold only clips in which they speak or are named.
    """
    learned = settings.method == "learned"
    ranker = Ranker(read_model(settings.model), settings, character) if learned else None
    archive = Archive() if settings.method == "threads" else None
    frequency: Counter[str] = Counter()
    seen = 0
    previous: Episode | None = None
    recent = NO_THREADS
    for episode in without_own_recaps(episodes):
        own = Threads.of(episode)
        coming = own if settings.lookahead else NO_THREADS
        ahead = coming.vocabulary
        rarity = {
            term: _rarity(frequency[term] + (term in ahead), seen + bool(ahead))
            for term in recent.vocabulary | ahead
        }
        # With no episode to look ahead to, the threads still running are the best guess.
        wanted = coming if ahead else recent
        callbacks = archive.callbacks(wanted, recent, rarity, episode.position) if archive else ()
        shortlist = ranker.shortlist_for(episode) if ranker else ()
        yield Brief(episode, previous, rarity, coming, callbacks, shortlist)
        if episode.moments:
            if archive and previous:
                archive.add(previous, recent, coming, rarity)
            frequency.update(own.vocabulary.keys())
            seen, previous, recent = seen + 1, episode, own


def _rarity(episodes_with_term: int, episodes: int) -> float:
    return math.log((episodes + 1) / (episodes_with_term + 0.5)) / math.log(episodes + 1)
