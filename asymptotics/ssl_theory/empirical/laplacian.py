"""Laplacian regularization, plain and iterated, and the eigenvector method."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError
from .absorption import absorption
from .graphs import Weights
from .lanczos import solve_shifted
from .operators import block_operator, multiply, top_eigenpairs
from .problem import Problem, Solution, checked_weights

PAPER_EXPONENTS = np.linspace(-2, 0, 101)
_ELIMINATED = 4000  # nodes, up to which elimination is quicker than a long iteration


def _degrees(weights: Weights) -> Array:
    """Degrees, with 1 for an isolated node so that it can be divided by."""
    degrees = multiply(weights, np.ones((1, weights.shape[0])))[0]
    return np.where(degrees > 0, degrees, 1.0)


@underflow_ignored
def solve_laplacian(
    weights: Weights,
    labelled: ArrayLike,
    labels: ArrayLike,
    *,
    a: ArrayLike = -1.0,
    tolerance: float = 1e-12,
) -> Solution:
    """Scores f_u = −L_uu⁻¹ L_ul f_l with L = I − D^(−1−a) W D^a (Mai & Couillet, eqs. 5 and 6).

    Parameters
    ----------
    weights, labelled, labels
        As in `solve_centered`; no weight may be negative.
    a : array_like, optional
        −1 is the random walk of Theorem 2, −½ the symmetric Laplacian and 0 the standard one.
    tolerance : float, optional
        On the relative residual.

    Returns
    -------
    Solution
    """
    exponents = check.real_array("a", a)
    check.require("a", exponents, np.abs(exponents) <= 10, "lie between -10 and 10")
    weights = checked_weights(weights, signed=False)
    problem, degrees = Problem(weights.shape[0], labelled, labels, weights), _degrees(weights)
    check.require_memory(8.0 * exponents.size * problem.targets.size, "This grid of a", "Split it.")
    # g = Dᵃf is harmonic for every a, and its boundary values are smooth in a, so a long grid
    # of them spans few directions.
    change = (degrees / np.median(degrees)) ** exponents[..., None, None]
    sources = (change * problem.targets)[..., problem.labelled]
    norms = linalg.norm(sources, axis=-1, keepdims=True)
    mix, sizes, directions = linalg.svd((sources / norms).reshape(-1, sources.shape[-1]), False)
    rank = np.count_nonzero(sizes > 1e-13 * sizes[0])
    solved = (mix * sizes)[:, :rank] @ _harmonic(
        weights, problem, directions[:rank], check.positive("tolerance", tolerance)
    )
    return problem.solution(solved.reshape(*sources.shape[:-1], -1) * norms / change)


def _harmonic(weights: Weights, problem: Problem, boundary: Array, tolerance: float) -> Array:
    """Each row of values at the labels, extended so that other nodes average their neighbours."""
    if (values := _iterated(weights, problem, boundary, tolerance)) is not None:
        return values
    check.require_memory(
        6.0 * problem.n**2, "Solving on weights that span so many orders", "Widen the kernel."
    )
    free, dense = (
        problem.free > 0,
        weights if isinstance(weights, np.ndarray) else weights.toarray(),
    )
    chances = absorption(dense[np.ix_(free, free)], dense[np.ix_(free, problem.labelled)])
    values = np.zeros((len(boundary), problem.n))
    values[:, problem.labelled], values[:, free] = boundary, boundary @ chances.T
    return values


def _iterated(
    weights: Weights, problem: Problem, boundary: Array, tolerance: float
) -> Array | None:
    """The same by Lanczos, or None where that cannot resolve the weak nodes."""
    # Where weights span many orders, a small residual can hide wrong values at weak nodes.
    # Then loops, which change nothing, are removed, and a constant is extended as a check.
    if uneven := sparse.issparse(weights) or weights.min() < 1e-4 * weights.diagonal().max(
        initial=weights[0].max()
    ):
        loops = weights.diagonal()
        if loops.any():
            weights = weights - (
                sparse.diags_array(loops) if sparse.issparse(weights) else np.diag(loops)
            )
        boundary = np.vstack([boundary, np.ones(boundary.shape[1])])
    degrees, fixed = _degrees(weights), np.zeros((len(boundary), problem.n))
    nodes = np.delete(np.arange(problem.n), np.append(problem.labelled, problem.unreached))
    scale, fixed[:, problem.labelled] = degrees[nodes] ** -0.5, boundary
    values, most = (
        fixed.copy(),
        200 + int(30 * problem.n**0.5) if problem.n <= _ELIMINATED else None,
    )
    if len(nodes):
        operator, rhs = (
            block_operator(weights, nodes, scale),
            multiply(weights, fixed)[:, nodes] * scale,
        )
        try:
            values[:, nodes] = solve_shifted(operator, rhs, 1.0, tolerance, most) * scale
        except ConvergenceError:
            return None
    if not uneven:
        return values
    for _ in range(50):  # averaging mends single nodes, though not whole weak clusters
        if np.abs(np.delete(values[-1], problem.unreached) - 1).max() < max(1e-7, 100 * tolerance):
            return values[:-1]
        values = fixed + multiply(weights, values) * problem.free / degrees
    return None


def smoothest_modes(weights: Weights, problem: Problem, count: int) -> tuple[Array, Array]:
    """The least eigenvalues of I − D^(−½) W D^(−½), and their eigenvectors as rows.

    Unreached nodes are left out. The first mode is the trivial one, along √d.
    """
    reached = np.delete(np.arange(problem.n), problem.unreached)
    n, count = len(reached), min(count, len(reached))
    check.require_memory(
        6.0 * n * (n if count > n // 20 else count + 20),
        f"Finding {count:,} eigenvectors on {n:,} nodes",
        "Use a smaller graph.",
    )
    part = weights if n == problem.n else weights[reached][:, reached]
    root = np.sqrt(_degrees(part))
    trivial = root / linalg.norm(root)

    def operator(rows: Array) -> Array:  # the trivial mode is moved below all others
        return multiply(part, rows / root) / root - 3 * np.outer(rows @ trivial, trivial)

    values, vectors = top_eigenpairs(operator, n, count - 1)
    modes = np.zeros((count, problem.n))
    modes[0, reached], modes[1:, reached] = trivial, vectors
    return np.concatenate([[0.0], 1 - values]), modes


@underflow_ignored
def solve_eigenvector(
    weights: Weights, labelled: ArrayLike, labels: ArrayLike, *, s: ArrayLike
) -> Solution:
    """Least squares on the `s` smoothest non-trivial eigenvectors (Belkin & Niyogi).

    Parameters
    ----------
    weights, labelled, labels
        As in `solve_centered`; no weight may be negative.
    s : array_like of int
        The trivial eigenvector is added, as the intercept.

    Returns
    -------
    Solution
    """
    weights = checked_weights(weights, signed=False)
    problem = Problem(weights.shape[0], labelled, labels, weights)
    sizes = check.counts("s", s, least=1, most=problem.n - len(problem.unreached) - 1)
    modes, known = smoothest_modes(weights, problem, sizes.max() + 1)[1], problem.labelled
    columns = [
        linalg.lstsq(basis[:, known].T, problem.targets[:, known].T)[0].T @ basis
        for basis in (modes[: size + 1] for size in sizes.flat)
    ]
    return problem.solution(np.reshape(columns, sizes.shape + problem.targets.shape))


@underflow_ignored
def solve_iterated_laplacian(
    weights: Weights, labelled: ArrayLike, labels: ArrayLike, *, m: ArrayLike, a: float = -1.0
) -> Solution:
    """Laplacian regularization with Lᵐ in place of L (Zhou & Belkin). Time is cubic in the nodes.

    Parameters
    ----------
    weights, labelled, labels
        As in `solve_centered`; no weight may be negative.
    m : array_like
        The power, above 0. At 1 this is `solve_laplacian`.
    a : float, optional
        The normalisation, as in `solve_laplacian`.

    Returns
    -------
    Solution
    """
    powers, exponent = check.real_array("m", m), check.number("a", a)
    check.require("m", powers, powers > 0, "be above 0")
    check.require("a", exponent, abs(exponent) <= 10, "lie between -10 and 10")
    weights = checked_weights(weights, signed=False)
    problem, degrees = Problem(weights.shape[0], labelled, labels, weights), _degrees(weights)
    values, modes = smoothest_modes(weights, problem, problem.n)
    known, change = problem.labelled, (degrees / np.median(degrees)) ** (exponent + 0.5)
    targets = (change * problem.targets)[:, known]  # L is similar to the symmetric Laplacian
    columns = [
        smoothest_fit(values, modes, power, known, targets) / change for power in powers.flat
    ]
    return problem.solution(np.reshape(columns, powers.shape + problem.targets.shape))


def smoothest_fit(values: Array, modes: Array, power: float, known: Array, targets: Array) -> Array:
    """The combinations of the modes that meet each row of targets with least Σ λᵐ coefficient².

    It is a least-norm problem in the modes scaled by λ^(−m/2), whose conditioning is the square
    root of that of the Green's function.
    """
    free = values <= 1e-12 * max(values.max(), 1)
    lengths = (values[~free] / values[~free].min(initial=np.inf)) ** (-power / 2)
    # Modes without energy absorb what they can; the rest must meet what is left.
    fixed = modes[free][:, known]
    left = linalg.null_space(fixed).T if free.any() else np.eye(len(known))
    if not len(left):
        return linalg.lstsq(fixed.T, targets.T)[0].T @ modes[free]
    basis, triangle = linalg.qr(lengths[:, None] * modes[~free][:, known] @ left.T, mode="economic")
    pivots = np.abs(triangle.diagonal())
    if pivots.min() <= 1e-12 * pivots.max():
        raise ConvergenceError(f"The power {power:g} makes the system singular; use a lower one.")
    least = basis @ linalg.solve_triangular(triangle, left @ targets.T, trans="T")
    fit = (least.T * lengths) @ modes[~free]
    if free.any():
        fit += linalg.lstsq(fixed.T, (targets - fit[:, known]).T)[0].T @ modes[free]
    return fit
