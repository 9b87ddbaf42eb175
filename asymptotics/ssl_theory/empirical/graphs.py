"""Graphs: the dense kernel, nearest neighbours, ε-neighbourhoods and block models."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from .._internal import checks as check
from .._internal.arrays import Array, Seed, in_blocks
from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..model.kernels import KernelLike, as_kernel

Weights: TypeAlias = Array | sparse.csr_array
"""A symmetric numpy matrix or scipy sparse matrix."""

NEIGHBOURS = 10  # of the k-NN methods
_QUERY_ROWS = 5000
_TREE_DIMENSIONS = 10  # beyond this a k-d tree visits nearly every point


def _distance_factors(points: Array) -> tuple[Array, Array]:
    """A and B with ABᵀ the squared distances, so that one product makes them all."""
    centered = points - points.mean(axis=0)
    norms, ones = np.einsum("ij,ij->i", centered, centered), np.ones(len(points))
    return np.column_stack([centered, norms, ones]), np.column_stack([-2 * centered, ones, norms])


def squared_distances(data: ArrayLike) -> Array:
    """‖x_i − x_j‖²/p for all pairs of rows."""
    points = check.matrix("data", data, keep_sparse=True)
    n, p = points.shape
    check.require_memory(
        1.5 * n * n, f"A dense graph on {n:,} points", "Use fewer points, or a k-NN graph."
    )
    if sparse.issparse(points):
        distances = in_blocks(lambda rows: (points[rows] @ points.T).toarray(), 512, np.arange(n))
        norms = distances.diagonal() / p
        distances *= -2 / p
        distances += norms
        distances += norms[:, None]
    else:
        left, right = _distance_factors(points)
        distances = left @ (right / p).T
    np.fill_diagonal(distances, 0)
    return np.maximum(distances, 0, out=distances)


@underflow_ignored
def kernel_graph(data: ArrayLike, kernel: KernelLike = None, *, tau: float | None = None) -> Array:
    """w_ij = h(‖x_i − x_j‖²/p), diagonal included (eq. 1).

    Parameters
    ----------
    data : array_like or sparse matrix, shape (n, p)
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    tau : float, optional
        The model's τ, for that default; otherwise the mean squared distance over p.

    Returns
    -------
    ndarray, shape (n, n)
    """
    distances = squared_distances(data)
    if tau is None:
        tau = distances.sum() / max(distances.size - len(distances), 1) or 1.0
    return as_kernel(kernel).weights(distances, check.positive("tau", tau))


def search_neighbours(
    points: Array, k: int, queries: Array | None = None, step: Callable[[], None] | None = None
) -> tuple[Array, Array]:
    """The k nearest points to each query, or to each other point, and their squared distances."""
    own, asked = queries is None, points if queries is None else queries
    if sparse.issparse(points) or not _needs_tree(points):
        from sklearn.neighbors import NearestNeighbors

        center = 0 if sparse.issparse(points) else points.mean(axis=0)
        search = NearestNeighbors(algorithm="brute").fit(
            points - center if np.any(center) else points
        )

        def nearest(rows: Array) -> tuple[Array, Array]:
            return search.kneighbors(rows - center if np.any(center) else rows, k + own)
    else:
        nearest = partial(KDTree(points).query, k=list(range(1, k + own + 1)))
    parts = []
    for start in range(0, asked.shape[0], _QUERY_ROWS):
        parts.append(nearest(asked[start : start + _QUERY_ROWS]))
        if step:
            step()
    lengths, index = (np.concatenate(each) for each in zip(*parts, strict=True))
    if own:  # among coincident points, a point need not come first in its own list
        order = np.argsort(index == np.arange(len(index))[:, None], axis=1, kind="stable")[:, :k]
        lengths, index = (np.take_along_axis(each, order, axis=1) for each in (lengths, index))
    return index, lengths**2


def _needs_tree(points: Array) -> bool:
    """In few dimensions a tree is quicker. It also subtracts coordinates, where a search by inner
    products would lose the small columns beside a huge one."""
    if points.shape[1] <= _TREE_DIMENSIONS:
        return True
    spreads = np.ptp(points[:: max(len(points) // 2000, 1)], axis=0)
    varying = spreads[spreads > 0]
    return bool(len(varying) and varying.max() > 1e5 * np.quantile(varying, 0.7))


def nearest_neighbours(data: ArrayLike, k: int) -> Array:
    """Each point's k nearest other points, nearest first."""
    points = check.matrix("data", data, keep_sparse=True)
    n = points.shape[0]
    k = check.count("k", k, least=1, most=max(n - 1, 1))
    check.require_memory(8.0 * n * k, f"A {k}-NN graph on {n:,} points", "Lower `k`.")
    return search_neighbours(points, k)[0]


def neighbour_weights(squares: Array) -> Array:
    """exp(−4d²/d_k²), for rows of squared distances that end with the k-th."""
    return np.exp(-4 * squares / np.maximum(squares[:, -1:], 1e-300))


def weighted_graph(neighbours: Array, squares: Array) -> sparse.csr_array:
    """Those weights on the k-NN graph, averaged with their transpose."""
    n, k = neighbours.shape
    entries = (
        neighbour_weights(squares).ravel(),
        neighbours.ravel().astype(np.int32),
        np.arange(0, n * k + 1, k, dtype=np.int32),
    )
    one_way = sparse.csr_array(entries, (n, n))
    return (one_way + one_way.T) / 2


def undirected(n: int, first: Array, second: Array, weights: ArrayLike = 1.0) -> sparse.csr_array:
    """The symmetric sparse matrix with these edges, each listed in one direction or in both."""
    values = np.broadcast_to(np.asarray(weights, dtype=float), first.shape)
    one_way = sparse.csr_array((values, (first.astype(np.int32), second.astype(np.int32))), (n, n))
    return one_way.maximum(one_way.T)


def neighbour_graph(neighbours: Array) -> sparse.csr_array:
    """w_ij = 1 if either point is in the other's row of `neighbours`."""
    n, k = neighbours.shape
    return undirected(n, np.repeat(np.arange(n), k), neighbours.ravel())


@underflow_ignored
def knn_graph(data: ArrayLike, k: int) -> sparse.csr_array:
    """w_ij = 1 if either point is among the k nearest to the other.

    Parameters
    ----------
    data : array_like or sparse matrix, shape (n, p)
    k : int

    Returns
    -------
    sparse matrix, shape (n, n)
    """
    return neighbour_graph(nearest_neighbours(data, k))


def pairs_within(points: Array, radius: float) -> tuple[Array, Array, Array]:
    """Both ends and the length of every pair no further apart than `radius`."""
    tree, n = KDTree(points), len(points)
    probes = points[:: max(n // 500, 1)]
    edges = n * tree.query_ball_point(probes, radius, return_length=True).mean() / 2
    check.require_memory(40 * edges, f"A graph with {edges:,.0f} edges", "Lower `epsilon`.")
    first, second = tree.query_pairs(radius, output_type="ndarray").T
    return first, second, np.linalg.norm(points[first] - points[second], axis=1)


@underflow_ignored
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

    Parameters
    ----------
    classes : array_like
        One for each node.
    q_in, q_out : float
    activity : array_like, optional
        One factor from 0 to 1 for each node.
    rng : int or Generator, optional

    Returns
    -------
    sparse matrix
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
