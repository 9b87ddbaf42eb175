"""The TLᵖ and ∞-transport distances."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree, distance

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import ConvergenceError, InputError, TooLargeError
from .geometry import as_points, as_values

_MOST_COUPLINGS = 10**6


def _clouds(x: ArrayLike, z: ArrayLike) -> tuple[Array, Array]:
    first, second = as_points("x", x), as_points("z", z)
    if first.shape[1] != second.shape[1]:
        raise InputError(f"`x` has {first.shape[1]} coordinates and `z` has {second.shape[1]}.")
    return first, second


def _masses(name: str, weights: ArrayLike | None, n: int) -> Array:
    masses = np.ones(n) if weights is None else as_values(name, weights, n)
    check.require(name, masses, (masses >= 0) & masses.any(), "be 0 or more, and not all 0")
    return masses / masses.sum()


@underflow_ignored
def tlp_distance(
    x: ArrayLike,
    f: ArrayLike,
    z: ArrayLike,
    g: ArrayLike,
    *,
    exponent: float = 2,
    x_weights: ArrayLike | None = None,
    z_weights: ArrayLike | None = None,
) -> float:
    """The TLᵖ distance between f on the points x and g on the points z.

    Equal, unweighted clouds make it an assignment problem, and others a linear programme.

    Parameters
    ----------
    x, z : array_like
        Points, one a row.
    f, g : array_like
        A value at each of them.
    exponent : float, optional
        The p.
    x_weights, z_weights : array_like, optional
        Their masses; by default equal.

    Returns
    -------
    float
    """
    x, z = _clouds(x, z)
    f, g, exponent = (
        as_values("f", f, len(x)),
        as_values("g", g, len(z)),
        check.number("exponent", exponent),
    )
    check.require("exponent", exponent, 1 <= exponent <= 20, "lie between 1 and 20")
    n, m = len(x), len(z)
    check.require_memory(4.0 * n * m, "This transport problem", "Use fewer points.")
    cost = distance.cdist(x, z) ** exponent + np.abs(f[:, None] - g) ** exponent
    if n == m and x_weights is None and z_weights is None:
        return float(cost[optimize.linear_sum_assignment(cost)].mean() ** (1 / exponent))
    if n * m > _MOST_COUPLINGS:
        raise TooLargeError(
            f"Unequal clouds may have {_MOST_COUPLINGS:,} pairs; these have {n * m:,}."
        )
    sums = [
        sparse.kron(sparse.eye(n), np.ones((1, m))),
        sparse.kron(np.ones((1, n)), sparse.eye(m)),
    ]
    masses = np.append(_masses("x_weights", x_weights, n), _masses("z_weights", z_weights, m))
    # The solver's tolerances are absolute, so the optimum is rescaled until it is of order 1.
    cost, total = cost.ravel(), max(n, m)
    scale = cost.mean()
    while scale > 1e-300:
        found = optimize.linprog(
            np.minimum(cost / scale, 1e9), A_eq=sparse.vstack(sums), b_eq=masses * total
        )
        if not found.success:
            raise ConvergenceError(f"The transport problem was not solved: {found.message}")
        value = float(cost @ np.where(found.x > 1e-12, found.x, 0) / total)
        if value > scale / 100:
            return value ** (1 / exponent)
        scale = value
    return 0.0


@underflow_ignored
def infinity_distance(x: ArrayLike, z: ArrayLike | None = None) -> float:
    """The least largest move that takes the points x to as many points z.

    Without z, the points lie in [0, 1] and the distance is to the uniform density there.

    Parameters
    ----------
    x : array_like
        Points, one a row.
    z : array_like, optional

    Returns
    -------
    float
    """
    if z is None:
        line = np.sort(as_points("x", x), axis=0)
        if line.shape[1] != 1 or line[0] < 0 or line[-1] > 1:
            raise InputError("Without `z`, the points `x` must lie in the interval [0, 1].")
        edges = np.linspace(0, 1, len(line) + 1)[:, None]
        return float(np.maximum(line - edges[:-1], edges[1:] - line).max())
    x, z = _clouds(x, z)
    if (n := len(x)) != len(z):
        raise InputError(f"`x` has {n} points and `z` has {len(z)}; they must be equally many.")
    if x.shape[1] == 1:
        return float(np.abs(np.sort(x, axis=0) - np.sort(z, axis=0)).max())
    trees = KDTree(x), KDTree(z)

    def matches(pairs: Array) -> bool:
        """Whether these pairs can carry a unit flow from every x to a z of its own."""
        source, sink, left = 2 * n, 2 * n + 1, np.arange(n)
        tails = np.concatenate([pairs["i"], np.full(n, source), left + n]).astype(np.int32)
        heads = np.concatenate([pairs["j"] + n, left, np.full(n, sink)]).astype(np.int32)
        network = sparse.csr_array((np.ones_like(tails), (tails, heads)), (2 * n + 2,) * 2)
        return csgraph.maximum_flow(network, source, sink).flow_value == n

    # No radius below the longest way to a nearest partner can work.
    radius = max(trees[1].query(x)[0].max(), trees[0].query(z)[0].max())
    floor = 1e-3 * np.ptp(np.concatenate([x, z])) / n
    while True:
        check.require_memory(
            12.0 * trees[0].count_neighbors(trees[1], radius), "This matching", "Use fewer points."
        )
        pairs = trees[0].sparse_distance_matrix(trees[1], radius, output_type="ndarray")
        if matches(pairs):
            break
        radius = 1.5 * radius + floor
    pairs = pairs[np.argsort(pairs["v"])]
    return float(
        pairs["v"][bisect_left(range(len(pairs)), True, key=lambda i: matches(pairs[: i + 1]))]
    )
