"""The game-theoretic p-Laplacian: f = β·mean + (1 − β)(max + min)/2 over the neighbours."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError
from .factor import Pattern
from .geometry import Graph, GraphSolution, LabelledGraph
from .profiles import checked_exponent

_MEMORY = 10


@underflow_ignored
def solve_game(
    points: ArrayLike,
    labelled: ArrayLike,
    values: ArrayLike,
    *,
    exponent: float,
    epsilon: float | None = None,
    k: int | None = None,
    tolerance: float = 1e-12,
    max_steps: int = 5000,
) -> GraphSolution:
    """The game-theoretic p-Laplacian on equal weights, with β = (dim + 2)/(dim + exponent).

    Parameters
    ----------
    points, labelled, values, epsilon, k, max_steps
        As in `solve_p_laplacian`.
    exponent : float
        At least 2.
    tolerance : float, optional
        On the equation's residual, as a share of the range of the labels.

    Returns
    -------
    GraphSolution
    """
    exponent = checked_exponent(exponent)
    check.require("exponent", exponent, exponent >= 2, "be 2 or more in the game-theoretic model")
    problem = LabelledGraph.of(Graph.of(points, epsilon, k), labelled, values)
    limits = check.positive("tolerance", tolerance), check.count("max_steps", max_steps, least=1)
    solved, steps = equilibrium(problem, exponent, *limits)
    energy = problem.graph.energy(solved, exponent)
    return GraphSolution(values=solved, energy=energy, iterations=steps, graph=problem.graph)


def equilibrium(
    problem: LabelledGraph, exponent: float, tolerance: float, max_steps: int
) -> tuple[Array, int]:
    """The solution, and the steps it took.

    The equation is a Laplacian stretched along the gradient by exponent − 1. So the plain
    Laplacian, factorised once, corrects the residual, and Anderson mixing removes the stretch.
    """
    graph, (start, free) = problem.graph, problem.start()
    low, span, dim = problem.values.min(), np.ptp(problem.values), graph.points.shape[1]
    if span == 0 or not free.any():
        return (start if span else np.full(len(start), low)), 0
    pattern = Pattern(graph.first, graph.second, free)
    order, beta = pattern.order, (dim + 2) / (dim + exponent)
    rows, degrees = graph.matrix[order], np.diff(graph.matrix.indptr).astype(float)
    solve, degrees = pattern.factorise(degrees, -graph.eta), degrees[order]
    neighbours, starts = rows.indices.astype(np.intp), rows.indptr[:-1].astype(np.intp)
    values = np.where(free, 0.0, (start - low) / span)
    current = solve(rows @ values)
    # The extremes lie at the rim of the ball, so they pull harder than the mean does.
    damping = 1 / (beta * exponent / 2)

    moves, changes = np.zeros((2, _MEMORY, len(order)))
    last: tuple[Array, Array] | None = None
    for step in range(max_steps):
        values[order] = current
        near = values[neighbours]
        middle = (np.maximum.reduceat(near, starts) + np.minimum.reduceat(near, starts)) / 2
        residual = beta * (rows @ values) / degrees + (1 - beta) * middle - current
        if np.abs(residual).max() <= tolerance:
            start[order] = low + span * current
            return start, step
        correction = damping * solve(degrees * residual)
        target = current + correction
        if last is not None:
            moves[step % _MEMORY], changes[step % _MEMORY] = target - last[0], correction - last[1]
        last = target, correction
        gram = changes @ changes.T
        gram.flat[:: _MEMORY + 1] = gram.diagonal() * (1 + 1e-10) + 1e-300
        current = np.clip(target - lapack.dposv(gram, changes @ correction)[1] @ moves, 0, 1)
    raise ConvergenceError(
        f"The game-theoretic model did not converge in {max_steps} steps. Raise `max_steps` or "
        "`tolerance`, or lower `exponent`."
    )
