"""Removes the recap that an episode already opens with, which would give the answer away.

A recap is announced, or it is a montage: quotations that jump from place to place in the earlier
episodes. A replayed scene or a ritual repeats one place, and stays.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from narrspark.formats.episodes.numbers import EpisodeNumber
from narrspark.formats.episodes.timing import spoken_words
from narrspark.records import Episode, Moment, Scene

SHINGLE_WORDS = 4
# A phrase that more episodes than this have used is idiom, and no sign of a quotation.
MAX_QUOTED_USES = 2
MIN_QUOTED_SHARE = 0.4
# Recaps are looked for in this many spoken sentences.
HEAD_SENTENCES = 100
# A run of very short scenes after an announced recap goes on with it.
_FEWEST_GLIMPSES, _MOST_GLIMPSES = 3, 20
_HEAD_ELEMENTS = 4 * HEAD_SENTENCES  # with the descriptions between them
# A quoted word counts 1 for a recap, and a new word counts this much against one.
NEW_WORD_COST = 0.35
# So does each second of a silence beyond LONG_PAUSE_MS: a montage hurries.
SILENCE_COST, LONG_PAUSE_MS = 0.7, 8000
MIN_EVIDENCE = 8
# Quotations further apart than this share of their episode come from different places.
SAME_PLACE = 0.04
# A montage is cut short where a replay begins: this many quotations in a row, from one place.
REPLAY_QUOTES = 10
# An announcement that comes later than this many spoken sentences follows a cold open.
MAX_LEAD_IN = 6
# The recap runs on to a pause or a scene break that comes within this many spoken sentences.
MAX_RUN_ON = 4
# An announced recap of episodes that are missing has at most so many sentences, or runs so long.
MAX_UNQUOTED_LENGTH, MAX_UNQUOTED_MS = 50, 100_000
PAUSE_MS = 2000
PREVIEW_SENTENCES = 30

# An announcement stops at the show's title. Speech goes on: "Last week, on Elm Street, we met."
_STOP = r"(?:\W*$|[\"'”’]? ?(?::|\.\.|…|--))"
_TITLE = r"(?![a-z]+day\b)(?-i:[\"'“]?[A-Z\d][\w'’.]*(?: (?:[A-Z\d&][\w'’.]*|of|the|and|in)){0,6})"
_ANNOUNCEMENT = re.compile(
    rf"\W*(?:previously(?:,? on\b[^,]*?|,? in {_TITLE})?|last time on {_TITLE}"
    rf"|(?:the )?story so far|recap){_STOP}"
    # Subtitles without full stops join it to a title card before it, or to its first quotation.
    rf"|.{{0,100}}\b(?-i:Previously) on {_TITLE}(?![\w,])",
    re.IGNORECASE,
)
# These may be speech even so, and count only if quotations follow.
_DOUBTFUL = re.compile(
    rf"\W*(?:previously\b|(?:last (?:time|week|season)|earlier),? on {_TITLE}{_STOP})", re.I
)
_PREVIEW = re.compile(
    rf"\W*(?:next (?:time|week),? on|(?:on|scenes from) (?:the|our) next episode(?: of)?)"
    rf"(?: {_TITLE})?{_STOP}",
    re.IGNORECASE,
)


class Place(NamedTuple):
    """A sentence of an earlier episode. `reach` is how many sentences around it count as near."""

    position: int
    sentence: int
    reach: int

    def is_near(self, other: "Place") -> bool:
        return self.position == other.position and abs(self.sentence - other.sentence) <= self.reach


class SpokenSoFar:
    """The dialogue of the episodes seen so far, as runs of words."""

    def __init__(self) -> None:
        self._places: dict[int, tuple[Place, ...]] = {}
        self._last: int | None = None

    def add(self, episode: Episode) -> None:
        spoken = [m.text for m in episode.moments if m.kind == "dialogue"]
        reach = max(round(SAME_PLACE * len(spoken)), 1)
        own: dict[int, tuple[Place, ...]] = {}
        for row, text in enumerate(spoken):
            if shingles := _shingles(text):
                own.update(dict.fromkeys(shingles, (Place(episode.position, row, reach),)))
        for shingle in own.keys() & self._places.keys():
            own[shingle] = (*self._places[shingle][:MAX_QUOTED_USES], *own[shingle])
        self._places |= own
        self._last = episode.position if spoken else self._last

    def has_episode_before(self, episode: Episode) -> bool:
        return episode.adjacent and self._last == episode.position - 1

    def source_of(self, text: str) -> Place | None:
        """Where `text` was said before, if it is a quotation."""
        uses = [self._places.get(shingle, ()) for shingle in _shingles(text)]
        known = [places for places in uses if 0 < len(places) <= MAX_QUOTED_USES]
        if not known or len(known) < MIN_QUOTED_SHARE * len(uses):
            return None
        votes = Counter(place for places in known for place in places)
        place = max(votes, key=lambda place: (votes[place], place))
        return place if 2 * votes[place] >= min(len(uses), 6) else None


def _shingles(text: str) -> list[int]:
    words = spoken_words(text)
    return list(map(hash, zip(*[words[i:] for i in range(SHINGLE_WORDS)], strict=False)))


def without_own_recaps(episodes: Iterable[Episode]) -> Iterator[Episode]:
    """A series' episodes, which must come in order, each less its recap and its preview."""
    spoken = SpokenSoFar()
    for aired in episodes:
        yield (episode := without_own_recap(aired, spoken))
        if is_story(episode):
            spoken.add(episode)


def is_story(episode: Episode) -> bool:
    """Whether recaps may draw on the episode. A special may tell of anything, even the finale."""
    return bool(episode.moments) and not EpisodeNumber.from_id(episode.episode_id).is_special


def without_own_recap(episode: Episode, earlier: SpokenSoFar) -> Episode:
    """The episode less its opening recap, and less any closing preview of the next one."""
    moments, notes = episode.moments, []
    recap = find_own_recap(episode, earlier)
    if recap:
        first, last = moments[recap[0]].line, moments[recap[-1]].line
        notes.append(f"its own recap, lines {first} to {last}, was left out")
        moments = moments[: recap.start] + moments[recap.stop :]
    tail = range(max(len(moments) - PREVIEW_SENTENCES, len(moments) // 2, 1), len(moments))
    preview = next((i for i in tail if _opens_preview(moments[i], moments[i - 1])), None)
    if preview is not None:
        notes.append(f"its preview, from line {moments[preview].line}, was left out")
    return replace(episode, moments=moments[:preview], notes=tuple(notes))


def _opens_preview(moment: Moment, before: Moment) -> bool:
    is_answer = before.text.endswith("?") and not _is_break(before, moment)
    return bool(_PREVIEW.match(moment.text)) and not is_answer


def announced_recap_lines(scenes: Sequence[Scene]) -> range:
    """The lines of a "previously on" that an episode announces, with no other episode at hand."""
    elements = ((index, e) for index, scene in enumerate(scenes) for e in scene.elements)
    moments = tuple(
        Moment(
            e.start_line,
            index,
            "dialogue" if e.kind == "dialogue" else "description",
            e.speaker,
            e.text,
            e.start_ms,
            e.end_ms,
            e.time_estimated,
        )
        for index, e in islice(elements, _HEAD_ELEMENTS)
    )
    found = find_own_recap(Episode("", 0, False, moments), SpokenSoFar())
    if not found:
        return found
    last = moments[found[-1]]
    # A transcript may mark each cut of the montage as a scene.
    cuts = list(takewhile(_is_glimpse, scenes[last.scene + 1 :]))
    is_montage = last.line >= scenes[last.scene].end_line and len(cuts) >= _FEWEST_GLIMPSES
    end = cuts[:_MOST_GLIMPSES][-1].end_line if is_montage else last.line
    return range(moments[found[0]].line, end + 1)


def _is_glimpse(scene: Scene) -> bool:
    return len(scene.elements) <= MAX_RUN_ON


def find_own_recap(episode: Episode, earlier: SpokenSoFar) -> range:
    """The indices of the opening stretch that is announced as a recap, or is a montage."""
    moments = episode.moments
    spoken = [i for i, m in enumerate(moments) if m.kind == "dialogue"][:HEAD_SENTENCES]
    head = range(spoken[-1] if spoken else 0)
    announced = next((i for i in head if _ANNOUNCEMENT.match(moments[i].text)), None)
    hinted = next((i for i in head if _DOUBTFUL.match(moments[i].text)), None)
    marked = hinted if announced is None else announced
    cold_open = marked is not None and sum(i < marked for i in spoken) > MAX_LEAD_IN
    start = marked if marked is not None and cold_open else 0
    quotes = _opening_quotes(moments, [index for index in spoken if index >= start], earlier)
    jumps = sum(not a.is_near(b) for a, b in pairwise(quotes.values()))
    if quotes and (marked is not None or jumps >= max(len(quotes) / 6, 1)):
        end = max(*quotes, marked or 0)
    elif announced is None:
        return range(0)
    elif earlier.has_episode_before(episode):
        end = announced  # A transcript may hold the announcement without the recap.
    else:
        return range(start, _end_of_unquoted(moments, announced))
    return range(start, _next_break(moments, end, MAX_RUN_ON) or end + 1)


def _end_of_unquoted(moments: Sequence[Moment], announced: int) -> int:
    """Where the story begins after a recap whose sources are not at hand.

    In subtitles that is after the first long pause, or else the longest, since a montage hurries.
    """
    began = moments[announced].start_ms
    if began is None or any(moment.time_estimated for moment in moments[:HEAD_SENTENCES]):
        return _next_break(moments, announced, MAX_UNQUOTED_LENGTH) or announced + 1
    pauses = {
        index: min(_pause_ms(moments[index - 1], moments[index]), LONG_PAUSE_MS)
        for index in range(announced + 2, min(announced + HEAD_SENTENCES, len(moments)))
        if (moments[index - 1].end_ms or 0) - began <= MAX_UNQUOTED_MS
    }
    return max(pauses, key=pauses.__getitem__, default=announced + 1)


def _opening_quotes(
    moments: Sequence[Moment], spoken: Sequence[int], earlier: SpokenSoFar
) -> dict[int, Place]:
    """The sources of the quotations in the longest opening that is mostly quotation, by index."""
    sources = [earlier.source_of(moments[index].text) for index in spoken]
    lengths = np.array([len(moments[index].text.split()) for index in spoken])
    said = [moments[index] for index in spoken]
    pauses = np.array([_pause_ms(a, b) for a, b in zip(said[:1] + said, said, strict=False)])
    evidence = np.cumsum(
        np.where([source is not None for source in sources], 1, -NEW_WORD_COST) * lengths
        - SILENCE_COST * np.maximum(pauses - LONG_PAUSE_MS, 0) / 1000
    )
    if evidence.max(initial=0) < MIN_EVIDENCE:
        return {}
    last = int(evidence.argmax())
    quotes = [(i, place) for i, place in zip(spoken[: last + 1], sources, strict=False) if place]
    run = len(quotes) - 1
    while run and quotes[run - 1][1].is_near(quotes[run][1]):
        run -= 1
    return dict(quotes[:run] if len(quotes) - run >= REPLAY_QUOTES else quotes)


def _next_break(moments: Sequence[Moment], after: int, reach: int) -> int | None:
    """Where the next scene or long pause begins, if at most `reach` spoken sentences come first."""
    last_spoken, spoken_since = after, 0
    for index in range(after + 1, len(moments)):
        moment, before = moments[index], moments[last_spoken]
        if moment.scene != before.scene:
            return index
        if moment.kind == "dialogue":
            if _is_break(before, moment):
                return last_spoken + 1
            last_spoken, spoken_since = index, spoken_since + 1
            if spoken_since > reach:
                break
    return None


def _is_break(before: Moment, moment: Moment) -> bool:
    return moment.scene != before.scene or _pause_ms(before, moment) > PAUSE_MS


def _pause_ms(before: Moment, moment: Moment) -> int:
    return (moment.start_ms or 0) - (before.end_ms or 0)
