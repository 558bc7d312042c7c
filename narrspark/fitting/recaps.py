"""Fits the default method's model to broadcast recaps, and validates it on shows held out."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from pyarrow.fs import FileType

from narrspark.errors import InputError, UsageError
from narrspark.evaluation.recaps import MIN_STORY_QUOTES, choose_series, read_gold, story_recalls
from narrspark.fitting.recaps_labels import Show
from narrspark.fitting.recaps_weights import RecapExample, WordFitter, fit_passages
from narrspark.locations import list_folder, locate, write_file
from narrspark.recap.clips import Clip
from narrspark.recap.learned.choice import choose
from narrspark.recap.learned.cuts import Cutter, shipped_cutter
from narrspark.recap.learned.history import Passages
from narrspark.recap.learned.model import RecapModel, read_model
from narrspark.recap.learned.ranking import passage_chances, shortlist
from narrspark.recap.settings import RecapSettings
from narrspark.warehouse.episode_texts import stored_texts
from narrspark.warehouse.reader import Snapshot

SCORED_BUDGET = {"clips": 10, "words": 250}
# The present model counts for as much as this many labelled recaps.
PRESENT_RECAPS = 50
# A show that is fitted alone is held out in so many runs of episodes.
PARTS = 3


@dataclass
class Fold:
    """Some recaps' `passages`, by episode, and a `model` that never saw their labels."""

    show: Show
    passages: dict[str, Passages]
    examples: list[RecapExample]
    model: RecapModel

    def clips(self, cutter: Cutter, settings: RecapSettings) -> dict[str, list[Clip]]:
        clips = {}
        for episode_id, own in self.passages.items():
            known = own if settings.lookahead else replace(own, ahead={})
            chance = passage_chances(known, self.model, settings)
            clips[episode_id] = choose(shortlist(known, chance, cutter, settings), settings.budget)
        return clips


def is_recap_gold(path: str) -> bool:
    """Whether `path` is a .jsonl file of recaps' labels, or a folder that holds one."""
    return bool(_gold_files(path))


def fit_recaps(
    snapshot: Snapshot,
    gold_paths: Sequence[str],
    out: str,
    settings: RecapSettings,
    *,
    series_id: str | None = None,
    afresh: bool = False,
) -> list[str]:
    """Writes the model to `out`. Returns a table of recall under the present model and this one.

    The present model is that of `settings`, which also say how the scored recaps are made.
    """
    if settings.method != "learned" or settings.careful:
        raise UsageError("only the default method of recaps, learned, has a model to fit")
    present, shows = read_model(settings.model), list(_shows(snapshot, gold_paths, series_id))
    model, folds = fit_shows(shows, None if afresh else present)
    write_model(model, out)
    scored = settings if settings.has_budget else settings.model_copy(update=SCORED_BUDGET)
    rows, cutter = {}, shipped_cutter()
    for show in shows:
        own = (fold.clips(cutter, scored) for fold in folds if fold.show is show)
        after = {episode_id: clips for found in own for episode_id, clips in found.items()}
        before = Fold(show, show.passages(present.words, list(after)), [], present).clips(
            cutter, scored
        )
        rows[show.series_id] = (*recalls(show, before), *recalls(show, after))
    table = [*rows.items(), ("mean", tuple(np.mean(list(rows.values()), axis=0)))]
    held_out = "each show" if len(shows) > 1 else "each run of episodes"
    width = max(len(name) for name, _ in table)
    limits = ", ".join(f"{n:g} {unit}" for unit, n in asdict(scored.budget).items() if n)
    start = settings.model or "the shipped model"
    recall_before, _, recall_after, _ = table[-1][1]
    advice = f"Use it with: narrspark recap ... --set model={out}"
    if recall_after < recall_before:
        advice = f"It is worse on recaps that it has not seen, so keep to {start}."
    return [
        f"Recall at {limits}. Before: {start}. After: {held_out} held out.",
        f"{'':{width}}  story before, after  callbacks before, after",
        *(f"{n:{width}}  {a:12.3f} {c:6.3f}  {b:16.3f} {d:6.3f}" for n, (a, b, c, d) in table),
        f"Wrote {out}. {advice}",
    ]


def write_model(model: RecapModel, out: str) -> None:
    write_file(out, json.dumps(model.model_dump(), indent=0, ensure_ascii=False).encode() + b"\n")


def fit_shows(
    shows: Sequence[Show], present: RecapModel | None = None
) -> tuple[RecapModel, list[Fold]]:
    """The model of all the shows, and one without each fold. Each keeps a part of `present`.

    Passages are always ranked by words that were weighed without their fold, as a new show's are.
    """
    parts = [(show, [e for e in show.lines if e in show.gold]) for show in shows]
    if len(shows) == 1:
        show, labelled = parts[0]
        if len(labelled) < PARTS:
            raise UsageError(
                f"fitting needs two labelled series, or {PARTS} labelled recaps of one"
            )
        parts = [(show, part.tolist()) for part in np.array_split(labelled, PARTS)]
    lines = [(n, *line) for n, show in enumerate(shows) for line in show.labelled_lines()]
    if not lines:
        raise UsageError("the labels quote too few lines to learn from")
    show_of, episode_of, cues, quoted = zip(*lines, strict=True)
    fitter = WordFitter(cues, np.array(quoted), np.array(show_of))
    recaps = sum(len(episodes) for _, episodes in parts)
    start = present or _model({})
    share = recaps / (recaps + PRESENT_RECAPS) if present else 1.0
    folds = []
    for show, episodes in parts:
        seen = {quote.episode for episode in episodes for quote in show.gold[episode].quotes}
        held = np.array(show_of) == shows.index(show)
        if len(shows) == 1:
            held &= np.isin(episode_of, list(seen))
        words = _mixed(start.words, fitter.fit(~held), share)
        passages = show.passages(words, episodes)
        examples = [show.example(*entry) for entry in passages.items()]
        folds.append(Fold(show, passages, examples, _model(words)))
    if not all(any(example.quoted.any() for example in fold.examples) for fold in folds):
        raise UsageError("some labels quote no line of an earlier episode; are they this series'?")
    blind = list(next(iter(folds[0].passages.values())).blind)

    def fitted(words: Mapping[str, float], learned_from: Iterable[Fold]) -> RecapModel:
        examples = [e for fold in learned_from for e in fold.examples if e.quoted.any()]
        return _model(
            words,
            ahead=_mixed(start.ahead, fit_passages(examples, list(examples[0].features)), share),
            blind=_mixed(start.blind, fit_passages(examples, blind), share),
        )

    for fold in folds:
        fold.model = fitted(fold.model.words, (other for other in folds if other is not fold))
    words = _mixed(start.words, fitter.fit(np.ones(len(lines), dtype=bool)), share)
    return fitted(words, folds), folds


def _mixed(present: Mapping[str, Any], fitted: Mapping[str, Any], share: float) -> dict[str, Any]:
    """By name, the mean of two models' weights, in which the fitted one has `share`."""

    def mean(name: str) -> Any:
        old, new = np.array(present.get(name, 0)), np.array(fitted.get(name, 0))
        return ((1 - share) * old + share * new).round(4).tolist()

    return {name: mean(name) for name in sorted(present.keys() | fitted.keys())}


def recalls(show: Show, clips: Mapping[str, Sequence[Clip]]) -> tuple[float, float]:
    """Story recall and callback recall, with words counted in the stored text."""
    hits = [show.hits(episode_id, found) for episode_id, found in clips.items()]
    scores = story_recalls([found for found in hits if len(found) >= MIN_STORY_QUOTES] or hits)
    return scores["story_recall"], scores["callback_recall"]


def _model(words: Mapping[str, float], **weights: object) -> RecapModel:
    values = {"kind": "narrspark recaps 1", "words": words, "ahead": {}, "blind": {}}
    return RecapModel.model_validate(values | weights)


def _shows(snapshot: Snapshot, gold_paths: Iterable[str], only: str | None) -> Iterator[Show]:
    """Each file of labels is named after its series, unless the warehouse holds only one.

    With `only`, a lone file is that series', whatever its name; of several, its namesake is.
    """
    paths = [file for given in gold_paths for file in _gold_files(given)]
    if only and len(paths) > 1:
        paths = [path for path in paths if PurePosixPath(path).stem == only]
        if not paths:
            raise UsageError(f"--series is {only}, but --gold names no {only}.jsonl")
    files: dict[str, str] = {}
    for path in paths:
        series_id = choose_series(snapshot, path, only)
        if files.setdefault(series_id, path) != path:
            raise InputError(path, f"labels {series_id}, as {files[series_id]} does; give only one")
    for series_id, path in sorted(files.items()):
        show = Show(series_id, stored_texts(snapshot, series_id), read_gold(path))
        if not show.gold:
            raise InputError(path, f"none of its recaps quotes the stored episodes of {series_id}")
        yield show


def _gold_files(path: str) -> list[str]:
    if path.lower().endswith(".jsonl"):
        return [path]
    filesystem, own = locate(path)
    entries = list_folder(path) if filesystem.get_file_info(own).type == FileType.Directory else []
    names = (entry.base_name for entry in entries if entry.extension.lower() == "jsonl")
    return [f"{path.rstrip('/')}/{name}" for name in sorted(names) if not name.startswith(".")]
