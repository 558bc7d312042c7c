"""What the default recap costs: against encoding every sentence once, and as a series grows."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.gold_films import data_folder
from narrspark.encoders.sentences import encode
from narrspark.encoders.settings import EncoderSettings
from narrspark.formats.limits import Limits
from narrspark.recap.series import recap_series
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode

# Encoding all of the series would take minutes, so a part is timed and scaled by its words.
ENCODE_EVERY = 10
FP32 = EncoderSettings(precision="fp32")


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def encoding_seconds(sources):
    episodes = [[m.text for m in load_episode(source, Limits()).moments] for source in sources]
    words = [sum(len(text.split()) for text in texts) for texts in episodes]
    encode(["Load the model before the clock starts."], FP32)
    timed = seconds(lambda: [encode(texts, FP32) for texts in episodes[::ENCODE_EVERY]])
    return timed * sum(words) / sum(words[::ENCODE_EVERY])


def copy_episodes(sources, folder):
    """As one season, so that a selection has no gaps."""
    for number, source in enumerate(sources, start=1):
        for ref in source.files.values():
            path = Path(ref.path)
            (folder / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / path.parent.name / f"S01E{number:03}{path.suffix}")
    return folder


def command_seconds(folder, warehouse):
    command = [sys.executable, "-m", "narrspark", "recap", folder, "--out", warehouse]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def main():
    folder = data_folder() / "series" / "buffy"
    sources = list_series(str(folder)).episodes
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tenth = copy_episodes(sources[::10], scratch / "tenth")
        recap_series(tenth)  # so that no timing pays for imports
        small, large = (seconds(lambda f=f: recap_series(f)) for f in (tenth, folder))
        print(f"recap_series: {len(sources) // 10} episodes {small:.1f} s, ", end="")
        print(f"{len(sources)} episodes {large:.1f} s, ratio {large / small:.1f} (target 12)")
        small = command_seconds(tenth, scratch / "small")
        whole = command_seconds(folder, scratch / "large")
        print(f"narrspark recap: {small:.0f} s and {whole:.0f} s, ratio {whole / small:.1f}")
    encoding = encoding_seconds(sources)
    print(f"fp32 encoding, scaled from every {ENCODE_EVERY}th episode: {encoding:.0f} s")
    print(f"recap_series / encoding: {large / encoding:.2f} (target 1.5)")
    print(f"narrspark recap / encoding: {whole / encoding:.2f} (target 1.5)")


if __name__ == "__main__":
    main()
