"""A long series in blocks that are briefed apart, so that a new episode costs only its own block.

A block reads some episodes before its own. What lies further back reaches it as beats.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from narrspark.formats.episodes.opening import without_own_recaps
from narrspark.records import Episode

OWN_EPISODES, LEAD_EPISODES = 100, 40


@dataclass(frozen=True, slots=True)
class EpisodeBlock:
    """The positions of the episodes that it reads, and of those that it briefs."""

    read: range
    own: range


def block_of(position: int) -> EpisodeBlock:
    """The first block has nothing before it, so it briefs all that it reads."""
    start = max(position - LEAD_EPISODES, 0) // OWN_EPISODES * OWN_EPISODES
    read = range(start, start + LEAD_EPISODES + OWN_EPISODES)
    return EpisodeBlock(read, read[LEAD_EPISODES:] if start else read)


def in_blocks(episodes: Iterable[Episode]) -> Iterator[tuple[EpisodeBlock, list[Episode]]]:
    """Each block of a series' episodes, which must come in order, with those that it reads."""
    block, held = block_of(0), list[Episode]()
    for episode in episodes:
        if episode.position not in block.own:
            yield block, held
            block = block_of(episode.position)
            held = [earlier for earlier in held if earlier.position in block.read]
        held.append(episode)
    yield block, held


def as_briefed(episodes: Iterable[Episode]) -> Iterator[Episode]:
    """A series' episodes, each less its own recap as its block finds that."""
    for block, read in in_blocks(episodes):
        yield from (e for e in without_own_recaps(read) if e.position in block.own)
