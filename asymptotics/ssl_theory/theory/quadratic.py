"""Ridge and the quadratic family, in the limit. This is the project's extension.

The method is w = (I − aX_lᵀX_l/p − bX_uᵀX_u/p)⁻¹X_lᵀF/p. With Q = (I − ξC)⁻¹ and Δ = tr(CQ)/p,
each group of points adds its own part to ξ = z_l + z_u:

    z_l = c_l a/(1 − aΔ)        z_u = c_u b/(1 − bΔ)

So (ξ, z_l) fixes a and b with no iteration. ξ is addressed by a *step* s, with ξ/ξ_top = 1 − e⁻ˢ,
which runs through both signs. The classes are coded by K − 1 numbers of identity covariance.
"""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from .._internal import checks as check
from .._internal.arrays import Array, distinct_columns, in_blocks
from .._internal.labels import contrasts
from .._internal.minima import least_on_scan
from .._internal.roots import find_root
from ..errors import OutsideTheoryError, RefusedSettingError
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..model.sizes import Sizes
from ..results.predictions import QuadraticPrediction
from ..results.rules import RuleName
from ..results.scores import Scores, scores_of
from .branches import resolvent_of
from .sweep import Sweep

_NEAR = np.array([*np.geomspace(1e-9, 1e-3, 5), 0.005, 0.02, 0.06, 0.15, 0.3])
_FAR = np.array([*np.arange(0.5, 4, 0.4), 4.5, 5.5, 7, 9, 12, 16, 21, 28])
STEPS = np.concatenate([-np.r_[_NEAR, _FAR, 36][::-1], [0], _NEAR, _FAR])
_PLAIN = int(np.abs(STEPS).argmin())
_LEAST_GAIN = 1e-6  # of 1/(1 − aΔ) and 1/(1 − bΔ); at 0 the weight would be −∞
_REFUSED = 1.0  # above the logarithm of any error

Weighted: TypeAlias = Literal["labelled", "unlabelled", "both"]
"""Which points have a weight. One weight alone is at most 0: that is ridge, or whitening."""


class Terms(NamedTuple):
    """What depends on ξ alone. Matrices are (K − 1)-square, in the eigenbasis of B = MᵀQM."""

    xi: Array
    delta: Array
    t: Array  # tr(CQCQ)/p
    axes: Array  # that eigenbasis
    means: Array  # A's diagonal, over c_l/(1 − aΔ)
    spread: Array  # GᵀMᵀQCQMG, on that scale
    tilt: Array  # the first class's `spread` less the second's
    targets: Array  # the covariance of the given labels


class Family:
    """The family on one model. Weights and ξ are in units of ξ_top."""

    def __init__(self, model: Mixture, label_noise: float, signals: tuple[float, ...]) -> None:
        resolvent = resolvent_of(model, Kernel.linear(), "positive", label_noise, signals)
        self.resolvent = resolvent
        self.priors = priors = model.priors
        root, spectrum = np.sqrt(priors), model.spectrum
        self.codes = linalg.null_space(root[None]) / root[:, None]
        coded = spectrum.means @ (priors[:, None] * self.codes) / np.sqrt(resolvent.top)
        self._coded = coded[used := coded.any(axis=1)]
        self._group = np.repeat(np.arange(len(spectrum.values)), spectrum.counts)[used]
        self.kept, given = resolvent.kept, resolvent.given
        self._targets = self.codes.T @ (np.diag(given) - np.outer(given, given)) @ self.codes
        self._to_contrasts = self.codes.T @ (priors[:, None] * contrasts(len(priors)).T)
        self.block_rows = 2**17 // (len(resolvent.values) + len(priors) ** 2 + coded.size // 8)

    def take(self, which: Array | slice) -> "Family":
        """The family for points with these indices into the signals."""
        if np.ndim(self.resolvent.strength) == 0:
            return self
        taken = copy(self)
        taken.resolvent = self.resolvent.take(which)
        return taken

    def _diagonal(self, step: Array) -> Array:
        """The eigenvalues of Q, in the units of the resolvent's own."""
        at = self.resolvent
        return 1 / (np.exp(-step)[:, None] * at.values + (at.gaps + np.reshape(at.lift, (-1, 1))))

    def traces(self, step: Array, diagonal: Array | None = None) -> tuple[Array, Array, Array]:
        """ξ, Δ and t."""
        scaled = (self._diagonal(step) if diagonal is None else diagonal) * self.resolvent.values
        return -np.expm1(-step), scaled @ self.resolvent.shares, scaled**2 @ self.resolvent.shares

    def _gram(self, diagonal: Array) -> Array:
        if len(self.priors) == 2:
            return (diagonal @ self.resolvent.weights * self.resolvent.strength)[:, None, None]
        return (self._coded.T * diagonal[:, None, self._group]) @ self._coded

    def terms(self, step: Array) -> Terms:
        rows = max(self.block_rows, 1)
        parts = [slice(i, i + rows) for i in range(0, max(len(step), 1), rows)]
        blocks = [self.take(part)._terms(step[part]) for part in parts]
        if len(blocks) == 1:
            return blocks[0]
        return Terms(*map(np.concatenate, zip(*blocks, strict=True)))

    @cached_property
    def _grid(self) -> Terms:
        """At all `STEPS`, with a first axis of signals."""
        which, steps = np.meshgrid(
            np.arange(np.size(self.resolvent.strength)), STEPS, indexing="ij"
        )
        flat = self.take(which.ravel()).terms(steps.ravel())
        return Terms(*(each.reshape(steps.shape + each.shape[1:]) for each in flat))

    def _terms(self, step: Array) -> Terms:
        diagonal = self._diagonal(step)
        (xi, delta, t), signal = self.traces(step, diagonal), self._gram(diagonal)
        single = signal.shape[-1] == 1
        sizes, axes = (signal[:, 0], np.ones(signal.shape)) if single else np.linalg.eigh(signal)
        gain = self.kept / np.maximum(1 - xi[:, None] * sizes, 1e-15)
        spread = axes.mT @ self._gram(diagonal**2 * self.resolvent.values) @ axes
        spread *= gain[:, :, None] * gain[:, None]
        shared = self.resolvent.spectrum.minor_covariance is None
        tilt = np.zeros(len(step)) if shared else self.resolvent.tilt(diagonal) * gain[:, 0] ** 2
        targets = axes.mT @ self._targets @ axes
        return Terms(xi, delta, t, axes, np.maximum(sizes, 0) * gain, spread, tilt, targets)

    def _best_share(self, at: Terms, c_l: Array, c_u: Array) -> Array:
        """The z_l of least noise at this ξ.

        A mode's mean square is linear in z_l over a quadratic in z_l, so its minimum is a root of
        a quadratic. Several modes are weighted by the inverse of their variances.
        """
        total, t = c_l + c_u, at.t[..., None]
        even = at.xi * c_l / total  # where a = b
        room = np.maximum(1 - at.t * at.xi**2 / total, 0)
        slope = t * self.kept * at.means / c_l[..., None]
        own, labels = (np.diagonal(m, axis1=-2, axis2=-1) for m in (at.spread, at.targets))
        power = own + at.means**2 + t * labels / c_l[..., None] + 2 * even[..., None] * slope
        weights = 1 / np.maximum(
            power - room[..., None] * at.means**2, 1e-12 * np.abs(power) + 1e-100
        )
        ratio = (slope * weights).sum(axis=-1) / np.maximum((power * weights).sum(axis=-1), 1e-9)
        reach = room * c_l * c_u / (at.t * total)  # the square of the farthest z_l from `even`
        shift = 2 * ratio * reach / (1 + np.sqrt(np.maximum(1 - 4 * ratio**2 * reach, 0)))
        far = (1 - _LEAST_GAIN) / at.delta
        return np.clip(even - shift, -c_l * far, at.xi + c_u * far)

    def weights(self, at: Terms, z_l: Array, c_l: Array, c_u: Array) -> tuple[Array, Array]:
        """a and b, in the model's units."""
        z_u, unit = at.xi - z_l, self.resolvent.xi_unit
        return unit * z_l / (c_l + z_l * at.delta), unit * z_u / (c_u + z_u * at.delta)

    def load(self, at: Terms, z_l: Array, c_l: Array, c_u: Array) -> Array:
        """One less V's denominator; infinite off the branch that starts at a = b = 0."""
        z_u = at.xi - z_l
        joined = (c_l + z_l * at.delta > 0) & (c_u + z_u * at.delta > 0)
        return np.where(joined, at.t * (z_l**2 / c_l + z_u**2 / c_u), np.inf)

    def _noise(self, at: Terms, z_l: Array, c_l: Array, load: Array) -> Array:
        """V, in the eigenbasis of B."""
        load, per_label = np.minimum(load, 1 - 1e-15)[..., None], (at.t / c_l)[..., None]
        own = per_label * 2 * z_l[..., None] * self.kept * at.means + load * at.means**2
        noise = (
            at.spread + per_label[..., None] * at.targets + own[..., None] * np.eye(own.shape[-1])
        )
        return noise / (1 - load[..., None])

    def law(self, at: Terms, z_l: Array, c_l: Array, c_u: Array) -> Scores:
        """The scores over c_l/(1 − aΔ)."""
        noise = self._noise(at, z_l, c_l, self.load(at, z_l, c_l, c_u))[..., None, :, :]
        if at.tilt.any():
            lever = np.array([self.priors[1], -self.priors[0]])
            noise = noise + (at.tilt[..., None] * lever)[..., None, None]
        out = at.axes.mT @ self._to_contrasts
        means = self.codes @ (at.axes * at.means[..., None, :]) @ out
        means = np.broadcast_to(means, noise.shape[:-3] + means.shape[-2:])
        return scores_of(means, out.mT[..., None, :, :] @ noise @ out[..., None, :, :])

    def share(self, at: Terms, c_l: Array, c_u: Array, weighted: Weighted) -> Array:
        """z_l: the labelled points' part of ξ."""
        if weighted == "both":
            return np.where(c_u > 1e-30, self._best_share(at, c_l, c_u), at.xi)
        return at.xi * (weighted == "labelled") + 0 * c_l

    def log_error(
        self, at: Terms, c_l: Array, c_u: Array, rule: RuleName | None, weighted: Weighted
    ) -> Array:
        """What tuning minimises. Without a rule, a stand-in that two classes' errors grow with."""
        z_l = self.share(at, c_l, c_u, weighted)
        valid = (load := self.load(at, z_l, c_l, c_u)) < 1 - 1e-12
        valid &= c_l + z_l * at.delta > c_l * _LEAST_GAIN / 2
        valid &= (weighted == "both") | (at.xi <= 0)
        z_l = np.where(valid, z_l, 0)
        if rule is None:
            noise = np.maximum(self._noise(at, z_l, c_l, load)[..., 0, 0], 1e-200)
            return np.where(valid, -np.log1p(at.means[..., 0] ** 2 / noise), _REFUSED)
        law = self.law(at, z_l, c_l, c_u)
        return np.where(valid, law.rough_log_error(rule, self.priors), _REFUSED)

    def scan(
        self, c_l: Array, c_u: Array, which: Array, rule: RuleName | None, weighted: Weighted
    ) -> Array:
        """That at all `STEPS`, one row a size."""

        def block(c_l: Array, c_u: Array, which: Array) -> Array:
            at = Terms(*(each[which] if len(each) > 1 else each for each in self._grid))
            return self.log_error(at, c_l[:, None], c_u[:, None], rule, weighted)

        return in_blocks(block, 2**14 // len(STEPS) // (len(self.priors) - 1) ** 2, c_l, c_u, which)

    def best_step(self, sizes: Array, rule: RuleName, weighted: Weighted) -> Array:
        """For each column of c_l, c_u and the index of the signal."""
        is_plain = len(self.priors) == 2 and self.resolvent.spectrum.minor_covariance is None
        goal = None if is_plain else rule

        def objective(step: Array, c_l: Array, c_u: Array, which: Array) -> Array:
            return self.log_error(
                self.take(which.astype(int)).terms(step), c_l, c_u, goal, weighted
            )

        def search(c_l: Array, c_u: Array, which: Array) -> Array:
            values = self.scan(c_l, c_u, which.astype(int), goal, weighted)
            return least_on_scan(objective, STEPS, values, c_l, c_u, which, plain=_PLAIN)

        return in_blocks(search, 2**14, *sizes)

    def step_of(self, a: Array, b: Array, c_l: Array, c_u: Array) -> tuple[Array, Array]:
        """The step and z_l at these weights. The iteration from ξ = 0 finds the right branch."""
        a, b = (weight / self.resolvent.xi_unit for weight in (a, b))

        def excess(step: Array, a: Array, b: Array, c_l: Array, c_u: Array) -> Array:
            """ξ less z_l + z_u. It rises through its root on the branch, and later falls."""
            xi, delta, _ = self.traces(step)
            parts = (c * w / np.maximum(1 - w * delta, 1e-100) for c, w in ((c_l, a), (c_u, b)))
            return np.arcsinh(xi - sum(parts))

        def one(*point: Array) -> Array:
            steps = np.union1d(STEPS, np.arange(-100, 28, 0.05))
            values = in_blocks(lambda s: excess(s, *point), self.block_rows, steps)
            rises = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
            return (
                np.full(1, np.nan)
                if not len(rises)
                else find_root(excess, *steps[rises[0] :][:2], *point, tolerance=1e-300)
            )

        step = in_blocks(one, 1, a, b, c_l, c_u)
        if (bad := np.flatnonzero(np.isnan(step))).size:
            unit = self.resolvent.xi_unit
            raise RefusedSettingError(
                f"At `a` = {a[bad[0]] * unit:g} and `b` = {b[bad[0]] * unit:g} the method's matrix "
                "is not positive definite. Move the weights toward 0."
            )
        xi, delta, _ = self.traces(step)
        z_l, z_u = c_l * a / (1 - a * delta), c_u * b / (1 - b * delta)
        return step, np.where(np.abs(z_l) < np.abs(z_u), z_l, xi - z_u)


def family_of(model: Mixture, label_noise: float, signals: tuple[float, ...] = ()) -> Family:
    return model.derived(Family, label_noise, signals)


def quadratic_limit(
    family: Family,
    sizes: Sizes,
    setting: Mapping[str, ArrayLike],
    rule: RuleName,
    weighted: Weighted,
) -> QuadraticPrediction:
    """The limit at the given `a` and `b`, or at the best."""
    ridge = weighted == "labelled"
    given = {name: check.real_array(name, value) for name, value in setting.items()}
    if given:
        given = {"a": np.zeros(()), "b": np.zeros(())} | given
    if ridge and given and (given["a"] > 0).any():
        raise OutsideTheoryError(f"`a` must be 0 or less for ridge; got {given['a'].max():g}.")
    sweep = Sweep.of(sizes, **given)
    c_l = np.maximum(sweep.c_l, check.SMALLEST)
    c_u = np.full(len(c_l), 1e-60) if ridge else sweep.c_u
    if given:
        step, z_l = family.step_of(sweep.settings["a"], sweep.settings["b"], c_l, c_u)
    else:
        distinct, index = distinct_columns(np.array([c_l, c_u, sweep.which]))
        step = family.best_step(distinct, rule, weighted)[index]
    family = family.take(sweep.which)
    at = family.terms(step)
    if not given:
        z_l = family.share(at, c_l, c_u, weighted)
        z_l[np.abs(z_l) < 1e-6 * np.minimum(np.abs(at.xi), c_l)] = (
            0  # within the search's precision
        )
    a, b = (sweep.settings[name] for name in "ab") if given else family.weights(at, z_l, c_l, c_u)
    c_l = np.where(step < 12, sweep.c_l, c_l)  # away from θ = 1, no labels give no signal
    z_l = np.where(sweep.no_labels & (step < 12), 0.0, z_l)
    gains = (c_l + z_l * at.delta) * (1 + (at.xi - z_l) * at.delta / c_u)
    return QuadraticPrediction(
        sizes=sweep.ratios,
        priors=family.priors,
        scores=family.law(at, z_l, c_l, c_u).reshaped(sweep.shape),
        a=sweep.shaped(a + 0.0),
        b=sweep.shaped(b + 0.0),
        _scale=sweep.shaped(gains / family.resolvent.xi_unit),
    )
