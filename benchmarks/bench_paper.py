"""AligNarr's variants and baselines from raw text, on the ten gold films."""

import argparse

from benchmarks.gold_films import data_folder, describe, gold_films, tallies, vectors_for
from narrspark.alignment.film import align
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


def tally_settings(films, settings):
    alignments = [align(one.film, vectors_for(one.film, settings), settings) for one in films]
    links = [[(k.scene_index, k.sentence_index) for k in each.links] for each in alignments]
    return tallies(films, links)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bert", action="store_true", help="only the slow contextual overlap")
    variants = BERT if parser.parse_args().bert else VARIANTS
    films = gold_films(data_folder())
    for name, changes in variants.items():
        counted = tally_settings(films, override(PRESETS["paper"], changes))
        print(f"{name:28}{describe(counted)}", flush=True)


if __name__ == "__main__":
    main()
