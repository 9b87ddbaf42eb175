"""Solvers, simulation and estimation."""

from functools import partial

import numpy as np
from scipy import sparse

import ssl_theory as st
from ssl_theory import empirical as em
from ssl_theory import figures
from ssl_theory.empirical.centered import PAPER_FACTORS
from ssl_theory.empirical.lanczos import centered_operator, top_eigenpairs
from ssl_theory.empirical.sampling import DataSource, ModelSource
from ssl_theory.empirical.trials import run_trials

from ..common import digits, growth, mnist, race, seconds
from . import direct


def _against_graphlearning():
    import graphlearning

    data, classes = mnist()
    weights = em.knn_graph(data, 10)
    known = np.concatenate([np.flatnonzero(classes == k)[:10] for k in range(10)])
    peer = graphlearning.ssl.centered_kernel(sparse.csr_matrix(weights))
    alpha = 1.05 * top_eigenpairs(centered_operator(weights), len(data))[0][0]  # the peer's choice
    ours = partial(em.solve_centered, weights, known, classes[known], alpha=alpha)
    assert np.mean(ours().predictions == peer.fit_predict(known, classes[known])) > 0.99
    theirs = seconds(lambda: peer.fit(known, classes[known]), 5)
    return race(
        "Centered, 10-NN graph of 5,000 digits", seconds(ours, 5), "GraphLearning", theirs, 5
    )


def _figure_2_directly():
    for model in (st.Mixture.isotropic(), st.Mixture.toeplitz(0.1)):
        sizes, source = np.arange(100, 1001, 100), ModelSource(model)
        norms = st.predict_centered(model, c_l=2, c_u=sizes / 100).e
        tasks = [
            partial(direct.figure_2_trial, source, 200, *pair)
            for pair in zip(sizes, norms, strict=True)
        ]
        run_trials(tasks, np.ceil(50000 / sizes).astype(int), rng=0, workers=2)


def races():
    yield _against_graphlearning()

    drawn = em.sample_mixture(st.Mixture.isotropic(), n_l=200, n_u=800, rng=0)
    weights = em.kernel_graph(drawn.data)
    grid = partial(
        em.solve_centered, weights, drawn.labelled, drawn.labels, alpha_factor=PAPER_FACTORS
    )
    ours = seconds(grid, 30)
    yield race(
        "61 values of α, dense n = 1000",
        ours,
        "one `eigh`",
        seconds(partial(np.linalg.eigh, weights), 5),
        10,
    )

    ours = seconds(partial(figures.figure, 2, workers=2), 1)
    yield race(
        "Figure 2, two workers", ours, "dense direct solves", seconds(_figure_2_directly, 1), 5
    )

    source, rng = DataSource(*digits(4, 9)), np.random.default_rng(0)
    pilot = source.draw(100, 900, rng)

    def forecast():
        return st.estimate_mixture(pilot.data, pilot.labels, labelled=pilot.labelled).forecast(
            n_l=40, n_u=500
        )

    def simulations(solve):
        for _ in range(100):
            drawn = source.draw(40, 500, rng)
            solve(em.kernel_graph(drawn.data), drawn.labels, PAPER_FACTORS)

    ours, job = seconds(forecast), "Estimate with intervals, 1,000 × 784"
    for name, solve in (
        ("a solve for each α", direct.grid_by_solves),
        ("one `eigh` each", direct.grid_by_eigh),
    ):
        yield race(
            job, ours, f"100 simulations, {name}", seconds(partial(simulations, solve), 1), 10
        )


def scaling():
    for n in (10**4, 10**5, 10**6):
        classes, known = np.arange(n) % 2, np.arange(n // 20)
        weights = em.block_model(classes, q_in=16 / n, q_out=4 / n, rng=0)
        for name, solve in (("Centered", em.solve_centered), ("Laplacian", em.solve_laplacian)):
            job = partial(solve, weights, known, classes[known])
            yield growth(f"{name}, block model", f"{n:,} nodes, {weights.nnz // 2:,} edges", job)
    source = DataSource(*digits(4, 9))
    for rows in (10**3, 10**4, 10**5):
        rng = np.random.default_rng(0)
        picked = rng.integers(1000, size=rows)
        data = source.data[picked] + 60 * rng.standard_normal((rows, 784))
        labels = digits(4, 9)[1][picked[: rows // 10]]

        def forecast(data=data, labels=labels):
            return st.estimate_mixture(data, labels, labelled=np.arange(len(labels))).forecast(
                n_l=40, n_u=500
            )

        yield growth("Estimate, a tenth labelled", f"{rows:,} × 784", forecast)
