"""Array types, and evaluation in blocks of bounded size."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Values: TypeAlias = float | Array
"""A float for scalar arguments, and otherwise an array of their broadcast shape."""
Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None
Progress: TypeAlias = Callable[[int, int], None] | None
"""Called with the number of steps done and their total."""

EPS = float(np.finfo(float).eps)


def plain(value: ArrayLike) -> Values:
    """A Python scalar for a 0-d array, and any other array as it is."""
    array = np.asarray(value)
    return array.item() if array.ndim == 0 else array


def frozen(array: Array) -> Array:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


def in_blocks(function: Callable[..., Array], size: int, *arrays: Array) -> Array:
    """Apply `function` to at most `size` rows at a time, and stack what it returns."""
    size = max(size, 1)
    if len(arrays[0]) <= size:
        return function(*arrays)
    starts = range(0, len(arrays[0]), size)
    return np.concatenate([function(*(a[i : i + size] for a in arrays)) for i in starts])


def matrix_root(covariance: Array) -> Array:
    """Lower triangular L with LLᵀ = covariance, for a stack. It varies smoothly with its input."""
    if covariance.shape[-1] == 1:
        return np.sqrt(np.maximum(covariance, 0))
    size = np.abs(np.diagonal(covariance, axis1=-2, axis2=-1)).sum(axis=-1)[..., None, None]
    lift = (1e-13 * size + 1e-300) * np.eye(covariance.shape[-1])
    try:
        return np.linalg.cholesky(covariance + lift)
    except np.linalg.LinAlgError:  # a difference of large terms left an eigenvalue below zero
        values, vectors = np.linalg.eigh(covariance + lift)
        return np.asarray(
            np.linalg.qr((vectors * np.sqrt(np.abs(values))[..., None, :]).mT, "r")
        ).mT


def distinct_columns(array: Array) -> tuple[Array, Array]:
    """The columns without repeats, and where each of the given ones is among them."""
    order = np.lexsort(array)
    is_new = np.append(True, np.diff(array[:, order]).any(axis=0))
    index = np.empty(len(order), dtype=np.intp)
    index[order] = np.cumsum(is_new) - 1
    return array[:, order[is_new]], index
