"""Centered regularization (Mai & Couillet, Algorithm 1)."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, optimize

from .._internal import checks as check
from .._internal.arrays import Array, plain
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError, RefusedSettingError
from .graphs import Weights
from .lanczos import Operator, ShiftedSolver, centered_operator, top_eigenpairs
from .problem import Problem, Solution, checked_weights
from .tuning import tuned_factor

PAPER_FACTORS = 1 + 10 ** np.linspace(-3, 3, 61)


@underflow_ignored
def solve_centered(
    weights: Weights,
    labelled: ArrayLike,
    labels: ArrayLike,
    *,
    alpha: ArrayLike | None = None,
    alpha_factor: ArrayLike | None = None,
    e: float | None = None,
    tolerance: float = 1e-10,
) -> Solution:
    """Scores f_u = (αI − Ŵ_uu)⁻¹ Ŵ_ul f_l on dense or sparse weights (eq. 12).

    Parameters
    ----------
    weights : ndarray or sparse matrix
        Symmetric.
    labelled : array_like of int
        The nodes whose class is known.
    labels : array_like
        Their classes, as any values.
    alpha : array_like, optional
        Above λ_max(Ŵ_uu). A whole array costs about one solve, and ∞ gives the limit of αf_u.
    alpha_factor : array_like, optional
        Or α = λ_max + (`alpha_factor` − 1)|λ_max|. With no setting, it is cross-validated on the
        labels.
    e : float, optional
        Or the root mean square of the unlabelled scores.
    tolerance : float, optional
        On the relative residual.

    Returns
    -------
    Solution
    """
    name = check.at_most_one(alpha=alpha, alpha_factor=alpha_factor, e=e) or "alpha_factor"
    tolerance = check.positive("tolerance", tolerance)
    weights = checked_weights(weights, signed=True)
    problem = Problem(weights.shape[0], labelled, labels, weights)
    operator = centered_operator(weights, problem.free)
    rhs = operator(problem.targets)
    if e is not None:
        e = float(check.size("e", check.number("e", e)))
        if e == 0:
            return problem.solution(rhs, np.inf)
        top, norm = top_eigenvalue(operator, problem.free), e * np.sqrt(problem.free.sum())
        solver, found = _match_norm(operator, rhs, top, norm, tolerance)
        return problem.solution(solver.solve(np.array([found]))[0], found)

    given = alpha_factor if alpha is None else alpha
    given = tuned_factor(weights, problem) if given is None else given
    alphas = values = check.real_array(name, given, infinite=True)
    check.require_memory(4.0 * alphas.size * rhs.size, "This grid of alpha", "Split it.")
    columns, finite = np.empty((*alphas.shape, *rhs.shape)), values != np.inf
    columns[~finite] = rhs
    if finite.any():
        certain = name == "alpha" and _certified(
            operator, rhs, problem.free, values.min(), tolerance
        )
        if not certain:
            alphas = _above_top(top_eigenvalue(operator, problem.free), name, values)
        solver = certain or ShiftedSolver(operator, rhs, alphas.min(), tolerance)
        columns[finite] = solver.solve(alphas[finite])[:, : len(rhs)]
    return problem.solution(columns, plain(alphas))


def _certified(
    operator: Operator, rhs: Array, free: Array, alpha: float, tolerance: float
) -> ShiftedSolver | None:
    """A solver, if α proves to be well above λ_max, which then need not be found.

    A random right-hand side goes along. It has a part in every eigenvector, so it converges
    with positive pivots only if no eigenvalue lies above α.
    """
    probe = free * np.random.default_rng(0).standard_normal(len(free))
    with suppress(ConvergenceError):
        solver = ShiftedSolver(operator, np.vstack([rhs, probe]), alpha, min(tolerance, 1e-7))
        if abs(alpha) * linalg.norm(solver.coefficients(alpha)[-1]) < 1e6 * linalg.norm(probe):
            return solver
    return None


def _above_top(top: float, name: str, values: Array) -> Array:
    """The α that the argument stands for, refused unless it is above λ_max."""
    with np.errstate(invalid="ignore"):
        alphas = values if name == "alpha" else top + (values - 1) * abs(top)
    bound = f"lambda_max(W_uu centered) = {top:.10g}"
    rule = f"exceed {bound}, or give `e`" if name == "alpha" else f"put alpha above {bound}"
    check.require(name, values, alphas > top + 1e-12 * abs(top), rule, RefusedSettingError)
    return alphas


def top_eigenvalue(operator: Operator, free: Array) -> float:
    """λ_max(Ŵ_uu), to about twice the digits of the eigenvector."""
    index = np.flatnonzero(free)

    def block(rows: Array) -> Array:
        padded = np.zeros((len(rows), len(free)))
        padded[:, index] = rows
        return operator(padded)[:, index]

    return float(top_eigenpairs(block, len(index), tolerance=1e-7)[0][0])


def _match_norm(
    operator: Operator, rhs: Array, top: float, norm: float, tolerance: float
) -> tuple[ShiftedSolver, float]:
    """The α at which the scores have this norm (eq. 13), and a solver good for it."""

    def excess(log_gap: float, solver: ShiftedSolver) -> float:
        return np.log(linalg.norm(solver.coefficients(top + np.exp(log_gap))) / norm)

    farthest = 2 * linalg.norm(rhs) / norm  # since ‖f_u‖ ≤ ‖rhs‖/(α − λ_max)
    gap = farthest / 50
    while gap > 1e-11 * abs(top):
        solver = ShiftedSolver(operator, rhs, top + gap, tolerance)
        if excess(np.log(gap), solver) > 0:
            # brentq leaves its function in a reference cycle, so that must not hold the graph.
            log_gap = optimize.brentq(excess, np.log(gap), np.log(farthest), args=(solver,))
            return solver, top + np.exp(log_gap)
        gap /= 100
    raise RefusedSettingError(
        f"No alpha above lambda_max(W_uu centered) = {top:.10g} gives scores as large as `e`. "
        "Use a smaller `e`; its limit is solve_spectral."
    )
