"""The best e for two classes, from the zeros of the error's derivative along a branch.

Eq. 18 solved for r is 1 + r/ϱ = (1 + A + B/c_l)/D, with A = s/θ², B = q(1 − θ)²/θ² and
D = 1 − q/c_u. A root of its derivative fixes e to full precision, where a search on the error
would give half the digits. With one covariance, either rule's error grows with r, and the
derivative's sign is that of a form bilinear in 1/c_l and 1/c_u. One table then serves a sweep.
"""

import numpy as np
from scipy import special

from .._internal import cells
from .._internal.arrays import Array, in_blocks
from .._internal.roots import find_root
from ..results.rules import RuleName
from ..results.scores import BinaryScores
from .resolvent import HIGHEST, Resolvent, Sums

_SCAN_FLOATS = 2**16


def _terms(sums: Sums) -> tuple[Array, ...]:
    """A, B, and the derivatives of A, B and q."""
    drift, per_signal = sums.spread / sums.signal, sums.signal**-2.0
    a_prime = (sums.spread_prime - 2 * sums.spread * drift) * per_signal
    theta_prime = sums.signal + sums.xi * sums.spread
    b_prime = (sums.noise_prime - 2 * sums.noise * drift) * sums.slack
    b_prime = (b_prime - 2 * sums.noise * theta_prime) * sums.slack * per_signal
    q_prime = sums.xi * (2 * sums.noise + sums.xi * sums.noise_prime)
    a, b = sums.spread * per_signal, sums.noise * sums.slack**2 * per_signal
    return a, b, a_prime, b_prime, q_prime


def _bilinear(sums: Sums) -> Array:
    """The coefficients of 1, 1/c_l, 1/c_u and 1/(c_l c_u) in D²r′/ϱ."""
    a, b, a_prime, b_prime, q_prime = _terms(sums)
    return np.array(
        [a_prime, b_prime, q_prime * (1 + a) - sums.q * a_prime, q_prime * b - sums.q * b_prime]
    )


def _slope(resolvent: Resolvent, sums: Sums, c_l: Array, c_u: Array, rule: RuleName) -> Array:
    """A continuous function with the sign of d(error)/dx; positive past ξ_σ."""
    a, b, a_prime, b_prime, q_prime = _terms(sums)
    room, total = np.maximum(1 - sums.q / c_u, 0.0), 1 + a + b / c_l
    value = (a_prime + b_prime / c_l) * room / total + q_prime / c_u
    if resolvent.spectrum.minor_covariance is not None:
        per_signal = sums.signal**-2.0
        tilt_prime = (sums.tilt_prime - 2 * sums.tilt * (sums.spread / sums.signal)) * per_signal
        shared = b / c_l * room + (1 - room) * total
        noises = [s * per_signal * room + shared for s in resolvent.class_spread(sums)]
        value = value + _lever(resolvent, noises, room, rule) * room**2 * tilt_prime / total
    return resolvent.sign * value


def _lever(resolvent: Resolvent, noises: list[Array], room: Array, rule: RuleName) -> Array:
    """How the error weighs (s₁ − s₂)/θ² against r/ϱ, when class k has r_k/ϱ = noises[k]/D."""
    rho1, rho2 = resolvent.priors
    first, second = (np.maximum(noise, 1e-100) for noise in noises)
    squares = room * (rho2 / rho1 / first - rho1 / rho2 / second)  # z₁² − z₂²
    share = special.expit(1.5 * np.log(second / first) - squares / 2)
    if rule == "best":  # where the densities cross, a class's variance weighs z_k/σ_k
        deviations = np.sqrt(resolvent.rho * np.stack([first, second], axis=-1))
        scores = BinaryScores(np.sqrt(room)[..., None] * np.array([0, 1]), deviations)
        with np.errstate(all="ignore"):
            weights = scores.decide(rule, resolvent.priors).margins / deviations
            crossing = weights[..., 0] / weights.sum(axis=-1)
        share = np.where(np.isfinite(crossing), crossing, share)
    return share - rho1


class Slope:
    """The error's derivative on the resolvent's grid, for each strength of the signal."""

    def __init__(self, resolvent: Resolvent, rule: RuleName) -> None:
        self.resolvent, self.rule, self.grid = resolvent, rule, resolvent.grid
        self.is_bilinear = resolvent.spectrum.minor_covariance is None
        which, x = np.meshgrid(np.arange(np.size(resolvent.strength)), self.grid, indexing="ij")
        self.sums = resolvent.take(which.ravel()).sums(x.ravel())
        with np.errstate(over="ignore", invalid="ignore"):  # only where q is far beyond c_u
            self.table = resolvent.sign * _bilinear(self.sums).reshape(4, *x.shape)

    def _rising(self, c_l: Array, c_u: Array, which: Array) -> Array:
        """One row a point, and one column for each position of the grid."""
        with np.errstate(over="ignore", invalid="ignore"):
            if not self.is_bilinear:
                return ~(
                    _slope(self.resolvent, self.sums, c_l[:, None], c_u[:, None], self.rule) < 0
                )
            factors, q = _factors(c_l, c_u), self.sums.q.reshape(-1, len(self.grid))
            if len(q) == 1:
                return ~((factors.T @ self.table[:, 0] < 0) & (q < c_u[:, None]))
            values = np.einsum("kn,kng->ng", factors, self.table[:, which])
            return ~((values < 0) & (q[which] < c_u[:, None]))

    def _by_table(self, cell: Array, c_l: Array, c_u: Array, which: Array) -> Array:
        """The roots in narrow cells, and NaN elsewhere."""
        keys = which * len(self.grid) + cell
        is_used = np.bincount(keys, minlength=1) > 0
        signal, start = np.divmod(np.flatnonzero(is_used), len(self.grid))
        x = cells.nodes(self.grid[start])
        sums = self.resolvent.take(np.repeat(signal, x.shape[1])).sums(x.ravel())
        with np.errstate(over="ignore", invalid="ignore"):
            table = cells.fitted(self.resolvent.sign * _bilinear(sums).reshape(4, *x.shape))
            own = table.transpose(1, 0, 2)[(np.cumsum(is_used) - 1)[keys]]
            polynomials = (_factors(c_l, c_u).T[:, None] @ own)[:, 0]
        roots = self.grid[cell] + cells.rising_roots(np.ascontiguousarray(polynomials.T))
        return np.where(np.diff(self.grid)[cell] == cells.WIDTH, roots, np.nan)

    def minima(self, c_l: Array, c_u: Array, which: Array) -> tuple[Array, Array]:
        """The point and the position of every local minimum, with the ends of the branch."""

        def along(x: Array, c_l: Array, c_u: Array, which: Array) -> Array:
            sums = self.resolvent.take(which.astype(int)).sums(x)
            return np.arcsinh(_slope(self.resolvent, sums, c_l, c_u, self.rule))

        up = in_blocks(self._rising, _SCAN_FLOATS // len(self.grid), c_l, c_u, which)
        point, cell = np.divmod(np.flatnonzero(up[:, 1:] > up[:, :-1]), len(self.grid) - 1)
        sizes, roots = (c_l[point], c_u[point], which[point]), np.full(len(cell), np.nan)
        if self.is_bilinear and len(cell):
            roots = self._by_table(cell, *sizes)
        left = np.flatnonzero(np.isnan(roots))
        ends = self.grid[cell[left]], self.grid[cell[left] + 1]
        roots[left] = find_root(along, *ends, *(each[left] for each in sizes), tolerance=1e-12)
        first, last = np.flatnonzero(up[:, 0]), np.flatnonzero(~up[:, -1])
        x = np.concatenate([np.full(len(first), -np.inf), roots, np.full(len(last), HIGHEST)])
        return np.concatenate([first, point, last]), x


def _factors(c_l: Array, c_u: Array) -> Array:
    return np.array([np.ones(len(c_l)), 1 / c_l, 1 / c_u, 1 / (c_l * c_u)])
