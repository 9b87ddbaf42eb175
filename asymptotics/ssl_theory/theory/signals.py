"""One resolvent for many strengths of the signal, with two classes and one covariance.

The sums are taken in units of the first pole. A strength then only moves the top, and scales them.
"""

from copy import copy
from typing import Any, Self

import numpy as np
from scipy import special

from .._internal.arrays import Array, in_blocks
from ..model.kernels import Expansion
from ..model.mixture import Mixture
from .binary import BinaryResolvent
from .resolvent import Branch

_OWN = ("strength", "lift", "stretch", "has_xi_m", "xi_unit", "_slack_at_top")
_POWERS = np.array([1, 0, 1, 2, 2, 2, 3, 3, 3])  # of the top, in each of the nine sums
_WITH_SIGNAL = [0, 1, 4, 7]


class SignalResolvent(BinaryResolvent):
    """Position i of every call has the i-th strength; `take` arranges them."""

    def __init__(
        self, model: Mixture, kernel: Expansion, branch: Branch, noise: float, signals: Array
    ) -> None:
        super().__init__(model, kernel, "to_pole" if branch == "positive" else branch, noise)
        self.branch, self.strength = branch, np.array(signals)
        self.lift = self._overshoot(self.gaps, self.strength) * (self.sign > 0)
        self.stretch, self.has_xi_m = 1 + self.lift, self.lift > 0
        self.xi_unit = self.xi_unit / self.stretch
        slack = np.maximum(1 - self.strength * self._columns[0][:, 1].sum(), 0)
        self._slack_at_top = np.where(self.has_xi_m, 0.0, slack)

    def take(self, which: Any) -> Self:
        taken = copy(self)
        vars(taken).update({name: getattr(self, name)[which] for name in _OWN})
        return taken

    def _table(self, x: Array) -> Array:
        def block(x: Array, lift: Array) -> Array:
            if self.sign < 0:
                return self._block(x)
            gaps = self.gaps + lift[:, None]
            scaled = (special.expit(x) / (1 + lift))[:, None] * gaps
            diagonal = 1 / (scaled + special.expit(-x)[:, None])
            sums = self._contracted(diagonal)
            sums[:, 1] = np.divide(diagonal, gaps, out=diagonal, where=gaps > 0) @ self.weights
            return sums

        table = in_blocks(
            block, 2**15 // len(self.values), x, np.broadcast_to(self.lift, x.shape)
        ).T
        table[_WITH_SIGNAL] *= self.strength
        return (
            table
            / np.array([self.stretch**0, self.stretch, self.stretch**2, self.stretch**3]).reshape(
                4, -1
            )[_POWERS]
        )
