"""What a person decided outlives edits, renames, removals and imports in any order."""

import random
import shutil

import pytest

from tests.fake_llm import output_line
from tests.jobs.desk import COLUMNS, COUNTS, QUAY, ROOF, SAILS, VAULT, prose
from tests.series_files import copy_sample
from tests.warehouses import table

MONDAY, TUESDAY, FRIDAY = (f"2025-03-0{day}T09:00:00.000Z" for day in (3, 4, 7))


def test_a_verdict_never_moves_onto_a_judged_pair(barge):
    barge.judge(("Barge", 2, 0, "no"), ("Barge", 0, 0, "yes"))
    barge.write(scenes=(QUAY, ROOF))
    for _ in ("aligned", "unchanged"):
        status, _, err = barge.align("--strict")
        assert (status, "no longer fits" in err) == (1, True)
    assert barge.verdicts() == {("Barge", 1, 0, "no"), ("Barge", None, None, "yes")}
    assert barge.confirmed() == set()


def test_a_verdict_does_not_take_a_lookalike_for_an_edit(desk):
    twin, other = VAULT.replace("slowly", "crying"), COUNTS.replace("vault", "attic")
    desk.write(scenes=(VAULT, QUAY, twin), sentences=(COUNTS, SAILS, other))
    desk.align()
    desk.judge(("Barge", 0, 1, "yes"), ("Barge", 1, 0, "yes"))
    desk.write(scenes=(QUAY, twin), sentences=(SAILS, other))
    desk.align()
    assert (len(table(desk.warehouse, "corrections")), desk.confirmed()) == (2, set())


def test_verdicts_on_identical_scenes_keep_to_their_own(desk):
    desk.write(scenes=(VAULT, QUAY, VAULT))
    desk.align()
    desk.judge(("Barge", 0, 0, "yes"), ("Barge", 2, 0, "no"))
    desk.write(scenes=(ROOF, "EXT. LANE - DAY\nRain.", VAULT, QUAY, VAULT))
    desk.align()
    assert desk.verdicts() == {("Barge", 2, 0, "yes"), ("Barge", 4, 0, "no")}


def test_a_download_from_an_earlier_draft_follows_its_texts(barge):
    barge.write(scenes=(ROOF, "EXT. LANE - DAY\nRain.", QUAY))
    barge.align()
    status, out, err = barge.judge(
        ("Barge", 1, 1, "yes", QUAY, SAILS, MONDAY), ("Barge", 0, 0, "yes", VAULT, COUNTS, MONDAY)
    )
    assert (status, "2 imported" in out, "no longer fits" in err) == (0, True, True)
    assert barge.confirmed() == {("Barge", 2, 1)}
    barge.write()
    barge.align()
    assert barge.confirmed() == {("Barge", 1, 1), ("Barge", 0, 0)}


def test_texts_that_a_spreadsheet_mangled_still_name_their_pair(barge):
    mangled = QUAY.replace("\n", "\r\n").replace(" - ", " â€“ ")
    barge.judge(("Barge", 1, 1, "YES", mangled, SAILS, "2025/03/03 09:00"))
    (row,) = table(barge.warehouse, "corrections")
    assert (row["scene"], row["scene_index"], row["decided_at"].day) == (QUAY, 1, 3)
    assert "not a time like" in barge.judge(("Barge", 1, 1, "no", QUAY, SAILS, "03/04/2025"))[2]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_the_newest_decision_wins_whatever_the_order_of_imports(barge, order):
    decisions = [("yes", MONDAY), ("no", TUESDAY), ("withdrawn", FRIDAY)]
    before = table(barge.warehouse, "alignments")
    for verdict, time in (decisions[index] for index in order):
        assert barge.judge(("Barge", 1, 1, verdict, QUAY, SAILS, time))[0] == 0
    assert barge.verdicts() == {("Barge", 1, 1, "withdrawn")}
    assert table(barge.warehouse, "alignments") == before


def test_a_row_without_a_time_overrules_even_a_clock_that_ran_ahead(barge):
    ahead = ("Barge", 1, 1, "yes", QUAY, SAILS, "2999-01-01T00:00:00Z")
    barge.judge(ahead)
    barge.judge(("Barge", 1, 1, "no"))
    assert "a newer decision is stored: 1" in barge.judge(ahead)[1]
    assert barge.verdicts() == {("Barge", 1, 1, "no")}


def test_a_waiting_verdict_is_withdrawn_by_its_texts(barge):
    barge.judge(("Barge", 0, 0, "yes"))
    barge.write(scenes=(QUAY, ROOF))
    assert barge.align("--strict")[0] == 1
    columns = ["movie_id", "scene_text", "sentence_text", "verdict"]
    barge.judge(("Barge", VAULT, COUNTS, "withdrawn"), columns=columns)
    assert "no longer fits" not in barge.align()[2]
    barge.write()
    barge.align()
    assert (barge.verdicts(), barge.confirmed()) == ({("Barge", 0, 0, "withdrawn")}, set())


def test_an_import_says_which_other_links_it_changed(desk, films):
    def links():
        rows = table(desk.warehouse, "alignments")
        return {(r["movie_id"], r["scene_index"], r["sentence_index"]) for r in rows}

    desk.align()
    before, judged = links(), ("The Last Ferry", 0, 3)
    _, out, err = desk.judge((*judged, "yes"), options=["--set=run.batch_size=1"])
    added, dropped = links() - before - {judged}, before - links()
    assert added or dropped
    assert f"changed too: {len(added)} added, {len(dropped)} dropped" in out
    assert "The Last Ferry: other links changed" in err


def test_remove_keeps_verdicts_unless_told_to_forget(barge):
    barge.judge(("Barge", 1, 1, "yes"))
    assert "Verdicts kept" in barge.cli("remove", barge.warehouse, "Barge")[1]
    assert (barge.ids(), barge.verdicts()) == ([], {("Barge", None, None, "yes")})
    shutil.rmtree(barge.root / "films")
    barge.write("Payroll", scenes=(QUAY, VAULT))
    barge.align()
    assert (barge.verdicts(), barge.confirmed()) == (
        {("Payroll", 0, 1, "yes")},
        {("Payroll", 0, 1)},
    )
    barge.cli("remove", barge.warehouse, "Payroll")
    assert "deleted: 1" in barge.cli("remove", barge.warehouse, "Payroll", "--forget")[1]
    assert barge.verdicts() == set()


def test_a_renamed_film_takes_its_verdicts_and_leaves_no_duplicate(barge):
    barge.judge(("Barge", 1, 1, "yes"))
    (barge.root / "films/Barge").rename(barge.root / "films/Payroll")
    assert "1 aligned" in barge.align()[1]
    assert (barge.ids(), barge.verdicts()) == (["Payroll"], {("Payroll", 1, 1, "yes")})
    barge.judge(("Barge", 0, 0, "yes", VAULT, COUNTS, MONDAY))
    assert barge.confirmed() == {("Payroll", 1, 1), ("Payroll", 0, 0)}


def test_a_copy_of_a_film_leaves_the_first_its_verdicts(barge):
    barge.judge(("Barge", 1, 1, "yes"))
    barge.write("Copy")
    barge.align(inputs="films/Copy")
    assert barge.confirmed() == {("Barge", 1, 1), ("Copy", 1, 1)}


def renumber(folder, *moves):
    for old, new in moves:
        for file in list(folder.glob(f"*/{old}.*")):
            file.rename(file.with_stem(new))


@pytest.mark.parametrize(
    ("moves", "now"),
    [
        ([("S01E03", "S01E07")], ["S01E07", "S01E04"]),
        ([("S01E04", "S01E05"), ("S01E03", "S01E04")], ["S01E04", "S01E05"]),
        ([("S01E03", "x"), ("S01E04", "S01E03"), ("x", "S01E04")], ["S01E04", "S01E03"]),
    ],
)
def test_verdicts_follow_renumbered_episodes(desk, moves, now):
    folder = copy_sample(desk.root)
    desk.align(inputs=folder)
    rows = [(folder.name, "S01E03", 0, 1, "yes"), (folder.name, "S01E04", 1, 0, "yes")]
    desk.judge(*rows, columns=["series_id", "episode_id", *COLUMNS[1:]])
    renumber(folder, *moves)
    assert desk.align("--strict", inputs=folder)[0] == 0
    assert desk.confirmed("episode_alignments", "episode_id") == {(now[0], 0, 1), (now[1], 1, 0)}
    assert desk.ids("episode_scenes", "episode_id") == ["S01E01", "S01E02", *sorted(now)]
    assert len(desk.verdicts()) == 2


def test_verdicts_follow_a_renamed_series_and_lapse_aloud_with_its_transcript(desk):
    folder = copy_sample(desk.root)
    desk.align(inputs=folder)
    desk.judge(
        (folder.name, "S01E02", 1, 1, "yes"), columns=["series_id", "episode_id", *COLUMNS[1:]]
    )
    folder = folder.rename(folder.with_name("ebb"))
    assert desk.align("--strict", inputs=folder)[0] == 0
    assert (desk.ids("episodes", "series_id"), desk.verdicts()) == (
        ["ebb"],
        {("ebb/S01E02", 1, 1, "yes")},
    )
    (folder / "transcripts/S01E02.txt").write_text(
        "[Scene: Shed]\n" + "Ann: Not a word of it.\n" * 40
    )
    assert desk.align("--strict", inputs=folder)[0] == 1
    assert desk.verdicts() == {("ebb/S01E02", None, None, "yes")}


def test_an_unrelated_film_needs_replace_and_a_new_draft_does_not(barge):
    barge.judge(("Barge", 1, 1, "yes"))
    barge.write(sentences=["A thief makes off with some wages.", "Nobody sees it."])
    assert "0 rejected" in barge.align()[1]
    before = table(barge.warehouse, "scenes")
    barge.write(
        scenes=["INT. LAB - DAY\nA moth hatches under the lamp."], sentences=["It hatches."]
    )
    status, _, err = barge.align()
    assert (status, "--replace" in err, table(barge.warehouse, "scenes")) == (1, True, before)
    assert barge.align("--replace")[0] == 0
    assert barge.ids("scenes", "heading") == ["INT. LAB - DAY"]
    assert barge.verdicts() == {("Barge", None, None, "yes")}


def test_an_unrelated_series_is_replaced_only_when_asked(desk):
    desk.align(inputs=copy_sample(desk.root))
    other = desk.root / "other/low_water"
    (other / "transcripts").mkdir(parents=True)
    (other / "transcripts/S01E01.txt").write_text(
        "Ann: The moth has hatched.\nBo: Shut the door.\n"
    )
    assert "--replace" in desk.align(inputs=other)[2]
    desk.align("--replace", inputs=other)
    assert desk.ids("episode_scenes", "episode_id") == ["S01E01"]


def test_a_film_that_no_longer_uses_its_answers_says_so_in_its_row(barge):
    requests, answers = barge.root / "requests.jsonl", barge.root / "answers.jsonl"
    barge.cli("export", barge.warehouse, "requests", "--out", requests)
    answers.write_text("".join(map(output_line, requests.read_text().splitlines())))
    barge.cli("import", barge.warehouse, "answers", answers)
    assert barge.ids(column="llm_status") == ["answered"]
    barge.write(sentences=(COUNTS, SAILS.replace("payroll", "pay-roll")))
    barge.align()
    barge.judge(("Barge", 1, 1, "yes"))
    assert "1 unchanged" in barge.align()[1]
    assert barge.ids(column="llm_status")[0].startswith("unused: the text or the settings changed")


@pytest.mark.parametrize("seed", range(3))
def test_no_verdict_is_lost_or_misplaced_by_random_work(desk, seed):
    """Every text has a lookalike. An edit appends a word, so a text's first words tell its kin."""
    dice, given, held_back = random.Random(seed), {}, []

    def alike(start):
        words = prose(dice, 12)[:-1]
        return [f"{start}{words} {end}." for end in ("at last", "once more")]

    def kin(text):
        return text.replace(" again", "")

    whole = {
        name: (alike("INT. HOLD - DAY\n") + alike("EXT. DECK - DAY\n"), alike("") + alike(""))
        for name in ("A", "B")
    }
    films = {name: tuple(map(list, texts)) for name, texts in whole.items()}

    def stored(name):
        rows = table(desk.warehouse, name)
        index = "scene_index" if name == "scenes" else "sentence_index"
        return {(row["movie_id"], row[index]): row["text"] for row in rows}

    def judge():
        scenes, sentences = stored("scenes"), stored("summary_sentences")
        pairs = [(a, i, j) for a, i in scenes for b, j in sentences if a == b]
        for name, i, j in dice.sample(sorted(pairs), min(3, len(pairs))):
            time = f"2025-01-01T00:{len(given):02}:00Z"
            texts, verdict = (scenes[name, i], sentences[name, j]), dice.choice(["yes", "no"])
            if tuple(map(kin, texts)) not in given:
                given[tuple(map(kin, texts))] = verdict
                held_back.append((name, i, j, verdict, *texts, time))

    def take_in():
        if held_back and "0 not taken" in desk.judge(*held_back)[1]:
            held_back.clear()

    def edit(name):
        part = dice.randrange(2)
        texts, at = films[name][part], dice.randrange(len(films[name][part]))
        match dice.choice(["cut", "cut", "reword", "shuffle", "restore"]):
            case "cut" if len(texts) > 2:
                del texts[at]
            case "reword":
                texts[at] = f"{kin(texts[at])[:-1]} again."
            case "shuffle":
                dice.shuffle(texts)
            case "restore":
                texts[:] = whole[name][part]

    def rerun():
        shutil.rmtree(desk.root / "films", ignore_errors=True)
        for name, texts in films.items():
            desk.write(name, *texts)
        assert "0 rejected" in desk.align()[1]

    def check():
        scenes, sentences = stored("scenes"), stored("summary_sentences")
        rows = table(desk.warehouse, "corrections")
        kept = {(kin(row["scene"]), kin(row["sentence"])): row["verdict"] for row in rows}
        pending = {(kin(row[4]), kin(row[5])) for row in held_back}
        assert {k: v for k, v in given.items() if k not in pending}.items() <= kept.items()
        placed = {verdict for verdict in desk.verdicts() if verdict[1] is not None}
        for name, i, j, verdict in placed:
            assert given.get((kin(scenes[name, i]), kin(sentences[name, j]))) == verdict
        assert desk.confirmed() == {one[:3] for one in placed if one[3] == "yes"}
        return placed

    rerun()
    for step in range(12):
        name = dice.choice(sorted(films))
        judge()
        if dice.random() < 0.7:
            take_in()
        match dice.choice(["edit", "edit", "edit", "rename", "remove"]):
            case "edit":
                edit(name)
                edit(name)
            case "rename":
                films[f"F{step}"], whole[f"F{step}"] = films.pop(name), whole[name]
            case "remove":
                desk.cli("remove", desk.warehouse, name)
                check()
        rerun()
        placed = check()
    assert placed
