"""Small made-up films, and the commands that a person runs on them."""

import csv
from dataclasses import dataclass
from pathlib import Path

from tests.warehouses import table

VAULT = "INT. VAULT - DAY\nOtto counts coins, slowly."
QUAY = "EXT. QUAY - DAY\nA barge casts off with the payroll on board."
ROOF = "EXT. ROOF - NIGHT\nOtto counts coins, slowly."
COUNTS, SAILS = "Otto counts coins in the vault.", "The barge sails with the payroll."
COLUMNS = ["movie_id", "scene_index", "sentence_index", "verdict"]
DOWNLOAD = [*COLUMNS, "scene_text", "sentence_text", "decided_at"]
WORDS = [
    "oar",
    "rope",
    "tide",
    "gull",
    "lamp",
    "coal",
    "salt",
    "mast",
    "net",
    "kelp",
    "fog",
    "bell",
    "quay",
    "hull",
    "reef",
    "dune",
]


def prose(dice, length):
    return " ".join(dice.choices(WORDS, k=length)).capitalize() + "."


@dataclass
class Desk:
    """A folder of films and its warehouse, worked through the commands."""

    cli: object
    root: Path

    @property
    def warehouse(self):
        return self.root / "wh"

    def write(self, name="Barge", scenes=(VAULT, QUAY, ROOF), sentences=(COUNTS, SAILS)):
        folder = self.root / "films" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "script.txt").write_text("\n\n".join(s.replace("\n", "\n\n") for s in scenes))
        (folder / "summary.txt").write_text("\n".join(sentences))
        return folder

    def align(self, *options, inputs="films"):
        fixed = ("--out", self.warehouse, "--preset=fast", "--format=parquet")
        return self.cli("align", self.root / inputs, *fixed, *options)

    def judge(self, *rows, columns=None, options=()):
        with (self.root / "verdicts.csv").open("w", newline="") as file:
            csv.writer(file).writerows([columns or DOWNLOAD[: len(rows[0])], *rows])
        return self.cli("import", self.warehouse, "corrections", file.name, *options)

    def verdicts(self):
        """As (story, scene_index, sentence_index, verdict)."""
        return {
            (row["owner"].partition(":")[2], *(row[column] for column in COLUMNS[1:]))
            for row in table(self.warehouse, "corrections")
        }

    def confirmed(self, name="alignments", story="movie_id"):
        links = (row for row in table(self.warehouse, name) if row["source"] == "correction")
        return {(row[story], row["scene_index"], row["sentence_index"]) for row in links}

    def ids(self, name="movies", column="movie_id"):
        return sorted({row[column] for row in table(self.warehouse, name)})
