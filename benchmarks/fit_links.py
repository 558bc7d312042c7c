"""Fits narrspark/alignment/constants.json to the MENSA labels and the ten gold films."""

import json
from dataclasses import asdict
from pathlib import Path

from benchmarks.gold_films import data_folder, gold_films, vectors_for
from benchmarks.link_fitting import Recipe, examples_for, fit_chosen, fit_order, fit_soft
from narrspark.alignment import constants
from narrspark.alignment.paper import best_match
from narrspark.alignment.paper import method as paper
from narrspark.alignment.settings import PRESETS
from narrspark.encoders.devices import CPU
from narrspark.evaluation.links import read_gold
from narrspark.text.names import find_names

VARIANTS = (PRESETS["fast"], PRESETS["default"], PRESETS["accurate"])


def paper_links(film, settings=PRESETS["paper"]):
    vectors = vectors_for(film, settings)
    scores = paper.similarity_matrix(film, find_names(film), vectors, settings, CPU)
    return paper.solve(scores, settings.paper).links


def best_match_links(film):
    return best_match.solve(best_match.similarity_matrix(film)).links


def fit(data):
    films = gold_films(data)
    recipe = Recipe(fit_order(read_gold(data / "labels/mensa").values()))
    examples = {each.variant: examples_for(films, each, recipe.order) for each in VARIANTS}
    soft = {variant: fit_soft(planted, recipe) for variant, (_, planted) in examples.items()}
    chosen = {
        method: fit_chosen(
            examples["words"][0], [link(one.film) for one in films], soft["words"], recipe
        )
        for method, link in (("paper", paper_links), ("best_match", best_match_links))
    }
    return constants.Constants(recipe.order, soft, chosen)


if __name__ == "__main__":
    text = json.dumps(asdict(fit(data_folder())), indent=2)
    Path(constants.__file__).with_name(constants.FILE_NAME).write_text(f"{text}\n")
    print(text)
