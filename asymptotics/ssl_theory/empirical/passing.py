"""Approximate message passing, which reaches the Bayes bound."""

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError, OutsideTheoryError
from .problem import Problem, Solution

_MAX_SWEEPS = 5000


@underflow_ignored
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
