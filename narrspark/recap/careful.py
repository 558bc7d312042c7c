"""A language model chooses and orders clips from the default's shortlist. It answers in numbers."""

import json

from narrspark.llm.requests import (
    Request,
    array_of,
    make_request,
    number_from,
    numbered,
    object_of,
    one_line,
    request_tokens,
    split_text,
)
from narrspark.recap.briefs import Brief
from narrspark.recap.budget import FULL, Budget
from narrspark.recap.clips import Clip, in_story_order
from narrspark.recap.learned.choice import choose
from narrspark.recap.selection import first_that_fit
from narrspark.recap.settings import RecapSettings

# So many clips are offered for each one that the default takes.
OFFERED_PER_CLIP = 4
ANSWER_TOKENS_PER_CLIP, SPARE_TOKENS = 5, 30
_INSTRUCTIONS = """
You edit the "previously on" of a television series. You are given numbered clips from earlier
episodes, in the order in which they aired, and perhaps the text of the coming episode.
Choose at most {most} clips. Together they should remind a viewer of each thread that the coming
episode takes up, of the last episode's main event, and of its cliffhanger. Prefer clips that make
sense alone, and take no two that make the same point. List them in playing order: keep a thread's
clips together, and end on the cliffhanger.
Answer as {{"clips": [3, 17, 8]}}, with the clips' numbers only.
"""


def request(brief: Brief, settings: RecapSettings) -> Request | None:
    """None if there is nothing to ask. A small context gets fewer clips and less of the episode."""
    clips, most = _offered(brief, settings) if settings.careful else ([], 0)
    if not clips:
        return None
    data, episode = _listed(clips), brief.episode
    coming = one_line(" ".join([*episode.synopsis, *(m.attributed for m in episode.moments)]))
    room = _room(clips, most, settings) - SPARE_TOKENS
    if settings.lookahead and coming and room > 0:
        data += f"\n\n[coming episode] {next(split_text(coming, room))}"
    return make_request(
        _INSTRUCTIONS.format(most=most),
        data,
        object_of(clips=array_of(number_from(1, len(clips)), least=1, most=most)),
        settings.llm,
        answer_tokens=_answer_tokens(most),
    )


def answered(brief: Brief, settings: RecapSettings, answer: str) -> list[Clip]:
    """The clips that a checked answer names, in its order. The budget keeps the last first."""
    offered, _ = _offered(brief, settings)
    clips = [offered[int(number) - 1] for number in dict.fromkeys(json.loads(answer)["clips"])]
    shares = settings.budget.clip_shares([clip.moments for clip in clips])
    return [clips[row] for row in sorted(first_that_fit(reversed(range(len(clips))), shares))]


def _offered(brief: Brief, settings: RecapSettings) -> tuple[list[Clip], int]:
    """The default's choice and the runners-up, which share no line; and how many to take."""
    budget = settings.budget
    clips = choose(brief.shortlist, budget)
    most = len(clips)
    if not clips:
        return [], 0
    shares = budget.clip_shares([clip.moments for clip in brief.shortlist]).max(axis=1)
    # A clip far over its share of the budget would leave the others no room.
    modest = [c for c, s in zip(brief.shortlist, shares, strict=True) if s <= min(2 / most, FULL)]
    clips = choose(modest, Budget(clips=OFFERED_PER_CLIP * most), chosen=clips)
    while len(clips) > most and _room(clips, most, settings) < SPARE_TOKENS:
        clips.pop()
    return in_story_order(clips), most


def _listed(clips: list[Clip]) -> str:
    return "\n".join(
        numbered("clip", number, f"{clip.episode_id}: {clip.text}")
        for number, clip in enumerate(clips, 1)
    )


def _answer_tokens(most: int) -> int:
    return ANSWER_TOKENS_PER_CLIP * most + SPARE_TOKENS


def _room(clips: list[Clip], most: int, settings: RecapSettings) -> int:
    used = request_tokens(_INSTRUCTIONS.format(most=most), _listed(clips), _answer_tokens(most))
    return settings.llm.context_tokens - used
