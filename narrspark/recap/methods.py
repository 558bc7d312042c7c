"""From a brief to a recap, by any method."""

from collections.abc import Iterator
from functools import partial

from narrspark.recap.briefs import Brief
from narrspark.recap.clips import Clip, as_picks, in_story_order
from narrspark.recap.learned.choice import choose
from narrspark.recap.paper.reconstruction import Matrix
from narrspark.recap.paper.views import descriptions, present_views
from narrspark.recap.settings import RecapSettings
from narrspark.recap.setups import Setups
from narrspark.records import Episode, Pick, Recap


def make_recap(
    brief: Brief, settings: RecapSettings, w: Matrix | None = None, *, answer: str | None = None
) -> Recap:
    """The recap that opens the brief's episode. `w` is TREM's, for the episode's series.

    `answer` is a language model's checked answer to the brief's question.
    """
    episode, previous = brief.episode, brief.previous
    if previous is None:
        return Recap(episode.episode_id, (), episode.warnings, episode.notes)
    if answer is not None and brief.question:
        selection = brief.question.choice(answer, settings.budget, brief.shortlist)
        chosen, playing, source = selection.chosen, selection.playing, "careful"
    else:
        chosen = _choose(previous, brief, settings, w)
        playing, source = in_story_order(chosen), settings.method
    setups = Setups(episode.moments if settings.lookahead else (), brief.rarity)
    picks = as_picks(chosen, playing, setups.set_up_by, source=source)
    warnings = (*episode.warnings, *_warnings(previous, brief, settings, picks))
    return Recap(episode.episode_id, picks, warnings, episode.notes)


def _choose(
    previous: Episode, brief: Brief, settings: RecapSettings, w: Matrix | None
) -> list[Clip]:
    """Each method's libraries load when it is used. All but the default pick single sentences."""
    method, budget = settings.method, settings.budget
    if method == "learned":
        return choose(brief.shortlist, budget)
    sentence = partial(Clip, previous.episode_id, previous.position)
    if method == "trem":
        from narrspark.recap.paper.trem import trem_summary

        return [sentence((m,), gain) for m, gain in trem_summary(previous, brief, settings, w)]
    if method in ("ilp-ext", "ilp-abs"):
        from narrspark.recap.paper.ilp import ilp_summary

        found = ilp_summary(descriptions(previous), budget, abstractive=method == "ilp-abs")
        return [sentence((moment,), score) for moment, score in found]
    from narrspark.recap.paper.baselines import at_random, ending

    moments = previous.moments
    if method == "ending":
        rows = ending(moments, budget)
    else:
        rows = at_random(moments, budget, seed=previous.episode_id)
    return [sentence((moments[row],), worth=0.0, place=row) for row in rows]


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
