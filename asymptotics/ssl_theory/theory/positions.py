"""From θ or α to the position on a branch, and the ends of the admissible range."""

import numpy as np

from .._internal.arrays import Array
from .._internal.roots import find_root
from ..errors import InputError, RefusedSettingError
from .resolvent import HIGHEST, LOWEST, Resolvent, Sums

# The share of the labels' part of the way to the pole that `whitening_limit` allows.
_POLE_MARGIN = 0.5


def supremum(resolvent: Resolvent, c_u: Array) -> Array:
    """The position of ξ_sup (eq. 16): where q reaches c_u, or the end of the branch."""

    def excess(x: Array, log_c_u: Array, which: Array) -> Array:
        sums = resolvent.take(which.astype(int)).sums(x)
        return 2 * np.log(np.abs(sums.xi)) + np.log(sums.noise) - log_c_u

    keys = c_u + 1j * np.arange(np.size(resolvent.strength))
    distinct, index = np.unique(keys, return_inverse=True)
    return find_root(excess, LOWEST, HIGHEST, np.log(distinct.real), distinct.imag)[index]


def whitening_limit(resolvent: Resolvent, c_l: Array, c_u: Array) -> Array:
    """The last position at which α is safely below the spectrum of Ŵ_uu.

    Centering leaves Ŵ_uu one small eigenvalue, along the constant vector. α meets it where
    |ξ| Σ λ/(1 − ξλ)/p = c_l + c_u, which takes fewer points than dimensions.
    """

    def excess(x: Array, allowed: Array) -> Array:
        return x + np.log(resolvent.sums(x).trace / allowed)

    allowed, index = np.unique(c_u + _POLE_MARGIN * c_l, return_inverse=True)
    limit = np.full(allowed.shape, HIGHEST)
    binds = allowed < 1
    limit[binds] = find_root(excess, LOWEST, HIGHEST, allowed[binds])
    return limit[index]


def alpha_at(resolvent: Resolvent, sums: Sums, c_u: Array) -> Array:
    """α(ξ) = h(0) − h + τh′ − 2h′[c_u/ξ + Σ λ/(1 − ξλ)/p]; not in the paper."""
    kernel, limit = resolvent.kernel, sums.xi == 0
    bracket = c_u / np.where(limit, 1.0, sums.xi) + sums.trace
    alpha = kernel.shift + kernel.gain / resolvent.xi_unit * bracket
    return np.where(limit, resolvent.sign * np.inf, alpha)


def from_theta(resolvent: Resolvent, theta: Array, c_u: Array, end: Array) -> Array:
    """The position at which θ(ξ) = theta, below the position `end`."""

    def excess(x: Array, log_odds: Array) -> Array:
        sums = resolvent.sums(x)
        return np.log(sums.xi) + np.log(sums.signal / sums.slack) - log_odds

    bound = np.where((end == HIGHEST) & resolvent.has_xi_m, 1.0, resolvent.sums(end).theta)
    closed = (end == HIGHEST) & resolvent.is_capped
    inside = np.where(closed, theta <= bound * (1 + 1e-12), theta < bound)
    if (bad := np.flatnonzero((theta != 0) & ~((theta > 0) & inside))).size:
        i = bad[0]
        raise InputError(
            f"No xi reaches `theta` = {theta[i]:.10g}. At c_u = {_shown(c_u[i]):g} the admissible "
            f"range is 0 <= theta < {_shown(bound[i]):.10g}."
        )
    x, some = np.full(theta.shape, -np.inf), theta > 0
    x[some] = find_root(excess, LOWEST, end[some], np.log(theta[some] / (1 - theta[some])))
    return x


def from_alpha(resolvent: Resolvent, alpha: Array, c_u: Array, end: Array) -> Array:
    """The position at which α(ξ) = alpha, below the position `end`."""
    sign, kernel = resolvent.sign, resolvent.kernel

    if kernel.gain < 1e-12 * abs(kernel.shift) * resolvent.xi_unit:
        raise InputError(
            "The `kernel` is so narrow that `alpha` equals h(0) to rounding at every xi. "
            "Give `e` or `theta`, or widen the kernel."
        )

    def excess(x: Array, bracket: Array, c_u: Array) -> Array:
        sums = resolvent.sums(x)
        return np.arcsinh(sums.xi * (bracket - sums.trace) / c_u) - np.arcsinh(1.0)

    bound = alpha_at(resolvent, resolvent.sums(end), c_u)
    closed = (end == HIGHEST) & resolvent.is_capped
    inside = sign * (alpha - bound) > np.where(closed, -1e-12 * np.abs(bound), 0.0)
    if (bad := np.flatnonzero(~inside)).size:
        i, edge = bad[0], "the top of" if sign > 0 else "safely below"
        raise RefusedSettingError(
            f"No xi reaches `alpha` = {alpha[i]:.10g}. At c_u = {_shown(c_u[i]):g} the admissible "
            f"range is alpha {'>' if sign > 0 else '<'} {_shown(bound[i]):.10g}, which is "
            f"{edge} the predicted spectrum of the centered weights."
        )
    x, some = np.full(alpha.shape, -np.inf), np.isfinite(alpha)
    with np.errstate(over="ignore", divide="ignore"):
        bracket = (alpha[some] - kernel.shift) / kernel.gain * resolvent.xi_unit
    x[some] = find_root(excess, LOWEST, end[some], np.clip(bracket, -1e150, 1e150), c_u[some])
    return x


def _shown(value: float) -> float:
    """Hide the stand-ins for zero."""
    return value if abs(value) > 1e-20 else 0.0
