import json

import pytest
from rouge_score.rouge_scorer import RougeScorer

from narrspark.errors import InputError, UsageError
from narrspark.evaluation.recaps import evaluate_recaps
from narrspark.evaluation.rouge import rouge
from narrspark.warehouse.reader import open_warehouse
from tests.warehouses import write_warehouse


def test_rouge_1_and_2_agree_with_googles_scorer():
    summary, reference = (
        "the miller opens the gates and the river floods",
        "the river opened the gate",
    )
    theirs = RougeScorer(["rouge1", "rouge2"], use_stemmer=True).score(reference, summary)
    ours = rouge([summary], [reference])
    assert (ours["rouge_1"], ours["rouge_2"]) == (theirs["rouge1"].recall, theirs["rouge2"].recall)


@pytest.mark.parametrize(("between", "units"), [("b c d e", 3), ("b c d e f", 2)])
def test_rouge_su4_skips_at_most_four_words(between, units):
    assert rouge([f"a {between} z"], ["a z"])["rouge_su4"] == units / 3


def line_text(line):
    return " ".join(f"w{line}x{n}" for n in range(10))


@pytest.fixture
def evaluate(tmp_path):
    """Scores picks of the given lines against quotes of lines 10 and 30, at ten words a line."""
    transcript, gold = tmp_path / "S01E01.txt", tmp_path / "mill.jsonl"
    transcript.write_text("\n".join(map(line_text, range(1, 61))))
    quotes = [
        {"episode": "S01E01", "start_line": n, "end_line": n, "text": line_text(n)}
        for n in (10, 30)
    ]
    gold.write_text(json.dumps({"episode": "S01E02", "previous": "S01E01", "quotes": quotes}))

    def run(lines, *, stored=("mill",), series_id=None, source="S01E01"):
        episode = {"episode_id": "S01E01", "transcript_path": str(transcript)}
        recap = {"series_id": stored[0], "episode_id": "S01E02", "source_episode_id": source}
        rows = {
            "episodes": [{"series_id": name, **episode} for name in stored],
            "recaps": [
                {**recap, "rank": rank, "start_line": line, "text": line_text(line)}
                for rank, line in enumerate(lines)
            ],
        }
        warehouse = write_warehouse(tmp_path / "wh", rows)
        return evaluate_recaps(open_warehouse(str(warehouse)), str(gold), series_id)

    return run


@pytest.mark.parametrize(
    ("lines", "recall"),
    [([10, 30], 1), ([16], 0.5), ([17], 0), ([4, 24], 1), ([], 0), ([60] * 10 + [10], 0)],
)
def test_moment_recall_reaches_fifty_words_and_ten_picks(evaluate, lines, recall):
    assert evaluate(lines)["moment_recall"] == recall


@pytest.mark.parametrize(
    ("lines", "recall"),
    [
        ([10], 0.5),
        ([*range(40, 52), 10], 0.5),
        ([*range(33, 61, 3), 10], 0.5),
        ([*range(35, 60), 10], 0.5),
        ([], 0),
    ],
)
def test_story_recall_counts_ten_clips_of_250_words(evaluate, tmp_path, lines, recall):
    """The last line of each long case lies beyond the tenth pick, or clip, or the 250th word."""
    labels = json.loads((tmp_path / "mill.jsonl").read_text())
    labels["quotes"] *= 2
    (tmp_path / "mill.jsonl").write_text(json.dumps(labels))
    assert evaluate(lines)["story_recall"] == recall


def test_a_pick_from_another_episode_counts_for_rouge_only(evaluate):
    scores = evaluate([10], source="S01E00")
    assert (scores["moment_recall"], scores["rouge_2"], scores["recaps"]) == (0, 0.5, 1)


def test_among_several_series_the_gold_files_namesake_is_scored(evaluate):
    assert evaluate([10], stored=("mill", "bakery"))["moment_recall"] == 0.5


def test_an_unclear_series_must_be_named(evaluate):
    with pytest.raises(UsageError, match="name one of bakery, forge"):
        evaluate([10], stored=("forge", "bakery"))


def test_a_moved_source_file_is_named(evaluate, tmp_path):
    (tmp_path / "S01E01.txt").unlink()
    with pytest.raises(InputError, match=r"S01E01\.txt.*has moved"):
        evaluate([10])


def test_bad_labels_are_named_by_line(evaluate, tmp_path):
    (tmp_path / "mill.jsonl").write_text('\n{"episode": "S01E02"}')
    with pytest.raises(InputError, match=r"line 2 .* previous field required"):
        evaluate([10])
