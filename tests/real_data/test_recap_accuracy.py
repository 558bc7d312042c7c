import pytest

from narrspark.formats.limits import Limits
from narrspark.sources.series import list_series
from narrspark.sources.series_episodes import load_episode
from tests.series_labels import NAMES, LabelledSeries, held_out_picks, scored

TARGETS = {"buffy": 0.55, "desperate_housewives": 0.45}


@pytest.fixture(scope="module")
def everything(data):
    return [LabelledSeries(data, name) for name in NAMES]


@pytest.fixture(scope="module", params=range(len(NAMES)), ids=NAMES)
def series(request, everything):
    return everything[request.param]


@pytest.fixture(scope="module")
def recall(series):
    return series.recall(series.picks())


def test_the_default_reaches_its_target(series, recall):
    assert recall >= TARGETS[series.name]


def test_it_leads_the_ending_by_a_fifth_on_seasons_held_out(series, everything):
    ending = series.recall(series.picks(scored(method="ending")))
    assert series.recall(held_out_picks(series, everything, by_season=True)) >= 1.2 * ending


def test_the_episodes_own_recaps_do_not_leak(series, recall, tmp_path):
    blanked = series.recall(series.picks(briefs=series.blanked_briefs(tmp_path)))
    assert blanked == pytest.approx(recall, abs=0.02)


def test_every_fan_transcript_yields_timed_dialogue_or_a_warning(everything):
    episodes = everything[0].episodes
    unused = [e.episode_id for e in episodes if any("not used" in w for w in e.warnings)]
    assert unused == ["S04E03", "S04E06", "S04E07", "S05E04"]
    for episode in episodes:
        assert sum(moment.kind == "dialogue" for moment in episode.moments) > 200
        assert all(moment.start_ms <= moment.end_ms for moment in episode.moments)


def test_transcripts_in_the_papers_form_have_speakers_and_descriptions(data):
    for source in list_series(str(data / "series" / "avatar")).episodes[::6]:
        moments = load_episode(source, Limits()).moments
        assert all(bool(moment.speaker) == (moment.kind == "dialogue") for moment in moments)
        assert 0.2 < sum(moment.kind == "dialogue" for moment in moments) / len(moments) < 0.9
