"""The accuracy figures of docs/recaps.md. With `default` or `paper`, only that part runs."""

import sys
import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.gold_films import data_folder
from narrspark.encoders.sentences import encode
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.methods import make_recap
from narrspark.recap.opening import SpokenSoFar, find_own_recap
from narrspark.recap.paper.views import texts_to_embed
from narrspark.recap.series import embeddings_for, learn_series
from narrspark.recap.settings import TremSettings
from tests.series_labels import (
    NAMES,
    LabelledSeries,
    fit_weights,
    held_out_picks,
    scored,
    season_of,
)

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


def report_default(series, everything):
    seasons = [None, *sorted(set(map(season_of, series.gold)))]
    picks = series.picks()
    blind = list(brief_episodes(series.episodes, scored(lookahead=False)))
    with tempfile.TemporaryDirectory() as scratch:
        blanked = series.blanked_briefs(Path(scratch))
    rows = {
        "default": picks,
        "season held out": held_out_picks(series, everything, by_season=True),
        "series held out": held_out_picks(series, everything, by_season=False),
        "own recaps blanked": series.picks(briefs=blanked),
        "no callbacks": series.picks(scored(threads={"max_callbacks": 0})),
        "no lookahead": series.picks(scored(lookahead=False), blind),
        "last 15%": series.picks(scored(method="ending")),
        "random": series.picks(scored(method="random")),
    }
    print(f"\n{series.name}, {series.score(picks)['recaps']} recaps: all, {seasons[1:]}")
    for name, found in rows.items():
        print_row(name, [series.recall(found, season) for season in seasons])
    earlier = [
        sum(pick.source_episode_id != series.gold[episode].previous for pick in found)
        for episode, found in picks.items()
    ]
    print(f"picks from before the previous episode: {fmean(earlier):.1f} a recap")
    report_removal(series)


def report_removal(series):
    spoken, found, labelled, removed = SpokenSoFar(), 0, 0, 0
    for episode, brief in zip(series.episodes, series.briefs, strict=True):
        if end := series.recap_ends.get(episode.episode_id):
            recap = find_own_recap(episode.moments, spoken)
            inside = [
                i for i, m in enumerate(episode.moments) if m.line <= end and m.kind == "dialogue"
            ]
            found += bool(recap)
            labelled += len(inside)
            removed += sum(index in recap for index in inside)
        spoken.add(brief.episode)
    share = removed / labelled
    print(f"own recaps found: {found} of {len(series.recap_ends)}; dialogue removed: {share:.0%}")


def embed_every_view(briefs):
    """One table of vectors for all episodes, so that no row of the tables embeds anything again."""
    views = [scored(method="trem", trem=TremSettings(next=view)) for view in ("syn", "dial")]
    texts = sorted(
        {text for b in briefs for one in views for text in texts_to_embed(b.episode, one)}
    )
    return dict(zip(texts, encode(texts, views[0].encoder), strict=True))


def report_paper(series):
    """Tables 2 and 4, with W learned from the labelled seasons alone."""
    briefs = [b for b in series.briefs if season_of(b.episode.episode_id) >= FIRST_LABELLED_SEASON]
    embeddings = [embed_every_view(briefs)] * len(series.briefs)
    learned = learn_series(briefs[1:], embeddings, scored(method="trem"))
    print(f"\nequation 7 by round: {[round(value) for value in learned.objective]}")
    print(f"| {series.name} | {' | '.join(COLUMNS)} |")
    rows = {method: scored(method=method) for method in ("random", "ending", "ilp-ext", "ilp-abs")}
    rows |= {name: scored(method="trem", trem=trem) for name, trem in TREM_ROWS.items()}
    picks = {name: {} for name in rows}
    for brief in series.to_score(briefs):
        for name, settings in rows.items():
            w = learned.matrix if settings.reconstructs else None
            recap = make_recap(brief, settings, embeddings_for(brief, embeddings), w)
            picks[name][recap.episode_id] = recap.picks
    for name, found in picks.items():
        print_row(name, map(series.score(found).get, COLUMNS))
    print_row("default", map(series.score(series.picks()).get, COLUMNS))


def main(parts):
    everything = [LabelledSeries(data_folder(), name) for name in NAMES]
    if "default" in parts:
        for series in everything:
            report_default(series, everything)
        weights = fit_weights(e for series in everything for e in series.examples.values())
        print("\nweights fitted on all:", {name: round(float(w), 2) for name, w in weights.items()})
    if "paper" in parts:
        report_paper(everything[0])


if __name__ == "__main__":
    main(sys.argv[1:] or ["default", "paper"])
