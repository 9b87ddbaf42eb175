"""Checks made at the public boundary."""

import reprlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError, TooLargeError
from .arrays import Array

SMALLEST, LARGEST = 1e-18, 1e18
MAX_POINTS = 10**7


def real_array(name: str, value: Any, *, infinite: bool = False, gaps: bool = False) -> Array:
    """`value` as floats, none of them infinite or NaN unless that is allowed."""
    try:
        if value is None or np.iscomplexobj(value):
            raise TypeError
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"`{name}` must hold real numbers; got {reprlib.repr(value)}.") from None
    if not array.size:
        raise InputError(f"`{name}` is empty; give at least one value.")
    bad = np.isnan(array) if infinite else np.isinf(array) if gaps else ~np.isfinite(array)
    if bad.any():
        where = f" at index {np.argwhere(bad)[0].tolist()}" if array.ndim else ""
        raise InputError(f"`{name}` must hold finite numbers; got {array[bad][0]}{where}.")
    return array


def require(
    name: str, values: Any, valid: Any, rule: str, error: type[InputError] = InputError
) -> None:
    """Refuse the first of `values` at which `valid` is false."""
    if not np.all(valid):
        bad = np.broadcast_to(values, np.shape(valid))[~np.asarray(valid)][0]
        raise error(f"`{name}` must {rule}; got {bad:.12g}.")


def number(name: str, value: Any) -> float:
    """A single finite number."""
    array = real_array(name, value)
    if array.ndim:
        raise InputError(f"`{name}` must be a single number; got {array.size} of them.")
    return float(array)


def positive(name: str, value: Any) -> float:
    """A single number above zero."""
    result = number(name, value)
    require(name, result, result > 0, "be above 0")
    return result


def size(name: str, value: Any) -> Array:
    """A ratio or a norm: zero, or within the range over which the numerics hold."""
    array = real_array(name, value)
    require(name, array, array >= 0, "be 0 or more")
    inside = (array == 0) | ((array >= SMALLEST) & (array <= LARGEST))
    require(name, array, inside, f"be 0 or lie between {SMALLEST:g} and {LARGEST:g}")
    return array


def counts(name: str, value: Any, *, least: int = 0, most: int = 10**15) -> Array:
    """Whole numbers within limits."""
    array = real_array(name, value)
    valid = (array >= least) & (array <= most) & (array == np.round(array))
    require(name, array, valid, f"be a whole number from {least} to {most:,}")
    return array.astype(np.int64)


def count(name: str, value: Any, *, least: int = 0, most: int = 10**15) -> int:
    """A single whole number within limits."""
    return int(counts(name, number(name, value), least=least, most=most))


def target(value: Any, classes: int) -> Array:
    """Accuracies between chance and 1."""
    array = real_array("target", value)
    if (bad := array[(array <= 1 / classes) | (array >= 1)]).size:
        hint = f" For {bad[0]:g}%, pass {bad[0] / 100:g}." if 1 < bad[0] < 100 else ""
        raise InputError(
            f"`target` is an accuracy, which lies between 1/{classes} and 1; got {bad[0]:g}.{hint}"
        )
    return array


def generator(rng: Any) -> np.random.Generator:
    """The generator that a seed stands for."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"`rng` must be a seed of 0 or more, or a Generator; got {rng!r}."
        ) from None


def matrix(name: str, value: Any, *, keep_sparse: bool = False) -> Any:
    """A table of finite numbers with one row per point. A sparse one may stay so."""
    if sparse.issparse(value) and value.ndim == 2:
        array = sparse.csr_array(value, dtype=float)
        real_array(name, np.append(array.data, 0))
        if not keep_sparse:
            require_memory(
                3.0 * array.shape[0] * array.shape[1], f"`{name}`, made dense,", "Use less of it."
            )
            array = array.toarray()
    else:
        array = real_array(name, value)
    if array.ndim != 2 or 0 in array.shape:
        raise InputError(f"`{name}` must be a matrix with one row a point; got {array.shape}.")
    return array


def choice(name: str, value: Any, options: Any) -> None:
    """Refuse a value that is not among the options."""
    if value not in list(options):
        raise InputError(f"`{name}` must be one of {', '.join(map(str, options))}; got {value!r}.")


def at_most_one(**arguments: Any) -> str | None:
    """The name of the one argument that is not None."""
    given = [name for name, value in arguments.items() if value is not None]
    if len(given) > 1:
        names = " and ".join(f"`{name}`" for name in given)
        raise InputError(f"{names} set the same thing; give only one of them.")
    return given[0] if given else None


def broadcast(**arrays: Array) -> tuple[Array, ...]:
    """The arrays at their common shape."""
    try:
        result = np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"`{name}` {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"These shapes do not broadcast: {shapes}. For a grid, make one of them a column."
        ) from None
    require_points(result[0].size)
    return tuple(result)


def require_points(
    points: int, limit: int = MAX_POINTS, remedy: str = "Split it or thin it."
) -> None:
    """Refuse a sweep that is too long."""
    if points > limit:
        raise TooLargeError(f"The sweep has {points:,} points and the limit is {limit:,}. {remedy}")


def memory_limit() -> float:
    """Bytes this process may use: the least of the machine's, the container's and its own cap."""
    import psutil

    process, limits = psutil.Process(), [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        used = process.memory_info()
        limits.append(
            max(cap - (used.vms - used.rss), 1)
        )  # libraries reserve much that they never use
    with suppress(OSError, ValueError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def require_memory(floats: float, what: str, remedy: str) -> None:
    """Refuse, before allocating, a job that holds this many floats at its peak."""
    needed = 8 * floats
    if needed > 2**27 and needed > (limit := 0.8 * memory_limit()):
        raise TooLargeError(
            f"{what} needs about {needed / 2**30:,.1f} GiB of memory, and "
            f"{limit / 2**30:,.1f} GiB can be used. {remedy}"
        )
