"""The pictures of sweeps: curves along one quantity, or maps over two."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from ..errors import InputError
from ..methods.registry import METHODS
from ..studies.comparison import Comparison
from ..studies.sweeping import Sweep
from .panels import AXES, MOST_PANELS, Panel, Series
from .plot import Plot

Curves = list[tuple[str, int, Any]]  # label, colour, and values over the grid
_TIE = 5e-4
_FEW = 4  # values of a quantity, which are better seen as panels of curves than as a map


def _is_log(values: Array) -> bool:
    """Whether their ratios are more even than their differences."""
    values = np.unique(values)
    if len(values) < 3 or values[0] <= 0 or not np.isfinite(values[-1]):
        return False
    plain, logs = (
        np.std(steps) / np.mean(steps) for steps in map(np.diff, (values, np.log(values)))
    )
    return bool(logs < plain)


def _is_map(axes: Mapping[str, Array]) -> bool:
    lengths = sorted(len(values) for values in axes.values() if len(values) > 1)
    return len(lengths) == 2 and (lengths[0] > _FEW or 3 * lengths[0] > lengths[1] > 2)


class _Plane:
    """The two swept quantities of a grid."""

    def __init__(self, axes: Mapping[str, Array]) -> None:
        self.shape = tuple(map(len, axes.values()))
        (y_name, y), (x_name, x) = (item for item in axes.items() if len(item[1]) > 1)
        (y, rows), (x, columns) = (np.unique(values, return_index=True) for values in (y, x))
        if not np.isfinite([*x, *y]).all():
            raise InputError("`plot` needs finite values on both axes of a map.")
        self.order, self.mesh = np.ix_(rows, columns), np.meshgrid(x, y)
        self.blank = Panel("", AXES[x_name], AXES[y_name], [], log_x=_is_log(x), log_y=_is_log(y))

    def series(self, label: str, values: Any, kind: Any, colour: int = 7) -> Series:
        z = np.broadcast_to(values, self.shape).squeeze()[self.order]
        return Series(label, self.mesh[0], self.mesh[1], colour, kind, z=z)

    def maps(self, quantity: str, curves: Curves, *over: Series) -> list[Panel]:
        """On one colour scale."""
        values = np.concatenate([np.ravel(z) for _, _, z in curves])
        values = values[np.isfinite(values)]
        scale = quantity, float(values.min(initial=np.inf)), float(values.max(initial=-np.inf))
        return [
            replace(
                self.blank,
                title=label + " (grey: no theory)" * bool(np.isnan(z).any()),
                series=[self.series(label, z, "map"), *over],
                scale=scale,
            )
            for label, _, z in (curves if len(values) else [])
        ]


def grid_plot(axes: Mapping[str, Array], curves: Curves, quantity: str) -> Plot:
    """Maps; or curves against the longest axis, with a panel for each value of the others."""
    if _is_map(axes):
        return Plot(_Plane(axes).maps(quantity, curves))
    shape = tuple(len(values) for values in axes.values())
    along = int(np.argmax(shape))
    name, x = list(axes.items())[along]
    others = [(key, values) for key, values in axes.items() if key != name]
    if np.prod(shape) > MOST_PANELS * len(x):
        raise InputError(f"That would take more than {MOST_PANELS} panels; sweep fewer options.")
    order, panels = np.argsort(x), []
    lines = [np.moveaxis(np.broadcast_to(y, shape), along, -1)[..., order] for _, _, y in curves]
    for index in np.ndindex(*(len(values) for _, values in others)):
        series = [
            Series(label, x[order], y[index], colour)
            for (label, colour, _), y in zip(curves, lines, strict=True)
        ]
        title = ", ".join(f"{key} = {v[i]:g}" for (key, v), i in zip(others, index, strict=True))
        panels.append(Panel(title, AXES[name], quantity, series, log_x=_is_log(x)))
    return Plot(panels)


def _accuracies(found: Sweep) -> Curves:
    def label(method: str) -> str:
        same = [name for name, first in found.repeats.items() if first == method]
        return " = ".join(METHODS[name].label for name in (method, *same))

    return [
        (label(m), METHODS[m].colour, found[m]) for m in found.methods if m not in found.repeats
    ]


def _winners(found: Sweep) -> Iterator[tuple[str, Array]]:
    """Where each wins. A method that holds another as a special case must earn its place."""
    names = [name for name in found.methods if not METHODS[name].is_bound]
    most = np.fmax.reduce([found[name] for name in names] or [found.transition])
    open_ = found.best.astype(bool)
    for name in sorted(names, key=lambda name: METHODS[name].uses_unlabelled):
        yield name, (inside := open_ & (found[name] >= most - _TIE))
        open_ = open_ & ~inside


@underflow_ignored
def phase_diagram(found: Sweep) -> Plot:
    """Which method wins, what unlabelled data add, and each method's accuracy, over a plane.

    Parameters
    ----------
    found : Sweep
        Over two quantities.

    Returns
    -------
    Plot
        The accuracies share one colour scale. A dashed line marks the spectral transition.
    """
    if sum(len(values) > 1 for values in found.axes.values()) != 2:
        raise InputError("A phase diagram needs exactly two swept quantities.")
    plane, ratio = _Plane(found.axes), found.transition
    crosses = (ratio < 1).any() and (ratio > 1).any()
    line = [plane.series("Spectral transition", ratio, "boundary")] * crosses.item()
    regions = [
        plane.series(METHODS[name].label, 1.0 * inside, "region", METHODS[name].colour)
        for name, inside in _winners(found)
        if inside.any()
    ]
    title = f"Best method (the plainest within {100 * _TIE:g} points)"
    panels = [replace(plane.blank, title=title, series=regions + line)] * bool(regions)
    quiet = [replace(each, in_legend=False) for each in line]
    gain = [("Gain from unlabelled data", 0, 100 * found.unlabelled_gain)]
    panels += plane.maps("Gain, points", gain, *quiet) + plane.maps(
        "Accuracy", _accuracies(found), *quiet
    )
    return Plot(panels, columns=4 if len(panels) in (4, 7, 8, 10) else 3)


@underflow_ignored
def sweep_plot(comparison: Comparison | Sweep, axes: Mapping[str, Array] | None = None) -> Plot:
    """Each method's accuracy along a sweep, or the phase diagram over two quantities.

    Parameters
    ----------
    comparison : Sweep or Comparison
    axes : mapping, optional
        For a comparison, the values along each axis of its grid, named as the arguments are.

    Returns
    -------
    Plot
    """
    found = comparison if isinstance(comparison, Sweep) else Sweep.of(comparison, axes or {})
    if not found.axes:
        raise InputError("There is nothing to plot against; sweep a quantity, or give `axes`.")
    return (
        phase_diagram(found)
        if _is_map(found.axes)
        else grid_plot(found.axes, _accuracies(found), "Accuracy")
    )
