"""Small series for tests."""

import shutil
from importlib.resources import files
from pathlib import Path

from narrspark.records import Episode, Moment

SAMPLE_SERIES = Path(str(files("narrspark") / "sample" / "series" / "low_water"))


def copy_sample(parent, *kinds):
    """A copy of the sample series that a test may change, with all of its folders or `kinds`."""
    folder = parent / SAMPLE_SERIES.name
    for kind in kinds or ("transcripts", "subtitles", "synopses"):
        shutil.copytree(SAMPLE_SERIES / kind, folder / kind)
    return folder


def write_series(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def srt(*texts, step_ms=2000):
    """A cue for each text, 100 ms apart."""

    def clock(ms):
        return f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    return "".join(
        f"{i + 1}\n{clock(step_ms * i)} --> {clock(step_ms * (i + 1) - 100)}\n{text}\n\n"
        for i, text in enumerate(texts)
    )


def episode_of(position, *texts):
    """An episode of a sentence a line: description if in brackets, where "[Cut" starts a scene."""
    moments, scene = [], 0
    for line, text in enumerate(texts, start=1):
        scene += text.startswith("[Cut")
        kind = "description" if text.startswith("[") else "dialogue"
        moments.append(Moment(line, scene, kind, None, text.strip("[]")))
    return Episode(f"S01E{position + 1:02}", position, position > 0, tuple(moments))
