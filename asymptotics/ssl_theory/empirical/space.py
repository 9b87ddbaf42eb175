"""A table's rows as the methods see them. Each view is built on first use, and then shared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from .._internal.arrays import Array, in_blocks
from ..errors import InputError
from .components import Components, principal_components
from .graphs import NEIGHBOURS, neighbour_weights, search_neighbours, weighted_graph

_EXACT_ROWS, _LANDMARKS = 1200, 600  # up to here the kernel is exact; beyond, it is Nyström's
_SEARCH_WORK = 4e11  # rows² × dimensions, beyond which neighbours use the leading components
_LEAST_DIMENSIONS = 64
NO_COLUMNS = np.empty(0, dtype=int), np.empty(0)


def gaussian_weights(first: Array, second: Array, width: float) -> Array:
    """exp(−‖x − y‖²/width) for every row of each."""
    exponent = first @ (2 / width * second.T)
    exponent -= np.vecdot(first, first)[:, None] / width
    exponent -= np.vecdot(second, second) / width
    return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)


@dataclass(frozen=True, eq=False)
class Features:
    """Centered features with orthogonal columns, whose inner products are a method's kernel."""

    values: Array  # (rows, rank)
    squares: Array  # of each column, ascending
    of: Callable[["Space", Array], Array]  # the features of new rows, from their coordinates
    center: Array | None = None  # what was taken from them


def _same(space: "Space", coordinates: Array) -> Array:
    return coordinates


@dataclass(frozen=True, eq=False)
class _Nystrom:
    landmarks: Array
    width: float
    turn: Array
    center: Array

    def __call__(self, space: "Space", coordinates: Array) -> Array:
        def block(rows: Array) -> Array:
            return gaussian_weights(rows, self.landmarks, self.width) @ self.turn - self.center

        return in_blocks(block, 4096, coordinates)


class Space:
    """Prepared features, or a graph in their place."""

    def __init__(
        self,
        rows: int,
        components: Components | None = None,
        graph: sparse.csr_array | None = None,
        step: Callable[[], None] | None = None,
    ) -> None:
        self.rows, self._components, self._graph, self.step = rows, components, graph, step
        self.green: dict[object, tuple[Array, Array]] = {}  # solved columns, by operator

    @classmethod
    def of_table(
        cls,
        shape: tuple[int, ...],
        block: Callable[[slice], Array],
        step: Callable[[], None] | None = None,
    ) -> "Space":
        components = principal_components(shape[0], shape[1], block, step or (lambda: None))
        if not len(components.squares):
            raise InputError("Every feature is constant, so nothing can be learnt from the data.")
        return cls(shape[0], components, step=step)

    def part(self, kept: Array) -> "Space":
        """The same on some of the rows."""
        if self._components is None:
            return Space(len(kept), graph=self.graph[kept][:, kept], step=self.step)
        points = self.components.coordinates[kept]
        return Space.of_table(points.shape, points.__getitem__, self.step)

    @property
    def has_features(self) -> bool:
        return self._components is not None

    @property
    def components(self) -> Components:
        if self._components is None:
            raise InputError("This method needs features, and only a `graph` was given.")
        return self._components

    @property
    def p(self) -> int:
        return len(self.components.center)

    @property
    def variance(self) -> float:
        """The mean squared distance of a row from the center: pτ/2."""
        return float(self.components.squares.sum() / self.rows)

    @cached_property
    def linear(self) -> Features:
        return Features(self.components.coordinates, self.components.squares, _same)

    @cached_property
    def kernel(self) -> Features:
        """Features of the default kernel, exp(−2u/τ)."""
        points, width = self.components.coordinates, self.variance
        count = self.rows if self.rows <= _EXACT_ROWS else _LANDMARKS
        landmarks = points[np.random.default_rng(0).permutation(self.rows)[:count]]
        sizes, axes = np.linalg.eigh(gaussian_weights(landmarks, landmarks, width))
        kept = sizes > 1e-9 * sizes[-1]
        first = _Nystrom(landmarks, width, axes[:, kept] / np.sqrt(sizes[kept]), np.zeros(1))
        values = first(self, points)
        values -= (center := values.mean(axis=0))
        squares, turn = np.linalg.eigh(values.T @ values)
        final = _Nystrom(landmarks, width, first.turn @ turn, center @ turn)
        return Features(values @ turn, np.maximum(squares, 0), final, final.center)

    @cached_property
    def _searched(self) -> Array:
        """The coordinates in which neighbours are sought. One more breaks ties by row number."""
        points = self.components.coordinates
        kept = max(int(_SEARCH_WORK / self.rows**2), _LEAST_DIMENSIONS)
        ties = 1e-4 * np.sqrt(self.variance) * np.random.default_rng(0).random(self.rows)
        return np.column_stack([points[:, -kept:], ties])

    @cached_property
    def neighbours(self) -> tuple[Array, Array]:
        """Each row's nearest others, and their squared distances."""
        return search_neighbours(self._searched, min(NEIGHBOURS, self.rows - 1), step=self.step)

    @cached_property
    def graph(self) -> sparse.csr_array:
        return weighted_graph(*self.neighbours) if self._graph is None else self._graph

    @cached_property
    def parts(self) -> Array:
        """Each row's connected component."""
        return csgraph.connected_components(self.graph, connection="strong")[1]

    @cached_property
    def root_degrees(self) -> Array:
        degrees = self.graph.sum(axis=1)
        return np.sqrt(np.where(degrees > 0, degrees, 1.0))

    @cached_property
    def normalised(self) -> sparse.csr_array:
        """D^(−½) W D^(−½)."""
        graph, roots = self.graph.copy(), self.root_degrees
        graph.data /= np.repeat(roots, np.diff(graph.indptr)) * roots[graph.indices]
        return graph

    def near(self, coordinates: Array) -> sparse.csr_array:
        """For each new row, weights on its nearest rows that sum to 1."""
        points = np.pad(coordinates[:, 1 - self._searched.shape[1] :], ((0, 0), (0, 1)))
        index, squares = search_neighbours(self._searched, min(NEIGHBOURS, self.rows), points)
        weights = neighbour_weights(squares)
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(0, index.size + 1, index.shape[1])
        return sparse.csr_array((weights.ravel(), index.ravel(), starts), (len(index), self.rows))

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"step": None, "green": {}}
