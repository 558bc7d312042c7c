"""The pairs to review, as data for assets/verdicts.js.

A page that opens from disk cannot fetch a file, so data comes as scripts. The browser keeps a
verdict under keys made from the warehouse's location, the story's ids, and the texts of the scene
and the sentence. So it follows a scene that moves, and lapses when either text changes.
"""

import hashlib
import json
from base64 import urlsafe_b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from narrspark.evaluation.links import Pair
from narrspark.output.cells import inert
from narrspark.report.story_page import StoryPage
from narrspark.warehouse.rows import Row

_KEY_LENGTH = 8  # 48 bits


def key(*values: object) -> str:
    digest = hashlib.sha256(json.dumps(values).encode()).digest()
    return urlsafe_b64encode(digest).decode()[:_KEY_LENGTH]


def as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def catalog_script(location: str, entries: Sequence[str]) -> str:
    return f'const CATALOG = {{warehouse: "{key(location)}", stories: [{",".join(entries)}]}};\n'


def catalog_entry(page: StoryPage, excerpts: str) -> str:
    """`excerpts` is the path of the script that holds the story's texts for the queue."""
    story = page.story
    return as_json(
        {
            "key": key(story.ids),
            "ids": {column: inert(value) for column, value in story.ids.items()},
            "title": page.title,
            "href": page.href,
            "excerpts": excerpts,
            "hasGold": page.gold is not None,
            "sceneKeys": " ".join(_text_keys(story.scenes)),
            "sentenceKeys": " ".join(_text_keys(story.sentences)),
            "pairs": [_pair(page, pair) for pair in known_pairs(page)],
        }
    )


def known_pairs(page: StoryPage) -> list[Pair]:
    """The story's pairs that are links, gold or imported verdicts."""
    return sorted(filter(page.holds, {*page.links, *page.imported, *page.gold_pairs}))


def _pair(page: StoryPage, pair: Pair) -> list[Any]:
    """Scene, sentence, confidence (null if it is no link), gold, imported verdict, time."""
    link = page.links.get(pair)
    return [
        *pair,
        link and (link["confidence"] or 0),
        int(pair in page.gold_pairs),
        page.imported.get(pair),
        page.time(link["start_ms"] if link else None),
    ]


def _text_keys(rows: Sequence[Row]) -> Iterator[str]:
    """Equal texts are told apart by their order, which holds only while they stay as many."""
    copies, seen = Counter(row["text"] for row in rows), Counter[str]()
    for row in rows:
        seen[text := row["text"]] += 1
        yield key(text, seen[text], copies[text])
