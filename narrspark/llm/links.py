"""Asking a language model which scenes show each sentence of a summary.

It names the doubtful scenes apart from the sure ones, which is what keeps the sure ones precise.
Scenes and sentences are numbered from 1 over the whole film, in every part.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from narrspark.llm.answers import are_all_empty
from narrspark.llm.requests import (
    ContextTooSmall,
    Request,
    Schema,
    also_asking,
    array_of,
    estimate_tokens,
    make_request,
    number_from,
    numbered,
    object_of,
    one_line,
    request_tokens,
    split_text,
)
from narrspark.llm.settings import LlmSettings
from narrspark.records import Film, Reading

_MOST_SCENES = 40
_ANSWER_TOKENS_A_SENTENCE = 48
_FEWEST_SCENE_TOKENS = 400
_MOST_QUOTES, _QUOTE_CHARACTERS, _QUOTE_TOKENS_A_SENTENCE = 3, 80, 48

_INSTRUCTIONS = """\
You align a plot summary with the script of a film or of a television episode. You get the \
summary's numbered sentences, then the script's numbered scenes, each on one line. {extent}

Read the summary and all the scenes. Then, for each sentence, find the scenes in which the events \
that it tells take place, and sort them into two lists.

"sure": scenes that clearly show an event that the sentence tells. Any careful reader who was \
asked "where does this happen?" would point to them.
- Take each event of the sentence in turn, and name the scene where it happens. Most sentences \
have one or two sure scenes. A sentence that tells several events may have more.
- Where one event runs over several scenes, as a chase, a fight or a phone call does, name those \
that carry what the sentence says, not every scene of the sequence.
- Where a sentence tells that somebody says, learns or decides something, name the scene where \
they do. Where it gives background, name the scene that establishes it, if one clearly does.

"maybe": scenes about which careful readers could disagree. They lead up to the event or follow \
from it, show a minor piece of it, only mention or recall it, or show a rather different version.

Leave out scenes that merely share characters, a place or words with the sentence.

Judge by the scenes' text, not by what you remember of the story. The script may be a draft that \
differs from what was filmed, and may call a character by another name. Some sentences have no \
scene, such as comments on the work or events that the script lacks: leave their lists empty \
rather than guess. A summary mostly follows the script's order, which helps to choose between \
similar scenes, but it may reorder flashbacks and parallel plots. A scene may serve several \
sentences. A title page, cast list, synopsis or "previously on" recap is never a scene to name.

Answer with one JSON object of this form, where the numbers are only an example:
{{"links": [{{"sentence": 1, "sure": [2, 3], "maybe": [4]}}, \
{{"sentence": 2, "sure": [], "maybe": []}}]}}
"links" has exactly one entry for each sentence, from 1 to {sentences}, in order. Each list holds \
at most {most} scene numbers, as they stand in the [scene N] marks. No scene is in both lists of \
a sentence."""

_QUOTES = f"""\
Give each entry one more list, "quotes", as in {{"sentence": 1, "sure": [2], "maybe": [], \
"quotes": ["pushes the boat off the rocks"]}}. For each of its first {_MOST_QUOTES} sure scenes, \
copy five to ten words exactly from the place in the scene where the event happens."""

_WHOLE = "You get the whole script, scenes 1 to {total}."
_PART = (
    "You get only a part of the script: scenes {first} to {last} of {total}, of which the first "
    "and the last may be cut short. Many sentences tell events from the other parts. Leave their "
    "lists empty, and do not settle for a similar scene here."
)


class _ScenePiece(NamedTuple):
    """A scene, or some of a long one. `tokens` includes its number and line break."""

    number: int
    text: str
    tokens: int


def film_requests(film: Film, llm: LlmSettings) -> list[Request]:
    return link_requests([s.text for s in film.scenes], [s.text for s in film.sentences], llm)


def link_requests(
    scenes: Sequence[str], sentences: Sequence[str], llm: LlmSettings
) -> list[Request]:
    """One request if the film fits the context, else the whole summary with each of several
    overlapping parts of the script. Raises ContextTooSmall if the summary leaves no room.
    """
    if not scenes or not sentences:
        return []
    lines = (numbered("sentence", number, text) for number, text in enumerate(sentences, 1))
    summary = "SUMMARY\n{}\n\nSCENES\n".format("\n".join(lines))
    answer_tokens = _ANSWER_TOKENS_A_SENTENCE * len(sentences)

    def instructions(extent: str, first: int, last: int) -> str:
        extent = extent.format(first=first, last=last, total=len(scenes))
        return _INSTRUCTIONS.format(extent=extent, sentences=len(sentences), most=_MOST_SCENES)

    def answer_of(entry: Schema) -> Schema:
        return object_of(links=array_of(entry, least=len(sentences), most=len(sentences)))

    def request(extent: str, part: Sequence[tuple[int, str]]) -> Request:
        (first, _), (last, _) = part[0], part[-1]
        named = array_of(number_from(first, last), most=_MOST_SCENES)
        entry = object_of(sentence=number_from(1, len(sentences)), sure=named, maybe=named)
        data = summary + "\n".join(numbered("scene", number, text) for number, text in part)
        asked = instructions(extent, first, last)
        plain = make_request(asked, data, answer_of(entry), llm, answer_tokens=answer_tokens)
        quote = {"type": "string", "maxLength": _QUOTE_CHARACTERS}
        quoting = object_of(**entry["properties"], quotes=array_of(quote, most=_MOST_QUOTES))
        any_quotes = {"quotes": {"type": "array", "items": {"type": "string"}}}
        lenient = entry | {"properties": entry["properties"] | any_quotes}
        return also_asking(
            plain,
            _QUOTES,
            llm,
            schema=answer_of(quoting),
            least_schema=answer_of(lenient),
            answer_tokens=_QUOTE_TOKENS_A_SENTENCE * len(sentences),
        )

    try:
        return [request(_WHOLE, list(enumerate(scenes, 1)))]
    except ContextTooSmall:
        fixed = request_tokens(
            instructions(_PART, len(scenes), len(scenes)), summary, answer_tokens
        )
    if fixed + _FEWEST_SCENE_TOKENS > llm.context_tokens:
        subject = f"a summary of {len(sentences)} sentences"
        raise ContextTooSmall(subject, fixed + _FEWEST_SCENE_TOKENS, llm)
    parts = _parts(scenes, llm.context_tokens - fixed)
    return [replace(request(_PART, part), is_part=True) for part in parts]


def _parts(scenes: Sequence[str], room: int) -> Iterator[list[tuple[int, str]]]:
    """Runs of (number, text) within `room` tokens. Each repeats the end of the one before."""
    part: list[_ScenePiece] = []
    used = 0
    for piece in _pieces(scenes, room // 4):
        if used + piece.tokens > room:
            yield _joined(part)
            dropped = 0
            while used > room // 8 and dropped < len(part) - 1:
                used -= part[dropped].tokens
                dropped += 1
            part = part[dropped:]
        part.append(piece)
        used += piece.tokens
    yield _joined(part)


def _pieces(scenes: Sequence[str], tokens: int) -> Iterator[_ScenePiece]:
    for number, scene in enumerate(scenes, 1):
        mark = estimate_tokens(numbered("scene", number, "") + "\n")
        for text in split_text(one_line(scene), tokens - mark):
            yield _ScenePiece(number, text, estimate_tokens(text) + mark)


def _joined(part: list[_ScenePiece]) -> list[tuple[int, str]]:
    by_scene = groupby(part, key=lambda piece: piece.number)
    return [(number, "".join(piece.text for piece in pieces)) for number, pieces in by_scene]


def read_links(requests: Sequence[Request], answers: Mapping[str, str]) -> Reading | None:
    """What the checked `answers`, by key, say of one film.

    None unless every part has one, and some part names a scene.
    """
    if any(request.key not in answers for request in requests) or are_all_empty(requests, answers):
        return None
    entries = [entry for request in requests for entry in json.loads(answers[request.key])["links"]]

    def pairs(kind: str) -> frozenset[tuple[int, int]]:
        # JSON Schema counts 3.0 as an integer.
        return frozenset((int(n) - 1, int(e["sentence"]) - 1) for e in entries for n in e[kind])

    quotes = tuple((int(e["sentence"]) - 1, text) for e in entries for text in e.get("quotes", ()))
    return Reading(pairs("sure"), pairs("maybe") - pairs("sure"), quotes)
