"""One film, from its texts and their vectors to its links."""

from narrspark.alignment import paper
from narrspark.alignment.lexical import bm25
from narrspark.alignment.passages import excerpts, script_sentences
from narrspark.alignment.settings import AlignSettings, PaperSettings
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.sentences import Vectors
from narrspark.records import Alignment, Film, Link, Passage
from narrspark.text.names import find_cast
from narrspark.text.tokens import stems


def passages_to_embed(film: Film, settings: AlignSettings) -> list[Passage]:
    """The summary's sentences, in order, then whatever else the method needs a vector for."""
    if not settings.needs_vectors:
        return []
    summary = [Passage(None, sentence.text) for sentence in film.sentences]
    if settings.method == "paper":
        return summary + script_sentences(film.scenes)
    return summary + [Passage(part.scene_index, part.text) for part in excerpts(film.scenes)]


def align(
    film: Film, vectors: Vectors | None, settings: AlignSettings, device: Device = CPU
) -> Alignment:
    """`vectors` has a row for each of `passages_to_embed`, or is None when there are none."""
    cast = find_cast(film)
    if settings.method != "paper":
        settings = AlignSettings(paper=PaperSettings(similarity="bm25"))
    scores = paper.similarity_matrix(film, cast, vectors, settings, device)
    solution = paper.solve(scores, settings.paper)
    parts = excerpts(film.scenes)
    support = bm25([stems(p.text) for p in parts], [stems(s.text) for s in film.sentences])
    links = []
    for i, j in solution.links:
        own = [row for row, part in enumerate(parts) if part.scene_index == i]
        evidence = parts[own[support[own, j].argmax()]].text
        links.append(Link(i, j, float(scores[i, j]), float(scores[i, j] / scores.max()), evidence))
    share = len({j for _, j in solution.links}) / len(film.sentences)
    return Alignment(
        film.scenes,
        film.sentences,
        cast.entities,
        tuple(links),
        share,
        solution.status,
        film.warnings,
    )
