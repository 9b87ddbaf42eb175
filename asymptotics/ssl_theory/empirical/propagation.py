"""Belief propagation on a block model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import InputError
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
    activity: ArrayLike = 1.0,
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
    activity : array_like, optional
        Each node's factor on those chances, as in `block_model`; at most 100 distinct values.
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
    inside, across = check.number("q_in", q_in), check.number("q_out", q_out)
    for name, chance in (("q_in", inside), ("q_out", across)):
        check.require(name, chance, 0 <= chance < 1, "be at least 0 and below 1")
    levels, level = _levels(activity, problem.n)
    classes, free = len(problem.classes), problem.free > 0
    known = np.zeros((classes, problem.n))
    known[:, problem.labelled] = np.where(np.eye(classes, dtype=bool), 0, -1e4)[:, problem.codes]
    logits, terms = known, np.zeros((classes, *ends.shape))  # what each end of an edge receives
    gap, before = inside - across, np.full(known.shape, 1 / classes)
    pairs = np.outer(levels, levels[level])
    echoes = (gap * pairs) ** 2 / (1 - pairs * (across + gap / classes))
    for _ in range(check.count("rounds", rounds, least=1)):
        beliefs = special.softmax(logits, axis=0)
        sent = special.softmax(logits[:, ends] - terms, axis=0)[:, ::-1]
        terms = np.log(across + gap * sent + 1e-12 * abs(gap) + 1e-300)
        # Absent edges tell equally active nodes the same, but for their neighbours and own echo.
        absent = np.log1p(-pairs * (across + gap * beliefs[:, None]))
        logits = known + absent.sum(axis=2)[:, level]
        for k, echo in enumerate(echoes):
            response = np.diag(beliefs @ echo) - (beliefs * echo) @ beliefs.T
            logits[:, level == k] -= response @ before[:, level == k]
        edges = terms - absent[:, level[ends], ends[::-1]]
        logits += [np.bincount(ends.ravel(), edge.ravel(), problem.n) for edge in edges]
        logits += with_shares(logits[:, free], np.full(classes, 1 / classes))
        before = beliefs
    return problem.solution(problem.contrasts @ logits / (1 + (classes == 2)))


def _levels(activity: ArrayLike, n: int) -> tuple[Array, Array]:
    """The distinct activities, and which of them each node has."""
    factors = check.size("activity", activity)
    if factors.shape not in ((), (n,)):
        raise InputError(f"`activity` must be one number, or one for each of the {n} nodes")
    check.require("activity", factors, factors <= 1, "be at most 1")
    levels, level = np.unique(np.broadcast_to(factors, n), return_inverse=True)
    if len(levels) > 100:
        raise InputError(f"`activity` may take 100 distinct values, not {len(levels)}")
    return levels, level
