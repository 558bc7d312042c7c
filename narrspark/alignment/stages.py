"""An alignment in three stages: propose what to embed, score the pairs, decide on the links."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit, logit

from narrspark.alignment.constants import fitted
from narrspark.alignment.evidence import evidence
from narrspark.alignment.matrices import Matrix, linked_pairs
from narrspark.alignment.paper import best_match
from narrspark.alignment.paper import method as paper
from narrspark.alignment.paper.solvers import Solution
from narrspark.alignment.passages import script_sentences
from narrspark.alignment.reranking import with_relevance
from narrspark.alignment.settings import AlignSettings
from narrspark.alignment.signals import Signals, signals
from narrspark.alignment.soft import link_traits, posterior
from narrspark.alignment.story import (
    Story,
    film_passages,
    passage_texts,
    read_story,
    texts_to_embed,
    with_vectors,
)
from narrspark.alignment.support import MIN_MATCH, match_score
from narrspark.encoders import pairs, sentences
from narrspark.encoders.devices import CPU, Device
from narrspark.encoders.sentences import Vectors
from narrspark.records import Alignment, Film, Link, Reading, TextToEmbed, Verdict

NO_SUMMARY = "there is no summary, so nothing is linked"
# Further digits would only show which processor did the sums.
_DIGITS = 4


@dataclass(frozen=True, slots=True)
class Proposal:
    """`texts` must be embedded for `score`. A film without sentences has no `story`."""

    film: Film
    story: Story | None
    texts: list[TextToEmbed]
    has_passages: bool = False


@dataclass(frozen=True, slots=True)
class Scores:
    """All that `decide` needs. `similarity` is (scenes, sentences), from a published method."""

    film: Film
    story: Story | None = None
    signals: tuple[Signals, Signals] = ({}, {})
    similarity: Matrix | None = None


def prepare(settings: AlignSettings) -> None:
    """Check the fitted file, and download and convert the models, ahead of the workers."""
    fitted(settings.model)
    if settings.encoder.model in settings.models():
        sentences.prepare(settings.encoder)
    if settings.method == "soft" and settings.reranker:
        sentences.prepare(settings.encoder.with_model(settings.reranker), task="rerank")
    if settings.method == "paper" and "bert" in settings.paper.factors:
        sentences.prepare(settings.encoder.with_model(settings.paper.bert_model), task="tokens")


def propose(film: Film, settings: AlignSettings) -> Proposal:
    """Read the film, and choose the texts that need a vector: the summary's come first."""
    if not film.scenes:
        raise ValueError("a film needs at least one scene")
    story = read_story(film) if film.sentences else None
    if not settings.needs_vectors:
        return Proposal(film, story, [])
    if story is None:
        return Proposal(film, story, passage_texts(film_passages(film)), has_passages=True)
    if settings.method == "soft":
        return Proposal(film, story, texts_to_embed(story), has_passages=True)
    summary = [TextToEmbed(None, sentence.text) for sentence in film.sentences]
    script = [TextToEmbed(scene, text) for scene, text in script_sentences(film.scenes)]
    return Proposal(film, story, summary + script, has_passages=True)


def remaining_texts(proposal: Proposal) -> list[TextToEmbed]:
    """The scenes' passages that `proposal.texts` leaves out, which search needs too."""
    return [] if proposal.has_passages else passage_texts(film_passages(proposal.film))


def score(
    proposal: Proposal, vectors: Vectors | None, settings: AlignSettings, device: Device = CPU
) -> Scores:
    """`vectors` has a row for each of `proposal.texts`, or is None when there are none."""
    film, story = proposal.film, proposal.story
    given, wanted = 0 if vectors is None else len(vectors), len(proposal.texts)
    if given != wanted:
        raise ValueError(f"got {given} vectors for {wanted} texts to embed")
    if story is None:
        return Scores(film)
    if settings.method == "paper":
        similarity = paper.similarity_matrix(film, story.names, vectors, settings, device)
        return Scores(film, story, signals(story), similarity)
    if settings.method == "best_match":
        return Scores(film, story, signals(story), best_match.similarity_matrix(film))
    if vectors is not None and wanted:
        story = with_vectors(story, vectors)
    found = signals(story)
    if settings.reranker:
        reranker = settings.encoder.with_model(settings.reranker)
        scorer = partial(pairs.relevance, settings=reranker, device=device)
        found = with_relevance(story, found, fitted(settings.model).order, scorer)
    return Scores(film, story, found)


def decide(
    scores: Scores,
    settings: AlignSettings,
    *,
    reading: Reading | None = None,
    verdicts: Sequence[Verdict] = (),
) -> Alignment:
    """The links. A language model's `reading` is weighed in, and a person's `verdicts` prevail."""
    film, story, constants = scores.film, scores.story, fitted(settings.model)
    if story is None:
        return Alignment(film.scenes, (), (), (), 0.0, "skipped", (*film.warnings, NO_SUMMARY))
    variant = settings.variant if settings.method == "soft" else "words"
    model = constants.soft[variant]
    values = posterior(story, scores.signals, model, constants.order)
    traits = link_traits(story, values)
    if scores.similarity is None:
        confidence = np.round(model.confidence(traits), _DIGITS)
        solution = Solution(linked_pairs(confidence >= settings.min_confidence), "exact")
    else:
        values, confidence = scores.similarity, constants.chosen[settings.method](traits)
        is_paper = settings.method == "paper"
        solution = paper.solve(values, settings.paper) if is_paper else best_match.solve(values)
    sources = dict.fromkeys(solution.links, str(settings.method))
    if reading is not None:
        odds = 0.4 * logit(confidence.clip(1e-4, 1 - 1e-4)) - 2
        for found, weight in ((reading.sure, 3.5), (reading.maybe - reading.sure, 1.0)):
            for pair in found:
                odds[pair] += weight
        confidence = np.round(expit(odds), _DIGITS)
        sources = dict.fromkeys(linked_pairs(confidence >= settings.min_confidence), "careful")
    for verdict in verdicts:
        pair = verdict.scene_index, verdict.sentence_index
        sources.pop(pair, None)
        if verdict.linked:
            sources[pair], confidence[pair] = "correction", 1

    chosen = sorted(sources, key=lambda pair: pair[::-1])
    links = [
        Link(
            *pair,
            _rounded(values[pair]),
            _rounded(confidence[pair]),
            quote.text,
            sources[pair],
            quote.start_ms,
            quote.end_ms,
        )
        for pair, quote in zip(chosen, evidence(story, chosen), strict=True)
    ]
    match = _rounded(match_score(story))
    return Alignment(
        scenes=film.scenes,
        sentences=film.sentences,
        entities=story.names.entities,
        links=tuple(links),
        match_score=match,
        solver_status=solution.status,
        warnings=(*film.warnings, *_warnings(match, solution)),
    )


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
