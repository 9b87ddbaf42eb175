"""The best position on a branch for more than two classes."""

from typing import TYPE_CHECKING

import numpy as np

from .._internal.arrays import Array, in_blocks
from .._internal.minima import least_on_scan, polished
from ..results.orthant import FEW_CLASSES
from ..results.rules import RuleName
from . import positions

if TYPE_CHECKING:
    from .multiclass import MulticlassResolvent

LAST = 25.0  # I − Θ is formed by subtraction, so positions stop while it still has five digits
_POLISH_WIDTHS = (0.25, 0.04)  # the scan's stand-in for the error is mended in these steps
# Steps at which the error is scanned: logit(ξ/ξ_sup), or log|ξ| on a branch without an end.
_STEPS = np.array(
    [-np.inf, -20, -9, -6, -4.5, *np.arange(-3.5, 4, 0.75), 5, 6.5, 8, 10, 13, 17, 22]
)


def _position(step: Array, end: Array) -> Array:
    """The position that lies a given step along a branch that stops at `end`."""
    return np.minimum(-np.logaddexp(-end, np.logaddexp(0, -end) - step), LAST)


def best_position(
    resolvent: "MulticlassResolvent",
    c_l: Array,
    c_u: Array,
    limit: Array,
    rule: RuleName,
    which: Array,
) -> Array:
    """The position of least error up to `limit`; −∞ where that is the end point e → 0."""
    priors = resolvent.priors

    def rough(step: Array, end: Array, c_l: Array, c_u: Array) -> Array:
        scores = resolvent.at_position(_position(step, end), c_l, c_u)[1]
        return scores.rough_log_error(rule, priors)

    def exact(step: Array, end: Array, c_l: Array, c_u: Array) -> Array:
        scores = resolvent.at_position(_position(step, end), c_l, c_u)[1]
        return scores.search_log_error(rule, priors)

    def search(*sizes: Array) -> Array:
        cells = np.broadcast_arrays(_STEPS, *(each[:, None] for each in sizes))
        scan = rough(*(cell.ravel() for cell in cells)).reshape(-1, len(_STEPS))
        step = least_on_scan(rough, _STEPS, scan, *sizes, plain=0)
        inner = np.isfinite(step)
        for width in _POLISH_WIDTHS if inner.any() and len(priors) <= FEW_CLASSES else ():
            step[inner] = polished(exact, step[inner], width, *(each[inner] for each in sizes))
        return _position(step, sizes[0])

    end = np.minimum(positions.supremum(resolvent, c_u), limit)
    return in_blocks(search, 2**18 // len(priors) ** 2 // len(_STEPS), end, c_l, c_u)
