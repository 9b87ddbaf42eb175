"""Polynomials on short cells, which stand for a function that is analytic within π of the axis.

At this width and degree they agree with it to rounding.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Array

WIDTH, _TERMS = 0.25, 10
_NODES = np.cos(np.pi * (np.arange(_TERMS) + 0.5) / _TERMS)
_FIT = np.linalg.inv(np.vander(_NODES, increasing=True)).T
_FARTHEST = 1000  # cells from zero
_NEWTON_STEPS = 4


def nodes(starts: Array) -> Array:
    """Where to sample the cells that begin at these points, one row a cell."""
    return starts[:, None] + WIDTH * (_NODES + 1) / 2


def fitted(values: Array) -> Array:
    """From values at the nodes to the coefficients of 1, t, t², …, with t from −1 to 1."""
    first = values[..., :1]  # taken out, since the fit magnifies rounding
    coefficients = (values - first) @ _FIT
    coefficients[..., :1] += first
    return coefficients


def interpolated(function: Callable[[Array], Array], x: Array) -> Array:
    """`function(x)`, which has x along its last axis, sampled only in the cells that x visits."""
    scaled = np.clip(x / WIDTH, -_FARTHEST, _FARTHEST)
    cells = np.floor(scaled).astype(np.int16)
    order = np.argsort(cells, kind="stable")
    counts = np.bincount(cells + _FARTHEST)
    used = np.flatnonzero(counts)
    table = fitted(
        function(nodes(WIDTH * (used - _FARTHEST)).ravel()).reshape(-1, len(used), _TERMS)
    )
    places, result = (2 * (scaled - cells) - 1)[order], np.empty((len(table), len(x)))
    for i, (end, count) in enumerate(zip(np.cumsum(counts[used]), counts[used], strict=True)):
        t, powers = places[end - count : end], np.ones((_TERMS, count))
        for k in range(1, _TERMS):
            np.multiply(powers[k - 1], t, out=powers[k])
        result[:, end - count : end] = table[:, i] @ powers
    rank = np.empty(len(x), dtype=np.intp)
    rank[order] = np.arange(len(x))
    result = result.take(rank, axis=1)
    if (far := np.abs(scaled) == _FARTHEST).any():
        distinct, index = np.unique(x[far], return_inverse=True)
        result[:, far] = function(distinct)[:, index]
    return result


def rising_roots(coefficients: Array) -> Array:
    """For each column, how far into the cell it rises through zero; NaN if Newton is unsure."""
    with np.errstate(all="ignore"):
        t = np.clip(-coefficients[0] / coefficients[1], -1, 1)
        for _ in range(_NEWTON_STEPS):
            value, slope = coefficients[-1].copy(), np.zeros(len(t))
            for term in coefficients[-2::-1]:
                slope *= t
                slope += value
                value *= t
                value += term
            t -= (step := value / slope)
        sure = (np.abs(step) < 1e-7) & (np.abs(t) <= 1 + 1e-9) & (slope > 0)
    return np.where(sure, WIDTH * (t + 1) / 2, np.nan)
