"""Block models: reference values, and runs of belief propagation and the centered solver."""

import pytest

import ssl_theory as st
from ssl_theory.model.blocks import Blocks
from ssl_theory.theory import blocks as theory

PLAIN, CORRECTED = (0.014, 0.007, 2, 1), (0.035, 0.015, 2, [0.3, 0.5, 0.5, 1])


@pytest.mark.parametrize(
    ("graph", "n_l", "best"),
    [
        (PLAIN, 50, 0.728852),
        (PLAIN, 200, 0.784744),
        (CORRECTED, 50, 0.781013),
        (CORRECTED, 100, 0.793360),
    ],
)
def test_reference_values_of_the_best_accuracy(graph, n_l, best):
    assert theory.best_accuracy(Blocks.of(1000, n_l, *graph)) == pytest.approx(best, abs=1e-6)


def test_reference_values_at_large_degree_and_by_populations():
    two, three = Blocks.of(1000, 100, *PLAIN), Blocks.of(1000, 100, 0.024, 0.009, 3, 1)
    closed = [theory.best_at_large_degree(each) for each in (two, three)]
    closed += [theory.centered_at_large_degree(*each) for each in ((two, 6.8), (three, 8.58))]
    assert closed == pytest.approx([0.752526, 0.862429, 0.739281, 0.780129], abs=1e-6)
    assert theory.best_alpha(two, 6.2) == pytest.approx(3.5 + 10.5 / 3.5, rel=0.002)
    sampled = (
        theory.centered_accuracy(Blocks.of(1000, 100, *CORRECTED), 7.3),
        theory.best_accuracy(three),
    )
    assert sampled == pytest.approx((0.7618, 0.839), abs=0.003)  # the noise of two populations


@pytest.mark.parametrize(
    "graph", ["--n 1000 --q-in 0.014 --q-out 0.007", "--n 500 --q-in 0.44 --q-out 0.36"]
)
def test_runs_agree_at_a_safe_alpha(cli, graph):
    bayes, centered = rows = cli.rows(f"blocks {graph} --n-l 100 --trials 30 --workers 1")
    assert centered["accuracy"] < bayes["accuracy"]
    for row in rows:
        assert row["simulated"] == pytest.approx(row["accuracy"], abs=0.015)  # three errors
        assert row["failed"] == 0


def test_what_block_models_refuse(cli):
    line = "blocks --n 1000 --n-l 100 --trials 0"
    assert "inside the spectrum" in cli.refusal(f"{line} --q-in 0.014 --q-out 0.007 --alpha 6")
    assert "--q-in must be the chance" in cli.refusal(f"{line} --q-in 14 --q-out 7")


def test_the_best_accuracy_ignores_which_way_the_edges_lean():
    (row,) = st.predict_blocks(n=1000, q_in=0.007, q_out=0.014, n_l=100).rows
    assert row["accuracy"] == pytest.approx(0.754676, abs=1e-6)


def test_very_uneven_activities():
    rows = st.predict_blocks(
        n=600, q_in=0.16, q_out=0.08, n_l=60, activity=[0.1, 1], trials=20, workers=1
    ).rows
    assert [row["basis"] for row in rows] == ["limit", "simulation"]
    for row in rows:
        assert abs(row["simulated"] - row["accuracy"]) < 4 * row["standard_error"]


def test_a_dense_graph_with_uneven_activities():
    """Only pairs of busy nodes are less noisy than Poisson."""
    best, _ = st.predict_blocks(
        n=300, q_in=0.9, q_out=0.65, n_l=30, activity=[0.05, 0.2, 1], trials=20, workers=1
    ).rows
    assert abs(best["simulated"] - best["accuracy"]) < 3 * best["standard_error"] < 0.02
