"""Global minima of many functions of one variable at once."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import elementwise

from .arrays import Array

_WORTH = 1e-11  # a smaller gain is rounding, and does not displace the plain setting


def least_on_scan(
    function: Callable[..., Array], steps: Array, scan: Array, *args: Array, plain: int
) -> Array:
    """For each row of `scan`, which is `function(steps, *args)`, where the function is least.

    Every local minimum of the scan is refined. The step at index `plain` wins a tie.
    """
    best, least = steps[scan.argmin(axis=1)], scan.min(axis=1)
    middle, sides = scan[:, 1:-1], np.stack([scan[:, :-2], scan[:, 2:]])
    dips = (middle <= sides.min(axis=0)) & (middle < sides.max(axis=0) - _WORTH)
    point, cell = np.nonzero(dips & np.isfinite(steps[:-2]))
    if len(point):
        found = elementwise.find_minimum(
            function,
            (steps[cell], steps[cell + 1], steps[cell + 2]),
            args=tuple(arg[point] for arg in args),
            tolerances={"xatol": 1e-12, "xrtol": 1e-7, "fatol": 1e-13, "frtol": 1e-14},
        )
        order = np.argsort(-found.f_x)  # so that each point's least is written last
        order = order[found.f_x[order] < least[point[order]]]
        best[point[order]], least[point[order]] = found.x[order], found.f_x[order]
    tie = least >= scan[:, plain] - _WORTH * np.maximum(np.abs(least), 1)
    return np.where(tie, steps[plain], best)


def vertex(left: Array, middle: Array, right: Array) -> Array:
    """Where the parabola through values at −1, 0 and 1 is least, between those ends."""
    bend = left - 2 * middle + right
    downhill = np.sign(left - right)
    return np.clip(np.divide(left - right, 2 * bend, out=downhill, where=bend > 0), -1, 1)


def polished(function: Callable[..., Array], x: Array, width: float, *args: Array) -> Array:
    """A point near a minimum, moved by one parabolic step over x ± `width`."""
    tried = x + width * np.array([[-1], [0], [1]])
    values = function(tried.ravel(), *(np.tile(arg, 3) for arg in args)).reshape(3, -1)
    return x + width * vertex(*values)


def least_on_grid(grid: Array, values: Array) -> Array:
    """The least of a smooth function known on a grid, by a parabola. The first point wins a tie."""
    best = int(values.argmin())
    if values[best] > values[0] - 1e-5:
        return grid[0]
    middle = np.clip(best, 1, len(grid) - 2)
    near = values[middle - 1 : middle + 2]
    place = middle + vertex(near[:1], near[1:2], near[2:])[0] if np.isfinite(near).all() else best
    return np.asarray(np.interp(place, np.arange(len(grid)), grid))
