"""The video of an episode or a film, with the sound and the times that go with its subtitles."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from narrspark.errors import NarrsparkError, UsageError
from narrspark.media.folders import MediaFolder, Programme
from narrspark.media.sound import Progress, voice_chances
from narrspark.media.sync import MAX_OFFSET_SECONDS, Finding, Fit, check_fit
from narrspark.media.tracks import Track, chosen_sound, main_sound, text_language
from narrspark.media.videos import Video, probe
from narrspark.records import Notice
from narrspark.text.times import clock

_SAMPLE_CHARACTERS = 6000
_WAY_OUT = "use subtitles made for this video, or take their times as they are with --no-sync"


@dataclass(frozen=True)
class Speech:
    """What a story's subtitles say, and when. `spans` are in milliseconds, in order.

    It `is_bare` where no transcript or script tells where the scenes change.
    """

    spans: tuple[tuple[int, int], ...]
    sample: str
    is_bare: bool


def speech_in(lines: Iterable[Mapping[str, Any]]) -> Speech:
    """From a story's lines, as rows of `episode_lines` or `film_lines`."""
    lines = list(lines)
    said = [line for line in lines if line["kind"] == "dialogue"]
    heard = [line for line in said if line["start_ms"] is not None and not line["time_estimated"]]
    spans = sorted({(line["start_ms"], line["end_ms"]) for line in heard})
    sample = " ".join(line["text"] for line in said)[:_SAMPLE_CHARACTERS]
    return Speech(tuple(spans), sample, is_bare=len(heard) == len(lines))


@dataclass(frozen=True)
class Footage:
    """`fit.video_ms` turns a stored time into one of the video.

    `video` is None for a file that ffprobe cannot read, and `problem` then says why.
    """

    file: Path
    speech: Speech
    video: Video | None = None
    sound: tuple[Track, ...] = ()
    fit: Fit = field(default_factory=Fit)
    problem: str | None = None


@dataclass
class VideoLibrary:
    """A folder of videos. `tell` takes a note of every choice and correction.

    `audio_track` is a language or tracks' numbers. Without `sync`, times stay as they are.
    """

    folder: MediaFolder
    speech_of: Callable[[Programme], Speech]
    tell: Callable[[Notice], None]
    progress: Progress = lambda *_: nullcontext()
    audio_track: str | None = None
    sync: bool = True
    _found: dict[Programme, Footage] = field(default_factory=dict)
    _owners: dict[Path, Programme] = field(default_factory=dict)

    def say(self, text: str) -> None:
        self.tell(Notice("media", "", text, "note"))

    def footage(self, sources: Iterable[Programme]) -> dict[Programme, Footage]:
        """Raises an error that names the sources with no video, or one that cannot be fitted."""
        wanted = list(dict.fromkeys(sources))
        files = {s: self.folder.find(s, self.say) for s in wanted if s not in self._found}
        if missing := [source.name for source, file in files.items() if file is None]:
            raise NarrsparkError(
                f"{self.folder.path} holds no video named for {', '.join(missing)}"
            )
        for source, file in files.items():
            assert file
            if (owner := self._owners.setdefault(file, source)) != source:
                raise UsageError(
                    f"{file} could be {owner.name} or {source.name}; put each title's videos in a "
                    "folder of its name, or choose one with --series or --film"
                )
            self._found[source] = self._examined(source, file)
        return {source: self._found[source] for source in wanted}

    def path_of(self, series_id: str, episode_id: str) -> str | None:
        """An episode's video, unexamined."""
        file = self.folder.find(Programme(series_id, episode_id), lambda _: None)
        return str(file) if file else None

    def _examined(self, source: Programme, file: Path) -> Footage:
        speech = self.speech_of(source)
        try:
            video = probe(file)
        except NarrsparkError as error:
            return Footage(file, speech, problem=str(error))
        sound = self._sound(video, speech)
        can_check = self.sync and sound and speech.spans
        fit = self._fit(source, video, sound, speech) if can_check else Fit()
        return Footage(file, speech, video, sound, fit)

    def _sound(self, video: Video, speech: Speech) -> tuple[Track, ...]:
        if self.audio_track:
            return chosen_sound(video.sound, self.audio_track, str(video.file))
        language = text_language(speech.sample, video.sound)
        sound = main_sound(video.sound, language)
        if sound and (sound[0].is_aside or sound[0].language not in (language, None)):
            self.say(
                f"{video.file.name} has no main sound in the subtitles' language; using track "
                f"{video.sound.index(sound[0]) + 1} ({sound[0].label}). --audio-track chooses."
            )
        return sound

    def _fit(
        self, source: Programme, video: Video, sound: tuple[Track, ...], speech: Speech
    ) -> Fit:
        check = check_fit(np.array(speech.spans) / 1000, voice_chances(video, sound, self.progress))
        subtitles, fit = f"the subtitles of {source.name}", check.fit
        match check.finding:
            case Finding.UNRELATED:
                raise NarrsparkError(
                    f"{subtitles} do not fit the speech in {video.file} at any usual frame rate "
                    f"or offset up to {MAX_OFFSET_SECONDS} s; {_WAY_OUT}"
                )
            case Finding.REEDITED:
                raise NarrsparkError(
                    f"{subtitles} do not fit {video.file}: near {clock(check.stray_ms)} they need "
                    f"another offset than elsewhere, as in another edit; {_WAY_OUT}"
                )
            case Finding.UNCHECKED:
                self.say(f"{video.file.name}: too little speech was heard to check {subtitles}.")
            case Finding.CORRECTED:
                stretched = f" and stretched by {fit.rate - 1:+.1%}" if fit.rate != 1 else ""
                moved = f"moved by {fit.offset_ms / 1000:+.2f} s{stretched}"
                self.say(f"{video.file.name}: {subtitles} were {moved} to fit its sound.")
        return fit
