"""Measurements at single sizes, stacked into the shape of a sweep."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np

from .._internal.arrays import Array, Values
from .rules import DecisionRule, Mistakes, RuleName
from .samples import Measurement

T = TypeVar("T")


def stacked(parts: Sequence[T], shape: tuple[int, ...]) -> T:
    """One record of arrays, from the records at each point of a sweep."""
    first: Any = parts[0]
    columns = {f.name: np.array([getattr(part, f.name) for part in parts]) for f in fields(first)}
    return type(first)(**{key: a.reshape(shape + a.shape[1:]) for key, a in columns.items()})


@dataclass(frozen=True, eq=False, kw_only=True)
class AtSize:
    """What a prediction knows beyond the limit. Its arrays have the shape of the sweep.

    Attributes
    ----------
    is_reliable : ndarray of bool
        False where only a limit is known, and the size does not support it.
    is_safe : ndarray of bool
        False where more than 1% of samples would refuse a given setting.
    """

    n_l: Array
    n_u: Array
    limit: Values
    decisions: dict[RuleName, Mistakes]
    spreads: dict[RuleName, Array]
    shares: Array
    basis: Array
    is_reliable: Array
    is_safe: Array

    @classmethod
    def of(cls, parts: Sequence[Measurement], n_l: Array, n_u: Array, limit: Values) -> "AtSize":
        def column(value: Callable[[Measurement], Any]) -> Array:
            array = np.array([value(part) for part in parts])
            return array.reshape(n_l.shape + array.shape[1:])

        def decision(name: RuleName) -> Mistakes:
            rule: DecisionRule = stacked([part.decisions[name].rule for part in parts], n_l.shape)
            return Mistakes(rule, column(lambda part: part.decisions[name].log_mistakes))

        def spread(name: RuleName) -> Array:
            return column(lambda part: part.spreads[name])

        return cls(
            n_l=n_l,
            n_u=n_u,
            limit=limit,
            decisions={name: decision(name) for name in parts[0].decisions},
            spreads={name: spread(name) for name in parts[0].spreads},
            shares=column(lambda part: part.shares),
            basis=column(lambda part: part.basis),
            is_reliable=column(lambda part: part.is_reliable),
            is_safe=column(lambda part: part.is_safe),
        )
