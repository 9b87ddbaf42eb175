"""The continuum energy E∞ = ∫ |∇f|^p ρ² on the unit interval or square, and its minimisers.

A density or a function takes one array a coordinate: `lambda x: x + 0.5`, `lambda x, y: x * y`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import distance

from .._internal import checks as check
from .._internal.arrays import Array, Values, plain
from .._internal.floats import underflow_ignored
from ..errors import InputError, OutsideTheoryError
from .geometry import as_points, as_values
from .newton import Energy
from .profiles import checked_exponent

Field: TypeAlias = Callable[..., ArrayLike]


@underflow_ignored
@dataclass(frozen=True, eq=False)
class Minimiser:
    """The continuum solution. Call it with points as rows, or with numbers in one dimension."""

    energy: float
    dim: int
    _evaluate: Callable[[Array], Array]

    def __call__(self, points: ArrayLike) -> Values:
        array = _inside("points", check.real_array("points", points))
        if self.dim == 1:
            array = array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array
            return plain(self._evaluate(array.ravel()).reshape(array.shape))
        if array.shape[-1:] != (2,):
            raise InputError(f"`points` must have two coordinates each; got shape {array.shape}.")
        return plain(self._evaluate(array.reshape(-1, 2)).reshape(array.shape[:-1]))

    def __repr__(self) -> str:
        return f"Minimiser(dim={self.dim}, energy={self.energy:.6g})"


def _inside(name: str, points: Array) -> Array:
    check.require(name, points, (points >= 0) & (points <= 1), "lie between 0 and 1")
    return points


def _density(density: Field | None, *coordinates: Array) -> Array:
    values = check.real_array("density", 1.0 if density is None else density(*coordinates))
    check.require("density", values, values > 0, "be above 0 everywhere")
    return np.broadcast_to(values, coordinates[0].shape)


def _gauss(edges: Array) -> tuple[Array, Array]:
    """Gauss–Legendre nodes and weights, one row for each interval."""
    nodes, weights = np.polynomial.legendre.leggauss(6)
    half = np.diff(edges)[:, None] / 2
    return edges[:-1, None] + half * (1 + nodes), half * weights


@underflow_ignored
def continuum_energy(
    function: Field, *, dim: int, exponent: float, density: Field | None = None
) -> float:
    """E∞ of a smooth function, to about nine digits.

    Parameters
    ----------
    function : callable
        Of the coordinates in the unit cube, as arrays.
    dim : int
        At most 3.
    exponent : float
        The p of the p-Laplacian, above 1.
    density : callable, optional
        ρ as a function of the coordinates; by default uniform.

    Returns
    -------
    float
    """
    dim, exponent = check.count("dim", dim, least=1, most=3), checked_exponent(exponent)
    nodes, weights = (a.ravel() for a in _gauss(np.linspace(0, 1, (1001, 101, 17)[dim - 1])))
    grid, step = np.array(np.meshgrid(*[nodes] * dim)), 1e-5
    square = np.zeros(grid.shape[1:])
    for shift in step * np.eye(dim).reshape(dim, dim, *[1] * dim):
        ahead, behind = (
            check.real_array("function", function(*at)) for at in (grid + shift, grid - shift)
        )
        square += ((ahead - behind) / (2 * step)) ** 2
    volume = np.prod(np.meshgrid(*[weights] * dim), axis=0)
    return float(np.sum(square ** (exponent / 2) * _density(density, *grid) ** 2 * volume))


@underflow_ignored
def continuum_minimiser(
    positions: ArrayLike,
    values: ArrayLike,
    *,
    exponent: float,
    density: Field | None = None,
    cells: int = 80,
) -> Minimiser:
    """The minimiser of E∞ with point labels, in one dimension (exact) or two.

    In two it is piecewise linear on a `cells` × `cells` grid, with each label on its nearest
    node. Its energy then converges slowly, like cells^(−(p−2)/(p−1)); see `limit_energy`.

    Parameters
    ----------
    positions : array_like
        Of the labels, in the unit interval or square.
    values : array_like
        The labels.
    exponent : float
        The p of the p-Laplacian, above 1.
    density : callable, optional
        ρ as a function of the coordinates; by default uniform.
    cells : int, optional
        Along each side of the square.

    Returns
    -------
    Minimiser
        It is called with points.
    """
    exponent, points = (
        checked_exponent(exponent),
        _inside("positions", as_points("positions", positions)),
    )
    labels, dim = as_values("values", values, len(points)), points.shape[1]
    if dim > 2:
        raise InputError(f"`positions` must have one or two coordinates; got {dim}.")
    if exponent <= dim:
        raise OutsideTheoryError(
            f"Point labels need `exponent` above the dimension, {dim}; got {exponent:g}. Otherwise "
            "spikes drive the energy to 0 and no minimiser exists. Label regions instead."
        )
    cells = check.count("cells", cells, least=2, most=1000)
    places = points if dim == 1 else np.round(points * cells).astype(int)
    places, first, index = np.unique(places, axis=0, return_index=True, return_inverse=True)
    if (labels[first][index.ravel()] != labels).any():
        raise InputError(
            "Two of the `positions` coincide, or share a grid node, but differ in value."
        )
    if dim == 1:
        return _on_interval(places[:, 0], labels[first], exponent, density)
    fixed = np.full((cells + 1, cells + 1), np.nan)
    fixed[*places.T] = labels[first]
    return _on_square(fixed, exponent, density)


@underflow_ignored
def region_minimiser(
    labels: Field, *, exponent: float, density: Field | None = None, cells: int = 80
) -> Minimiser:
    """The minimiser on the square when `labels(x, y)` fixes whole regions and is NaN elsewhere.

    Parameters
    ----------
    labels : callable
    exponent, density, cells
        As in `continuum_minimiser`.

    Returns
    -------
    Minimiser
    """
    axis = np.linspace(0, 1, check.count("cells", cells, least=2, most=1000) + 1)
    grid = np.meshgrid(axis, axis, indexing="ij")
    fixed = np.broadcast_to(np.asarray(labels(*grid), dtype=float), grid[0].shape)
    if np.isnan(fixed).all() or np.isinf(fixed).any():
        raise InputError("`labels` must give a finite value on some nodes, and NaN on the others.")
    return _on_square(fixed, checked_exponent(exponent), density)


@underflow_ignored
def limit_energy(
    positions: ArrayLike, values: ArrayLike, *, exponent: float, density: Field | None = None
) -> float:
    """The least E∞ with point labels. In 2-D it is extrapolated from two grids, a heuristic.

    Parameters
    ----------
    positions, values, exponent, density
        As in `continuum_minimiser`.

    Returns
    -------
    float
    """
    points = as_points("positions", positions)
    solve = partial(continuum_minimiser, values=values, exponent=exponent, density=density)
    if points.shape[1] != 2:
        return solve(points).energy
    # Extrapolation magnifies any movement of the labels, so take the grid that fits them best.
    sizes = np.array([80, *range(60, 121)])[:, None, None]
    misses = np.abs(np.round(points * sizes) / sizes - points).max(axis=(1, 2)).round(12)
    cells = int(sizes[misses.argmin()].item())
    snapped = np.round(points * cells) / cells
    coarse, fine = solve(snapped, cells=cells), solve(snapped, cells=2 * cells)
    if fine.energy == 0:
        return 0.0
    if (gap := distance.pdist(points).min()) < max(100 * misses.min(), 0.05):
        raise InputError(
            f"Two of the `positions` are {gap:.3g} apart, too near for the grid to give their "
            "energy. Keep them 0.05 apart, and on multiples of 0.01."
        )
    first, second = (each.energy ** (-1 / (exponent - 1)) for each in (coarse, fine))
    ratio = 2 ** ((exponent - 2) / (exponent - 1))
    return (second + (second - first) / (ratio - 1)) ** (1 - exponent)


def _on_interval(places: Array, labels: Array, exponent: float, density: Field | None) -> Minimiser:
    """Between labels f is linear in F(x) = ∫ ρ^(−2/(p−1)), and beyond them it is constant."""

    def piece(a: float, b: float, x: Array) -> tuple[Array, float]:
        """F(x)/F(b) from a, and log F(b)."""
        edges = np.union1d(np.linspace(a, b, 513), x)
        nodes, weights = _gauss(edges)
        logs = -2 / (exponent - 1) * np.log(_density(density, nodes))
        total = np.append(0, np.cumsum((np.exp(logs - logs.max()) * weights).sum(axis=1)))
        return total[np.searchsorted(edges, x)] / total[-1], np.log(total[-1]) + logs.max()

    spans = list(zip(places[:-1], places[1:], np.diff(labels), strict=True))

    def evaluate(x: Array) -> Array:
        rises = (rise * piece(a, b, np.clip(x, a, b))[0] for a, b, rise in spans)
        return sum(rises, np.full(len(x), labels[0]))

    energies = (
        abs(rise) ** exponent * np.exp((1 - exponent) * piece(a, b, places[:0])[1])
        for a, b, rise in spans
    )
    return Minimiser(float(sum(energies)), 1, evaluate)


def _on_square(fixed: Array, exponent: float, density: Field | None) -> Minimiser:
    """Linear elements, averaged over both diagonal splits: one triangle at each cell corner."""
    from scipy.interpolate import RegularGridInterpolator

    cells = len(fixed) - 1
    i, j, a, b = (index.ravel() for index in np.indices((cells, cells, 2, 2)))
    node = np.arange(fixed.size).reshape(fixed.shape)
    center, arms = node[i + a, j + b], np.array([node[i + 1 - a, j + b], node[i + a, j + 1 - b]])
    weights = _density(density, (i + 0.5) / cells, (j + 0.5) / cells) ** 2 / (4 * cells**2)
    free = np.isnan(fixed).ravel()
    solved = Energy(center, arms, weights, free).minimise(
        np.nan_to_num(fixed).ravel(), exponent, 500
    )[0]
    energy = weights @ (cells * np.hypot(*(solved[center] - solved[arms]))) ** exponent
    axis = np.linspace(0, 1, cells + 1)
    return Minimiser(
        float(energy), 2, RegularGridInterpolator((axis, axis), solved.reshape(fixed.shape))
    )
