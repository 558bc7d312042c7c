"""Films and series as warehouse rows, for the report, search and exports."""

from collections import defaultdict
from dataclasses import asdict

from narrspark.alignment.film import align, passages_to_embed
from narrspark.encoders.sentences import encode
from narrspark.formats.limits import Limits
from narrspark.records import Alignment, Element, Link, Pick, Scene, Sentence
from narrspark.sources.films import find_films, load_film
from narrspark.warehouse.rows import film_rows
from narrspark.warehouse.tables import film_owner


def merged(*parts):
    tables = defaultdict(list)
    for part in parts:
        for name, rows in part.items():
            tables[name] += rows
    return dict(tables)


def film(movie_id, scenes, sentences, links=(), *, entities=(), warnings=(), title=None):
    """A scene is its heading and lines, and a link is (scene, sentence, confidence, evidence)."""
    alignment = Alignment(
        scenes=tuple(_scene(text, 10 * index + 1) for index, text in enumerate(scenes)),
        sentences=tuple(Sentence(line, text) for line, text in enumerate(sentences, 1)),
        entities=tuple(entities),
        links=tuple(Link(i, j, 1.5, confidence, quote) for i, j, confidence, quote in links),
        match_score=0.9,
        solver_status="optimal",
        warnings=tuple(warnings),
    )
    return film_rows(movie_id, alignment, title=title)


def _scene(text, start):
    heading, *lines = text.split("\n")
    elements = [Element("heading", None, heading, start, start)]
    for number, line in enumerate(lines, start + 1):
        speaker, _, speech = line.rpartition(": ")
        kind = "dialogue" if speaker else "action"
        elements.append(Element(kind, speaker or None, speech, number, number))
    return Scene(heading, start, start + len(lines), tuple(elements))


def lighthouse(movie_id="Lighthouse", **options):
    scenes = [
        "EXT. ROCK - DAY\nA boat lands. Ada climbs the steps.",
        "INT. KITCHEN - NIGHT\nThe kettle boils.\nBEN: The lamp has failed.",
        "INT. LANTERN - NIGHT\nADA: Hold the mirror.\nShe lights a candle. A ship turns away.",
    ]
    sentences = ["Ada arrives.", "When the lamp fails, she saves a ship.", "Years pass."]
    links = [
        (0, 0, 0.9, "A boat lands."),
        (1, 1, 0.4, "BEN: The lamp has failed."),
        (2, 1, 0.8, "A ship turns away."),
    ]
    return film(movie_id, scenes, sentences, links, **options)


def series(series_id="Orchard", *, timed=True, text="The well is dry."):
    """Episodes 1, 2 and 10. The last one's picks were chosen out of story order."""

    def times(start, end):
        return (start, end) if timed else (None, None)

    recaps = {
        "E1": [],
        "E2": [Pick(0, "E1", 7, "dialogue", "Mo", text, *times(61_000, 63_500), 1.0, "Mo digs.")],
        "E10": [
            Pick(0, "E2", 30, "description", None, "Rain falls.", *times(5_000, 6_000), 0.9, None),
            Pick(1, "E2", 4, "dialogue", "Li", "Who sold it?", None, None, 0.5, "Li confesses."),
            Pick(2, "E1", 90, "dialogue", "Mo", "Never.", *times(3_725_000, 3_727_000), 0.2, None),
        ],
    }
    return {
        "episodes": [
            {"series_id": series_id, "episode_id": name, "position": position, "warnings": []}
            for position, name in enumerate(recaps)
        ],
        "recaps": [
            {"series_id": series_id, "episode_id": name, **asdict(pick)}
            for name, picks in recaps.items()
            for pick in picks
        ],
    }


def embedding_rows(movie_id, encoder, scene_indexes, vectors):
    row = {
        "owner": film_owner(movie_id),
        "encoder": encoder.model_dump_json(),
        "scene_indexes": scene_indexes,
        "vectors": vectors.astype("<f4").tobytes(),
    }
    return {"embeddings": [row]}


def aligned(folder, settings):
    """Yield the rows that the align job would write for each film in `folder`."""
    sources, _ = find_films([str(folder)], limits=Limits())
    for source in sources:
        loaded = load_film(source, settings.limits)
        passages = passages_to_embed(loaded, settings)
        vectors = encode([p.text for p in passages], settings.encoder) if passages else None
        rows = film_rows(source.movie_id, align(loaded, vectors, settings), title=source.title)
        if passages:
            indexes = [passage.scene_index for passage in passages]
            rows |= embedding_rows(source.movie_id, settings.encoder, indexes, vectors)
        yield rows
