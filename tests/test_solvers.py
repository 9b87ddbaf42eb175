"""Each solver against a dense direct solve of its equation."""

import numpy as np
import pytest
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.spatial import distance

import ssl_theory as st
from ssl_theory import empirical as em
from ssl_theory.empirical import lanczos

N_L, N = 24, 150
KNOWN = np.arange(N_L)


def sample(classes=2, p=20):
    return em.sample_mixture(st.Mixture(2.5 * np.eye(classes, p)), n_l=N_L, n_u=N - N_L, rng=0)


def targets(labels):
    codes = np.eye(labels.max() + 1)[labels]
    codes = codes - codes.mean(axis=0)
    return codes @ [-1, 1] if codes.shape[1] == 2 else codes


def centered(dense):
    projector = np.eye(len(dense)) - 1 / len(dense)
    return projector @ dense @ projector


def symmetric_laplacian(dense):
    return np.eye(N) - dense / np.sqrt(np.outer(dense.sum(0), dense.sum(0)))


def constrained(matrix, labels):
    return -linalg.solve(matrix[N_L:, N_L:], matrix[N_L:, :N_L] @ targets(labels))


def close(expected):
    return pytest.approx(expected, abs=1e-7 * np.abs(expected).max())


@pytest.fixture(params=[("dense", 2), ("dense", 3), ("sparse", 2), ("sparse", 4)], ids=str)
def problem(request):
    kind, classes = request.param
    drawn = sample(classes)
    weights = em.kernel_graph(drawn.data) if kind == "dense" else em.knn_graph(drawn.data, 6)
    return weights, weights if kind == "dense" else weights.toarray(), drawn.labels


def test_centered_on_a_grid(problem):
    weights, dense, labels = problem
    factors, hat = np.array([1.001, 1.05, 3, 1000]), centered(dense)
    found = em.solve_centered(weights, KNOWN, labels, alpha_factor=factors)
    assert found.alpha == pytest.approx(factors * linalg.eigvalsh(hat[N_L:, N_L:])[-1], rel=1e-10)
    for alpha, scores in zip(found.alpha, found.scores, strict=True):
        assert scores[N_L:] == close(constrained(alpha * np.eye(N) - hat, labels))


@pytest.mark.parametrize("e", [1e-6, 0.5, 100])
def test_centered_by_norm(problem, e):
    weights, dense, labels = problem
    found = em.solve_centered(weights, KNOWN, labels, e=e)
    scores = found.scores[N_L:]
    assert np.sum(scores**2) * scores.ndim / len(scores) == pytest.approx(e**2)
    assert scores == close(constrained(found.alpha * np.eye(N) - centered(dense), labels))


def test_the_limit_of_infinite_alpha(problem):
    weights, dense, labels = problem
    for setting in ({"e": 0}, {"alpha": np.inf}):
        found = em.solve_centered(weights, KNOWN, labels, **setting)
        assert found.scores[N_L:] == close(centered(dense)[N_L:, :N_L] @ targets(labels))


def test_a_basis_too_large_to_keep_is_made_again(problem, monkeypatch):
    weights, _, labels = problem
    expected = em.solve_centered(weights, KNOWN, labels).scores
    monkeypatch.setattr(lanczos, "_KEPT_FLOATS", 0)
    assert em.solve_centered(weights, KNOWN, labels).scores == close(expected)


def test_laplacian(problem):
    weights, dense, labels = problem
    exponents, d = np.linspace(-2, 0, 21), dense.sum(axis=0)
    found = em.solve_laplacian(weights, KNOWN, labels, a=exponents)
    for a, scores in zip(exponents, found.scores, strict=True):
        assert scores[N_L:] == close(
            constrained(np.eye(N) - d[:, None] ** (-1 - a) * dense * d**a, labels)
        )


def test_iterated_laplacian(problem):
    weights, dense, labels = problem
    found = em.solve_iterated_laplacian(weights, KNOWN, labels, m=[1, 2, 7], a=-0.5)
    for m, scores in zip([1, 2, 7], found.scores, strict=True):
        assert scores[N_L:] == close(
            constrained(np.linalg.matrix_power(symmetric_laplacian(dense), m), labels)
        )


@pytest.mark.parametrize("s", [1, 4, 12])
def test_eigenvector_method(problem, s):
    weights, dense, labels = problem
    basis = linalg.eigh(symmetric_laplacian(dense))[1][:, : s + 1]
    expected = basis[N_L:] @ linalg.lstsq(basis[:N_L], targets(labels))[0]
    assert em.solve_eigenvector(weights, KNOWN, labels, s=s).scores[N_L:] == pytest.approx(
        expected, abs=1e-5
    )


def test_spectral_clustering_centered_and_normalised():
    """Proposition 7: the two agree."""
    drawn = sample()
    weights = em.kernel_graph(drawn.data)
    vectors = (
        linalg.eigh(centered(weights))[1][:, -1],
        linalg.eigh(symmetric_laplacian(weights))[1][:, 1],
    )
    for normalised, vector in enumerate(vectors):
        found = em.solve_spectral(weights, KNOWN, drawn.labels, normalised=bool(normalised))
        assert np.abs(found.scores[N_L:]) == pytest.approx(np.abs(vector[N_L:]) * N**0.5, abs=1e-5)
        assert found.accuracy(drawn.classes) > 0.85
    assert abs(vectors[0] @ vectors[1]) > 0.95


def test_spectral_clustering_finds_four_blocks():
    classes = np.arange(400) % 4
    weights = em.block_model(classes, q_in=0.3, q_out=0.02, rng=0)
    assert em.solve_spectral(weights, KNOWN, classes[KNOWN]).accuracy(classes) == 1


@pytest.mark.parametrize(("classes", "p"), [(2, 20), (3, 20), (2, 300)])
def test_whitened(classes, p):
    drawn = sample(classes, p)
    hat = centered(drawn.data @ drawn.data.T / p)
    found = em.solve_whitened(drawn.data, KNOWN, drawn.labels, alpha=[-0.01, -5])
    for alpha, scores in zip(found.alpha, found.scores, strict=True):
        assert scores[N_L:] == close(-constrained(alpha * np.eye(N) - hat, drawn.labels))
    with pytest.raises(st.InputError, match="below lambda_min"):
        em.solve_whitened(drawn.data, KNOWN, drawn.labels, alpha=3)


@pytest.mark.parametrize("solve", [em.solve_centered, em.solve_laplacian, em.solve_spectral])
@pytest.mark.parametrize("names", [(-1, 1), (5, 3), ("cat", "=dog")])
def test_labels_come_back_in_the_users_values(solve, names):
    drawn, names = sample(), np.array(names)
    weights, labels = em.kernel_graph(drawn.data), drawn.labels.copy()
    labels[0] = 1 - labels[0]  # a wrong label is kept, and does not count
    plain, named = (solve(weights, KNOWN, given) for given in (labels, names[labels]))
    assert (named.predictions == names[plain.predictions]).all()
    assert (named.predictions[:N_L] == names[labels]).all()
    assert plain.accuracy(drawn.classes) == np.mean((plain.predictions == drawn.classes)[N_L:])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"alpha": 0.01}, r"exceed lambda_max.* = \d"),
        ({"alpha_factor": [2, 1]}, r"above lambda_max.* = \d"),
        ({"alpha": 9, "e": 1}, "only one"),
        ({"labels": np.ones(N_L)}, "two classes"),
        ({"labels": [0, 1]}, "24 values"),
        ({"labelled": KNOWN + N - 3}, "outside"),
        ({"labelled": KNOWN // 2}, "more than once"),
        ({"labelled": np.arange(N) < N_L}, "flatnonzero"),
        ({"weights": np.triu(np.ones((N, N)))}, "not symmetric"),
        ({"weights": np.full((N, N), np.nan)}, "NaN"),
        ({"weights": np.ones((N, 3))}, "square"),
    ],
)
def test_bad_problems_are_refused(change, message):
    drawn = sample()
    given = {"weights": em.kernel_graph(drawn.data), "labelled": KNOWN, "labels": drawn.labels}
    with pytest.raises(st.InputError, match=message):
        em.solve_centered(**given | change)


def test_negative_weights_suit_the_centered_method_only():
    drawn = sample()
    weights = drawn.data @ drawn.data.T
    assert em.solve_centered(weights, KNOWN, drawn.labels).accuracy(drawn.classes) > 0.85
    with pytest.raises(st.InputError, match="negative"):
        em.solve_laplacian(weights, KNOWN, drawn.labels)


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize(
    ("solve", "setting"),
    [
        (em.solve_centered, {}),
        (em.solve_laplacian, {}),
        (em.solve_iterated_laplacian, {"m": 2}),
        (em.solve_eigenvector, {"s": 2}),
    ],
)
def test_nodes_that_no_label_reaches_are_reported(solve, setting, dense):
    drawn = sample()
    weights = sparse.block_diag([em.knn_graph(drawn.data, 6), [[0, 1], [1, 0]], [[0]]])
    with pytest.warns(st.UnreachedWarning, match="3 of 153"):
        found = solve(weights.toarray() if dense else weights, KNOWN, drawn.labels, **setting)
    assert found.unreached.tolist() == [150, 151, 152]
    assert np.isfinite(found.scores).all()


@pytest.mark.filterwarnings("ignore::ssl_theory.UnreachedWarning")
def test_a_large_sparse_block_model_converges_near_the_bound():
    n, known = 100_000, np.arange(5000)
    classes = np.arange(n) % 2
    weights = em.block_model(classes, q_in=14 / n, q_out=7 / n, rng=0)
    found, free = (
        em.solve_centered(weights, known, classes[known], alpha_factor=1.05),
        np.arange(n) >= 5000,
    )

    def apply(v):
        image = weights @ (v - v.mean())
        return free * (image - image.mean())

    top = eigsh(LinearOperator((n, n), lambda v: apply(free * v)), 1, which="LA", tol=1e-6)[0][0]
    assert found.alpha == pytest.approx(1.05 * top)
    assert np.abs(apply(found.scores) - found.alpha * free * found.scores).max() < 1e-7


@pytest.mark.parametrize("p", [3, 30])
def test_graphs_against_plain_distances(p):
    data = np.random.default_rng(0).normal(size=(80, p)) + 1e6
    squares = distance.cdist(data, data, "sqeuclidean")
    assert em.kernel_graph(data, st.Kernel.gaussian(1)) == pytest.approx(np.exp(-squares / p))
    near = squares.argsort(axis=1).argsort(axis=1) <= 5
    assert (em.knn_graph(data, 5).toarray() == (near | near.T) - np.eye(80)).all()


def test_block_model_has_the_stated_edge_chances():
    classes, activity = np.arange(2000) % 2, np.repeat([0.5, 1], 1000)
    dense = em.block_model(classes, q_in=0.2, q_out=0.05, activity=activity, rng=0).toarray()
    assert (dense == dense.T).all()
    assert not dense.diagonal().any()
    found = [
        dense[1000::2, 1000::2].mean(),
        dense[1000::2, 1001::2].mean(),
        dense[:1000:2, 1000::2].mean(),
    ]
    assert found == pytest.approx([0.2, 0.05, 0.1], rel=0.03)  # three standard errors


def test_laplacian_on_weights_that_span_many_orders():
    drawn = sample()
    drawn.data[-1, 0] += 40
    weights = em.kernel_graph(drawn.data)
    scores, pull = em.solve_laplacian(weights, KNOWN, drawn.labels, a=0).scores, weights[-1, :-1]
    assert scores[-1] == pytest.approx(pull @ scores[:-1] / pull.sum())


def test_alpha_factor_when_the_top_eigenvalue_is_negative():
    found = em.solve_centered(1 - np.eye(N), KNOWN, KNOWN % 2, alpha_factor=1.5)
    assert found.alpha == pytest.approx(-0.5 * N_L / N)


def test_the_iterated_laplacian_at_power_1_is_the_laplacian():
    drawn = sample()
    given = em.kernel_graph(drawn.data), KNOWN, drawn.labels
    expected = em.solve_laplacian(*given).scores
    assert em.solve_iterated_laplacian(*given, m=1).scores == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("n", [4, 8, 20, 90])
def test_a_top_eigenvalue_of_zero(n):
    parity = np.arange(n) % 2
    for weights in (np.ones((n, n)), 1.0 * (parity != parity[:, None])):
        found = em.solve_centered(weights, np.arange(n // 2), parity[: n // 2])
        hat = weights - weights.mean()
        system = found.alpha * np.eye(n // 2) - hat[n // 2 :, n // 2 :]
        assert system @ found.scores[n // 2 :] == pytest.approx(
            hat[n // 2 :, : n // 2] @ found.scores[: n // 2], abs=1e-8
        )
