"""Conjugate gradients on many right-hand sides at once, for sparse graphs."""

from collections.abc import Callable

import numpy as np

from .._internal.arrays import Array
from ..errors import ConvergenceError

_CACHED_FLOATS = 2**17  # of one block of columns


def conjugate_gradients(apply: Callable[[Array], Array], rhs: Array, tolerance: float) -> Array:
    """Solve a positive definite system for each column, to this relative residual."""
    width = max(_CACHED_FLOATS // len(rhs), 16)
    blocks = (rhs[:, start : start + width] for start in range(0, rhs.shape[1], width))
    return np.hstack([_block(apply, block, tolerance) for block in blocks])


def _block(apply: Callable[[Array], Array], rhs: Array, tolerance: float) -> Array:
    solution, residual = np.zeros(rhs.shape), np.array(rhs, order="C")
    direction, squares = residual.copy(), np.einsum("ij,ij->j", residual, residual)
    goal, scratch = tolerance**2 * squares, np.empty(rhs.shape)
    for _ in range(1000 + 10 * len(rhs)):
        if not (active := squares > goal).any():
            return solution
        image = apply(direction)
        curvature = np.einsum("ij,ij->j", direction, image)
        step = np.divide(
            squares, curvature, out=np.zeros(len(goal)), where=active & (curvature > 0)
        )
        if not step.any():
            break
        solution += np.multiply(direction, step, out=scratch)
        residual -= np.multiply(image, step, out=image)
        previous, squares = squares, np.einsum("ij,ij->j", residual, residual)
        direction *= squares / np.where(active, previous, np.inf)
        direction += residual
    raise ConvergenceError(
        "The linear system is singular to rounding; use a better-connected graph."
    )
