"""Bracketed roots of many equations at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize
from scipy.optimize import elementwise

from ..errors import ConvergenceError
from .arrays import Array, in_blocks

# `elementwise` spends about 0.1 ms an iteration on bookkeeping, so a few roots go one by one.
_FEW = 6
_BLOCK = 2**14
_MAX_ITERATIONS = 300


def find_root(
    function: Callable[..., Array],
    low: ArrayLike,
    high: ArrayLike,
    *args: ArrayLike,
    tolerance: float = 1e-14,
) -> Array:
    """Where `function(x, *args)` rises through zero, or the nearer end if it never does.

    The function maps 1-d arrays to a 1-d array. `tolerance` is absolute.
    """

    def one(low: Array, high: Array, *args: Array) -> Array:
        ends = function(np.concatenate([low, high]), *(np.tile(arg, 2) for arg in args))
        if ends[0] >= 0 or ends[1] <= 0:
            return low if ends[0] >= 0 else high
        known = {low[0]: ends[0], high[0]: ends[1]}
        root, report = optimize.brentq(
            lambda x, f: known[x] if x in known else f(np.array([x]), *args)[0],
            low[0],
            high[0],
            args=(function,),  # brentq leaves what its function holds in a reference cycle
            xtol=tolerance,
            maxiter=_MAX_ITERATIONS,
            full_output=True,
            disp=False,
        )
        _require(report.converged)
        return np.array([root])

    def many(low: Array, high: Array, *args: Array) -> Array:
        found = elementwise.find_root(
            function,
            (low, high),
            args=args,
            tolerances={"xatol": tolerance, "fatol": 0},
            maxiter=_MAX_ITERATIONS,
        )
        unbracketed = found.status == -1
        _require(np.all(found.success | unbracketed))
        return np.where(unbracketed, np.where(found.f_bracket[0] > 0, low, high), found.x)

    arrays = np.broadcast_arrays(*(np.asarray(a, dtype=float) for a in (low, high, *args)))
    shape, flat = arrays[0].shape, [a.ravel() for a in arrays]
    if not flat[0].size:
        return np.empty(shape)
    roots = in_blocks(one, 1, *flat) if flat[0].size <= _FEW else in_blocks(many, _BLOCK, *flat)
    return roots.reshape(shape)


def _require(converged: object) -> None:
    if not converged:
        raise ConvergenceError("A root search did not converge; try less extreme values.")
