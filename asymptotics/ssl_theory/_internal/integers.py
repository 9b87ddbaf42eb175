"""Searches over whole numbers that call their function on many candidates at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array


def _between(low: Array, high: Array, count: int) -> Array:
    """`count` whole numbers in each [low, high], evenly spaced in log(n + 1)."""
    shares = np.arange(1, count + 1) / (count + 1)
    inner = (low[:, None] + 1.0) * ((high[:, None] + 2.0) / (low[:, None] + 1.0)) ** shares - 1
    return np.clip(inner.astype(np.int64), low[:, None], high[:, None])


def first_true(
    test: Callable[..., Array], low: ArrayLike, high: ArrayLike, *args: ArrayLike, width: int
) -> Array:
    """The least n in [low, high] that passes `test(n, *args)`, or high + 1 if none does.

    The test must stay true once it is true. About `width` candidates are tried in each call.
    """
    low, top, *arrays = np.broadcast_arrays(low, high, *args)
    low, passing = low.astype(np.int64), top.astype(np.int64) + 1
    first = True
    while (open_ := np.flatnonzero(low < passing)).size:
        ends = low[open_], passing[open_] - 1
        # Both ends come first: often nothing is needed, or nothing is enough.
        tried = np.transpose(ends) if first else _between(*ends, max(width // len(open_), 1))
        passed = test(tried, *(array[open_, None] for array in arrays))
        passing[open_] = np.where(passed, tried, passing[open_, None]).min(axis=1)
        failed = ~passed & (tried < passing[open_, None])
        low[open_] = np.where(failed, tried + 1, low[open_, None]).max(axis=1)
        first = False
    return passing


def minimise(bound: Callable[[Array, Array], Array], low: int, high: int, *, width: int) -> int:
    """The n in [low, high] with the least `bound(n, n)`, by branch and bound.

    `bound(a, b)` must not exceed the value at any n in [a, b]. Only the 4·`width` most promising
    intervals are kept in a round, so the answer is exact unless the minimum is flatter than that.
    """
    ends = np.array([low, high], dtype=np.int64)
    values = bound(ends, ends)
    best, least = int(ends[values.argmin()]), values.min()
    starts, stops = ends[:1] + 1, ends[1:]
    while (wide := starts < stops).any():
        starts, stops = starts[wide], stops[wide]
        # Each interval is [start, stop), and its stop has already been tried.
        cuts = _between(starts, stops - 1, max(width // len(starts), 1))
        tried = np.unique(cuts)
        values = bound(tried, tried)
        if values.min() < least:
            best, least = int(tried[values.argmin()]), values.min()
        starts = np.column_stack([starts, cuts + 1]).ravel()
        stops = np.column_stack([cuts, stops]).ravel()
        if not (wide := starts < stops).any():
            break
        starts, stops = starts[wide], stops[wide]
        hopes = bound(starts, stops)
        kept = np.argsort(hopes)[: min(4 * width, np.count_nonzero(hopes < least))]
        starts, stops = starts[kept], stops[kept]
    return best
