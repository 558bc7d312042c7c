"""The brief of each episode of a series, from which its recap can be made on its own.

A brief depends on its episode and the earlier ones only. It is made in two steps. `brief_block`
does all the reading, and needs nothing from other blocks. `with_earlier_beats` reads no episode.
"""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from narrspark.formats.episodes.opening import is_story, without_own_recaps
from narrspark.llm.requests import ContextTooSmall
from narrspark.recap.beats.choosing import Question, recap_question
from narrspark.recap.beats.storylines import Storylines
from narrspark.recap.beats.weighing import beat_clips
from narrspark.recap.blocks import block_of, in_blocks
from narrspark.recap.characters import lines_about
from narrspark.recap.clips import Clip
from narrspark.recap.learned import ranking
from narrspark.recap.learned.cuts import shipped_cutter
from narrspark.recap.learned.history import History, Passages
from narrspark.recap.learned.lines import Lines
from narrspark.recap.learned.model import RecapModel, read_model
from narrspark.recap.settings import RecapSettings
from narrspark.recap.wording import terms
from narrspark.records import Beat, Episode

BeatsOf = Callable[[Lines], Sequence[Beat]]
"""Gives the beats of an episode that no longer holds its own recap."""


@dataclass(frozen=True, slots=True)
class Brief:
    """All that the recap of `episode` draws on. Neither episode holds its own recap any more.

    `previous` is the latest earlier episode that is not empty. `rarity` is the inverse document
    frequency, from 0 to 1, of each term in the two. The method `learned` fills `shortlist` and the
    episode's own `beats`, and does without the text of `previous`.
    Under `careful` there is a `question`, or else `unasked` says why none could be written.
    TREM has `vectors`, by text, of both episodes.
    """

    episode: Episode
    previous: Episode | None
    rarity: dict[str, float]
    beats: tuple[Beat, ...] = ()
    shortlist: tuple[Clip, ...] = ()
    chances: ranking.Chances | None = None
    question: Question | None = None
    unasked: str | None = None
    vectors: Mapping[str, Any] = field(default_factory=dict)
    previous_vectors: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_consecutive(self) -> bool:
        """Whether `previous` aired directly before `episode`."""
        position = self.episode.position
        return self.episode.adjacent and bool(
            self.previous and self.previous.position == position - 1
        )

    def asking(self, write: Callable[[], Question]) -> "Brief":
        try:
            return replace(self, question=write())
        except ContextTooSmall as error:
            return replace(self, unasked=str(error))


def brief_episodes(
    episodes: Iterable[Episode],
    settings: RecapSettings,
    beats_of: BeatsOf = lambda _: (),
    *,
    only: int | None = None,
    character: str | None = None,
) -> Iterator[Brief]:
    """A brief for each of a series' episodes, which must come in order, or `only` one position.

    With `character`, it holds only clips in which they speak or are named.
    """
    storylines = Storylines(character)
    for block, read in in_blocks(episodes):
        for brief in brief_block(read, block.own, settings, beats_of, character):
            episode = brief.episode
            if only in (None, episode.position):
                yield with_earlier_beats(brief, storylines, settings)
            storylines.add(episode.episode_id, episode.position, brief.beats)


def brief_block(
    episodes: Iterable[Episode],
    wanted: Container[int],
    settings: RecapSettings,
    beats_of: BeatsOf,
    character: str | None = None,
) -> Iterator[Brief]:
    """The briefs at the `wanted` positions, from the episodes that one block reads."""
    model = read_model(settings.model)
    history = History(model.words)
    frequency: Counter[str] = Counter()
    seen = 0
    previous: Episode | None = None
    recent: set[str] = set()
    for episode in without_own_recaps(episodes):
        own = set(terms(*(moment.text for moment in episode.moments), *episode.synopsis))
        lines = Lines(episode) if settings.method == "learned" and is_story(episode) else None
        if episode.position in wanted:
            ahead = own if settings.lookahead else set()
            rarity = {
                term: _rarity(frequency[term] + (term in ahead), seen + bool(ahead))
                for term in recent | ahead
            }
            brief = Brief(episode, previous, rarity, tuple(beats_of(lines)) if lines else ())
            passages = history.passages(episode.episode_id, lines if settings.lookahead else None)
            yield _with_shortlist(brief, passages, model, settings) if passages else brief
        if lines:
            allowed = lines_about(character, lines.moments) if character else lines.stands_alone
            history.add(lines, allowed)
        if is_story(episode):
            frequency.update(own)
            previous = replace(episode, moments=(), summary=()) if lines else episode
            seen, recent = seen + 1, own


def with_earlier_beats(brief: Brief, storylines: Storylines, settings: RecapSettings) -> Brief:
    """The whole brief. `storylines` must hold the beats of all episodes before its own."""
    coming = brief.beats if settings.lookahead else ()
    if brief.chances:
        first_read = block_of(brief.episode.position).read.start
        clips = beat_clips(storylines, coming, brief.chances, settings, first_read=first_read)
        brief = replace(brief, shortlist=(*brief.shortlist, *clips), chances=None)
    if settings.careful and storylines.told:
        return brief.asking(lambda: recap_question(storylines, coming, settings.llm))
    return brief


def _with_shortlist(
    brief: Brief, passages: Passages, model: RecapModel, settings: RecapSettings
) -> Brief:
    chance = ranking.passage_chances(passages, model, settings)
    clips = ranking.shortlist(passages, chance, shipped_cutter(), settings)
    return replace(brief, shortlist=clips, chances=ranking.placed(passages, chance))


def _rarity(episodes_with_term: int, episodes: int) -> float:
    return math.log((episodes + 1) / (episodes_with_term + 0.5)) / math.log(episodes + 1)
