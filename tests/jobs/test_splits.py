"""A story keeps its split from one export to the next."""

import random

import pyarrow.parquet as pq

from tests.jobs.desk import prose


def test_exported_stories_stay_in_their_splits(desk):
    dice = random.Random(1)

    def add(*names):
        for name in names:
            told = [prose(dice, 9), prose(dice, 9)]
            desk.write(name, [f"INT. {name} - DAY\n{line} {prose(dice, 9)}" for line in told], told)

    def splits(*options):
        desk.align()
        out = desk.root / "films.parquet"
        desk.cli("export", desk.warehouse, "salience", "--out", out, "--splits=50,25,25", *options)
        return {row["movie_id"]: row["split"] for row in pq.read_table(out).to_pylist()}

    add(*"ABCD")
    first = splits()
    add(*"EFGH")
    second = splits()
    assert first.items() <= second.items()
    assert sorted(second.values()) == ["test"] * 2 + ["train"] * 4 + ["validation"] * 2
    held_out = next(name for name, split in second.items() if split == "test")
    draft = (desk.root / "films" / held_out).rename(desk.root / "films/Draft")
    desk.cli("remove", desk.warehouse, held_out)
    (draft / "summary.txt").write_text("Another summary altogether.")
    assert splits("--film=Draft") == {"Draft": "test"}


def test_a_warehouse_that_cannot_be_written_is_still_split(barge):
    (barge.warehouse / "_narrspark/splits").write_text("in the way")
    out = barge.root / "pairs.jsonl"
    status, _, err = barge.cli("export", barge.warehouse, "pairs", "--out", out, "--splits=8,1,1")
    assert "no film is in validation or test" in err
    assert (status, "cannot be recorded" in err, '"train"' in out.read_text()) == (0, True, True)
