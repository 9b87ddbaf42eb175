"""The best e for two classes, from the zeros of the error's derivative along a branch."""

import numpy as np
from scipy import special

from .._internal.arrays import Array, in_blocks
from .._internal.roots import find_root
from ..results.rules import RuleName
from ..results.scores import BinaryScores
from . import binary
from .resolvent import HIGHEST, Resolvent, Sums

_SCAN_FLOATS = 2**16


def slope(resolvent: Resolvent, sums: Sums, c_l: Array, c_u: Array, rule: RuleName) -> Array:
    """A continuous function with the sign of d(error)/dx; positive past ξ_σ.

    Eq. 18 solved for r is 1 + r/ϱ = (1 + A + B/c_l)/D, with A = s/θ², B = q(1 − θ)²/θ² and
    D = 1 − q/c_u. A root of its derivative fixes e to full precision, where a search on the
    error itself would give half the digits. With one covariance, either rule's error grows with r.
    """
    drift = sums.spread / sums.signal
    per_signal = sums.signal**-2.0
    a = sums.spread * per_signal
    a_prime = (sums.spread_prime - 2 * sums.spread * drift) * per_signal
    theta_prime = sums.signal + sums.xi * sums.spread
    b = sums.noise * sums.slack**2 * per_signal
    b_prime = (sums.noise_prime - 2 * sums.noise * drift) * sums.slack
    b_prime = (b_prime - 2 * sums.noise * theta_prime) * sums.slack * per_signal
    q_prime = sums.xi * (2 * sums.noise + sums.xi * sums.noise_prime)

    per_label, per_point = 1 / c_l, 1 / c_u
    room = np.maximum(1 - sums.q * per_point, 0.0)
    total = 1 + a + b * per_label
    value = (a_prime + b_prime * per_label) * room / total + q_prime * per_point
    if resolvent.spectrum.minor_covariance is not None:
        tilt_prime = (sums.tilt_prime - 2 * sums.tilt * drift) * per_signal
        shared = b * per_label * room + (1 - room) * total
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


def best_position(
    resolvent: Resolvent, c_l: Array, c_u: Array, limit: Array, rule: RuleName
) -> Array:
    """The position of least error up to `limit`; −∞ where that is the end point e → 0.

    One scan of the shared grid brackets every local minimum, and all of them are refined.
    """
    if resolvent.weights.sum() < 1e-60:
        return np.full(c_l.shape, -np.inf)
    grid = resolvent.grid

    def rising(c_l: Array, c_u: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):  # only where q is far beyond c_u
            return ~(slope(resolvent, resolvent.grid_sums, c_l[:, None], c_u[:, None], rule) < 0)

    def along(x: Array, c_l: Array, c_u: Array) -> Array:
        return np.arcsinh(slope(resolvent, resolvent.sums(x), c_l, c_u, rule))

    def search(c_l: Array, c_u: Array, limit: Array) -> Array:
        up = in_blocks(rising, _SCAN_FLOATS // len(grid), c_l, c_u)
        point, cell = np.nonzero(up[:, 1:] > up[:, :-1])
        roots = find_root(
            along, grid[cell], grid[cell + 1], c_l[point], c_u[point], tolerance=1e-12
        )
        first, last = np.flatnonzero(up[:, 0]), np.flatnonzero(~up[:, -1])
        point = np.concatenate([first, point, last])
        x = np.concatenate([np.full(len(first), -np.inf), roots, np.full(len(last), HIGHEST)])
        return _least(resolvent, np.minimum(x, limit[point]), point, c_l, c_u, rule)

    return in_blocks(search, 2**14, c_l, c_u, limit)


def _least(
    resolvent: Resolvent, x: Array, point: Array, c_l: Array, c_u: Array, rule: RuleName
) -> Array:
    """For each point, the best of its candidate positions."""
    log_error = np.zeros(len(x))
    if (rival := np.bincount(point)[point] > 1).any():
        sizes = c_l[point[rival]], c_u[point[rival]]
        scores = binary.at_position(resolvent, x[rival], *sizes)[1]
        log_error[rival] = scores.rough_log_error(rule, resolvent.priors)
    order = np.lexsort((log_error, point))
    return x[order[np.searchsorted(point[order], np.arange(len(c_l)))]]
