"""Solvers, simulation and estimation."""

from functools import partial

import numpy as np
from scipy import sparse
from sklearn.semi_supervised import LabelSpreading

import ssl_theory as st
from ssl_theory import empirical as em
from ssl_theory import figures
from ssl_theory.empirical.centered import PAPER_FACTORS
from ssl_theory.empirical.sampling import DataSource, ModelSource
from ssl_theory.empirical.trials import run_trials

from ..common import digits, growth, mnist, race, seconds
from . import direct


def _within(solve, peer, exact):
    """Our solver at the loosest tolerance that is as near the exact scores as the peer's are."""

    def gap(scores):
        scores, truth = (each - each.mean(axis=1, keepdims=True) for each in (scores, exact))
        return np.linalg.norm(scores - scores.mean(axis=0) - truth + truth.mean(axis=0))

    tolerances = 10 ** -np.arange(1, 13, 0.25)
    return next(
        partial(solve, tolerance=t)
        for t in tolerances
        if gap(solve(tolerance=t).scores) <= gap(peer)
    )


def graph_solvers():
    """Each timer starts from the sparse matrix, and holds any search for λ_max."""
    from graphlearning import ssl

    data, classes = mnist()
    weights = em.knn_graph(data, 10)
    known = np.concatenate([np.flatnonzero(classes == k)[:10] for k in range(10)])
    given, matrix = (weights, known, classes[known]), sparse.csr_matrix(weights)
    for name, kind, solve, target in (
        (
            "Centered by `alpha_factor`",
            ssl.centered_kernel,
            partial(em.solve_centered, alpha_factor=1.05),
            8,
        ),
        ("Laplace learning", ssl.laplace, partial(em.solve_laplacian, a=0), 3),
        ("Poisson learning", ssl.poisson, em.solve_poisson, 3),
    ):
        ours = partial(solve, *given)

        def theirs(kind=kind, **tolerance):
            np.random.seed(0)  # noqa: NPY002 (its power iteration starts from the global state)
            return kind(matrix, **tolerance).fit(*given[1:])

        exact = ours(tolerance=1e-12).scores
        ours = _within(ours, exact + theirs() - theirs(tol=1e-13 if target > 3 else 1e-10), exact)
        right = np.mean(theirs().argmax(axis=1) == classes), np.mean(ours().predictions == classes)
        assert abs(right[1] - right[0]) < 0.005
        yield race(
            f"{name}, 5,000 digits", seconds(ours, 15), "GraphLearning", seconds(theirs, 7), target
        )


def estimate():
    data, classes = mnist()
    rng = np.random.default_rng(0)
    known, sizes = rng.permutation(5000)[:200], np.geomspace(20, 1000, 20).round()

    def spreading():
        for count in np.repeat([32, 64, 96, 128, 160], 5):
            given = np.where(np.isin(np.arange(5000), rng.permutation(known)[:count]), classes, -1)
            LabelSpreading(kernel="knn").fit(data, given)

    ours = seconds(
        lambda: st.estimate_mixture(data, classes[known], labelled=known).forecast(n_l=sizes), 2
    )
    job = "`estimate`, 5,000 digits, 200 labels, 20 sizes, all methods"
    yield race(job, ours, "25 fits of `LabelSpreading`", seconds(spreading, 1), 3)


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
        seconds(partial(np.linalg.eigh, weights[200:, 200:]), 5),
        10,
    )

    ours = seconds(partial(figures.figure, 2, workers=2), 1)
    yield race(
        "Figure 2, two workers", ours, "SciPy's dense solvers", seconds(_figure_2_directly, 1), 2
    )


def scaling():
    for n in (10**4, 10**5, 10**6):
        classes, known = np.arange(n) % 2, np.arange(n // 20)
        weights = em.block_model(classes, q_in=16 / n, q_out=4 / n, rng=0)
        for name, solve in (
            ("Centered", partial(em.solve_centered, alpha_factor=1.05)),
            ("Laplacian", em.solve_laplacian),
        ):
            job = partial(solve, weights, known, classes[known])
            yield growth(f"{name}, block model", f"{n:,} nodes, {weights.nnz // 2:,} edges", job)
    source = DataSource(*digits(4, 9))
    for rows in (10**3, 10**4, 10**5):
        rng = np.random.default_rng(0)
        picked = rng.integers(1000, size=rows)
        data = source.data[picked] + 60 * rng.standard_normal((rows, 784))
        labels = digits(4, 9)[1][picked[: rows // 10]]

        def forecast(data=data, labels=labels):
            return st.estimate_mixture(data, labels, labelled=np.arange(len(labels))).forecast()

        yield growth("Estimate, a tenth labelled", f"{rows:,} × 784", forecast)
