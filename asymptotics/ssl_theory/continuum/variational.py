"""The variational p-Laplacian on a graph, plain and improved, and its energy."""

from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.floats import one_thread, underflow_ignored
from .geometry import Graph, GraphSolution, LabelledGraph, as_values
from .newton import Energy
from .profiles import Profile, checked_exponent


@underflow_ignored
def solve_p_laplacian(
    points: ArrayLike,
    labelled: ArrayLike,
    values: ArrayLike,
    *,
    exponent: float,
    epsilon: float | None = None,
    k: int | None = None,
    profile: Profile = "indicator",
    improved: bool = False,
    max_steps: int = 500,
) -> GraphSolution:
    """Minimise Eₙ with `values` fixed at the `labelled` points, on an ε-graph or a k-NN graph.

    Parameters
    ----------
    points : array_like, shape (n, dim)
    labelled : array_like of int
        The points whose value is fixed.
    values : array_like
        Their values.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon, k : float or int
        One of the graph's radius and its number of neighbours.
    profile : {"indicator", "gaussian"} or callable, optional
        η, the weight of an edge against its length over ε.
    improved : bool, optional
        First give each label to every point closer than 2ε (Slepčev & Thorpe).
    max_steps : int, optional
        Of Newton's method.

    Returns
    -------
    GraphSolution
    """
    exponent, max_steps = checked_exponent(exponent), check.count("max_steps", max_steps, least=1)
    graph = Graph.of(points, epsilon, k, profile)
    problem = LabelledGraph.of(graph, labelled, values)
    start, free = (problem.with_balls() if improved else problem).start()
    energy = Energy(graph.first, graph.second[None], graph.eta, free)
    with one_thread():  # numpy's threads and scipy's would fight over the cores
        solved, steps = energy.minimise(start, exponent, max_steps)
    return GraphSolution(
        values=solved, energy=graph.energy(solved, exponent), iterations=steps, graph=graph
    )


@underflow_ignored
def discrete_energy(
    points: ArrayLike,
    values: ArrayLike,
    *,
    exponent: float,
    epsilon: float | None = None,
    k: int | None = None,
    profile: Profile = "indicator",
) -> float:
    """Eₙ of a function given at every point. It tends to σ_η times the continuum energy.

    Parameters
    ----------
    points : array_like, shape (n, dim)
    values : array_like, shape (n,)
    exponent, epsilon, k, profile
        As in `solve_p_laplacian`.

    Returns
    -------
    float
    """
    graph = Graph.of(points, epsilon, k, profile)
    return graph.energy(as_values("values", values, len(graph.points)), checked_exponent(exponent))
