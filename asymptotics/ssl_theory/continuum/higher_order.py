"""Higher-order regularization (Dunlop, Slepčev, Stuart and Thorpe)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from ..empirical.laplacian import smoothest_fit
from .geometry import Graph, GraphSolution, LabelledGraph
from .profiles import Profile, sigma_eta


@underflow_ignored
def solve_higher_order(
    points: ArrayLike,
    labelled: ArrayLike,
    values: ArrayLike,
    *,
    order: float,
    epsilon: float,
    tau: float = 1.0,
    profile: Profile = "indicator",
) -> GraphSolution:
    """Minimise ½⟨f, (Lₙ + τ²I)^order f⟩/n under the labels, with Lₙ = 2(D − W)/(σ₂ n ε²).

    Any real order is allowed, so all eigenvectors are taken and time is cubic in the points.

    Parameters
    ----------
    points, labelled, values, epsilon, profile
        As in `solve_p_laplacian`.
    order : float
    tau : float, optional
        0 or more.

    Returns
    -------
    GraphSolution
    """
    order, tau = check.positive("order", order), check.number("tau", tau)
    check.require("tau", tau, tau >= 0, "be 0 or more")
    graph = Graph.of(points, epsilon, None, profile)
    problem, (n, dim) = LabelledGraph.of(graph, labelled, values), graph.points.shape
    check.require_memory(5.0 * n * n, f"Finding all eigenvectors on {n:,} points", "Use fewer.")
    scale = 2 / (sigma_eta(dim, 2, profile) * n * graph.epsilon ** (dim + 2))
    spectrum, modes = np.linalg.eigh(csgraph.laplacian(graph.matrix).toarray())
    spectrum = scale * np.where(spectrum > 1e-13 * spectrum[-1], spectrum, 0) + tau**2
    solved = smoothest_fit(spectrum, modes.T, order, problem.labelled, problem.values[None])[0]
    solved[problem.labelled] = problem.values
    energy = float(spectrum**order @ (solved @ modes) ** 2 / (2 * n))
    return GraphSolution(values=solved, energy=energy, iterations=1, graph=graph)
