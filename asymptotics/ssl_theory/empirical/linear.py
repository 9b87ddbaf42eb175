"""Methods that are linear in the data: whitening, ridge and the quadratic family."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from .._internal import checks as check
from .._internal.arrays import EPS, Array, plain
from .._internal.floats import underflow_ignored
from ..errors import RefusedSettingError
from .problem import Problem, Solution


def _centered(data: ArrayLike) -> Array:
    """The rows less their mean, over √p. Wide sparse ones are written in their own span."""
    points = check.matrix("data", data, keep_sparse=True)
    n, p = points.shape
    if sparse.issparse(points) and p > n:
        check.require_memory(5.0 * n * n, "This solve", "Use fewer rows.")
        gram = (points @ points.T).toarray()
        values, vectors = np.linalg.eigh(
            gram - gram.mean(axis=0) - gram.mean(axis=1)[:, None] + gram.mean()
        )
        return vectors * np.sqrt(np.maximum(values, 0) / p)
    points = check.matrix("data", points)
    return (points - points.mean(axis=0)) / np.sqrt(p)


@underflow_ignored
def solve_whitened(
    data: ArrayLike, labelled: ArrayLike, labels: ArrayLike, *, alpha: ArrayLike
) -> Solution:
    """Scores f_u = (Ŵ_uu − αI)⁻¹ Ŵ_ul f_l with Ŵ = X_c X_cᵀ/p, for α below the spectrum.

    Parameters
    ----------
    data, labelled, labels
        As in `solve_quadratic`.
    alpha : array_like
        Any negative value is allowed, and −∞ gives the limit of −αf_u.

    Returns
    -------
    Solution
    """
    points, alphas = _centered(data), check.real_array("alpha", alpha, infinite=True)
    problem = Problem(len(points), labelled, labels)
    free = problem.free > 0
    rest, direction = points[free], problem.targets @ points
    tall = len(rest) > rest.shape[1]
    check.require_memory(4.0 * min(rest.shape) ** 2, "Whitening these data", "Use fewer of them.")
    # The smaller of the two Gram matrices has all the non-zero eigenvalues.
    values, vectors = np.linalg.eigh(rest.T @ rest if tall else rest @ rest.T)
    seen = values > len(values) * EPS * values[-1]
    bound = values[0] if seen.all() and not tall else 0.0
    rule = f"lie below lambda_min(W_uu centered) = {bound:.10g}"
    below = alphas <= bound if bound == 0 else alphas < bound
    check.require("alpha", alphas, below, rule, RefusedSettingError)

    shifts = alphas[..., None, None]
    gains = np.where(np.isinf(shifts), 1.0, 1 / (values[seen] - shifts))
    vectors = vectors[:, seen]
    solved = (gains * ((direction if tall else direction @ rest.T) @ vectors)) @ vectors.T
    columns = np.zeros(alphas.shape + problem.targets.shape)
    columns[..., free] = solved @ rest.T if tall else solved
    return problem.solution(columns, plain(alphas))


@underflow_ignored
def solve_quadratic(
    data: ArrayLike, labelled: ArrayLike, labels: ArrayLike, *, a: ArrayLike, b: ArrayLike
) -> Solution:
    """Scores Xw with w = (I − aX_lᵀX_l/p − bX_uᵀX_u/p)⁻¹X_lᵀF/p, on centered data.

    Parameters
    ----------
    data : array_like, shape (n, p)
    labelled : array_like of int
        The rows whose class is known.
    labels : array_like
        Their classes, as any values.
    a, b : array_like
        The weights of the labelled and of the unlabelled rows; they broadcast. Negative ones
        damp the directions of high variance, and positive ones amplify them.

    Returns
    -------
    Solution

    Raises
    ------
    RefusedSettingError
        If a positive weight is so large that the matrix is not positive definite.
    """
    points = _centered(data)
    weights = np.stack(check.broadcast(a=check.real_array("a", a), b=check.real_array("b", b)), -1)
    problem = Problem(len(points), labelled, labels)
    known, rest = (
        points[problem.labelled],
        points[problem.free > 0] if weights[..., 1].any() else None,
    )
    used = known if rest is None else points
    check.require_memory(5.0 * min(used.shape) ** 2 + used.size, "This solve", "Use fewer rows.")
    if len(used) < used.shape[1]:  # w lies in the span of those rows
        axes = linalg.qr(used.T, mode="economic")[0]
        points, known, rest = points @ axes, known @ axes, None if rest is None else rest @ axes
    grams = known.T @ known, 0.0 if rest is None else rest.T @ rest
    direction, identity = (problem.targets @ points).T, np.eye(points.shape[1])

    def scores(a: float, b: float) -> Array:
        try:
            lower = np.linalg.cholesky(identity - a * grams[0] - b * grams[1])
        except np.linalg.LinAlgError:
            raise RefusedSettingError(
                f"At `a` = {a:.6g} and `b` = {b:.6g} the matrix is not positive definite on these "
                "data. Move the weights toward 0."
            ) from None
        return (points @ linalg.cho_solve((lower, True), direction, check_finite=False)).T

    columns = [scores(*pair) for pair in weights.reshape(-1, 2)]
    return problem.solution(np.reshape(columns, weights.shape[:-1] + problem.targets.shape))


@underflow_ignored
def solve_ridge(
    data: ArrayLike, labelled: ArrayLike, labels: ArrayLike, *, a: ArrayLike
) -> Solution:
    """Least squares on the labelled rows alone, with the penalty −p‖w‖²/a.

    Parameters
    ----------
    data, labelled, labels
        As in `solve_quadratic`, of which this is the case b = 0.
    a : array_like
        At most 0. At 0 the direction is the difference of the class means.

    Returns
    -------
    Solution
    """
    values = check.real_array("a", a)
    check.require("a", values, values <= 0, "be 0 or less for ridge")
    return solve_quadratic(data, labelled, labels, a=values, b=0)
