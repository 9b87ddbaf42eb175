"""Belief propagation on a block model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from .graphs import Weights
from .passing import with_shares
from .problem import Problem, Solution, checked_weights


@underflow_ignored
def solve_belief_propagation(
    weights: Weights,
    labelled: ArrayLike,
    labels: ArrayLike,
    *,
    q_in: float,
    q_out: float,
    rounds: int = 40,
) -> Solution:
    """Each node's posterior under a block model with equal classes.

    Parameters
    ----------
    weights : ndarray or sparse matrix
        Symmetric. Only where it is not zero matters.
    labelled : array_like of int
        The nodes whose class is known.
    labels : array_like
        Their classes, as any values.
    q_in, q_out : float
        The chance of an edge inside a class, and across.
    rounds : int, optional

    Returns
    -------
    Solution
        The scores are the log posterior; for two classes, half the log-odds.
    """
    graph = sparse.triu(checked_weights(weights, signed=False), 1)
    problem, ends = (
        Problem(graph.shape[0], labelled, labels),
        np.array(graph.coords)[:, graph.data > 0],
    )
    inside, across = (
        check.size("q_in", check.number("q_in", q_in)),
        check.size("q_out", check.number("q_out", q_out)),
    )
    check.require("q_in", inside, (inside < 1) & (across < 1), "be below 1, like `q_out`")
    classes, free = len(problem.classes), problem.free > 0
    known = np.zeros((classes, problem.n))
    known[:, problem.labelled] = np.where(np.eye(classes, dtype=bool), 0, -1e4)[:, problem.codes]
    logits, terms = known, np.zeros((classes, *ends.shape))  # what each end of an edge receives
    gap, before = inside - across, np.full(known.shape, 1 / classes)
    for _ in range(check.count("rounds", rounds, least=1)):
        beliefs = special.softmax(logits, axis=0)
        sent = special.softmax(logits[:, ends] - terms, axis=0)[:, ::-1]
        terms = np.log(across + gap * sent + 1e-12 * abs(gap) + 1e-300)
        # Absent edges tell every node the same, but for its neighbours and its own echo.
        absent = np.log1p(-across - gap * beliefs)
        echo = (np.diag(beliefs.sum(axis=1)) - beliefs @ beliefs.T) @ before
        logits = (
            known + absent.sum(axis=1, keepdims=True) - gap**2 / (1 - across - gap / classes) * echo
        )
        logits += [
            np.bincount(ends.ravel(), t.ravel(), problem.n) for t in terms - absent[:, ends[::-1]]
        ]
        logits += with_shares(logits[:, free], np.full(classes, 1 / classes))
        before = beliefs
    return problem.solution(problem.contrasts @ logits / (1 + (classes == 2)))
