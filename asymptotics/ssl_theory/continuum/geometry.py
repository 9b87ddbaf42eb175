"""A labelled point cloud with its ε-graph or k-NN graph."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial import KDTree

from .._internal import checks as check
from .._internal.arrays import Array, Seed
from .._internal.floats import underflow_ignored
from .._internal.labels import checked_indices
from ..empirical.graphs import nearest_neighbours, neighbour_graph, pairs_within
from ..empirical.problem import unreached_nodes
from ..errors import DisconnectedError, InputError
from ..results.tables import Row, Tabular, rows_of
from .profiles import Profile, shape_of
from .survival import label_positions


def as_points(name: str, points: ArrayLike) -> Array:
    """Points as rows; a plain list is one-dimensional."""
    array = check.real_array(name, points)
    return check.matrix(name, array[:, None] if array.ndim == 1 else array)


def as_values(name: str, values: ArrayLike, count: int) -> Array:
    """One number for each of `count` points."""
    array = check.real_array(name, values)
    if array.shape != (count,):
        raise InputError(f"`{name}` must hold {count} numbers; got shape {array.shape}.")
    return array


def standard_points(n: int, dim: int, rng: Seed = None) -> Array:
    """The standard problem's two labelled points, then n − 2 uniform ones.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    rng : int or Generator, optional

    Returns
    -------
    ndarray, shape (n, dim)
    """
    labels = label_positions(dim)
    check.require_memory(4.0 * n * dim, "This sample", "Lower `n`.")
    rest = check.generator(rng).random((check.count("n", n, least=3) - 2, labels.shape[1]))
    return np.concatenate([labels, rest])


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph:
    """Each edge once, with η at its length. A k-NN graph's ε is its mean k-th distance."""

    points: Array
    first: Array
    second: Array
    eta: Array
    epsilon: float

    @classmethod
    def of(
        cls, points: ArrayLike, epsilon: float | None, k: int | None, profile: Profile = "indicator"
    ) -> "Graph":
        cloud = as_points("points", points)
        eta, reach = shape_of(profile)
        if check.at_most_one(epsilon=epsilon, k=k) is None:
            raise InputError("Give the graph's radius `epsilon`, or its number of neighbours `k`.")
        if k is None:
            radius = check.positive("epsilon", epsilon)
            first, second, lengths = pairs_within(cloud, reach * radius)
            weights = eta(lengths / radius) if len(lengths) else lengths
        else:
            if profile != "indicator":
                raise InputError("A k-NN graph has weights 0 and 1, so `k` takes no `profile`.")
            neighbours = nearest_neighbours(cloud, k)
            radius = float(np.linalg.norm(cloud - cloud[neighbours[:, -1]], axis=1).mean()) or 1.0
            first, second = sparse.triu(neighbour_graph(neighbours)).coords
            weights = np.ones(len(first))
        kept = weights > 0
        return cls(
            points=cloud, first=first[kept], second=second[kept], eta=weights[kept], epsilon=radius
        )

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """η between all pairs."""
        ends = np.array([self.first, self.second], dtype=np.int32)
        shape = (len(self.points),) * 2
        return sparse.csr_array((np.tile(self.eta, 2), (ends.ravel(), ends[::-1].ravel())), shape)

    def energy(self, values: Array, exponent: float) -> float:
        """Eₙ = Σ W_ij |f_i − f_j|^p/(n² ε^p) over ordered pairs, with W = η/ε^dim."""
        n, dim = self.points.shape
        slopes = np.abs(values[self.first] - values[self.second]) / self.epsilon
        with np.errstate(over="ignore"):
            return float(2 * (self.eta @ slopes**exponent) / n**2 / np.float64(self.epsilon) ** dim)


@dataclass(frozen=True, eq=False)
class LabelledGraph:
    """A graph with values fixed at some nodes."""

    graph: Graph
    labelled: Array
    values: Array

    @classmethod
    def of(cls, graph: Graph, labelled: ArrayLike, values: ArrayLike) -> "LabelledGraph":
        """Checked so that every node's value is determined."""
        index = checked_indices(labelled, len(graph.points))
        if (lost := unreached_nodes(graph.matrix, index)).size:
            raise DisconnectedError(
                f"{len(lost)} of {len(graph.points)} points, the first being point {lost[0]}, lie "
                "in components without a label, so their values are not determined. Raise "
                "`epsilon` or `k`, or label them."
            )
        return cls(graph, index, as_values("values", values, len(index)))

    def with_balls(self) -> "LabelledGraph":
        """Give each label to every point closer than 2ε, as the improved model does."""
        points, radius = self.graph.points, 2 * self.graph.epsilon
        centers = points[self.labelled]
        a, b, distance = pairs_within(centers, 2 * radius)
        if (
            clash := np.flatnonzero((self.values[a] != self.values[b]) & (distance < 2 * radius))
        ).size:
            i = clash[distance[clash].argmin()]
            raise InputError(
                f"The balls of radius 2 epsilon about points {self.labelled[a[i]]} and "
                f"{self.labelled[b[i]]} overlap and carry conflicting labels. The improved model "
                f"needs `epsilon` of at most {distance[i] / 4:.4g}."
            )
        distance, nearest = KDTree(centers).query(points)
        inside = np.flatnonzero(distance < radius)
        return replace(self, labelled=inside, values=self.values[nearest[inside]])

    def start(self) -> tuple[Array, Array]:
        """Values that are right at the labels and zero elsewhere, and which nodes are free."""
        values, free = np.zeros(len(self.graph.points)), np.ones(len(self.graph.points), dtype=bool)
        values[self.labelled], free[self.labelled] = self.values, False
        return values, free


@underflow_ignored
@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class GraphSolution(Tabular):
    """A function on the nodes."""

    values: Array
    energy: float  # Eₙ at the exponent; ½⟨f, Mf⟩/n for the higher-order model
    iterations: int
    graph: Graph

    def amplitude(self, low: int, high: int) -> float:
        """The mean over the neighbours of node `high`, less that over those of node `low`."""
        means = [self.values[self.graph.matrix[[node]].indices].mean() for node in (low, high)]
        return float(means[1] - means[0])

    def to_rows(self) -> list[Row]:
        columns = {f"x{j}": column for j, column in enumerate(self.graph.points.T, start=1)}
        return rows_of(columns | {"value": self.values})
