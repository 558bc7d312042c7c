"""The first step of the recap stage: each episode's beats, from the best source at hand."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.stages import decide
from narrspark.formats.episodes.opening import is_story
from narrspark.formats.episodes.scenes import as_film
from narrspark.llm.requests import ContextTooSmall, Request
from narrspark.llm.settings import LlmSettings
from narrspark.recap.beats.choosing import recap_question
from narrspark.recap.beats.finding import passage_beats, summary_beats
from narrspark.recap.beats.storylines import Storylines
from narrspark.recap.beats.writing import writing_parts, written_beats
from narrspark.recap.blocks import as_briefed
from narrspark.recap.learned.lines import Lines
from narrspark.recap.settings import RecapSettings
from narrspark.records import Beat, Episode
from narrspark.stages.solve import score_film

# The preset `fast`, which needs no neural model. Doubtful links count too, for less.
_ALIGNER = AlignSettings(embeddings=False, min_confidence=0.1)

StoredAnswers = Callable[[Sequence[Request], LlmSettings], Mapping[str, str]]
"""Those of the requests' answers that are at hand, by key."""


def found_beats(lines: Lines) -> list[Beat]:
    """Without a language model: the summary's sentences, or else the best passages."""
    if not lines.episode.summary:
        return passage_beats(lines)
    links = decide(score_film(as_film(lines.episode), _ALIGNER), _ALIGNER).links
    return summary_beats(lines, links) or passage_beats(lines)


def beat_requests(lines: Lines, llm: LlmSettings) -> list[Request]:
    """Raises ContextTooSmall."""
    return [part.request for part in writing_parts(lines, llm)]


def careful_beats(lines: Lines, llm: LlmSettings, answers: StoredAnswers) -> list[Beat] | None:
    """None unless every part of the episode has its answer."""
    with suppress(ContextTooSmall):
        parts = writing_parts(lines, llm)
        found = answers([part.request for part in parts], llm)
        if all(part.request.key in found for part in parts):
            return written_beats(lines, parts, found)
    return None


@dataclass(frozen=True)
class Asking:
    """What can be asked about an episode now, and why something cannot."""

    episode_id: str
    requests: list[Request]
    fault: ContextTooSmall | None = None

    def requests_or_fault(self) -> list[Request]:
        if self.fault:
            raise self.fault
        return self.requests


def series_askings(
    episodes: Iterable[Episode], settings: RecapSettings, answers: StoredAnswers
) -> Iterator[Asking]:
    """Each episode's requests for its beats, and for its recap's choice among the earlier ones.

    A choice is not asked for until all the beats that it draws on are written, since it would have
    to be paid for again.
    """
    llm, storylines, is_complete = settings.llm, Storylines(), True
    for episode in as_briefed(episodes):
        lines = Lines(episode) if is_story(episode) else None
        beats = careful_beats(lines, llm, answers) if lines and is_complete else ()
        is_known = beats is not None or not settings.lookahead
        requests = []
        try:
            requests += beat_requests(lines, llm) if lines else []
            if is_complete and is_known and storylines.told:
                coming = (beats or ()) if settings.lookahead else ()
                requests.append(recap_question(storylines, coming, llm).request)
        except ContextTooSmall as fault:
            yield Asking(episode.episode_id, requests, fault)
        else:
            yield Asking(episode.episode_id, requests)
        is_complete = is_complete and beats is not None
        storylines.add(episode.episode_id, episode.position, beats or ())
