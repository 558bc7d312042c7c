"""AligNarr's own similarity matrices, optima and tables."""

import pytest

from benchmarks import bench_solvers as published


@pytest.mark.parametrize("solver", published.SOLVERS)
def test_the_solvers_reach_gurobis_optima(data, solver):
    log = published.gurobi_log(data)
    assert len(log) == 10
    for film, entry in log.items():
        scores = published.candidates(published.published_product(data, film, "bm25*sts"))
        solution = published.SOLVERS[solver](scores)
        assert solution.status == "optimal"
        assert solution.objective(scores) == pytest.approx(entry["objective"], rel=1e-6)


@pytest.mark.parametrize("solver", published.SOLVERS)
@pytest.mark.parametrize("similarity", [s for s, solver in published.PAPER_ROWS if solver == "dp"])
def test_the_papers_tables_are_reproduced(data, similarity, solver):
    ours = published.published_scores(data, similarity, solver)
    figures = (ours.paper_precision, ours.paper_recall, ours.paper_f1)
    assert figures == pytest.approx(published.PAPER_ROWS[similarity, "dp"], abs=0.005)
