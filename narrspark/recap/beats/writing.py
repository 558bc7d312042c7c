"""The first round of `careful`: a language model writes down an episode's beats.

A request holds one episode's lines and nothing else, not even the series' name or the episode's
number. So episodes are asked about in parallel, and an answer outlives renaming and renumbering.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from narrspark.llm.requests import (
    ContextTooSmall,
    Request,
    array_of,
    make_request,
    number_from,
    object_of,
    one_line,
    without_breaks,
)
from narrspark.llm.settings import LlmSettings
from narrspark.recap.beats.finding import WORDS_PER_BEAT, beat_count
from narrspark.recap.budget import running_ms
from narrspark.recap.learned.lines import SCENE_PAUSE, Lines
from narrspark.records import Beat

ANSWER_TOKENS_PER_BEAT = 70
HIGHEST_WEIGHT = 3
# A clip that runs over these is trimmed towards its key line, and a sentence is cut short.
MAX_CLIP_WORDS, MAX_CLIP_MS = 45, 25_000
MAX_TEXT_CHARACTERS = 400

_INSTRUCTIONS = """
You log an episode of a television series for the editor who will cut the "previously on" of later
episodes. You are given its spoken lines, numbered in order. An empty line marks a pause or a new
scene, and a line in parentheses describes the action. Subtitles name no speakers and may hold
typing errors, so work out from the talk who is speaking.

Write about {count} beats, in the order in which they happen. A beat is one thing that a later
episode might need the viewer to remember: a development, revelation, decision, threat, promise,
secret or discovery, a turn in a relationship, or a new person and who they are. Cover every
storyline from its start to where it is left, the small ones too. Always include the episode's main
event, any statement of the series' premise, and the closing cliffhanger. Leave out small talk,
jokes, musings, credits and any recap of earlier episodes.

Give for each beat:
- "text": one plain sentence of at most 25 words, in the present tense, that says what happens or
  is revealed. It will be read alone, so name the people and things, and use no pronoun for anyone
  whom the sentence has not named. Describe by their role anyone whose name you cannot tell. Say
  only what these lines show, and nothing that you may know of later episodes.
- "key": the number of the line that says it most directly.
- "first" and "last": the numbers of the first and last line of the clip that the editor would
  play. It includes the key line, stays in one scene, and holds 10 to 25 words, or up to 35 if it
  cannot be understood with fewer. A viewer who hears only the clip must grasp the point: choose
  lines that say it outright, start where the person or thing is named, keep a question with its
  answer, and run through to the reveal. If several moments tell the same thing, take the one that
  is clearest alone. No two clips share a line.
- "weight": 3 for the few beats that no recap of this episode could omit, 2 for a step in a
  storyline that is likely to go on, and 1 for a detail or a matter that ends here.

Answer as {{"beats": [{{"text": "Nora tells Sam that she sold the farm to pay their father's debt.",
"key": 41, "first": 40, "last": 42, "weight": 2}}]}}.
"""


@dataclass(frozen=True, slots=True)
class BeatRequest:
    """The `rows` of an episode's lines that one request is about."""

    rows: range
    request: Request


def writing_parts(lines: Lines, llm: LlmSettings) -> list[BeatRequest]:
    """The whole episode, or as many equal parts as a small context needs."""
    return list(_parts(lines, list(_listed(lines)), range(len(lines.moments)), llm))


def written_beats(lines: Lines, parts: list[BeatRequest], answers: Mapping[str, str]) -> list[Beat]:
    """The beats in the parts' checked answers, in order. Of two on one key line, one stays."""
    by_key: dict[int, Beat] = {}
    for part in parts:
        for entry in json.loads(answers[part.request.key])["beats"]:
            key = int(entry["key"]) - 1
            by_key.setdefault(key, _beat(lines, key, entry))
    return [beat for _, beat in sorted(by_key.items())]


def _parts(lines: Lines, listed: list[str], rows: range, llm: LlmSettings) -> Iterator[BeatRequest]:
    if not rows:
        return
    words = int(lines.lengths[rows.start : rows.stop].sum())
    count = beat_count(words)
    data = "\n".join(listed[rows.start : rows.stop])
    number = number_from(rows.start + 1, rows.stop)
    beat = object_of(
        text={"type": "string"},
        key=number,
        first=number,
        last=number,
        weight=number_from(1, HIGHEST_WEIGHT),
    )
    schema = object_of(beats=array_of(beat, least=1, most=2 * count))
    instructions, answer_tokens = _INSTRUCTIONS.format(count=count), ANSWER_TOKENS_PER_BEAT * count
    try:
        request = make_request(instructions, data, schema, llm, answer_tokens=answer_tokens)
    except ContextTooSmall:
        # Parts of less than a beat's length would tell nothing, at the price of a request each.
        if len(rows) == 1 or words < WORDS_PER_BEAT:
            raise
        half = len(rows) // 2
        yield from _parts(lines, listed, rows[:half], llm)
        yield from _parts(lines, listed, rows[half:], llm)
    else:
        yield BeatRequest(rows, request)


def _listed(lines: Lines) -> Iterator[str]:
    """Each line as the model reads it, with the descriptions that follow it."""
    rows = {id(moment): row for row, moment in enumerate(lines.moments)}
    entry: list[str] = []
    for moment in lines.episode.moments:
        if (row := rows.get(id(moment))) is None:
            entry.append(f"({one_line(moment.text)})")
            continue
        if row:
            yield "\n".join(entry)
            entry = [""] if lines.pauses[row] >= SCENE_PAUSE else []
        entry.append(f"[{row + 1}] {one_line(moment.attributed)}")
    yield "\n".join(entry)


def _beat(lines: Lines, key: int, entry: Mapping[str, Any]) -> Beat:
    first, last = min(int(entry["first"]) - 1, key), max(int(entry["last"]) - 1, key)
    while first < last and _is_too_long(lines, first, last):
        if key - first >= last - key:
            first += 1
        else:
            last -= 1
    text = without_breaks(entry["text"])[:MAX_TEXT_CHARACTERS] or None
    return lines.beat(first, last, text, "careful", entry["weight"] / HIGHEST_WEIGHT)


def _is_too_long(lines: Lines, first: int, last: int) -> bool:
    words = lines.lengths[first : last + 1].sum()
    return bool(words > MAX_CLIP_WORDS or running_ms(lines.moments[first : last + 1]) > MAX_CLIP_MS)
