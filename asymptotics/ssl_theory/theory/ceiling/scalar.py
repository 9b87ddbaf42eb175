"""The fixed point where it is one number: d = Σ νΔ_b²/(w_b + νΔ_b), with ν from the channel."""

from dataclasses import dataclass

import numpy as np

from ..._internal.arrays import Array, in_blocks
from ..._internal.roots import find_root
from .channels import Channel

_SCAN = 150  # values of ν between the linear start and the saturation of d
_LEAST, _MOST = -250.0, 60.0  # of log ν; the first stands for 0


@dataclass(frozen=True, eq=False)
class Scalar:
    """The model is `signals` times these distances. Arguments have one entry a point."""

    channel: Channel
    distances: Array  # Δ_b
    shares: Array  # w_b
    signals: Array

    def d(self, nu: Array, which: Array) -> Array:
        def block(load: Array) -> Array:
            return 1 / (self.shares + load[:, None] * self.distances) @ self.distances**2 * load

        signal = self.signals[which]
        return signal * in_blocks(block, 2**15 // len(self.shares), nu * signal)

    def free_energy(self, nu: Array, c_l: Array, c_u: Array, which: Array) -> Array:
        """Ψ."""

        def block(load: Array) -> Array:
            x = load[:, None] * self.distances / self.shares
            return (x / (1 + x) - np.log1p(x)) @ self.shares

        d, channel = self.d(nu, which), self.channel
        bracket = channel.rank * in_blocks(
            block, 2**15 // len(self.shares), nu * self.signals[which]
        )
        labelled, unlabelled = channel.information(d)
        return (
            (bracket + (c_l + c_u) * channel.variance * d) / 2 - c_l * labelled - c_u * unlabelled
        )

    def _grid(self) -> Array:
        """log ν, one row a signal."""
        some = self.distances > 1e-6 * self.distances.max() if self.distances.any() else slice(None)
        gain = np.log(np.sum(self.distances**2 / self.shares) + 1e-300) + 2 * np.log(self.signals)
        knees = np.log(self.shares[some] / (self.distances[some] + 1e-300))
        low = np.minimum(knees.min() - np.log(self.signals), -gain) - 7
        high = np.minimum(np.median(knees) - np.log(self.signals) + 6, low + 22)
        fine = np.clip(np.linspace(low, high, _SCAN, axis=1), _LEAST + 1, _MOST - 1)
        return np.pad(fine, ((0, 0), (1, 1)), constant_values=((0, 0), (_LEAST, _MOST)))

    def roots(self, c_l: Array, c_u: Array, which: Array) -> tuple[Array, Array]:
        """ν at the stable root of largest Ψ, and at the least, which message passing reaches."""
        grid = self._grid()
        nu, rows = np.exp(grid), np.indices(grid.shape)[0]
        worth = self.channel.worth(self.d(nu.ravel(), rows.ravel()))
        labelled, unlabelled = np.reshape(worth, (2, *grid.shape)) / nu

        def excess(x: Array, c_l: Array, c_u: Array, which: Array) -> Array:
            label, point = self.channel.worth(self.d(np.exp(x), which.astype(int)))
            return x - np.log(c_l * label + c_u * point + 1e-300)

        def block(c_l: Array, c_u: Array, which: Array) -> Array:
            own = which if len(grid) > 1 else 0
            above = c_l[:, None] * labelled[own] + c_u[:, None] * unlabelled[own] <= 1
            point, cell = np.nonzero(np.diff(above.view(np.int8), prepend=np.int8(0)) > 0)
            sizes = c_l[point], c_u[point], which[point]
            low, high = (grid[sizes[2], end] for end in (np.maximum(cell - 1, 0), cell))
            found = np.where(cell > 0, np.exp(find_root(excess, low, high, *sizes)), 0.0)
            energies, rival = np.zeros(len(found)), np.bincount(point)[point] > 1
            if rival.any():
                energies[rival] = self.free_energy(found[rival], *(each[rival] for each in sizes))
            firsts = np.searchsorted(point, np.arange(len(c_l)))
            return np.column_stack([found[np.lexsort((-energies, point))[firsts]], found[firsts]])

        best, least = in_blocks(block, 2**14, c_l, c_u, which).T
        return best, least
