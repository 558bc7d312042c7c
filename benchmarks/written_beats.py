"""A strong language model's answers to both rounds of `careful`, kept in labels/.

They are model-labelled. The shows' own recaps were blanked, and each request that counts towards
`careful`'s figures was answered by a fresh model that saw nothing else.

written_beats.json has a row a beat: its sentence, its weight, and its first, key and last line. A
line is its number in the file and how many sentences start there before it, so the rows outlive
changes to the readers. chosen_beats.json has a row a chosen clip: the episode, the beat's row and
the storyline.
"""

import json
from bisect import bisect_left
from dataclasses import replace
from functools import cache

from benchmarks.gold_films import LABELS
from narrspark.llm.settings import LlmSettings
from narrspark.records import Sentence
from narrspark.stages.beats import careful_beats


@cache
def labels(name):
    return json.loads((LABELS / f"{name}_beats.json").read_text())


def written(show, episode):
    return labels("written").get(f"{show}/{episode.episode_id}", [])


def written_rows(show, lines):
    """Each beat as the model gave it, with its lines as rows of `lines`."""
    places = sorted((moment.line, row) for row, moment in enumerate(lines.moments))

    def row_of(line, skipped):
        return places[min(bisect_left(places, (line, 0)) + skipped, len(places) - 1)][1]

    for text, weight, *own in written(show, lines.episode):
        first, key, last = (row_of(*place) for place in own)
        yield {"text": text, "weight": weight, "first": first, "key": key, "last": last}


def model_beats(show, lines):
    """As `careful` makes them of the answer. The episode must be without its own recap."""
    beats = [
        beat | {name: beat[name] + 1 for name in ("first", "key", "last")}
        for beat in written_rows(show, lines)
    ]
    answer = json.dumps({"beats": beats})
    return careful_beats(lines, LlmSettings(), lambda asked, _: {asked[0].key: answer})


def with_summary(show, episode):
    """The beats' sentences stand in for a summary."""
    sentences = (Sentence(line, row[0]) for line, row in enumerate(written(show, episode), 1))
    return replace(episode, summary=tuple(sentences))


def model_choice(show, brief):
    """The answer to the brief's question, or None if the model was not asked."""
    chosen = labels("chosen").get(f"{show}/{brief.episode.episode_id}")
    if not chosen:
        return None
    numbers = {(t.episode_id, t.beat.text): n for n, t in enumerate(brief.question.offered, 1)}
    clips = [
        {"beat": numbers[source, labels("written")[f"{show}/{source}"][row][0]], "storyline": line}
        for source, row, line in chosen
    ]
    return json.dumps({"clips": clips})
