"""The labelled series in $NARRSPARK_TEST_DATA, for the tests and benchmarks of recaps."""

import json
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from narrspark.evaluation.recaps import MIN_QUOTES, WordIndex, read_gold, score_recaps
from narrspark.formats.limits import Limits
from narrspark.recap.briefs import brief_episodes
from narrspark.recap.methods import as_pick, greedy, make_recap
from narrspark.recap.settings import RecapSettings
from narrspark.recap.threads.coverage import thread_candidates
from narrspark.recap.threads.salience import WEIGHTS, features
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode

NAMES = ("buffy", "desperate_housewives")
SCORED = RecapSettings(sentences=10, words=250)


def scored(**changes):
    return RecapSettings(sentences=SCORED.sentences, words=SCORED.words, **changes)


def season_of(episode_id):
    return episode_id[:3]


@dataclass
class LabelledSeries:
    data: Path
    name: str

    @cached_property
    def sources(self):
        return list_series(str(self.data / "series" / self.name)).episodes

    @cached_property
    def episodes(self):
        return [load_episode(source, Limits()) for source in self.sources]

    @cached_property
    def briefs(self):
        return list(brief_episodes(self.episodes, SCORED))

    @cached_property
    def gold(self):
        labels = read_gold(str(self.data / "labels" / "recaps" / f"{self.name}.jsonl"))
        return {recap.episode: recap for recap in labels}

    @cached_property
    def recap_ends(self):
        path = self.data / "labels" / "recaps" / f"{self.name}_recap_ends.json"
        return json.loads(path.read_text())

    @cached_property
    def texts(self):
        quoted = {recap.previous for recap in self.gold.values()}
        paths = {s.episode_id: str(next(iter(s.files.values()))) for s in self.sources}
        return {episode_id: WordIndex(paths[episode_id]) for episode_id in quoted}

    def to_score(self, briefs=None):
        """The briefs whose recaps count for moment recall."""
        gold = {
            episode_id
            for episode_id, recap in self.gold.items()
            if sum(quote.episode == recap.previous for quote in recap.quotes) >= MIN_QUOTES
        }
        return [b for b in briefs or self.briefs if b.episode.episode_id in gold]

    def picks(self, settings=SCORED, briefs=None):
        return {b.episode.episode_id: make_recap(b, settings).picks for b in self.to_score(briefs)}

    def score(self, picks, season=None):
        gold = [g for g in self.gold.values() if season in (None, season_of(g.episode))]
        return score_recaps(picks, gold, self.texts)

    def recall(self, picks, season=None):
        return self.score(picks, season)["moment_recall"]

    def blanked_briefs(self, scratch):
        """Briefs of a copy in which the labelled lines of each episode's own recap are blank."""
        folder = shutil.copytree(
            self.data / "series" / self.name, scratch / self.name, copy_function=shutil.copyfile
        )
        episodes = list(self.episodes)
        for source in list_series(str(folder)).episodes:
            if end := self.recap_ends.get(source.episode_id):
                path = Path(str(next(iter(source.files.values()))))
                lines = path.read_bytes().splitlines()
                path.write_bytes(b"\n".join([b""] * end + lines[end:]))
                episodes[source.position] = load_episode(source, Limits())
        return list(brief_episodes(episodes, SCORED))

    @cached_property
    def examples(self):
        """By episode: the features of the dialogue before it, and whether its recap quotes each."""
        found = {}
        for brief in (b for b in self.briefs if b.episode.episode_id in self.gold):
            recap, moments = self.gold[brief.episode.episode_id], brief.previous.moments
            quotes = [quote for quote in recap.quotes if quote.episode == recap.previous]
            if quotes:
                values = features(moments, brief.coming, brief.rarity)
                spoken = np.array([moment.kind == "dialogue" for moment in moments])
                quoted = [
                    any(q.start_line <= m.line <= q.end_line for q in quotes) for m in moments
                ]
                table = np.column_stack([values[name] for name in WEIGHTS])
                found[recap.episode] = table[spoken], np.array(quoted)[spoken]
        return found


def fit_weights(examples):
    table, quoted = map(np.concatenate, zip(*examples, strict=True))
    spread = StandardScaler().fit(table).scale_
    model = LogisticRegression(C=0.05, solver="newton-cholesky").fit(table / spread, quoted)
    return dict(zip(WEIGHTS, model.coef_[0] / spread, strict=True))


def held_out_picks(series, everything, *, by_season):
    """Picks made with weights that were fitted without their season, or without their series."""
    picks = {}
    for season in sorted(set(map(season_of, series.gold))):
        weights = fit_weights(
            example
            for other in everything
            for episode_id, example in other.examples.items()
            if other is not series or (by_season and season_of(episode_id) != season)
        )
        for brief in series.to_score():
            if season_of(brief.episode.episode_id) == season:
                chosen = greedy(
                    thread_candidates(brief.previous, brief, SCORED, weights), SCORED.budget
                )
                picks[brief.episode.episode_id] = [as_pick(*ranked) for ranked in enumerate(chosen)]
    return picks
