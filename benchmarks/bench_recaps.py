"""The accuracy figures of docs/recaps.md. With `default`, `openings` or `paper`, only that part."""

import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.fit_clips import held_out_appeals, marked_clips
from benchmarks.fit_cuts import examples, held_out_weights
from benchmarks.fit_recaps import taught_show
from benchmarks.gold_films import data_folder
from narrspark.encoders.sentences import encode
from narrspark.fitting.recaps import fit_shows
from narrspark.formats.episodes.opening import without_own_recaps
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.clips import as_picks
from narrspark.recap.learned.appeal import Appeal, shipped_appeal
from narrspark.recap.learned.cuts import Cutter
from narrspark.recap.methods import make_recap
from narrspark.recap.paper.views import texts_to_embed
from narrspark.recap.settings import RecapSettings, TremSettings
from narrspark.stages.recap import learn_here
from tests.series_labels import labelled_series, lone_scraps, scored

FIRST_LABELLED_SEASON = "S04"
SUMMARY_ONLY = {"lambda_s": 0, "lambda_r": 0}
TREM_ROWS = {
    "TREM": {},
    "TREM w/o SR": {"lambda_r": 0},
    "TREM w/o CC": {"lambda_s": 0},
    "TREM w/o SR&CC": SUMMARY_ONLY,
    **{
        f"TREM-Summ, current={views}": {**SUMMARY_ONLY, "current": views}
        for views in ("syn", "dial", "des+syn", "des+dial")
    },
    **{f"TREM, next={views}": {"next": views} for views in ("syn", "dial", "des+syn", "des+dial")},
}
COLUMNS = (
    "moment_recall", "rouge_1", "rouge_2", "rouge_su4",
    "description_rouge_1", "description_rouge_2", "description_rouge_su4",
)  # fmt: skip


def print_row(name, figures):
    print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


def held_out(shows):
    """The model of all the shows, and by show a fold and a cutter that never saw it."""
    (model, folds), appeals = fit_shows(shows), held_out_appeals(list(marked_clips(shows)))
    cut = [example for show in shows for example in examples(show, shipped_appeal())]
    weights = held_out_weights(cut, appeals)
    return model, folds, {name: Cutter(Appeal(appeals[name]), weights[name]) for name in appeals}


def report_default(everything):
    """Story recall and callback recall of the default with each show held out, then of others."""
    _, folds, cutters = held_out(list(map(taught_show, everything)))
    print("| show | learned | callbacks | ending | callbacks |")
    rows = []
    for series, fold in zip(everything, folds, strict=True):
        learned = {
            e: as_picks(clips, clips)
            for e, clips in fold.clips(cutters[series.name], scored()).items()
        }
        scores = map(series.score, (learned, series.picks(scored(method="ending"))))
        rows.append([one[name] for one in scores for name in ("story_recall", "callback_recall")])
        print_row(series.name, rows[-1])
    print_row("mean", np.mean(rows, axis=0))
    series = min(everything, key=lambda series: len(series.episodes))
    for method in ("learned", "ending", "random"):
        budgets = ({"seconds": 60}, {"words": 150}, {"sentences": 10})
        found = (series.picks(RecapSettings(method=method, **one)).values() for one in budgets)
        print_row(f"lone scraps, {method}", map(lone_scraps, found))


def report_openings(everything):
    print(dict(sum((series.removal() for series in everything), Counter())))
    print("with no earlier episode:", dict(sum(map(removal_alone, everything), Counter())))


def removal_alone(series):
    """The sentences of announced recaps, and how many go if each episode is a folder's first."""
    counts = Counter()
    for episode in series.episodes:
        end = series.recap_ends.get(episode.episode_id, 0)
        inside = {m for m in episode.moments if m.kind == "dialogue" and m.line <= end}
        (kept,) = without_own_recaps([episode])
        if removed := inside - set(kept.moments):
            counts.update(recaps=1, labelled=len(inside), removed=len(removed))
    return counts


def embed_every_view(briefs):
    """One table of vectors for all episodes, so that no row of the tables embeds anything again."""
    views = [scored(method="trem", trem=TremSettings(next=view)) for view in ("syn", "dial")]
    texts = sorted(
        {text for b in briefs for one in views for text in texts_to_embed(b.episode, one)}
    )
    return dict(zip(texts, encode(texts, views[0].encoder), strict=True))


def report_paper(series):
    """Tables 2 and 4, with W learned from the labelled seasons alone."""
    every = brief_episodes(series.episodes, scored(method="trem"))
    briefs = [brief for brief in every if brief.episode.episode_id >= FIRST_LABELLED_SEASON]
    table, trem = embed_every_view(briefs), scored(method="trem")
    briefs = [replace(brief, vectors=table, previous_vectors=table) for brief in briefs]
    learned = learn_here(briefs[1:], trem)
    print(f"\nequation 7 by round: {[round(value) for value in learned.objective]}")
    print(f"| {series.name} | {' | '.join(COLUMNS)} |")
    rows = {method: scored(method=method) for method in ("random", "ending", "ilp-ext", "ilp-abs")}
    rows |= {name: scored(method="trem", trem=trem) for name, trem in TREM_ROWS.items()}
    picks = {name: {} for name in rows}
    for brief in series.labelled(briefs):
        for name, settings in rows.items():
            w = learned.matrix if settings.reconstructs else None
            recap = make_recap(brief, settings, w)
            picks[name][recap.episode_id] = recap.picks
    for name, found in picks.items():
        print_row(name, map(series.score(found).get, COLUMNS))


def main(parts):
    everything = labelled_series(data_folder())
    if "default" in parts:
        with tempfile.TemporaryDirectory() as scratch:
            report_default([series.blanked(Path(scratch)) for series in everything])
    if "openings" in parts:
        report_openings(everything)
    if "paper" in parts:
        report_paper(*labelled_series(data_folder(), "buffy"))


if __name__ == "__main__":
    main(sys.argv[1:] or ["default", "openings", "paper"])
