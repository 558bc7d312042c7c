import pytest

from narrspark.recap.opening import SpokenSoFar, without_own_recap
from tests.series_files import episode_of

QUOTES = (
    "The mill was never insured against the river.",
    "I signed those papers with my brother's name.",
    "Somebody opened the sluice gate on purpose.",
)
STORY = (
    "[Cut to the bakery at dawn]",
    "Is the oven hot yet?",
    "Give it another ten minutes or so.",
    *(f"Loaf number {n} looks rather flat to me." for n in range(8)),
)


def kept(*texts):
    earlier = SpokenSoFar()
    earlier.add(episode_of(0, *QUOTES))
    return without_own_recap(episode_of(1, *texts), earlier)


def texts_of(episode):
    return [moment.text for moment in episode.moments]


@pytest.mark.parametrize(
    "opening",
    [
        ("Previously on The Mill.", *QUOTES),
        QUOTES,
        (QUOTES[0], "Previously...", "[Otto running]", QUOTES[1], "No!"),
        ("Last time on The Mill.", "Here is a line from an episode that we lack."),
        (
            "The mill was never insured against it.",
            "I signed those papers with my name.",
            QUOTES[2],
        ),
    ],
    ids=["marked", "unmarked", "marked late", "marked, nothing known", "trimmed quotes"],
)
def test_an_opening_recap_is_removed_and_reported(opening):
    episode = kept(*opening, *STORY)
    assert texts_of(episode) == texts_of(episode_of(1, *STORY))
    assert episode.warnings == (f"its own recap, lines 1 to {len(opening)}, was left out",)


def test_a_cold_open_before_the_recap_stays():
    episode = kept(*STORY, "Previously on The Mill.", *QUOTES, *STORY)
    assert texts_of(episode) == texts_of(episode_of(1, *STORY, *STORY))


@pytest.mark.parametrize(
    "texts",
    [STORY, (QUOTES[0], *STORY), (*STORY, *QUOTES), ("Previously we baked at night.", *STORY)],
    ids=["nothing quoted", "one echo", "a later flashback", "an ordinary previously"],
)
def test_an_episode_without_a_recap_is_untouched(texts):
    assert kept(*texts) == episode_of(1, *texts)


@pytest.mark.parametrize("line", ["Next week on Friday we bake.", "On the next train, then."])
def test_talk_of_next_week_is_no_preview(line):
    assert kept(*STORY, line, "Goodbye.") == episode_of(1, *STORY, line, "Goodbye.")


def test_a_closing_preview_is_removed():
    episode = kept(*STORY, "Next time on The Mill.", "The baker did it.")
    assert texts_of(episode) == texts_of(episode_of(1, *STORY))
