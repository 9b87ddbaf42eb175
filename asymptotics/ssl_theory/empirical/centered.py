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
from .lanczos import Krylov
from .operators import centered_operator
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
    free, shape = np.flatnonzero(problem.free), problem.targets.shape
    rhs = centered_operator(weights)(problem.targets)
    if e is not None:
        e = float(check.size("e", check.number("e", e)))
        if e == 0:
            return problem.solution(rhs, np.inf)
        run, columns = probed(weights, free, rhs), np.empty(shape)
        found = _match_norm(run, e * np.sqrt(len(free)), tolerance)
        columns[:, free] = run.solve(np.array([found]), -1)[0]
        return problem.solution(columns, found)

    given = alpha_factor if alpha is None else alpha
    given = tuned_factor(weights, problem) if given is None else given
    alphas = values = check.real_array(name, given, infinite=True)
    check.require_memory(4.0 * alphas.size * rhs.size, "This grid of alpha", "Split it.")
    flat, finite = np.empty((alphas.size, *shape)), np.flatnonzero(values != np.inf)
    flat[values.ravel() == np.inf] = rhs
    if len(finite):
        run = probed(weights, free, rhs)
        if name != "alpha" or not _is_well_above(run, values.min(), tolerance):
            alphas = _above_top(run.top(), max(run.size, abs(weights[:1]).max()), name, values)
        solved = run.reach(alphas.min(), tolerance).solve(alphas.ravel()[finite], -1)
        for i, own in zip(finite, solved, strict=True):
            flat[i][:, free] = own
    return problem.solution(flat.reshape(alphas.shape + shape), plain(alphas))


def probed(weights: Weights, free: Array, rhs: Array) -> Krylov:
    """A run on Ŵ_uu, with a random last right-hand side that has a part in every eigenvector."""
    probe = np.random.default_rng(0).standard_normal(len(free))
    return Krylov(centered_operator(weights, free), np.vstack([rhs[:, free], probe]))


def _is_well_above(run: Krylov, alpha: float, tolerance: float) -> bool:
    """The probe converges only if no eigenvalue lies above α, so λ_max need not be found."""
    with suppress(ConvergenceError):
        solved = run.reach(alpha, min(tolerance, 1e-7)).coefficients(alpha)[:, -1]
        return bool(abs(alpha) * linalg.norm(solved) < 1e6 * run.norms[-1])
    return False


def _above_top(top: float, size: float, name: str, values: Array) -> Array:
    """The α that the argument stands for, refused unless it is above λ_max."""
    unit = abs(top) if abs(top) > 1e-9 * size else size  # λ_max is 0 on a bipartite graph
    with np.errstate(invalid="ignore"):
        alphas = values if name == "alpha" else top + (values - 1) * unit
    bound = f"lambda_max(W_uu centered) = {top:.10g}"
    rule = f"exceed {bound}, or give `e`" if name == "alpha" else f"put alpha above {bound}"
    check.require(name, values, alphas > top + 1e-12 * unit, rule, RefusedSettingError)
    return alphas


def _match_norm(run: Krylov, norm: float, tolerance: float) -> float:
    """The α at which the scores have this norm (eq. 13). The run is made good for it."""

    def excess(log_gap: float, run: Krylov) -> float:
        return np.log(linalg.norm(run.coefficients(top + np.exp(log_gap))[:, :-1]) / norm)

    top, farthest = (
        run.top(),
        2 * linalg.norm(run.norms[:-1]) / norm,
    )  # as ‖f_u‖ ≤ ‖rhs‖/(α − λ_max)
    gap = farthest / 50
    while gap > 1e-11 * abs(top):
        if excess(np.log(gap), run.reach(top + gap, tolerance)) > 0:
            # brentq leaves its function in a reference cycle, so that must not hold the graph.
            return top + np.exp(optimize.brentq(excess, np.log(gap), np.log(farthest), args=(run,)))
        gap /= 100
    raise RefusedSettingError(
        f"No alpha above lambda_max(W_uu centered) = {top:.10g} gives scores as large as `e`. "
        "Use a smaller `e`; its limit is solve_spectral."
    )
