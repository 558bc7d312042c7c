"""Times for a script from the film's subtitles, which also show the scenes that were cut."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median_low

from narrspark.formats.episodes.scenes import scenes_of, time_span
from narrspark.formats.episodes.timing import add_times, lacking_warning, spoken_words
from narrspark.records import Element, Moment, Scene, Script
from narrspark.text.sentences import split_sentences

# A scene was filmed if sentences that hold this share of its spoken words are heard.
_MIN_HEARD_SHARE = 0.25
# With fewer spoken words a scene shows nothing, and goes the way of those around it.
_MIN_TELLING_WORDS = 4
# A scene that was moved is found by phrases of this length that the subtitles say only once.
_PHRASE_WORDS = 5
_MIN_PHRASES = 2
_MAX_CUT_SHARE = 0.4
_NO_MATCH = "the script is a draft unlike the film, or they are another film's; there are no times"
_PARENTHETICAL = re.compile(r"\([^()]*\)")


def with_subtitles(script: Script, subtitles: Sequence[Moment]) -> Script:
    """The script with times. One with no scenes takes those of the subtitles."""
    if not script.scenes:
        return replace(script, scenes=scenes_of(subtitles))
    written = [list(_moments(index, scene)) for index, scene in enumerate(script.scenes)]
    if not (in_order := _timed(written, subtitles)):
        return _warned(script, f"the subtitles say next to none of the dialogue, so {_NO_MATCH}")
    scenes = _with_times(script.scenes, written, in_order, subtitles)
    script = replace(script, scenes=scenes)
    if warning := lacking_warning([moment for own in in_order.values() for moment in own]):
        script = _warned(script, warning)
    if is_other_draft(scenes):
        share = f"{_cut_share(scenes):.0%} of the dialogue is in scenes that the subtitles lack"
        return _warned(script, f"{share}, so the script is probably a draft unlike the film")
    return script


def _warned(script: Script, *warnings: str) -> Script:
    return replace(script, warnings=(*script.warnings, *warnings))


def _with_times(
    scenes: Sequence[Scene],
    written: Sequence[list[Moment]],
    in_order: dict[int, list[Moment]],
    subtitles: Sequence[Moment],
) -> tuple[Scene, ...]:
    """The scenes with times and `probably_cut`, but for those that the subtitles do not reach.

    Action, and speech that the subtitles lack, is timed by the speech around it.
    """
    unreached = {i for i, own in in_order.items() if all(m.start_ms is None for m in own)}
    telling = [i for i, own in enumerate(written) if _words_spoken(own) >= _MIN_TELLING_WORDS]
    unheard = {i for i in telling if not _is_heard(written[i], in_order[i])}
    phrases = _single_phrases(subtitles) if unheard else {}
    moved = {
        i: found for i in unheard if (found := _found_elsewhere(written[i], subtitles, phrases))
    }
    cut = unheard - moved.keys() - unreached
    for before, after in pairwise(telling):
        if before in cut and after in cut:
            cut.update(range(before, after))
    # Again without those, whose words would otherwise take up their neighbours' pauses.
    left_out = cut | moved.keys() | unreached
    kept = [own for i, own in enumerate(written) if i not in left_out]
    timed = (_timed(kept, subtitles) if unheard else None) or in_order
    placed = {i: _scene(scenes[i], own) for i, own in timed.items() if i not in left_out}
    placed |= {i: _scene(scenes[i], own) for i, own in moved.items()}
    placed |= {i: replace(scenes[i], probably_cut=True) for i in cut}
    return tuple(placed.get(i, scene) for i, scene in enumerate(scenes))


def _cut_share(scenes: Sequence[Scene]) -> float:
    """Among the scenes that the subtitles reach."""
    sizes: Counter[bool | None] = Counter()
    for scene in scenes:
        sizes[scene.probably_cut] += sum(
            len(x.text) for x in scene.elements if x.kind == "dialogue"
        )
    return sizes[True] / max(sizes[True] + sizes[False], 1)


def is_other_draft(scenes: Sequence[Scene]) -> bool | None:
    """Whether the subtitles show the script to be unlike the film. None where none tell."""
    has_subtitles = any(scene.probably_cut is not None for scene in scenes)
    return _cut_share(scenes) > _MAX_CUT_SHARE if has_subtitles else None


def _moments(index: int, scene: Scene) -> Iterator[Moment]:
    """A moment's `line` counts the scene's elements. Action has no words, lest it be heard."""
    for position, element in enumerate(scene.elements):
        speech = _PARENTHETICAL.sub(" ", element.text) if element.kind == "dialogue" else ""
        sentences = split_sentences(speech)
        yield from (Moment(position, index, "dialogue", None, text) for text in sentences)
        if not sentences:
            yield Moment(
                position, index, "description", None, "- " * min(len(element.text) // 6, 30)
            )


def _timed(scenes: Sequence[list[Moment]], subtitles: Sequence[Moment]) -> dict[int, list[Moment]]:
    by_scene = defaultdict(list)
    for moment in add_times([moment for own in scenes for moment in own], subtitles) or ():
        by_scene[moment.scene].append(moment)
    return dict(by_scene)


def _words_spoken(moments: Sequence[Moment]) -> int:
    return sum(len(moment.text.split()) for moment in moments if moment.kind == "dialogue")


def _is_heard(written: Sequence[Moment], timed: Sequence[Moment]) -> bool:
    heard = _words_spoken([m for m in timed if m.start_ms is not None and not m.time_estimated])
    return heard >= _MIN_HEARD_SHARE * _words_spoken(written)


def _phrases(moments: Sequence[Moment]) -> Iterator[tuple[tuple[str, ...], int]]:
    """Each run of words, with the index of the moment in which it starts."""
    words = [(word, i) for i, moment in enumerate(moments) for word in spoken_words(moment.text)]
    for start in range(len(words) - _PHRASE_WORDS + 1):
        yield tuple(word for word, _ in words[start : start + _PHRASE_WORDS]), words[start][1]


def _single_phrases(subtitles: Sequence[Moment]) -> dict[tuple[str, ...], int]:
    places = defaultdict(list)
    for phrase, index in _phrases(subtitles):
        places[phrase].append(index)
    return {phrase: indices[0] for phrase, indices in places.items() if len(indices) == 1}


def _found_elsewhere(
    written: list[Moment], subtitles: Sequence[Moment], phrases: dict[tuple[str, ...], int]
) -> list[Moment] | None:
    places = [phrases[phrase] for phrase, _ in _phrases(written) if phrase in phrases]
    if len(places) < _MIN_PHRASES:
        return None
    middle, reach = median_low(places), len(written)
    timed = add_times(written, subtitles[max(middle - reach, 0) : middle + reach + 1])
    return list(timed) if timed and _is_heard(written, timed) else None


def _scene(scene: Scene, moments: Sequence[Moment]) -> Scene:
    runs = groupby(moments, attrgetter("line"))
    elements = tuple(_element(scene.elements[position], list(own)) for position, own in runs)
    start, end = time_span(moments)
    return replace(scene, elements=elements, start_ms=start, end_ms=end, probably_cut=False)


def _element(element: Element, moments: Sequence[Moment]) -> Element:
    start, end = time_span(moments)
    estimated = moments[0].time_estimated or moments[-1].time_estimated
    return replace(element, start_ms=start, end_ms=end, time_estimated=estimated)
