"""The plain ways of doing each job, as baselines."""

import numpy as np
from scipy import linalg, optimize, special

import ssl_theory as st


def best_accuracy(sums, pole, c_l, c_u):
    """Scalar brentq for ξ_sup and minimize_scalar on eq. 18, for equal priors."""
    edge = pole * (1 - 1e-9)
    xi_m = optimize.brentq(lambda xi: sums(xi)[0] - 1, 0, edge)
    xi_sigma = optimize.brentq(lambda xi: sums(xi)[1] - c_u, 0, edge)

    def ratio(xi):
        theta, q, s = sums(xi)
        return (s / theta**2 + q / c_u + q * (1 - theta) ** 2 / (theta**2 * c_l)) / (1 - q / c_u)

    found = optimize.minimize_scalar(
        ratio, bounds=(0, min(xi_m, xi_sigma)), options={"xatol": 1e-9}
    )
    return special.ndtr(found.fun**-0.5)


def from_eigenvalues(covariance, delta):
    values, vectors = linalg.eigh(covariance)
    weights = (delta @ vectors) ** 2 / 4

    def sums(xi):
        gain = xi / (1 - xi * values)
        return weights @ gain, np.mean((values * gain) ** 2), weights @ (values * gain**2)

    return sums, 1 / values[-1]


def from_inverses(covariance, delta, trimmed):
    """The formulas as printed; `trimmed` spares their matrix product, since ξQC = Q − I."""

    def sums(xi):
        inverse = np.linalg.inv(np.eye(len(delta)) - xi * covariance)
        v = inverse @ delta
        product = inverse - np.eye(len(delta)) if trimmed else xi * inverse @ covariance
        q = np.sum(product**2) / len(delta)
        return xi * delta @ v / 4, q, xi**2 * v @ covariance @ v / 4

    return sums, 1 / np.linalg.eigvalsh(covariance)[-1]


def centered_system(weights, labels):
    """Ŵ, Ŵ_uu and Ŵ_ul f_l, for labels on the first nodes."""
    hat = weights - weights.mean(axis=0) - weights.mean(axis=1)[:, None] + weights.mean()
    n_l, codes = len(labels), np.eye(labels.max() + 1)[labels]
    return hat, hat[n_l:, n_l:], hat[n_l:, :n_l] @ (codes - codes.mean(axis=0))


def grid_by_eigh(weights, labels, factors):
    _, block, rhs = centered_system(weights, labels)
    values, vectors = np.linalg.eigh(block)
    return [vectors @ (vectors.T @ rhs / (f * values[-1] - values)[:, None]) for f in factors]


def grid_by_solves(weights, labels, factors):
    _, block, rhs = centered_system(weights, labels)
    top = np.linalg.eigvalsh(block)[-1]
    return [np.linalg.solve(f * top * np.eye(len(block)) - block, rhs) for f in factors]


def figure_2_trial(source, n_l, n_u, e, rng):
    """The three methods of Figure 2 with LAPACK: a solve and two eigendecompositions."""
    drawn = source.draw(n_l, n_u, rng)
    weights, signs = st.empirical.kernel_graph(drawn.data, tau=2), 2.0 * drawn.labels - 1
    walk = np.eye(n_l + n_u) - weights / weights.sum(axis=0)
    laplacian = -np.linalg.solve(walk[n_l:, n_l:], walk[n_l:, :n_l] @ (signs - signs.mean()))
    hat, block, rhs = centered_system(weights, drawn.labels)
    values, vectors = np.linalg.eigh(block)
    parts = rhs @ [-1, 1] @ vectors
    alpha = optimize.brentq(
        lambda a: np.mean((parts / (a - values)) ** 2) - e * e, values[-1] + 1e-9, 1e9
    )
    spectral = np.linalg.eigh(hat)[1][n_l:, -1]
    scores = laplacian, vectors @ (parts / (alpha - values)), spectral
    return [np.mean((each > 0) == drawn.classes[n_l:]) for each in scores]
