"""The pairs to review, as data for assets/pairs.js.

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
from narrspark.pipeline.aligning.corrections import decided_at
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


def catalog_entry(page: StoryPage, *, excerpts: str, texts: str) -> str:
    """`excerpts` and `texts` are the paths of the scripts for the queue and for the download."""
    story = page.story
    return as_json(
        {
            "key": key(story.ids),
            "ids": {column: inert(value) for column, value in story.ids.items()},
            "title": page.title,
            "href": page.href,
            "excerpts": excerpts,
            "texts": texts,
            "hasGold": page.gold is not None,
            "sceneKeys": " ".join(_text_keys(story.scenes)),
            "sentenceKeys": " ".join(_text_keys(story.sentences)),
            "pairs": [_pair(page, pair) for pair in known_pairs(page)],
        }
    )


def quoted_texts(page: StoryPage) -> dict[str, list[str]]:
    """The cells by which the download names what was judged."""
    story = page.story
    return {
        "scenes": [inert(row["text"]) for row in story.scenes] if story.sentences else [],
        "sentences": [inert(row["text"]) for row in story.sentences],
    }


def known_pairs(page: StoryPage) -> list[Pair]:
    """The story's pairs that are links, gold, imported decisions or suggestions."""
    pairs = {*page.links, *page.imported, *page.gold_pairs, *page.suggestions}
    return sorted(filter(page.holds, pairs))


def _pair(page: StoryPage, pair: Pair) -> dict[str, Any]:
    """The fields of `Pair` in pairs.js that differ from their defaults."""
    fields: dict[str, Any] = dict(zip(("scene", "sentence"), pair, strict=True))
    if link := page.links.get(pair):
        fields["confidence"] = link["confidence"] or 0
        if link["start_ms"] is not None:
            fields["time"] = page.time(link["start_ms"])
    if pair in page.gold_pairs:
        fields["gold"] = True
    if decision := page.imported.get(pair):
        fields["decidedAt"] = round(1000 * decided_at(decision).timestamp())
        if decision["verdict"] != "withdrawn":
            fields["imported"] = decision["verdict"]
    if suggestion := page.suggestions.get(pair):
        fields["suggested"] = suggestion.rank
    return fields


def _text_keys(rows: Sequence[Row]) -> Iterator[str]:
    """Equal texts are told apart by their order, which holds only while they stay as many."""
    copies, seen = Counter(row["text"] for row in rows), Counter[str]()
    for row in rows:
        seen[text := row["text"]] += 1
        yield key(text, seen[text], copies[text])
