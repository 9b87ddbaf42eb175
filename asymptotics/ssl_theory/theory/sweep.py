"""Sizes and settings as flat arrays, with the sizes of zero replaced by their limits."""

from dataclasses import dataclass

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array, Values, plain
from ..model.sizes import Sizes

# A size of zero is a limit. These stand in for it, far below what a caller may pass.
_NO_UNLABELLED, _NO_LABELS = 1e-60, 1e-90


@dataclass(frozen=True, eq=False)
class Sweep:
    """The points at which to predict."""

    ratios: dict[str, Array]  # as asked, at the shape of the answer
    settings: dict[str, Array]
    c_l: Array
    c_u: Array
    which: Array  # the index into the signals

    @classmethod
    def of(cls, sizes: Sizes, **settings: Array) -> "Sweep":
        c_l, c_u, *values = check.broadcast(**sizes.ratios, **settings)
        return cls(
            {"c_l": c_l.copy(), "c_u": c_u.copy()},
            {name: value.flatten() for name, value in zip(settings, values, strict=True)},
            np.maximum(c_l.ravel(), _NO_LABELS),
            np.maximum(c_u.ravel(), _NO_UNLABELLED),
            np.broadcast_to(sizes.which, c_l.shape).ravel(),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.ratios["c_l"].shape

    @property
    def no_labels(self) -> Array:
        return self.c_l == _NO_LABELS

    @property
    def no_unlabelled(self) -> Array:
        return self.c_u == _NO_UNLABELLED

    def shaped(self, flat: Array) -> Values:
        """One value a point, in the shape that was asked for."""
        return plain(flat.reshape(self.shape))
