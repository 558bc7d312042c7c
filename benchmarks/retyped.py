"""Labelled episodes as files of bare subtitles, which the data lacks. Each gives texts, labels."""

import json
import shutil
from collections import defaultdict

import pysubs2

from benchmarks.gold_films import SOURCES, labelled, synopses

WORD_MS, SCENE_PAUSE_MS, ACTION_PAUSE_MS = 350, 4000, 2000
CUE_LINES = 4


def _copy(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile)


def bare_buffy(data, scratch):
    """The labels are in AligNarr's form, and cover the episodes with transcripts too."""
    texts, labels = scratch / "subtitles", scratch / "synopsis labels"
    for folder in ("subtitles", "synopses"):
        _copy(data / "series/buffy" / folder, texts / folder)
    labels.mkdir()
    for story in synopses(data):
        scenes = defaultdict(list)
        for scene, sentence in sorted(story.gold.links):
            scenes[f"scene{scene}"].append(f"sent{sentence}")
        content = {"movie_id": f"{story.source}/{story.story_id}", "scene": scenes}
        content |= {"num_scenes": story.gold.scene_count}
        content |= {"num_summary_sentences": story.gold.sentence_count}
        (labels / f"{story.source} {story.story_id}.json").write_text(json.dumps(content))
    return texts, labels


def bare_friends(data, scratch):
    """Only what is said, at made-up times, so that the reader has to find the scenes."""
    texts, labels = scratch / "bare friends", scratch / "bare labels"
    _copy(data / SOURCES["friends"][0] / "summaries", texts / "summaries")
    labels.mkdir()
    for story in labelled(data, "friends"):
        cues, lines, now = pysubs2.SSAFile(), [], 0
        for scene in story.film.scenes:
            for element in scene.elements:
                if element.kind == "dialogue":
                    start, now = now, now + WORD_MS * (len(element.text.split()) + 1)
                    cues.append(pysubs2.SSAEvent(start, now - WORD_MS, element.text))
                    lines.append(element.start_line)
                else:
                    now += ACTION_PAUSE_MS
            now += SCENE_PAUSE_MS
        cues.save(texts / f"{story.story_id}.srt")
        name = f"{story.story_id}.json"
        rows = json.loads((data / SOURCES["friends"][1] / name).read_text())
        for row in rows:
            spans = ([i for i, line in enumerate(lines) if a <= line <= b] for a, b in row["sure"])
            row["sure"] = [[CUE_LINES * s[0] + 1, CUE_LINES * (s[-1] + 1)] for s in spans if s]
        (labels / name).write_text(json.dumps(rows))
    return texts, labels
