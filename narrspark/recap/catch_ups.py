"""One brief for a run of episodes, which follows its main threads from start to end.

A clip is worth what all the run's recaps would give for it, and more if it speaks of a motif.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from narrspark.formats.episodes.opening import is_story
from narrspark.recap.beats.choosing import catch_up_question
from narrspark.recap.beats.motifs import motifs
from narrspark.recap.beats.storylines import Storylines
from narrspark.recap.briefs import BeatsOf, Brief, brief_episodes
from narrspark.recap.characters import lines_about
from narrspark.recap.clips import Clip
from narrspark.recap.focus import Focus
from narrspark.recap.learned.cuts import shipped_cutter
from narrspark.recap.learned.lines import Lines
from narrspark.recap.settings import RecapSettings
from narrspark.recap.wording import line_key, terms_in
from narrspark.records import Episode, Moment

MAX_CLIPS = 800
# What matters at the story's end counts this many times what mattered on the way.
LAST_RECAP_WEIGHT = 2
# Each further passage of an episode keeps this share of its worth, so that many get a turn.
SPREAD, MOST_SPREAD_STEPS = 0.8, 10
# Worths are raised to this power, so that motifs can outweigh them.
WORTH_EXPONENT = 0.5
# A clip with a sentence also tells the story in writing.
SENTENCE_FACTOR = 2.5
MOTIFS, CLIPS_PER_MOTIF = 7, 30
# A motif's best clip is worth as much as the middle one of so many best clips.
GOOD_CLIPS = 100
MOTIF_QUALITY_EXPONENT = 0.7
# What a clip covers by speaking of the chief motif, in the first or the second half of its course.
MOTIF_COVERAGE = 6


def catch_up_brief(
    episodes: Sequence[Episode],
    settings: RecapSettings,
    focus: Focus,
    label: str,
    beats_of: BeatsOf,
) -> Brief:
    """Nothing after `episodes` is looked at."""
    after = Episode(episodes[-1].episode_id, len(episodes), True, ())
    looking = settings.model_copy(update={"lookahead": True, "careful": False})
    worths: dict[tuple[int, tuple[Moment, ...]], Clip] = {}
    told, storylines = list[Episode](), Storylines(focus.character)
    for brief in brief_episodes([*episodes, after], looking, beats_of, character=focus.character):
        if is_story(brief.episode) and focus.holds(brief.episode.episode_id):
            told.append(brief.episode)
            storylines.add(brief.episode.episode_id, brief.episode.position, brief.beats)
        weight = LAST_RECAP_WEIGHT if brief.episode.position == after.position else 1
        for clip in brief.shortlist:
            if focus.holds(clip.episode_id):
                known = worths.get((clip.position, clip.moments))
                worth = weight * clip.worth + (known.worth if known else 0)
                beat = clip.beat or (known.beat if known else None)
                worths[clip.position, clip.moments] = replace(
                    clip, worth=worth, beat=beat, covers=()
                )
    shortlist = _with_motifs(_spread(worths.values()), list(map(Lines, told)), focus.character)
    shortlist = [replace(c, worth=c.worth * (SENTENCE_FACTOR if c.beat else 1)) for c in shortlist]
    ending = Episode(label, brief.previous.position + 1 if brief.previous else 0, True, ())
    brief = replace(brief, episode=ending, shortlist=tuple(shortlist))
    if not (settings.careful and storylines.told):
        return brief
    return brief.asking(lambda: catch_up_question(storylines, settings.llm))


def _spread(clips: Iterable[Clip]) -> list[Clip]:
    """The best clips, and all those of the last episode, which holds the cliffhanger."""
    standing: dict[tuple[int, float], int] = {}
    passages: Counter[int] = Counter()
    spread = []
    for clip in sorted(clips, key=lambda clip: -clip.worth):
        if (passage := (clip.position, clip.place)) not in standing:
            standing[passage] = passages[clip.position]
            passages[clip.position] += 1
        steps = min(standing[passage], MOST_SPREAD_STEPS)
        spread.append(replace(clip, worth=(clip.worth * SPREAD**steps) ** WORTH_EXPONENT))
    last = max(passages, default=0)
    return sorted(spread, key=lambda clip: (clip.position < last, -clip.worth))[:MAX_CLIPS]


def _with_motifs(clips: list[Clip], told: Sequence[Lines], character: str | None) -> list[Clip]:
    """The clips and the best others on each motif, each with the motifs that it covers."""
    strengths = motifs(told, MOTIFS)
    if not (clips and strengths):
        return clips
    middles = {
        term: median(lines.episode.position for lines, _ in _uses(told, term)) for term in strengths
    }
    good = median(heapq.nlargest(GOOD_CLIPS, (clip.worth for clip in clips)))
    best = {clip.moments: clip for clip in clips}
    for clip in (clip for term in strengths for clip in _motif_clips(told, term, good)):
        if character is None or any(lines_about(character, clip.moments)):
            known = best.get(clip.moments, clip)
            best[clip.moments] = replace(known, worth=max(known.worth, clip.worth))
    return [replace(clip, covers=_covers(clip, strengths, middles)) for clip in best.values()]


def _uses(told: Sequence[Lines], term: str) -> Iterator[tuple[Lines, int]]:
    return ((lines, row) for lines in told for row, own in enumerate(lines.terms) if term in own)


def _motif_clips(told: Sequence[Lines], term: str, worth: float) -> list[Clip]:
    """The best cuts around the term's uses. The very best has `worth`."""
    found = [(shipped_cutter().trims(lines, row)[0], lines) for lines, row in _uses(told, term)]
    found.sort(key=lambda each: -each[0].quality)
    return [
        Clip(
            lines.episode.episode_id,
            lines.episode.position,
            lines.moments[trim.first : trim.last + 1],
            worth * (trim.quality / found[0][0].quality) ** MOTIF_QUALITY_EXPONENT,
            lines.place(trim.first),
            lines.closing(trim.last),
        )
        for trim, lines in found[:CLIPS_PER_MOTIF]
    ]


def _covers(
    clip: Clip, strengths: Mapping[str, float], middles: Mapping[str, float]
) -> tuple[float, ...]:
    """Two things to cover for each motif: how it arose, and what came of it."""
    spoken = set(terms_in(line_key(f"{clip.text} {clip.beat or ''}")))
    halves = [
        MOTIF_COVERAGE * np.sqrt(strength) * (term in spoken) * np.array([is_early, not is_early])
        for term, strength in strengths.items()
        for is_early in [clip.position <= middles[term]]
    ]
    return tuple(np.concatenate(halves).tolist())
