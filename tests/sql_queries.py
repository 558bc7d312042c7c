"""A small warehouse of awkward values, and the queries on which the two engines are compared."""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from tests.stories import lighthouse, merged, series

HOSTILE = '=SUM(A1) [bold]"x"[/bold] ${env:HOME} \x1b[2J'
TEXTS = [
    HOSTILE,
    "",
    None,
    "  Éa b\t ",
    "it's 100%_\\",
    "a😀b, c,,d",
    "line\r\nend\n",
    "a\x0bb",
    "Z",
]
SCORES = [1.005, -2.5, None, 0.285, 0.0, 1e-7, 123456.785, 2.5, 0.8]
CASTS = [["ANN", "BO"], ["BO"], None, [], ["b", None, "A"], ["BO", "BO"], ["É"], ["ANN"], [None]]
NUMBERS = [7, -7, None, 0, 3, 1, 2, -1, 3]


def _rows():
    def when(*parts):
        return datetime(*parts, tzinfo=UTC)

    ids = [{"movie_id": "mn"[i % 2], "scene_index": i} for i in range(len(TEXTS))]
    odd = {
        "movies": [{"movie_id": "m", "warnings": ["w"]}, {"movie_id": "n", "match_score": 0.2}],
        "scenes": [
            {**key, "text": text, "characters": cast, "start_line": n, "start_ms": n and n * 10**9}
            for key, text, cast, n in zip(ids, TEXTS, CASTS, NUMBERS, strict=True)
        ],
        "alignments": [
            {**key, "sentence_index": key["scene_index"] // 4, "score": score, "confidence": score}
            for key, score in list(zip(ids, SCORES, strict=True))
        ],
        "summary_sentences": [
            {"movie_id": "m", "sentence_index": 0, "line": 1, "text": HOSTILE},
            {"movie_id": "m", "sentence_index": 7, "line": 2, "text": "Unlinked."},
        ],
        "runs": [
            {"run_id": "a", "started_at": when(2024, 3, 31, 23, 59, 59, 900_000)}
            | {"finished_at": when(2024, 4, 2, 1, 30, 1)},
            {
                "run_id": "b",
                "started_at": when(2025, 1, 1),
                "finished_at": when(2024, 12, 31, 23, 58, 30, 5),
            },
            {"run_id": "c"},
        ],
        "embeddings": [{"owner": "film:m", "scene_indexes": [2, None], "vectors": b"\0\xff"}],
    }
    episode = {"series_id": "Orchard", "episode_id": "E1", "scene_index": 0, "sentence_index": 0}
    told = {
        "episode_scenes": [{**episode, "text": "Mo digs."}],
        "episode_sentences": [{**episode, "text": "A well is dug."}],
        "episode_alignments": [
            {**episode, "confidence": 0.9, "start_ms": 61_000, "end_ms": 63_500}
        ],
    }
    films = lighthouse("The Last Ferry")
    for scene in films["scenes"]:
        scene["time_of_day"] = scene["heading"].split()[-1]
    return merged(odd, told, films, series())


ROWS = _rows()


def documented():
    """The queries in the README and the manual."""
    root = Path(__file__).parents[1]
    pages = "\n".join(p.read_text("utf-8") for p in [root / "README.md", *root.glob("docs/*.md")])
    found = re.findall(r'```sql\n(.*?)```|narrspark sql \S+ "(.*?)"', pages, re.DOTALL)
    return sorted({(block or quoted).strip() for block, quoted in found})


def answer(output):
    """JSON lines as rows of (column, type, value). Sums of doubles vary in their last digits."""
    return [
        [(k, type(v), float(f"{v:.14g}") if isinstance(v, float) else v) for k, v in row.items()]
        for row in map(json.loads, output.split("\n")[:-1])
    ]


def _queries(name):
    text = (Path(__file__).parent / "fixtures/sql" / name).read_text("utf-8")
    return [query.strip() for query in text.partition("\n")[2].split(";\n")[:-1]]


EQUIVALENT, SPARK_ONLY = _queries("equivalent.sql"), _queries("spark_only.sql")
