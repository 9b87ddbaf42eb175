"""Poisson learning, and centered learning with normalised degrees, for sparse graphs."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from .centered import solve_centered
from .graphs import Weights
from .green import Diffusion
from .problem import Problem, Solution, checked_weights
from .space import Space

LEAK = 1e-3  # of the degree, which lets a component without labels have a solution
CENTERED_ALPHA = 1.05  # the normalised weights' spectrum ends at 1


def _space(weights: Weights) -> Space:
    graph = sparse.csr_array(checked_weights(weights, signed=False))
    return Space(graph.shape[0], graph=graph)


@underflow_ignored
def solve_poisson(
    weights: Weights, labelled: ArrayLike, labels: ArrayLike, *, tolerance: float = 1e-5
) -> Solution:
    """Poisson learning: the centered labels are sources (Calder, Cook, Thorpe & Slepčev).

    It solves ((1 + 10⁻³)D − W)f = sources.

    Parameters
    ----------
    weights : ndarray or sparse matrix
        Symmetric, and not negative.
    labelled : array_like of int
        The nodes whose class is known.
    labels : array_like
        Their classes, as any values.
    tolerance : float, optional
        On the relative residual.

    Returns
    -------
    Solution
    """
    space = _space(weights)
    problem = Problem(space.rows, labelled, labels, space.graph)
    machine = Diffusion(
        space, 1 + LEAK, clamped=False, tolerance=check.positive("tolerance", tolerance)
    )
    scores = machine.scores(problem.labelled, problem.targets[:, problem.labelled].T)
    return problem.solution(np.ascontiguousarray(scores.T))


def solve_normalised_centered(weights: Weights, labelled: ArrayLike, labels: ArrayLike) -> Solution:
    """The centered method on D^(−½)WD^(−½)."""
    return solve_centered(_space(weights).normalised, labelled, labels, alpha=CENTERED_ALPHA)
