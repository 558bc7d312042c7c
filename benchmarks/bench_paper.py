"""AligNarr's variants and baselines from raw text, on the ten gold films."""

import argparse

from benchmarks.gold_films import data_folder, describe, labelled, tally_settings
from narrspark.alignment.settings import PRESETS
from narrspark.settings import override

VARIANTS = {
    "best match": {"method": "best_match"},
    "bm25": {"paper.similarity": "bm25"},
    "bm25*w2v": {"paper.similarity": "bm25*w2v"},
    "bm25*sts": {},
    "bm25*sts*w2v": {"paper.similarity": "bm25*sts*w2v"},
    "bm25*sts, greedy": {"paper.solver": "greedy"},
    "bm25*sts, HiGHS": {"paper.solver": "highs"},
    "bm25*sts, pronouns in both": {"paper.pronouns": "both"},
    "bm25*sts, no pronouns": {"paper.pronouns": "none"},
    "bm25*sts, no names": {"paper.link_names": False},
}
BERT = {"bm25*sts*bert": {"paper.similarity": "bm25*sts*bert"}}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bert", action="store_true", help="only the slow contextual overlap")
    variants = BERT if parser.parse_args().bert else VARIANTS
    films = labelled(data_folder(), "gold")
    for name, changes in variants.items():
        counted = tally_settings(films, override(PRESETS["paper"], changes))
        print(f"{name:28}{describe(counted)}", flush=True)


if __name__ == "__main__":
    main()
