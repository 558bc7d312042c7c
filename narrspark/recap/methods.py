"""From a brief to a recap, by any method."""

from collections.abc import Iterator
from typing import NamedTuple

from narrspark.recap import careful
from narrspark.recap.briefs import Brief
from narrspark.recap.budget import Budget
from narrspark.recap.candidates import Candidates
from narrspark.recap.paper import baselines
from narrspark.recap.paper.ilp import ilp_summary
from narrspark.recap.paper.reconstruction import Matrix
from narrspark.recap.paper.trem import trem_candidates
from narrspark.recap.paper.views import Embedding, descriptions, present_views
from narrspark.recap.selection import lazy_greedy
from narrspark.recap.settings import RecapSettings
from narrspark.recap.setups import Passages
from narrspark.recap.threads.coverage import thread_candidates
from narrspark.records import Episode, Moment, Pick, Recap


class Chosen(NamedTuple):
    episode_id: str
    moment: Moment
    gain: float


def make_recap(
    brief: Brief,
    settings: RecapSettings,
    embeddings: tuple[Embedding, Embedding] = ({}, {}),
    w: Matrix | None = None,
    *,
    answer: str | None = None,
) -> Recap:
    """The recap that opens the brief's episode. Only TREM needs the last two arguments."""
    episode, previous = brief.episode, brief.previous
    if previous is None:
        return Recap(episode.episode_id, (), episode.warnings)
    if answer is not None:
        clips = careful.answered(careful.offered(brief, settings), answer)
        chosen = [Chosen(clip.episode_id, m, 0.0) for clip in clips for m in clip.moments]
    elif settings.method == "threads":
        chosen = greedy(thread_candidates(previous, brief, settings), settings.budget)
    elif settings.method == "trem":
        chosen = greedy(trem_candidates(previous, brief, settings, embeddings, w), settings.budget)
    else:
        chosen = _summarise(previous, settings)
    passages = Passages(episode, brief.rarity) if settings.lookahead else None
    picks = tuple(
        as_pick(rank, one, passages.set_up_by(one.moment, previous.moments) if passages else None)
        for rank, one in enumerate(chosen)
    )
    warnings = (*episode.warnings, *_warnings(previous, brief, settings, picks))
    return Recap(episode.episode_id, picks, warnings)


def greedy(candidates: Candidates, budget: Budget) -> list[Chosen]:
    choices = lazy_greedy(candidates.coverage, budget.shares(candidates.moments))
    return [
        Chosen(candidates.episode_ids[row], candidates.moments[row], gain) for row, gain in choices
    ]


def as_pick(rank: int, chosen: Chosen, sets_up: str | None = None) -> Pick:
    episode_id, m, gain = chosen
    return Pick(
        rank, episode_id, m.line, m.kind, m.speaker, m.text, m.start_ms, m.end_ms, gain, sets_up
    )


def _summarise(episode: Episode, settings: RecapSettings) -> list[Chosen]:
    """The methods that look at one episode alone."""
    moments, budget = episode.moments, settings.budget
    if settings.method in ("ilp-ext", "ilp-abs"):
        found = ilp_summary(descriptions(episode), budget, abstractive=settings.method == "ilp-abs")
        return [Chosen(episode.episode_id, moment, score) for moment, score in found]
    if settings.method == "ending":
        choices = baselines.ending(moments, budget)
    else:
        choices = baselines.at_random(moments, budget, seed=episode.episode_id)
    return [Chosen(episode.episode_id, moments[row], gain) for row, gain in choices]


def _warnings(
    previous: Episode, brief: Brief, settings: RecapSettings, picks: tuple[Pick, ...]
) -> Iterator[str]:
    if not brief.is_consecutive:
        yield f"the episode before is missing or empty, so the recap ends at {previous.episode_id}"
    if not picks:
        yield "no sentence was picked; the budget may be too small"
    if settings.seconds and any(pick.start_ms is None for pick in picks):
        yield "without subtitles, seconds were estimated from words"
    if settings.method == "trem":
        asked = [(previous, settings.trem.current), (brief.episode, settings.trem.next)]
        for episode, views in asked[: 1 + settings.lookahead]:
            if (used := "+".join(present_views(episode, views))) != views:
                yield f"{episode.episode_id} lacks a view of {views}, so {used} was used"
