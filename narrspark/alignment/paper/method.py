"""AligNarr (Mirza, Abouhamra and Weikum 2021): names, similarities, pruning and a solver."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from narrspark.alignment.matrices import Matrix
from narrspark.alignment.paper import similarity
from narrspark.alignment.paper.pruning import prune
from narrspark.alignment.paper.solvers import Solution, solve_chain, solve_greedily, solve_ilp
from narrspark.alignment.passages import script_sentences
from narrspark.alignment.settings import AlignSettings, PaperSettings
from narrspark.encoders.contextual import token_vectors
from narrspark.encoders.devices import Device
from narrspark.encoders.sentences import Vectors
from narrspark.encoders.words import word_vectors
from narrspark.records import Film, Scene
from narrspark.text.bm25 import vocabulary
from narrspark.text.names import ENTITY_ID, Names
from narrspark.text.pronouns import Resolver, film_genders
from narrspark.text.tokens import content_words, stems


@dataclass(frozen=True, slots=True)
class Texts:
    """A film's units after pre-processing (section 2.1)."""

    scenes: list[str]
    sentences: list[str]


def preprocess(film: Film, names: Names, settings: PaperSettings) -> Texts:
    scenes = [scene.text for scene in film.scenes]
    sentences = [sentence.text for sentence in film.sentences]
    if not settings.link_names:
        return Texts(scenes, sentences)
    sentences = [names.mark(text) for text in sentences]
    if settings.pronouns == "none":
        return Texts([names.mark(text) for text in scenes], sentences)
    genders = film_genders(film, names)
    if settings.pronouns == "both":
        scenes = [_resolved_scene(scene, names, Resolver(genders)) for scene in film.scenes]
    else:
        scenes = [names.mark(text) for text in scenes]
    return Texts(scenes, list(map(Resolver(genders).resolve, sentences)))


def similarity_matrix(
    film: Film, names: Names, vectors: Vectors | None, settings: AlignSettings, device: Device
) -> Matrix:
    """The element-wise product of the chosen similarities.

    `vectors` holds the summary's sentences and then `script_sentences`, if "sts" is chosen.
    """
    texts, factors = preprocess(film, names, settings.paper), settings.paper.factors
    count = len(film.sentences)
    product = np.ones((len(film.scenes), count))
    if "bm25" in factors:
        # A term counts once, or every resolved pronoun would add to its entity's weight.
        queries = [list(dict.fromkeys(stems(text))) for text in texts.sentences]
        product *= similarity.document_relevance([stems(text) for text in texts.scenes], queries)
    if "sts" in factors and vectors is not None:
        owners = [scene for scene, _ in script_sentences(film.scenes)]
        product *= similarity.sentence_similarity(
            vectors[count:], owners, vectors[:count], scenes=len(film.scenes)
        )
    entities = similarity.entity_overlap(texts.scenes, texts.sentences)
    if "w2v" in factors:
        product *= entities + _word_overlap(texts, settings, device)
    if "bert" in factors:
        product *= entities + _contextual_overlap(film, settings, device)
    return product


def solve(scores: Matrix, settings: PaperSettings) -> Solution:
    """Links for a similarity matrix (section 2.3)."""
    candidates = prune(
        scores, tau=settings.band, percentile=settings.percentile, deviations=settings.deviations
    )
    if settings.solver == "highs":
        return solve_ilp(candidates, span=settings.span, time_limit=settings.time_limit)
    solver = solve_chain if settings.solver == "dp" else solve_greedily
    return solver(candidates, span=settings.span)


def _contextual_overlap(film: Film, settings: AlignSettings, device: Device) -> Matrix:
    model = settings.encoder.with_model(settings.paper.bert_model)
    summary = dict(token_vectors([sentence.text for sentence in film.sentences], model, device))
    holders = defaultdict(list)
    for scene, text in script_sentences(film.scenes):
        holders[text].append(scene)
    texts = list(holders)
    return similarity.contextual_overlap(
        ((holders[texts[i]], tokens) for i, tokens in token_vectors(texts, model, device)),
        [summary[index] for index in range(len(summary))],
        scenes=len(film.scenes),
    )


def _resolved_scene(scene: Scene, names: Names, resolver: Resolver) -> str:
    lines = []
    for element in scene.elements:
        cue = names.mark(element.speaker or "")
        speaker = cue if ENTITY_ID.fullmatch(cue) else None
        lines.append(f"{cue} {resolver.resolve(names.mark(element.text), speaker=speaker)}")
    return "\n".join(lines)


def _word_overlap(texts: Texts, settings: AlignSettings, device: Device) -> Matrix:
    scenes = [content_words(ENTITY_ID.sub("", text)) for text in texts.scenes]
    sentences = [content_words(ENTITY_ID.sub("", text)) for text in texts.sentences]
    words = list(vocabulary([*sentences, *scenes]))
    vectors = word_vectors(words, settings.paper.word_vectors, settings.encoder, device)
    return similarity.word_overlap(scenes, sentences, words, vectors)
