"""Self-training on soft pseudo-labels: EM with a fixed variance and equal weights."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from .problem import Problem, Solution


@underflow_ignored
def solve_self_training(
    data: ArrayLike,
    labelled: ArrayLike,
    labels: ArrayLike,
    *,
    beta: float | None = None,
    rounds: int = 500,
) -> Solution:
    """Fit the class means, give the other rows soft labels by their distances, and repeat.

    Parameters
    ----------
    data : array_like, shape (n, p)
    labelled : array_like of int
        The rows whose class is known.
    labels : array_like
        Their classes, as any values.
    beta : float, optional
        One over the variance that the soft labels assume; by default the data's own within classes.
    rounds : int, optional
        The most refits. It stops sooner once the soft labels stand still.

    Returns
    -------
    Solution
        The scores are the log posterior; for two classes, half the log-odds.
    """
    points = check.matrix("data", data)
    points = points - points.mean(axis=0)
    problem, squares = Problem(len(points), labelled, labels), np.vdot(points, points)
    classes = len(problem.classes)
    known, beliefs = np.eye(classes)[:, problem.codes], np.zeros((classes, len(points)))
    beliefs[:, problem.labelled] = known
    precision = 0.0 if beta is None else check.positive("beta", beta)
    for step in range(check.count("rounds", rounds) + 1):
        sizes = beliefs.sum(axis=1)
        means = beliefs @ points / sizes[:, None]
        norms = np.vecdot(means, means)
        within = max(squares - (sizes @ norms if step else 0), 1e-12 * squares, 1e-300)
        logits = (precision or points.size / within) * (means @ points.T - norms[:, None] / 2)
        before, beliefs = beliefs, special.softmax(logits, axis=0)
        beliefs[:, problem.labelled] = known
        if np.abs(beliefs - before).max() < 1e-4:
            break
    return problem.solution(problem.contrasts @ logits / (1 + (classes == 2)))
