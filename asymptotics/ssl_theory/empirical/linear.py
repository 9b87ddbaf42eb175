"""The two methods that work on the data themselves: whitening and message passing."""

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import EPS, plain
from ..errors import ConvergenceError, OutsideTheoryError
from .problem import Problem, Solution

_MAX_SWEEPS = 5000


def solve_whitened(
    data: ArrayLike, labelled: ArrayLike, labels: ArrayLike, *, alpha: ArrayLike
) -> Solution:
    """Scores f_u = (Ŵ_uu − αI)⁻¹ Ŵ_ul f_l with Ŵ = X_c X_cᵀ/p, for α below the spectrum.

    This is an extension by this project. Any negative α is allowed, and `alpha` may be an array.
    α = −∞ gives the limit of −αf_u.
    """
    points, alphas = check.matrix("data", data), check.real_array("alpha", alpha, infinite=True)
    problem = Problem(len(points), labelled, labels)
    points = (points - points.mean(axis=0)) / np.sqrt(points.shape[1])
    free = problem.free > 0
    rest, direction = points[free], problem.targets @ points
    tall = len(rest) > rest.shape[1]
    check.require_memory(4.0 * min(rest.shape) ** 2, "Whitening these data", "Use fewer of them.")
    # The smaller of the two Gram matrices has all the non-zero eigenvalues.
    values, vectors = np.linalg.eigh(rest.T @ rest if tall else rest @ rest.T)
    seen = values > len(values) * EPS * values[-1]
    bound = values[0] if seen.all() and not tall else 0.0
    rule = f"lie below lambda_min(W_uu centered) = {bound:.10g}"
    check.require("alpha", alphas, alphas <= bound if bound == 0 else alphas < bound, rule)

    shifts = alphas[..., None, None]
    gains = np.where(np.isinf(shifts), 1.0, 1 / (values[seen] - shifts))
    vectors = vectors[:, seen]
    solved = (gains * ((direction if tall else direction @ rest.T) @ vectors)) @ vectors.T
    columns = np.zeros(alphas.shape + problem.targets.shape)
    columns[..., free] = solved @ rest.T if tall else solved
    return problem.solution(columns, plain(alphas))


def solve_message_passing(
    data: ArrayLike, labelled: ArrayLike, labels: ArrayLike, *, snr: float
) -> Solution:
    """Approximate message passing, which reaches the Bayes bound of eq. 59.

    The data must be ±μ plus noise of variance 1, with equal priors and `snr` = ‖μ‖². A score is
    half the log-odds of the second class.
    """
    points, snr = check.matrix("data", data), check.number("snr", snr)
    check.require("snr", snr, snr >= 0, "be 0 or more")
    problem = Problem(len(points), labelled, labels)
    if len(problem.classes) != 2:
        raise OutsideTheoryError("Message passing is defined for two classes only.")
    p, signs = points.shape[1], 2.0 * problem.codes - 1
    mean, beliefs = np.zeros(p), np.zeros(len(points))
    beliefs[problem.labelled] = signs
    for sweep in range(_MAX_SWEEPS):
        gain = snr / (p + snr * (beliefs @ beliefs))
        # Damping keeps the fixed points, and stops small samples from oscillating about them.
        damping = 0.0 if sweep < 30 else 0.5
        update = gain * (beliefs @ points - (len(points) - beliefs @ beliefs) * mean)
        mean = damping * mean + (1 - damping) * update
        fields = points @ mean - p * gain * beliefs
        change = (np.tanh(fields) - beliefs) * problem.free
        beliefs += (1 - damping) * change
        if np.abs(change).max() < 1e-6:
            return problem.solution(fields[None])
    raise ConvergenceError(
        "Message passing did not settle. It needs centered data with noise of variance 1, "
        "and enough of them."
    )
