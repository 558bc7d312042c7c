"""Scoring a warehouse against labels, and fitting a model to them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from narrspark.api.results import Evaluation, Fitted, Tell
from narrspark.errors import NarrsparkError, UsageError
from narrspark.locations import write_file
from narrspark.output.files import spare_inputs
from narrspark.records import Notice
from narrspark.settings import load_settings
from narrspark.warehouse.reader import Snapshot, open_warehouse

if TYPE_CHECKING:
    from narrspark.fitting.link_examples import Labelled


@dataclass(frozen=True)
class FitRequest:
    """The options of `narrspark fit`."""

    out: str
    gold: Sequence[str]
    preset: str
    config: str | None
    settings: Mapping[str, Any]
    collection: str | None
    series: str | None
    afresh: bool
    readings: str | None
    teach: str | None


def evaluate(
    location: str, gold: str, tell: Tell, collection: str | None, series: str | None
) -> Evaluation:
    if Path(gold).suffix.lower() != ".jsonl":
        return _score_links(open_warehouse(location), gold, collection or series, tell)
    if collection:
        raise UsageError("--collection needs link labels, but --gold is a .jsonl file")
    from narrspark.evaluation.recaps import evaluate_recaps

    return Evaluation(evaluate_recaps(open_warehouse(location), gold, series))


def fit(location: str, request: FitRequest, tell: Tell) -> Fitted:
    from narrspark.fitting.recaps import is_recap_gold

    spare_inputs(request.out, [*request.gold, request.readings, request.config])
    of_recaps = set(map(is_recap_gold, request.gold))
    if len(of_recaps) > 1:
        raise UsageError("--gold names labels of links and of recaps; fit one kind at a time")
    snapshot = open_warehouse(location)
    return _fit_recaps(snapshot, request) if any(of_recaps) else _fit_links(snapshot, request, tell)


def _score_links(snapshot: Snapshot, gold: str, within: str | None, tell: Tell) -> Evaluation:
    from narrspark.evaluation.link_scores import score_links
    from narrspark.evaluation.links import read_labels
    from narrspark.evaluation.stored_links import tally_warehouse

    tallies, warnings = tally_warehouse(snapshot, read_labels(gold), within=within)
    for warning in warnings:
        tell(Notice("labels", "", warning))

    def figures(story_ids: list[str]) -> dict[str, float]:
        stories = [tallies[story_id] for story_id in story_ids]
        return asdict(score_links(stories)) | {
            "links": sum(story.predicted for story in stories),
            "gold_links": sum(story.gold for story in stories),
        }

    return Evaluation(
        figures(list(tallies)), {story_id: figures([story_id]) for story_id in tallies}
    )


def _fit_recaps(snapshot: Snapshot, request: FitRequest) -> Fitted:
    from narrspark.fitting.recaps import fit_recaps
    from narrspark.recap.settings import PRESETS

    for option in ("collection", "readings", "teach"):
        if getattr(request, option):
            raise UsageError(f"--{option} needs labels of links, but --gold names those of recaps")
    settings = load_settings(PRESETS, request.preset, request.config, request.settings)
    report = fit_recaps(
        snapshot,
        request.gold,
        request.out,
        settings,
        series_id=request.series,
        afresh=request.afresh,
    )
    return Fitted(request.out, is_new=True, remarks=tuple(report))


def _fit_links(snapshot: Snapshot, request: FitRequest, tell: Tell) -> Fitted:
    from narrspark.alignment.constants import fitted
    from narrspark.alignment.settings import PRESETS
    from narrspark.alignment.stages import prepare
    from narrspark.fitting import links

    out, afresh = request.out, request.afresh
    changes = {**request.settings, "careful": bool(request.readings)}
    settings = load_settings(PRESETS, request.preset, request.config, changes)
    start, labelled = fitted(settings.model), _labelled(snapshot, request, tell)
    prepare(settings)
    taught = settings
    if request.teach:
        from narrspark.fitting.link_teaching import split_labels, teach_encoder

        teaching, labelled = split_labels(labelled)
        taught = teach_encoder(snapshot, teaching, labelled, settings, Path(request.teach))
    stories = links.score_stories(labelled, settings)
    before = links.Trial(stories, settings, [start] * len(stories))
    if request.teach:
        stories = links.score_stories(labelled, taught)
    constants = links.fit(stories, taught, start, afresh=afresh)
    held_out = links.held_out_fits(stories, taught, start, afresh=afresh)
    after = links.Trial(stories, taught, held_out) if held_out else None
    figures = {
        f"{source}, {when}": scores
        for when, trial in (("before", before), ("after", after))
        if trial
        for source, scores in trial.figures().items()
    }
    if after is None:
        finding = (
            "One film or season cannot be held out, so nothing shows whether the fit is better."
        )
    elif afresh or after.link_f1() >= before.link_f1():
        finding = "After the fit, each story is scored by a model that never saw its labels."
    else:
        finding = "The fit is worse on stories that it has not seen, so the model stays as it was."
        constants = start
    try:
        write_file(out, constants.to_json())
    except OSError as error:
        raise NarrsparkError(f"{out}: cannot be written: {error}") from error
    if constants is start:
        advice = f"{out} is a copy of that model."
        if request.teach:
            advice += f" It does not use the encoder in {request.teach}, which you may delete."
    else:
        advice = f"To use it, align with the same settings and --set model={out}"
    return Fitted(out, constants is not start, (finding, advice), figures)


def _labelled(snapshot: Snapshot, request: FitRequest, tell: Tell) -> list["Labelled"]:
    from narrspark.fitting.link_labels import labelled_stories, with_readings

    within = request.collection or request.series
    stories, warnings = labelled_stories(snapshot, request.gold, within=within)
    for warning in warnings:
        tell(Notice("labels", "", warning))
    if request.afresh:
        stories = [story for story in stories if story.gold and story.gold.links]
    if not stories:
        hint = "" if request.afresh else ", or `narrspark import` corrections first"
        raise UsageError(f"{snapshot.location} has no labelled story to fit on; give --gold{hint}")
    return with_readings(stories, request.readings) if request.readings else stories
