"""Floating-point housekeeping: harmless underflow, LAPACK's status, and BLAS's threads."""

import inspect
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np

from ..errors import ConvergenceError

T = TypeVar("T")


def underflow_ignored(public: T) -> T:
    """A function, or a whole class, that lets tiny numbers round to zero under any errstate."""
    quiet: Any = np.errstate(under="ignore")
    if not inspect.isclass(public):
        return quiet(public)
    for name, member in list(vars(public).items()):
        if name.startswith("_") and name not in ("__init__", "__call__"):
            continue
        if isinstance(member, property):
            setattr(public, name, property(quiet(member.fget)))
        elif isinstance(member, cached_property):
            member.func = quiet(member.func)
        elif isinstance(member, classmethod):
            setattr(public, name, classmethod(quiet(member.__func__)))
        elif inspect.isfunction(member):
            setattr(public, name, quiet(member))
    return public


def lapack_outputs(outputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """What a LAPACK routine returned, less its `info`, which must be zero."""
    if outputs[-1]:
        raise ConvergenceError(
            f"A matrix is singular to rounding (LAPACK's info is {outputs[-1]})."
        )
    return outputs[:-1]


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def one_thread() -> AbstractContextManager[Any]:
    """BLAS on one thread, until the block ends."""
    return _pools().limit(limits=1)
