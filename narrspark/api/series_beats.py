"""The two rounds of a recap in this process: the episodes' beats, and the choice among them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from narrspark.formats.episodes.opening import is_story
from narrspark.llm.answers import AnswerStore
from narrspark.llm.requests import ContextTooSmall, Request
from narrspark.recap.blocks import as_briefed
from narrspark.recap.briefs import Brief
from narrspark.recap.learned.lines import Lines
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.reconstruction import Matrix
from narrspark.recap.settings import RecapSettings
from narrspark.records import Beat, Episode, Recap
from narrspark.stages.beats import beat_requests, careful_beats, found_beats


class SeriesBeats:
    """A series' beats, and the recaps that are chosen from them.

    Under `careful` the language model writes those of the episodes that are `asked` about. Where
    it fails, the default's beats or choice stand, with a warning.
    """

    def __init__(
        self,
        episodes: Sequence[Episode],
        settings: RecapSettings,
        store: AnswerStore | None,
        *,
        asked: Callable[[str], bool],
    ) -> None:
        self._settings, self._store = settings, store
        self._beats: dict[int, list[Beat]] = {}
        self._failures: dict[int, str] = {}
        if settings.careful:
            told = filter(is_story, as_briefed(episodes))
            self._write({e.position: Lines(e) for e in told if asked(e.episode_id)})

    def of(self, lines: Lines) -> list[Beat]:
        return self._beats.get(lines.episode.position) or found_beats(lines)

    def recaps(self, briefs: Sequence[Brief], w: Matrix | None = None) -> list[Recap]:
        answers, failures = self._ask([b.question.request for b in briefs if b.question])
        recaps = []
        for brief in briefs:
            key = brief.question.request.key if brief.question else ""
            picked = make_recap(brief, self._settings, w, answer=answers.get(key))
            causes = [why for at, why in self._failures.items() if at <= brief.episode.position]
            causes = [*causes[:1], *filter(None, [brief.unasked, failures.get(key)])]
            warnings = (f"the language model gave no answer: {cause}" for cause in causes)
            recaps.append(replace(picked, warnings=(*picked.warnings, *warnings)))
        return recaps

    def _write(self, episodes: Mapping[int, Lines]) -> None:
        llm, requests = self._settings.llm, {}
        for position, lines in episodes.items():
            try:
                requests[position] = beat_requests(lines, llm)
            except ContextTooSmall as error:
                self._failures[position] = str(error)
        answers, failures = self._ask(list(chain.from_iterable(requests.values())))
        for position, own in requests.items():
            lines = episodes[position]
            self._beats[position] = careful_beats(lines, llm, lambda *_: answers) or []
            for cause in filter(None, (failures.get(request.key) for request in own)):
                self._failures[position] = f"{cause} (for the beats of {lines.episode.episode_id})"

    def _ask(self, requests: Sequence[Request]) -> tuple[dict[str, str], dict[str, str]]:
        """The answers, and the causes of failures, by key."""
        if not requests:
            return {}, {}
        from narrspark.llm.client import ask

        asked = ask(requests, self._settings.llm, self._store)
        return asked.answers, asked.failures
