"""θ, q and s: the sums over the spectrum behind Theorems 3 and 8.

Everything is a function of Q = (I − ξC̄)⁻¹ and is addressed by a *position* x, not by ξ:

- on the paper's branch x = logit(ξ/ξ_top), with ξ_top the first of ξ_m, 1/λ_max and 1/λ₀;
- on the whitening branch x = log(−ξ λ_max).

Then 1 − ξλ and 1 − θ are sums of positive terms, right to rounding however near their poles.
Inside this package ξ is in units of ξ_top, and θ, q and s are stored without their powers of ξ,
so that x = −∞ is exactly the limit e → 0.
"""

from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import special

from .._internal.arrays import Array, in_blocks
from .._internal.cells import WIDTH, interpolated
from .._internal.roots import find_root
from ..errors import OutsideTheoryError
from ..model.kernels import Expansion
from ..model.mixture import Mixture
from ..model.noise import label_worth, surviving

Branch: TypeAlias = Literal["positive", "negative", "to_pole"]
"""The sign of ξ. `to_pole` continues the paper's branch past ξ_m, to look at θ, q and s alone."""

LOWEST, HIGHEST = -600.0, 200.0  # positions at which ξ and Q³ still fit a float
_CACHE_FLOATS = 2**15
_TABULATED = 4000  # positions


class Sums(NamedTuple):
    """Values at each position. A prime is the derivative in ξ."""

    xi: Array
    signal: Array  # θ/ξ
    slack: Array  # 1 − θ
    trace: Array  # Σ λ/(1 − ξλ)/p
    noise: Array  # q/ξ²
    spread: Array  # s/ξ², which is also (θ/ξ)′
    tilt: Array  # (s₁ − s₂)/ξ²
    noise_prime: Array
    spread_prime: Array
    tilt_prime: Array

    @property
    def theta(self) -> Array:
        return self.xi * self.signal

    @property
    def q(self) -> Array:
        return self.xi**2 * self.noise


def norm_coordinate(model: Mixture, kernel: Expansion) -> tuple[Array, float]:
    """λ₀ₖ and the weight bt² of the coordinate that ‖x‖² adds, in the model's unit."""
    if kernel.b < 0 and model.t:
        raise OutsideTheoryError(
            "The `kernel` is concave at tau (h'' < 0) and the covariances differ in trace, which "
            "the theory does not cover. Use a convex kernel, such as the default."
        )
    b = max(kernel.b, 0.0) * model.unit
    return 2 * b * model.trace_products.diagonal(), b * (model.t / model.unit) ** 2


class Resolvent:
    """The spectrum of one model under one kernel, on one branch."""

    # What a `SignalResolvent` varies from point to point: the multiple of the signal, and the top's
    # distance above the pole and ratio to it.
    strength: Any = 1.0
    lift: Any = 0.0
    stretch: Any = 1.0
    has_xi_m: Any
    xi_unit: Any

    def __init__(self, model: Mixture, kernel: Expansion, branch: Branch, noise: float) -> None:
        self.kept, self.given = surviving(noise, model.priors)
        self.worth = label_worth(noise, model.priors)
        self.priors, self.kernel, self.branch = model.priors, kernel, branch
        self.spectrum = spectrum = model.spectrum
        self.sign = -1.0 if branch == "negative" else 1.0
        class_norms, norm_weight = norm_coordinate(model, kernel)
        norm_value = class_norms[0] + self.priors @ (class_norms - class_norms[0])  # exact if equal
        # How noise from the norm coordinate falls on the classes.
        self.norm_shares = class_norms / norm_value if norm_value else np.ones(len(class_norms))

        values, shares = spectrum.values, spectrum.counts / model.p
        self.rho = self.priors[0] * self.priors[1]
        self._delta = spectrum.means[:, 0] - spectrum.means[:, 1]
        weights = self.rho * spectrum.sum_by_value(self._delta**2)
        self.has_norm_weight = norm_weight > 0
        if self.has_norm_weight:
            values, shares = np.append(values, norm_value), np.append(shares, 0.0)
            weights = np.append(weights, self.rho * norm_weight)
        self.weights, self.top = weights, 1.0  # in the model's unit, until ξ_top is known

        pole = max(spectrum.values[-1], norm_value)
        overshoot = float(self._overshoot(pole - values, 1)) if branch == "positive" else 0.0
        self.has_xi_m = overshoot > 0
        self.is_capped = not self.has_xi_m and norm_value > spectrum.values[-1]
        self.top = pole + overshoot
        self.xi_unit = 1 / (self.top * model.unit)
        self.values, self.shares = values / self.top, shares
        self.gaps = (pole - values + overshoot) / self.top
        self.weights = weights / self.top

    def _overshoot(self, gaps: Array, strength: Any) -> Array:
        """How far 1/ξ_m lies above the pole, or 0 if θ never reaches 1."""

        def shortfall(log_distance: Array, strength: Array) -> Array:
            signal = self.signal(1 / (gaps + np.exp(log_distance)[:, None]))
            return -np.log(strength * signal + 1e-300)

        root = find_root(shortfall, -150.0, 150.0, strength)
        return np.where(root > -150, np.exp(root), 0.0)

    def take(self, which: Any) -> Self:
        """The resolvent for points with these indices into the signals. Here there is one."""
        return self

    def signal(self, diagonal: Array) -> Array:
        """θ/ξ, for each row of eigenvalues of Q."""
        return diagonal @ self.weights

    def xi(self, x: Array) -> Array:
        return -np.exp(x) if self.sign < 0 else special.expit(x)

    def diagonal(self, x: Array) -> Array:
        """The eigenvalues of Q, one row for each position."""
        if self.sign < 0:
            denominator = np.exp(x)[:, None] * self.values
            denominator += 1
        else:
            denominator = special.expit(x)[:, None] * self.gaps
            denominator += special.expit(-x)[:, None]
        return np.reciprocal(denominator, out=denominator)

    @cached_property
    def _columns(self) -> tuple[Array, Array, Array]:
        """What Q, Q² and Q³ are summed against."""
        lam, w = self.values, self.weights
        at_top = np.divide(w, self.gaps, out=np.zeros_like(w), where=self.gaps > 0)
        tilt = self._diagonal_tilt()
        return (
            np.stack([w, at_top, self.shares * lam]).T,
            np.stack([self.shares * lam**2, w * lam, tilt]).T,
            2 * np.stack([self.shares * lam**3, w * lam**2, tilt * lam]).T,
        )

    def _tilt_factor(self) -> float:
        """C₁ − C₂ is this multiple of C_minor − C̄."""
        minor = self.spectrum.minor
        return self.rho * (-1) ** minor / self.priors[1 - minor] / self.top**2

    def _diagonal_tilt(self) -> Array:
        spectrum, tilt = self.spectrum, np.zeros_like(self.weights)
        own = spectrum.minor_covariance
        if own is not None and own.ndim == 1:
            excess = own - np.repeat(spectrum.values, spectrum.counts)
            sums = spectrum.sum_by_value(excess * self._delta**2)
            tilt[: len(sums)] = self._tilt_factor() * sums
        if self.has_norm_weight:
            tilt[-1] = self.weights[-1] * self.values[-1] * -np.diff(self.norm_shares)[0]
        return tilt

    @cached_property
    def _dense_tilt(self) -> Array | None:
        spectrum, own = self.spectrum, self.spectrum.minor_covariance
        if own is None or own.ndim == 1:
            return None
        excess = own - np.diag(np.repeat(spectrum.values, spectrum.counts))
        excess *= np.outer(self._tilt_factor() * self._delta, self._delta)
        excess = spectrum.sum_by_value(spectrum.sum_by_value(excess), axis=1)
        return np.pad(excess, (0, int(self.has_norm_weight)))

    @cached_property
    def _slack_at_top(self) -> Any:
        return 0.0 if self.has_xi_m else max(1 - self._columns[0][:, 1].sum(), 0.0)

    def _block(self, x: Array) -> Array:
        return self._contracted(self.diagonal(x))

    def _contracted(self, q1: Array) -> Array:
        (first, second, third), q2, out = self._columns, q1 * q1, np.empty((len(q1), 9))
        out[:, :3], out[:, 3:6], out[:, 6:] = q1 @ first, q2 @ second, (q2 * q1) @ third
        if self._dense_tilt is not None:
            image = q1 @ self._dense_tilt
            out[:, 5] += np.einsum("ij,ij->i", image, q1)
            out[:, 8] += 2 * (image * q2) @ self.values
        return out

    def _summed(self, x: Array) -> Array:
        rows = _CACHE_FLOATS // len(self.values) if self._dense_tilt is None else 256
        return in_blocks(self._block, rows, x).T

    def _table(self, x: Array) -> Array:
        """The nine sums as rows. In a long sweep their cost does not depend on p."""
        is_long = len(x) > _TABULATED and len(self.values) > 16
        return interpolated(self._summed, x) if is_long else self._summed(x)

    def sums(self, x: Array) -> Sums:
        """Every sum at a 1-d array of positions, in bounded working memory."""
        signal, rest, *others = np.ascontiguousarray(self._table(x))
        xi = self.xi(x)
        if self.branch == "positive":
            slack = self._slack_at_top + special.expit(-x) * rest
        else:
            slack = 1 - xi * signal
        return Sums(xi, signal, slack, *others)

    def tilt(self, diagonal: Array) -> Array:
        """(s₁ − s₂)/ξ², for each row of eigenvalues of Q."""
        tilt = diagonal**2 @ self._columns[1][:, 2]
        if self._dense_tilt is not None:
            tilt += np.einsum("ij,ij->i", diagonal @ self._dense_tilt, diagonal)
        return tilt

    def class_spread(self, sums: Sums) -> Array:
        """s_k/ξ², with the classes along the first axis."""
        lever = np.array([self.priors[1], -self.priors[0]]).reshape(2, *[1] * sums.tilt.ndim)
        return np.maximum(sums.spread + lever * sums.tilt, 0.0)

    @cached_property
    def grid(self) -> Array:
        """Positions fine enough to separate the local optima of the error.

        Each eigenvalue shapes the sums over about one unit of x, where x is the logarithm of
        its distance to the pole. Beyond all of them the sums are plain powers.
        """
        distances = self.values if self.sign < 0 else np.append(self.gaps, self.lift / self.stretch)
        last = min(8 - np.log(distances[distances > 0].min(initial=1.0)), 100.0)
        fine = np.arange(-8, last, WIDTH)
        wide = np.array([3.0, 7, 15, 30, 60])
        return np.concatenate([[LOWEST], -8 - wide[::-1], fine, last + wide, [HIGHEST]])
