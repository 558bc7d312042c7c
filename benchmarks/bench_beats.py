"""The figures of docs/recaps.md for recaps that are chosen from beats.

It scores the recaps that a language model was asked for (see written_beats.py), by `careful`, by
the default with the beats' sentences as summaries, and by the default with subtitles alone. The
shows that only taught the default have no choices, but they are a second test of the other two.
Each show is recapped with a ranker and a cutter that were fitted without it.
"""

import json
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.bench_recaps import held_out
from benchmarks.fit_recaps import taught_show
from benchmarks.gold_films import data_folder
from benchmarks.written_beats import model_beats, model_choice, with_summary, written
from narrspark.evaluation.recaps import story_hits, story_recalls
from narrspark.llm.requests import estimate_tokens
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.learned.lines import Lines
from narrspark.recap.methods import make_recap
from narrspark.stages.beats import beat_requests, found_beats
from tests.series_labels import LabelledSeries, labelled_series, scored

SHOWS = ("dexter", "prison_break", "desperate_housewives", "jericho")


def as_far_as_written(series):
    """The series' first episodes, which have written beats."""
    told = LabelledSeries(series.folder, series.labels)
    told.sources = [source for source in series.sources if written(series.name, source)]
    return told


@contextmanager
def fitted_as(model, cutter):
    """These stand in for the shipped ranker and cutter."""
    with ExitStack() as stack:
        stack.enter_context(patch("narrspark.recap.learned.model._shipped", lambda: model))
        for module in ("briefs", "beats.finding"):
            stack.enter_context(patch(f"narrspark.recap.{module}.shipped_cutter", lambda: cutter))
        yield


def careful_recaps(show, episodes, settings):
    settings = settings.model_copy(update={"careful": True})
    for brief in brief_episodes(episodes, settings, partial(model_beats, show)):
        if answer := model_choice(show, brief):
            yield make_recap(brief, settings, answer=answer)


def summary_recaps(show, episodes, settings):
    return default_recaps(show, [with_summary(show, episode) for episode in episodes], settings)


def default_recaps(_, episodes, settings):
    return (make_recap(b, settings) for b in brief_episodes(episodes, settings, found_beats))


METHODS = {"careful": careful_recaps, "summaries": summary_recaps, "subtitles": default_recaps}


def report_recall(everything, methods, fits):
    print("| method | show | recaps | story recall | callback recall |")
    for method in methods:
        pooled = []
        for series in everything:
            with fitted_as(*fits[series.name]):
                recaps = METHODS[method](series.name, series.episodes, scored())
                picks = {recap.episode_id: recap.picks for recap in recaps}
            gold = [recap for recap in series.gold if recap.episode in picks]
            if hits := story_hits(picks, gold, series.texts):
                print_recall(method, series.name, hits)
            pooled += hits
        print_recall(method, "all", pooled)


def print_recall(method, show, hits):
    figures = " | ".join(f"{figure:.3f}" for figure in story_recalls(hits).values())
    print(f"| {method} | {show} | {len(hits)} | {figures} |", flush=True)


def report_tokens(everything):
    """By narrspark's estimate, which errs on the high side."""
    settings, writing, answers, choosing = scored(careful=True), [], [], {}
    for series in everything:
        beats_of = partial(model_beats, series.name)
        for brief in brief_episodes(series.episodes, settings, beats_of):
            writing += (
                r.estimate.prompt_tokens for r in beat_requests(Lines(brief.episode), settings.llm)
            )
            beats = [
                {"text": beat.text, "key": 100, "first": 100, "last": 100, "weight": 1}
                for beat in brief.beats
            ]
            answers.append(estimate_tokens(json.dumps(beats)))
            if brief.question:
                tokens = brief.question.request.estimate.prompt_tokens
                choosing.setdefault(brief.episode.position, []).append(tokens)
    print(f"writing beats: {fmean(writing):,.0f} input and {fmean(answers):,.0f} output tokens")
    print("choosing, by earlier episodes:", {n: round(fmean(own)) for n, own in choosing.items()})


def report(everything, fits):
    told = [series for series in map(as_far_as_written, everything) if series.sources]
    asked = [series for series in told if series.name in SHOWS]
    report_recall(asked, METHODS, fits)
    report_recall([s for s in told if s.name not in SHOWS], ("summaries", "subtitles"), fits)
    report_tokens(asked)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        everything = [series.blanked(Path(scratch)) for series in labelled_series(data_folder())]
        _, folds, cutters = held_out(list(map(taught_show, everything)))
        report(everything, {f.show.series_id: (f.model, cutters[f.show.series_id]) for f in folds})


if __name__ == "__main__":
    main()
