"""Both solvers on AligNarr's published matrices, and on ScriptBase's largest sizes."""

import csv
import json
import time
from functools import partial

import numpy as np

from benchmarks.gold_films import data_folder
from narrspark.alignment.paper import method as paper
from narrspark.alignment.paper.pruning import prune
from narrspark.alignment.paper.solvers import solve_chain, solve_ilp
from narrspark.alignment.settings import PaperSettings
from narrspark.evaluation.link_scores import score_links, tally
from narrspark.evaluation.links import read_labels

# Two-class precision, recall and F1 in Tables 1 and 2 of Mirza et al. (2021).
PAPER_ROWS = {
    ("bm25", "dp"): (0.757, 0.719, 0.737),
    ("bm25*w2v", "dp"): (0.789, 0.716, 0.746),
    ("bm25*sts", "dp"): (0.789, 0.734, 0.756),
    ("bm25*sts*w2v", "dp"): (0.808, 0.720, 0.754),
    ("bm25*sts*bert", "dp"): (0.80, 0.73, 0.76),
    ("bm25*sts", "greedy"): (0.690, 0.717, 0.702),
}
SETTINGS = PaperSettings()
SOLVERS = {
    "dp": partial(solve_chain, span=SETTINGS.span),
    "highs": partial(solve_ilp, span=SETTINGS.span, time_limit=SETTINGS.time_limit),
}


def published_product(data, film, similarity):
    """The authors add the entity overlap to either kind of word overlap."""
    with np.load(data / "published" / f"{film}.npz") as matrices:
        overlaps = {name: matrices[name] + matrices["entity"] for name in ("w2v", "bert")}
        factors = dict(matrices) | overlaps
    return np.prod([factors[name] for name in similarity.split("*")], axis=0)


def candidates(scores):
    return prune(
        scores, tau=SETTINGS.band, percentile=SETTINGS.percentile, deviations=SETTINGS.deviations
    )


def published_scores(data, similarity, solver):
    settings = PaperSettings(solver=solver)
    counted = [
        tally(set(paper.solve(published_product(data, film, similarity), settings).links), gold)
        for film, gold in read_labels(data / "labels/gold").items()
    ]
    return score_links(counted)


def gurobi_log(data):
    return json.loads((data / "published/objectives.json").read_text())


def print_solvers(label, scores, optimum=None):
    cells = [f"{label:26} {scores.shape[0]:4} x {scores.shape[1]:<4}"]
    for name, solver in SOLVERS.items():
        start = time.perf_counter()
        solution = solver(scores)
        seconds = time.perf_counter() - start
        optimum = optimum or solution.objective(scores)
        gap = abs(solution.objective(scores) / optimum - 1)
        cells.append(f"{name} {seconds * 1000:8.1f} ms, {solution.status}, gap {gap:.0e}")
    print(*cells, sep="  ")


def main():
    data = data_folder()
    solve_ilp(np.ones((2, 2)), span=1, time_limit=1)  # Loads HiGHS.
    print("bm25*sts as published; the gap is to Gurobi's optimum")
    log = gurobi_log(data)
    for film, entry in sorted(log.items()):
        scores = candidates(published_product(data, film, "bm25*sts"))
        print_solvers(film, scores, entry["objective"])
    mean = np.mean([entry["gurobi_seconds"] for entry in log.values()])
    print(f"Gurobi, on the authors' formulation and machine: {mean:.0f} s a film")

    print("\nRandom scores at ScriptBase's sizes; the gap is to the dynamic program")
    with (data / "published/scriptbase_sizes.csv").open(encoding="utf-8") as file:
        sizes = [(int(row["scenes"]), int(row["sentences"])) for row in csv.DictReader(file)]
    for label, percentile in (("median", 50), ("95th percentile", 95), ("largest of each", 100)):
        shape = np.percentile(sizes, percentile, axis=0).astype(int)
        print_solvers(label, candidates(np.random.default_rng(0).exponential(size=shape)))

    print("\nTables 1 and 2 from the published matrices: two-class P, R, F1 (the paper's)")
    for (similarity, solver), theirs in PAPER_ROWS.items():
        ours = published_scores(data, similarity, solver)
        figures = (ours.paper_precision, ours.paper_recall, ours.paper_f1)
        cells = [f"{a:.3f} ({b:.3f})" for a, b in zip(figures, theirs, strict=True)]
        print(f"{similarity:14} {solver:7}", *cells, f"link F1 {ours.link_f1:.3f}", sep="  ")


if __name__ == "__main__":
    main()
