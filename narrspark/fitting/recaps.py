"""Fits the default method's model to broadcast recaps, and validates it on shows held out."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from pyarrow.fs import FileType

from narrspark.errors import InputError, UsageError
from narrspark.evaluation.recaps import MIN_STORY_QUOTES, choose_series, read_gold, story_recalls
from narrspark.fitting.recaps_labels import Show
from narrspark.fitting.recaps_weights import Example, WordFitter, fit_passages
from narrspark.locations import list_folder, locate, write_file
from narrspark.recap.clips import Clip
from narrspark.recap.learned.appeal import Appeal, shipped_appeal
from narrspark.recap.learned.choice import choose
from narrspark.recap.learned.history import Passages
from narrspark.recap.learned.model import RecapModel, read_model
from narrspark.recap.learned.ranking import shortlist
from narrspark.recap.settings import RecapSettings
from narrspark.warehouse.episode_texts import stored_texts
from narrspark.warehouse.reader import Snapshot

SCORED = RecapSettings(clips=10, words=250)
# A show that is fitted alone is held out in so many runs of episodes.
PARTS = 3
_WORSE = "It is worse on recaps that it has not seen, so keep to the shipped model."


@dataclass
class Fold:
    """The recaps of `episodes`, ranked with `words` and `model`, which never saw their labels."""

    show: Show
    episodes: list[str]
    passages: dict[str, Passages]
    examples: list[Example]
    model: RecapModel

    def clips(self, appeal: Appeal) -> dict[str, list[Clip]]:
        return _clips(self.passages, self.model, appeal)


def is_recap_gold(path: str) -> bool:
    """Whether `path` is a .jsonl file of recaps' labels, or a folder that holds one."""
    return bool(_gold_files(path))


def fit_recaps(snapshot: Snapshot, gold_paths: Sequence[str], out: str) -> list[str]:
    """Writes the model to `out`. Returns a table of recall under the shipped model and this one."""
    shipped, shows = read_model(None), list(_shows(snapshot, gold_paths))
    model, folds = fit_shows(shows)
    write_file(out, json.dumps(model.model_dump(), indent=0, ensure_ascii=False).encode() + b"\n")
    rows, appeal = {}, shipped_appeal()
    for show in shows:
        after = {e: c for fold in folds if fold.show is show for e, c in fold.clips(appeal).items()}
        before = _clips(show.passages(shipped.words, list(after)), shipped, appeal)
        rows[show.series_id] = (*recalls(show, before), *recalls(show, after))
    table = [*rows.items(), ("mean", tuple(np.mean(list(rows.values()), axis=0)))]
    held_out = "each show" if len(shows) > 1 else "each run of episodes"
    width = max(len(name) for name, _ in table)
    shipped_recall, _, own_recall, _ = table[-1][1]
    advice = f"Use it with: narrspark recap ... --set model={out}"
    return [
        f"Recall at 10 clips, 250 words. Before: the shipped model. After: {held_out} held out.",
        f"{'':{width}}  story before, after  callbacks before, after",
        *(f"{n:{width}}  {a:12.3f} {c:6.3f}  {b:16.3f} {d:6.3f}" for n, (a, b, c, d) in table),
        f"Wrote {out}. {advice if own_recall >= shipped_recall else _WORSE}",
    ]


def fit_shows(shows: Sequence[Show]) -> tuple[RecapModel, list[Fold]]:
    """The model of all the shows, and one without each fold.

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
    folds = []
    for show, episodes in parts:
        seen = {quote.episode for episode in episodes for quote in show.gold[episode].quotes}
        held = (np.array(show_of) == shows.index(show)) & np.isin(episode_of, list(seen))
        words = fitter.fit(~held)
        passages = show.passages(words, episodes)
        examples = [show.example(*entry) for entry in passages.items()]
        folds.append(Fold(show, episodes, passages, examples, _model(words)))
    every = [example for fold in folds for example in fold.examples if example.quoted.any()]
    if not all(any(example.quoted.any() for example in fold.examples) for fold in folds):
        raise UsageError("some labels quote no line of an earlier episode; are they this series'?")
    for fold in folds:
        others = [e for f in folds if f is not fold for e in f.examples if e.quoted.any()]
        fold.model = _model(fold.model.words, ahead=fit_passages(others, list(others[0].features)))
    blind = list(next(iter(folds[0].passages.values())).blind)
    model = _model(
        fitter.fit(np.ones(len(lines), dtype=bool)),
        ahead=fit_passages(every, list(every[0].features)),
        blind=fit_passages(every, blind),
    )
    return model, folds


def recalls(show: Show, clips: Mapping[str, Sequence[Clip]]) -> tuple[float, float]:
    """Story recall and callback recall, with words counted in the stored text."""
    hits = [show.hits(episode_id, found) for episode_id, found in clips.items()]
    scores = story_recalls([found for found in hits if len(found) >= MIN_STORY_QUOTES] or hits)
    return scores["story_recall"], scores["callback_recall"]


def _model(words: Mapping[str, float], **weights: object) -> RecapModel:
    values = {"kind": "narrspark recaps 1", "words": words, "ahead": {}, "blind": {}}
    return RecapModel.model_validate(values | weights)


def _clips(
    passages: Mapping[str, Passages], model: RecapModel, appeal: Appeal
) -> dict[str, list[Clip]]:
    return {
        e: choose(shortlist(p, model, appeal, SCORED), SCORED.budget) for e, p in passages.items()
    }


def _shows(snapshot: Snapshot, gold_paths: Iterable[str]) -> Iterator[Show]:
    """Each file of labels is named after its series, unless the warehouse holds only one."""
    files: dict[str, str] = {}
    for path in (file for given in gold_paths for file in _gold_files(given)):
        series_id = choose_series(snapshot, path, None)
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
