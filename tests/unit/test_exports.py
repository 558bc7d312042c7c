import html
import json
import random
from collections import Counter

import opentimelineio as otio
import pyarrow.parquet as pq
import pytest
import srt
from markdown_it import MarkdownIt

from narrspark.errors import NarrsparkError
from narrspark.evaluation.links import Gold, read_labels
from narrspark.exports.row_files import write_rows
from narrspark.output.cells import inert
from narrspark.warehouse.reader import open_warehouse
from narrspark.warehouse.stories import stored_films
from narrspark.warehouse.tables import ALIGNMENTS
from tests.exports import export, read_rows
from tests.stories import film, lighthouse, merged, series
from tests.warehouses import write_warehouse

FORMULA = '=HYPERLINK("x", "é,\nè")'


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    sums = film("Sums", ["INT. A", "INT. B"], [FORMULA], [(1, 0, 0.8, "INT. B")])
    rows = merged(lighthouse(), sums, series(), series("Silent", timed=False))
    return write_warehouse(tmp_path_factory.mktemp("wh"), rows)


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".csv"])
def test_pairs_hold_both_texts(warehouse, tmp_path, suffix):
    out = tmp_path / "new" / f"pairs{suffix}"
    assert export(warehouse, "pairs", out) == 0
    first, _, _, last = read_rows(out)
    assert first["scene_text"] == "EXT. ROCK - DAY\nA boat lands. Ada climbs the steps."
    assert (first["sentence_text"], float(first["confidence"])) == ("Ada arrives.", 0.9)
    assert last["sentence_text"] == (f"'{FORMULA}" if suffix == ".csv" else FORMULA)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-- he said", "@SUM(A1)", "\t=1", "  =1", "＝1"])
def test_what_a_spreadsheet_would_run_is_made_inert(text):
    assert inert(text) == f"'{text}"
    assert inert(f"a{text}") == f"a{text}"


def test_no_text_leaves_only_ids_and_numbers(warehouse, tmp_path):
    out = tmp_path / "pairs.jsonl"
    export(warehouse, "pairs", out, "--no-text", "--min-confidence", "0.8", "--film", "lighthouse")
    rows = read_rows(out)
    assert [(r["start_line"], r["end_line"], r["sentence_line"]) for r in rows] == [
        (1, 2, 1),
        (21, 23, 2),
    ]
    assert {v for row in rows for v in row.values() if isinstance(v, str)} == {"Lighthouse"}


def test_an_export_of_no_rows_keeps_its_columns(warehouse, tmp_path):
    assert export(warehouse, "pairs", tmp_path / "none.parquet", "--min-confidence", "1") == 0
    table = pq.read_table(tmp_path / "none.parquet")
    assert table.num_rows == 0
    assert "scene_text" in table.column_names


def prose(seed, words):
    return " ".join(f"w{n}" for n in random.Random(seed).choices(range(3000), k=words))


def invented(movie_id, scene_seeds, summary_seed):
    scenes = [f"INT. ROOM\n{prose(seed, 100)}" for seed in scene_seeds]
    return film(movie_id, scenes, [prose(f"summary {summary_seed}", 60)], [(0, 0, 1, "")])


def test_splits_are_by_film_and_keep_drafts_together(tmp_path):
    films = [
        invented(f"{name} {n}", range(100 * n + first, 100 * n + first + 10), summary)
        for n in range(10)
        for name, first, summary in [("film", 0, n), ("revision", 6, -n - 1), ("rewrite", 50, n)]
    ]
    write_warehouse(tmp_path / "wh", merged(*films))
    found = []
    for kind in ("pairs", "salience"):
        export(tmp_path / "wh", kind, tmp_path / "out.jsonl", "--splits", "60,20,20")
        found.append({row["movie_id"]: row["split"] for row in read_rows(tmp_path / "out.jsonl")})
    splits = found[0]
    assert found[1] == splits
    assert Counter(splits.values()) == {"train": 18, "validation": 6, "test": 6}
    for n in range(10):
        assert splits[f"film {n}"] == splits[f"revision {n}"] == splits[f"rewrite {n}"]


@pytest.mark.parametrize(
    ("count", "shares", "expected"),
    [
        (1, "8,1,1", {"train": 1}),
        (3, "8,1,1", {"train": 1, "validation": 1, "test": 1}),
        (4, "0.5,0,0.5", {"train": 2, "test": 2}),
    ],
)
def test_a_few_films_still_fill_the_splits_asked_for(tmp_path, count, shares, expected):
    write_warehouse(tmp_path / "wh", merged(*(invented(str(n), [n], n) for n in range(count))))
    export(tmp_path / "wh", "pairs", tmp_path / "out.csv", "--splits", shares)
    assert Counter(row["split"] for row in read_rows(tmp_path / "out.csv")) == expected


def test_alignarr_reads_back_as_gold_whatever_the_ids(tmp_path):
    ids = ["Plain", "plain", "48 Hrs.", "Alien: 3", "set/Plain", "../up", "._x", "é" * 200]
    write_warehouse(tmp_path / "wh", merged(*map(lighthouse, ids)))
    assert export(tmp_path / "wh", "alignarr", tmp_path / "gold") == 0
    expected = Gold(frozenset({(0, 0), (1, 1), (2, 1)}), scene_count=3, sentence_count=3)
    assert read_labels(tmp_path / "gold") == dict.fromkeys(ids, expected)
    labels = json.loads((tmp_path / "gold/Plain.json").read_text())
    assert labels["summary"] == {"sent0": ["scene0"], "sent1": ["scene1", "scene2"]}


def test_one_json_file_takes_one_film(warehouse, tmp_path):
    assert export(warehouse, "alignarr", tmp_path / "one.json") == 2
    assert export(warehouse, "alignarr", tmp_path / "one.json", "--film", "Sums") == 0
    assert read_labels(tmp_path / "one.json")["Sums"].links == {(1, 0)}


def test_corrected_labels_survive_another_export(warehouse, tmp_path):
    export(warehouse, "alignarr", tmp_path)
    (tmp_path / "Sums.json").write_text("corrected")
    assert export(warehouse, "alignarr", tmp_path) == 1
    assert export(warehouse, "alignarr", tmp_path, "--film", "Lighthouse") == 0
    assert (tmp_path / "Sums.json").read_text() == "corrected"


def test_markdown_is_in_story_order_and_keeps_text_as_text(tmp_path):
    text = r"1. <b>*Dry*</b> [well](x) \ &amp; `so` # _it_ is"
    write_warehouse(tmp_path / "wh", series(text=text))
    assert export(tmp_path / "wh", "recaps", tmp_path / "recaps.md") == 0
    tokens = MarkdownIt().parse((tmp_path / "recaps.md").read_text("utf-8"))
    assert ["".join(c.content for c in t.children) for t in tokens if t.children] == [
        "Orchard E2",
        f"Mo: {text} (E1, line 7, 1:01–1:03)",
        "Sets up: Mo digs.",
        "Orchard E10",
        "Mo: Never. (E1, line 90, 1:02:05–1:02:07)",
        "Li: Who sold it? (E2, line 4)",
        "Sets up: Li confesses.",
        "Rain falls. (E2, line 30, 0:05–0:06)",
    ]


@pytest.mark.parametrize("text", ["1. Go", "- Who? - Me.", "# One", "> So", "__a_b__", "```"])
def test_a_pick_never_starts_a_markdown_block_of_its_own(tmp_path, text):
    rows = series(text=text)
    rows["recaps"][0]["speaker"] = None
    export(write_warehouse(tmp_path / "wh", rows), "recaps", tmp_path / "recaps.md")
    page = MarkdownIt().render((tmp_path / "recaps.md").read_text("utf-8"))
    assert f"<li>{html.escape(text)} (E1" in page


def test_subtitles_follow_the_cut(tmp_path, capsys):
    write_warehouse(tmp_path / "wh", series(text="Dry {as} dust,\n\nnaïve."))
    assert export(tmp_path / "wh", "recaps", tmp_path / "cut.srt") == 0
    cues = srt.parse((tmp_path / "cut.srt").read_text("utf-8"))
    assert [(c.start.total_seconds(), c.end.total_seconds(), c.content) for c in cues] == [
        (0, 2.5, "Mo: Dry {as} dust, naïve."),
        (2.5, 4.5, "Mo: Never."),
        (4.5, 5.5, "[Rain falls.]"),
    ]
    assert "no times: 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("fps", "rate", "frames"),
    [("25", 25, [(93125, 50), (125, 25)]), ("23.976", 24000 / 1001, [(89311, 48), (120, 24)])],
)
def test_the_edit_list_counts_frames_at_the_given_rate(warehouse, tmp_path, fps, rate, frames):
    out = tmp_path / "cut.otio"
    export(warehouse, "recaps", out, "--series", "Orchard", "--episode", "e10", "--fps", fps)
    timeline = otio.adapters.read_from_file(str(out))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]
    for track in timeline.tracks:
        assert [clip.name for clip in track] == ["Orchard E1", "Orchard E2"]
        ranges = [clip.source_range for clip in track]
        assert [(r.start_time.value, r.duration.value) for r in ranges] == frames
        assert {r.duration.rate for r in ranges} == {rate}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("pairs out.xlsx", 2, ".jsonl or .parquet or .csv"),
        ("salience out.csv", 2, ".jsonl or .parquet"),
        ("salience out.jsonl --no-text", 2, "--no-text does not apply"),
        ("pairs out.csv --min-confidence 80", 2, "from 0 to 1"),
        ("pairs out.csv --min-confidence nan", 2, "from 0 to 1"),
        ("pairs out.csv --splits 80,20", 2, "three shares"),
        ("pairs out.csv --film Lighthose", 1, "did you mean 'Lighthouse'"),
        ("pairs out.csv --splits 0,0,0", 2, "three shares"),
        ("pairs out.csv --splits 80,-10,nan", 2, "three shares"),
        ("recaps out.otio --fps 1/0", 2, "expected a rate"),
        ("recaps out.otio --fps 0", 2, "expected a rate"),
        ("recaps out.md --episode E7", 1, "no recap for E7"),
        ("recaps out.srt --series Silent", 1, "have no times"),
    ],
)
def test_a_refused_export_says_why_and_keeps_the_last(
    warehouse, tmp_path, capsys, arguments, status, message
):
    kind, name, *options = arguments.split()
    (tmp_path / name).write_text("earlier")
    assert export(warehouse, kind, tmp_path / name, *options) == status
    assert message in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.csv"])
def test_a_failure_midway_leaves_only_the_earlier_file(warehouse, tmp_path, name):
    def one_film_then_a_full_disk():
        yield next(stored_films(open_warehouse(warehouse))).links
        raise OSError(28, "No space left on device")

    (tmp_path / name).write_text("earlier")
    with pytest.raises(NarrsparkError, match=f"cannot write .*{name}: No space"):
        write_rows(one_film_then_a_full_disk(), ALIGNMENTS.schema, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
