"""A language model chooses and orders clips from the default's shortlist. It answers in numbers."""

import json
from collections.abc import Sequence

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
from narrspark.recap.clips import Clip
from narrspark.recap.settings import RecapSettings

OFFERED = 40
ANSWER_TOKENS = 250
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
    """None if there is nothing to ask. The coming episode is cut short to fit the context."""
    clips = offered(brief, settings) if settings.careful else []
    if not clips:
        return None
    most = min(len(clips), settings.sentences or 10)
    instructions = _INSTRUCTIONS.format(most=most)
    data = "\n".join(
        numbered("clip", number, f"{clip.episode_id}: {clip.text}")
        for number, clip in enumerate(clips, 1)
    )
    episode = brief.episode
    coming = one_line(" ".join([*episode.synopsis, *(m.attributed for m in episode.moments)]))
    heading = f"{data}\n\n[coming episode] "
    room = settings.llm.context_tokens - request_tokens(instructions, heading, ANSWER_TOKENS) - 8
    if settings.lookahead and coming and room > 0:
        data = heading + next(split_text(coming, room))
    schema = object_of(clips=array_of(number_from(1, len(clips)), least=1, most=most))
    return make_request(instructions, data, schema, settings.llm, answer_tokens=ANSWER_TOKENS)


def answered(clips: Sequence[Clip], answer: str) -> list[Clip]:
    """The clips that a checked answer names, each once, in its order."""
    return [clips[int(number) - 1] for number in dict.fromkeys(json.loads(answer)["clips"])]


def offered(brief: Brief, settings: RecapSettings) -> list[Clip]:
    from narrspark.recap.methods import make_recap

    if brief.previous is None:
        return []
    picks = make_recap(brief, RecapSettings(sentences=OFFERED)).picks
    lines = {(pick.start_line, pick.text) for pick in picks}
    source = brief.previous
    return [Clip(source.episode_id, (m,)) for m in source.moments if (m.line, m.text) in lines]
