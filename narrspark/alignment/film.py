"""One film, from its texts and their vectors to its links."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from narrspark.alignment import best_match, paper
from narrspark.alignment.constants import fitted
from narrspark.alignment.evidence import evidence
from narrspark.alignment.matrices import Matrix, linked_pairs
from narrspark.alignment.passages import script_sentences
from narrspark.alignment.reranking import with_relevance
from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.signals import signals
from narrspark.alignment.soft import link_traits, posterior
from narrspark.alignment.solvers import Solution
from narrspark.alignment.story import Story, read_story, texts_to_embed
from narrspark.alignment.support import MIN_MATCH, match_score
from narrspark.encoders import pairs, sentences
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.sentences import Vectors
from narrspark.records import Alignment, Film, Link, TextToEmbed

# Further digits would only show which processor did the sums.
_DIGITS = 4


@dataclass(frozen=True, slots=True)
class _Decision:
    """A method's links, with the (scenes, sentences) matrices that describe them."""

    solution: Solution
    scores: Matrix
    confidence: Matrix


def prepare(settings: AlignSettings) -> None:
    """Download and convert the models that these settings use, ahead of the workers."""
    if settings.encoder.model in settings.models():
        sentences.prepare(settings.encoder)
    if settings.method == "soft" and settings.reranker:
        sentences.prepare(settings.encoder.with_model(settings.reranker), task="rerank")
    if settings.method == "paper" and "bert" in settings.paper.factors:
        sentences.prepare(settings.encoder.with_model(settings.paper.bert_model), task="tokens")


def passages_to_embed(film: Film, settings: AlignSettings) -> list[TextToEmbed]:
    """The summary's sentences, in order, then whatever else the method needs a vector for."""
    if not settings.needs_vectors:
        return []
    if settings.method == "soft":
        return texts_to_embed(film)
    summary = [TextToEmbed(None, sentence.text) for sentence in film.sentences]
    return summary + [TextToEmbed(scene, text) for scene, text in script_sentences(film.scenes)]


def align(
    film: Film, vectors: Vectors | None, settings: AlignSettings, device: Device = CPU
) -> Alignment:
    """`vectors` has a row for each of `passages_to_embed`, or is None when there are none."""
    if not film.scenes or not film.sentences:
        raise ValueError("a film needs at least one scene and one sentence")
    given, wanted = 0 if vectors is None else len(vectors), len(passages_to_embed(film, settings))
    if given != wanted:
        raise ValueError(f"got {given} vectors for {wanted} passages to embed")
    if settings.method == "soft":
        story = read_story(film, vectors if wanted else None)
        decision = _soft_decision(story, settings, device)
    else:
        story = read_story(film)
        decision = _hard_decision(film, story, vectors, settings, device)

    chosen = decision.solution.links
    links = [
        Link(*pair, _rounded(decision.scores[pair]), _rounded(decision.confidence[pair]), quote)
        for pair, quote in zip(chosen, evidence(story, chosen), strict=True)
    ]
    match = _rounded(match_score(story))
    return Alignment(
        scenes=film.scenes,
        sentences=film.sentences,
        entities=story.cast.entities,
        links=tuple(links),
        match_score=match,
        solver_status=decision.solution.status,
        warnings=(*film.warnings, *_warnings(match, decision.solution)),
    )


def _soft_decision(story: Story, settings: AlignSettings, device: Device) -> _Decision:
    model = fitted().soft[settings.variant]
    found = signals(story)
    if settings.reranker:
        reranker = settings.encoder.with_model(settings.reranker)
        scorer = partial(pairs.relevance, settings=reranker, device=device)
        found = with_relevance(story, found, fitted().order, scorer)
    chances = posterior(story, found, model, fitted().order)
    confidence = np.round(model.confidence(link_traits(story, chances)), _DIGITS)
    solution = Solution(linked_pairs(confidence >= settings.min_confidence), "exact")
    return _Decision(solution, chances, confidence)


def _hard_decision(
    film: Film, story: Story, vectors: Vectors | None, settings: AlignSettings, device: Device
) -> _Decision:
    """These methods give no chances, so the soft method, on words alone, rates their links."""
    if settings.method == "paper":
        scores = paper.similarity_matrix(film, story.cast, vectors, settings, device)
        solution = paper.solve(scores, settings.paper)
    else:
        scores = best_match.similarity_matrix(film)
        solution = best_match.solve(scores)
    chances = posterior(story, signals(story), fitted().soft["words"], fitted().order)
    confidence = fitted().chosen[settings.method](link_traits(story, chances))
    return _Decision(solution, scores, confidence)


def _warnings(match: float, solution: Solution) -> list[str]:
    warnings = []
    if match < MIN_MATCH:
        warnings.append(
            f"the script and the summary may not belong together (match score {match:.2f}, "
            f"below {MIN_MATCH}); check the pairing, or whether the script is an early draft"
        )
    if solution.status == "time_limit":
        warnings.append("HiGHS stopped at paper.time_limit, so better links may exist")
    return warnings


def _rounded(value: float) -> float:
    return round(float(value), _DIGITS)
