"""The plain ways of doing each job, as baselines."""

import numpy as np
from scipy import linalg, optimize, special
from scipy.sparse.linalg import eigsh

import ssl_theory as st


def best_accuracy(sums, xi_m, c_l, c_u):
    """minimize_scalar on eq. 18, at its default tolerance, for equal priors."""
    end = xi_m
    if sums(xi_m)[1] > c_u:
        end = optimize.brentq(lambda xi: sums(xi)[1] - c_u, 0, xi_m, xtol=1e-5)

    def ratio(xi):
        theta, q, s = sums(xi)
        return (s / theta**2 + q / c_u + q * (1 - theta) ** 2 / (theta**2 * c_l)) / (1 - q / c_u)

    return special.ndtr(optimize.minimize_scalar(ratio, bounds=(0, end)).fun ** -0.5)


def _with_xi_m(sums, pole):
    """ξ_m does not depend on the sizes, so it is found once."""
    return sums, optimize.brentq(lambda xi: sums(xi)[0] - 1, 0, pole * (1 - 1e-9), xtol=1e-7)


def from_eigenvalues(covariance, delta):
    values, vectors = linalg.eigh(covariance)
    weights = (delta @ vectors) ** 2 / 4
    along, squares = weights * values, values**2 / len(values)

    def sums(xi):
        gain = xi / (1 - xi * values)
        twice = gain * gain
        return weights.dot(gain), squares.dot(twice), along.dot(twice)

    return _with_xi_m(sums, 1 / values[-1])


def from_inverses(covariance, delta):
    """The formulas as printed, less their matrix product, since ξQC = Q − I."""

    def sums(xi):
        inverse = np.linalg.inv(np.eye(len(delta)) - xi * covariance)
        v = inverse @ delta
        product = inverse - np.eye(len(delta))
        q = np.sum(product**2) / len(delta)
        return xi * delta @ v / 4, q, xi**2 * v @ covariance @ v / 4

    return _with_xi_m(sums, 1 / np.linalg.eigvalsh(covariance)[-1])


def centered_system(weights, labels):
    """Ŵ, Ŵ_uu and Ŵ_ul f_l, for labels on the first nodes."""
    hat = weights - weights.mean(axis=0) - weights.mean(axis=1)[:, None] + weights.mean()
    n_l, codes = len(labels), np.eye(labels.max() + 1)[labels]
    return hat, hat[n_l:, n_l:], hat[n_l:, :n_l] @ (codes - codes.mean(axis=0))


def figure_2_trial(source, n_l, n_u, e, rng):
    """The three methods of Figure 2 with SciPy: Cholesky, one `eigh`, and ARPACK."""
    drawn = source.draw(n_l, n_u, rng)
    weights, signs = st.empirical.kernel_graph(drawn.data, tau=2), 2.0 * drawn.labels - 1
    degrees = weights.sum(axis=0)
    system = np.diag(degrees[n_l:]) - weights[n_l:, n_l:]
    sources = weights[n_l:, :n_l] @ ((signs - signs.mean()) / degrees[:n_l])
    laplacian = linalg.cho_solve(linalg.cho_factor(system), sources)
    hat, block, rhs = centered_system(weights, drawn.labels)
    values, vectors = np.linalg.eigh(block)  # meeting e takes many α
    parts = rhs @ [-1, 1] @ vectors
    alpha = optimize.brentq(
        lambda a: np.mean((parts / (a - values)) ** 2) - e * e, values[-1] + 1e-9, 1e9
    )
    spectral = eigsh(hat, 1, which="LA", tol=1e-8)[1][n_l:, 0]
    scores = laplacian, vectors @ (parts / (alpha - values)), spectral
    return [np.mean((each > 0) == drawn.classes[n_l:]) for each in scores]
