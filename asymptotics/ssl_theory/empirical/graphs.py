"""Graphs: the dense kernel, nearest neighbours, ε-neighbourhoods and block models."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from .._internal import checks as check
from .._internal.arrays import Array, Seed, in_blocks
from ..errors import InputError
from ..model.kernels import KernelLike, as_kernel

Weights: TypeAlias = Array | sparse.csr_array
"""A symmetric numpy matrix or scipy sparse matrix."""

_TREE_DIMENSIONS = 10  # beyond this a k-d tree visits nearly every point


def _distance_factors(points: Array) -> tuple[Array, Array]:
    """A and B with ABᵀ the squared distances, so that one product makes them all."""
    centered = points - points.mean(axis=0)
    norms, ones = np.einsum("ij,ij->i", centered, centered), np.ones(len(points))
    return np.column_stack([centered, norms, ones]), np.column_stack([-2 * centered, ones, norms])


def squared_distances(data: ArrayLike) -> Array:
    """‖x_i − x_j‖²/p for all pairs of rows."""
    points = check.matrix("data", data)
    n, p = points.shape
    check.require_memory(
        1.5 * n * n, f"A dense graph on {n:,} points", "Use fewer points, or a k-NN graph."
    )
    left, right = _distance_factors(points)
    distances = left @ (right / p).T
    np.fill_diagonal(distances, 0)
    return np.maximum(distances, 0, out=distances)


def kernel_graph(data: ArrayLike, kernel: KernelLike = None, *, tau: float | None = None) -> Array:
    """w_ij = h(‖x_i − x_j‖²/p), diagonal included (eq. 1).

    The default kernel needs τ. Give the model's, or the mean squared distance over p is used.
    """
    distances = squared_distances(data)
    if tau is None:
        tau = distances.sum() / max(distances.size - len(distances), 1) or 1.0
    return as_kernel(kernel).weights(distances, check.positive("tau", tau))


def nearest_neighbours(data: ArrayLike, k: int) -> Array:
    """Each point's k nearest other points, nearest first."""
    points = check.matrix("data", data)
    n = len(points)
    k = check.count("k", k, least=1, most=max(n - 1, 1))
    check.require_memory(8.0 * n * k, f"A {k}-NN graph on {n:,} points", "Lower `k`.")
    if points.shape[1] <= _TREE_DIMENSIONS:
        found = KDTree(points).query(points, k + 1)[1]
        # Among coincident points, a point need not come first in its own list.
        order = np.argsort(found == np.arange(n)[:, None], axis=1, kind="stable")
        return np.take_along_axis(found, order[:, :k], axis=1)
    left, right = _distance_factors(points)

    def block(rows: Array) -> Array:
        distances = left[rows] @ right.T
        distances[np.arange(len(rows)), rows] = np.inf
        near = np.argpartition(distances, k - 1, axis=1)[:, :k]
        order = np.argsort(np.take_along_axis(distances, near, axis=1), axis=1)
        return np.take_along_axis(near, order, axis=1)

    return in_blocks(block, 2**22 // n, np.arange(n))


def undirected(n: int, first: Array, second: Array, weights: ArrayLike = 1.0) -> sparse.csr_array:
    """The symmetric sparse matrix with these edges, each listed in one direction or in both."""
    values = np.broadcast_to(np.asarray(weights, dtype=float), first.shape)
    one_way = sparse.csr_array((values, (first.astype(np.int32), second.astype(np.int32))), (n, n))
    return one_way.maximum(one_way.T)


def neighbour_graph(neighbours: Array) -> sparse.csr_array:
    """w_ij = 1 if either point is in the other's row of `neighbours`."""
    n, k = neighbours.shape
    return undirected(n, np.repeat(np.arange(n), k), neighbours.ravel())


def knn_graph(data: ArrayLike, k: int) -> sparse.csr_array:
    """w_ij = 1 if either point is among the k nearest to the other."""
    return neighbour_graph(nearest_neighbours(data, k))


def pairs_within(points: Array, radius: float) -> tuple[Array, Array, Array]:
    """Both ends and the length of every pair no further apart than `radius`."""
    tree, n = KDTree(points), len(points)
    probes = points[:: max(n // 500, 1)]
    edges = n * tree.query_ball_point(probes, radius, return_length=True).mean() / 2
    check.require_memory(40 * edges, f"A graph with {edges:,.0f} edges", "Lower `epsilon`.")
    first, second = tree.query_pairs(radius, output_type="ndarray").T
    return first, second, np.linalg.norm(points[first] - points[second], axis=1)


def block_model(
    classes: ArrayLike,
    *,
    q_in: float,
    q_out: float,
    activity: ArrayLike | None = None,
    rng: Seed = None,
) -> sparse.csr_array:
    """Join two nodes with chance `q_in` inside a class and `q_out` across classes.

    With `activity` r in [0, 1] the chance is multiplied by r_i r_j (degree correction).
    Time and memory are linear in the edges.
    """
    generator, codes = check.generator(rng), np.unique(classes, return_inverse=True)[1]
    n = len(codes)
    factors = check.real_array("activity", np.ones(n) if activity is None else activity)
    if codes.ndim != 1 or factors.shape != (n,) or not n:
        raise InputError("`classes` and `activity` must each hold one value a node.")
    for name, value in (("q_in", q_in), ("q_out", q_out), ("activity", factors)):
        chances = check.real_array(name, value)
        check.require(name, chances, (chances >= 0) & (chances <= 1), "lie between 0 and 1")
    check.require_memory(8.0 * n * n * max(q_in, q_out), "This block model", "Lower `q_in`.")
    members = [np.flatnonzero(codes == k) for k in range(codes.max() + 1)]
    edges = []
    for a, b in zip(*np.triu_indices(len(members)), strict=True):
        cells = len(members[a]) * len(members[b])
        drawn = generator.binomial(cells, q_in if a == b else q_out)
        row, column = np.divmod(generator.choice(cells, drawn, replace=False), len(members[b]))
        i, j = members[a][row], members[b][column]
        keep = ((a != b) | (i < j)) & (generator.random(drawn) < factors[i] * factors[j])
        edges.append((i[keep], j[keep]))
    return undirected(n, *np.concatenate(edges, axis=1))
