"""Label files for links: AligNarr's JSON, which names scenes, and line spans, which name lines."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from narrspark.errors import InputError
from narrspark.text.tokens import words

Pair = tuple[int, int]  # (scene_index, sentence_index)
LineSpan = tuple[int, int]  # (first line, last line)

# A sentence takes the label whose words it shares most, if it shares this much of the shorter one.
_SAME_SENTENCE = 0.6


@dataclass(frozen=True, slots=True)
class Gold:
    """`links` are right. Line-span labels also give the links that find each span."""

    links: frozenset[Pair]
    scene_count: int
    sentence_count: int
    spans: tuple[frozenset[Pair], ...] | None = None


@dataclass(frozen=True, slots=True)
class SpanLabel:
    """A sentence, and the lines of the script that surely show it."""

    sentence: str
    sure: tuple[LineSpan, ...]


Labels = Gold | tuple[SpanLabel, ...]


def read_labels(path: str | PathLike[str]) -> dict[str, Labels]:
    """The labels in one file or a folder of them, by their `movie_id` or else the file's stem."""
    path = Path(path)
    files = [path]
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.suffix.lower() == ".json")
    files = [file for file in files if not file.name.startswith("._")]
    if not files:
        raise InputError(str(path), "holds no .json label files")
    found: dict[str, Labels] = {}
    for file in files:
        name, labels = _read_file(file)
        if name in found:
            raise InputError(str(file), f"another file here already labels {name!r}")
        found[name] = labels
    return found


def as_gold(labels: Labels, scenes: Sequence[LineSpan], sentences: Sequence[str]) -> Gold:
    """Labels as links between these scenes and sentences, however those were cut.

    A link is right if half of its scene's lines lie in the spans of its sentence.
    """
    if isinstance(labels, Gold):
        return labels
    spans: dict[tuple[int, LineSpan], set[Pair]] = {
        (row, span): set() for row, label in enumerate(labels) for span in label.sure
    }
    for sentence, row in enumerate(nearest_labels(labels, sentences)):
        if row is None:
            continue
        for scene, (start, end) in enumerate(scenes):
            shared = {(a, b): max(0, min(end, b) - max(start, a) + 1) for a, b in labels[row].sure}
            if 2 * sum(shared.values()) > end - start:
                for span in filter(shared.get, shared):
                    spans[row, span].add((scene, sentence))
    found = tuple(map(frozenset, spans.values()))
    return Gold(frozenset().union(*found), len(scenes), len(sentences), found)


def nearest_labels(labels: Sequence[SpanLabel], sentences: Sequence[str]) -> list[int | None]:
    """For each sentence, the index of its label, or None if none is like it."""
    bags = [set(words(label.sentence)) for label in labels]

    def nearest(bag: set[str]) -> int | None:
        row = max(range(len(bags)), key=lambda i: len(bag & bags[i]) / (len(bag | bags[i]) or 1))
        shorter = min(len(bag), len(bags[row]))
        return row if len(bag & bags[row]) >= _SAME_SENTENCE * max(shorter, 1) else None

    return [nearest(set(words(text))) for text in sentences]


def _read_file(path: Path) -> tuple[str, Labels]:
    form = "AligNarr"
    try:
        content = json.loads(path.read_bytes())
        if content and isinstance(content, list):
            form = "line-span"
            return unicodedata.normalize("NFC", path.stem), tuple(map(_span_label, content))
        gold = _alignarr(content)
    except OSError as error:
        raise InputError(str(path), error.strerror or "cannot be read") from error
    except KeyError as error:
        raise InputError(str(path), f"not {form} labels: the key {error} is missing") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(str(path), f"not {form} labels: {error}") from error
    return unicodedata.normalize("NFC", str(content.get("movie_id") or path.stem)), gold


def _span_label(row: Any) -> SpanLabel:
    spans = tuple((int(first), int(last)) for first, last in row["sure"])
    for first, last in spans:
        if not 1 <= first <= last:
            raise ValueError(f"[{first}, {last}] is no span: lines start at 1, and run forward")
    return SpanLabel(row["sentence"].strip(), spans)


def _alignarr(content: Any) -> Gold:
    links = frozenset(
        (_index(scene, "scene"), _index(sentence, "sent"))
        for scene, sentences in content["scene"].items()
        for sentence in sentences
    )
    return Gold(links, int(content["num_scenes"]), int(content["num_summary_sentences"]))


def _index(label: str, prefix: str) -> int:
    match = re.fullmatch(rf"{prefix}([0-9]+)", label)
    if match is None:
        raise ValueError(f"expected a name like '{prefix}0', not {label!r}")
    return int(match[1])
