"""Centered regularization at a finite size. z plays ξ's part, in the units of the modes."""

from functools import cached_property

import numpy as np

from ..._internal.arrays import Array, matrix_root
from ..._internal.minima import least_on_grid
from ..._internal.roots import find_root
from ...model.sizes import Counts
from ...results.rules import RuleName
from .cloud import Cloud
from .edge import gains_at_load, safe_top
from .modes import Modes, sum_root
from .randomness import normals
from .scoring import Draws, LabelTerm, flipped

SHARES = np.array([0, 0.08, 0.2, 0.36, 0.52, 0.68, 0.84, 1])  # the settings that tuning tries
_LEAST = 1e-9  # of z·max ν, which stands for α = ∞


class CenteredAtSize:
    """The method on one cloud at one size, at any setting."""

    def __init__(self, cloud: Cloud, counts: Counts) -> None:
        self.cloud, self.counts = cloud, counts
        self.modes = modes = Modes(cloud, counts.labels + counts.judged, counts.judged)
        self.least = _LEAST / modes.nu.max()
        self._pull = modes.class_means.T * counts.labels @ counts.targets  # b̄: Σ φt over the labels
        self._head_root = sum_root(modes.products, counts.judged) / modes.n
        self._label_roots = matrix_root(counts.labels[:, None, None] * modes.class_covariances)
        self._power = np.trace(counts.squares, axis1=1, axis2=2) @ modes.label_noise
        self._shift = 1 - modes.center @ modes.center - modes.nu[: modes.head].sum()

    def _gains(self, z: Array) -> Array:
        return 1 / (1 / z[..., None] - self.modes.nu)

    def _mean_power(self) -> Array:
        """π_j: the square of what the labels send through each mode."""
        sent = self.modes.nu[: len(self._pull)] * (self._pull**2).sum(axis=1)
        return self._power + np.pad(sent, (0, len(self._power) - len(sent)))

    def alpha(self, z: Array) -> Array:
        return self._shift + self.modes.n * (1 / z + self._gains(z) @ self.modes.loads)

    def norm(self, z: Array) -> Array:
        """e, the root mean square of the unlabelled scores."""
        y = self._gains(z)
        return np.sqrt(y**2 @ self._mean_power() / self.modes.slack(y)) / self.modes.n

    def z_at_norm(self, e: float) -> Array:
        loads = self._mean_power() / (self.modes.n * max(e, 1e-30)) ** 2 + self.modes.loads
        return np.maximum(gains_at_load(self.modes.nu, loads)[-1], self.least)

    def z_at_alpha(self, alpha: float) -> Array:
        end = gains_at_load(self.modes.nu, self.modes.loads + 1e-300)[-1] * (1 - 1e-9)
        ends = np.log(self.least), np.log(end)
        return np.exp(
            find_root(lambda x: min(alpha, 1e300) - self.alpha(np.exp(x)), *ends, tolerance=1e-10)
        )

    @cached_property
    def safe_alpha(self) -> float:
        """The least α that at most 1% of samples refuse."""
        modes, loads = self.modes, self.modes.loads.copy()
        squares = modes.pairs[0] == modes.pairs[1]
        loads[: modes.head] = (self._head_root[squares] ** 2).sum(axis=1) / 2
        return float(self._shift + modes.n * safe_top(modes.nu, loads, modes.n, modes.features))

    def safe_z(self, share: Array) -> Array:
        """z at a share of the way from α = ∞ to the least safe α, in steps that shrink near it."""
        pole = 1 / self.modes.nu.max()
        return np.maximum(-pole * np.expm1(share * np.log1p(-self._last_safe / pole)), self.least)

    @cached_property
    def _last_safe(self) -> Array:
        return self.z_at_alpha(self.safe_alpha * (1 + 1e-5))  # so that six digits of it are safe

    def best_z(self, rule: RuleName) -> Array:
        """The safe z of least error."""
        draws = self.draws(self.safe_z(SHARES), self.cloud.resolution.tuning_draws)
        errors = draws.moments(self.counts.shares).log_error(rule, self.counts)
        return self.safe_z(least_on_grid(SHARES, errors))

    def _label_noise(self, gains: Array, start: int) -> Array:
        """The covariance that the labels send through the modes from `start` on."""
        noise = gains[..., start:] ** 2 @ self.modes.label_noise[:, start:].T
        return np.tensordot(noise, self.counts.squares, 1)

    def draws(self, z: Array, count: int, norm: float | None = None) -> Draws:
        """Runs at the α of each z; or, given a `norm`, each at the α that meets it."""
        modes, counts = self.modes, self.counts
        (classes, features), head, n = modes.class_means.shape, modes.head, modes.n
        pairs = len(self._head_root)
        random = normals(count, (2 * classes - 1) * features + pairs)
        first = 2 * classes - 1  # the top mode's columns, and then the head's moments, lead
        moves = random[:, first : first + pairs] @ self._head_root.T
        random = np.delete(random, np.s_[first : first + pairs], axis=1).reshape(
            count, features, -1
        )
        by_labels, by_others = random[..., :classes], random[..., classes:]

        # The labels' pull b on each mode, with what the other modes leak into the head.
        z = z[..., None]
        y = self._gains(z)
        slack = modes.slack(y)[..., None, None]
        deviations = (self._label_roots @ by_labels.T).transpose(2, 0, 1)
        rest = self._pull[head:]
        leak = rest.T * (modes.nu * y**2)[..., None, head:features] @ rest + self._label_noise(
            y, head
        )
        leak = np.sqrt(modes.nu[:head, None] / (n * slack)) * (
            by_others[:, :head] @ matrix_root(leak).mT
        )
        pull = self._pull + deviations.mT @ counts.targets
        pull += flipped(counts, modes.class_means, modes.class_covariances, count)
        b = np.broadcast_to(pull, (*leak.shape[:-2], *self._pull.shape)).copy()
        nu, axes = modes.sampled(moves / np.sqrt(slack[..., 0]))
        b[..., :head, :] = axes.mT @ (b[..., :head, :] + leak)

        if norm is None:  # the rare draw whose spectrum reaches α is held just short of it
            y = 1 / np.maximum(1 / z[..., None] - nu, 1e-4 * nu)
        else:
            power = np.tile(self._power, (count, 1))
            power[:, :features] = nu[:, :features] * (b**2).sum(axis=-1)
            y = gains_at_load(nu, power / (n * max(norm, 1e-30)) ** 2 + modes.loads)
        gains = y / y[..., -1:]
        a = gains[..., :features, None] * b

        # The scores of the other points come back as noise; their sum of squares is n e².
        squares = a.mT * nu[..., None, :features] @ a + self._label_noise(gains, features)
        room = np.maximum(1 - y**2 @ modes.loads, 1e-9)
        echo = matrix_root(squares * (y[..., -1] ** 2 / (n * room))[..., None, None])
        tail = (gains * np.sqrt(nu))[..., head:features, None]
        a[..., head:, :] += tail * (by_others[:, head:] @ echo.mT)

        # A test point has one classmate fewer to pull it. What only rescales `a` is harmless.
        means, top, reach = (
            modes.class_means[:, :head] @ axes,
            a[..., :head, :],
            y[..., :head, None],
        )
        centers, pulled = means @ top, means @ (reach * top)
        weighted = nu[..., :head, None] * reach * top
        rescaling = np.vecdot(means @ weighted, centers) / (
            (weighted * top).sum(axis=(-2, -1))[..., None] + 1e-300
        )
        shifts = (rescaling[..., None] * pulled - (means**2 @ reach) * centers) / n
        a[..., :head, :] = axes @ a[..., :head, :]
        a = modes.axes @ a
        return Draws(
            cloud=self.cloud,
            a=a,
            shifts=shifts - (modes.center @ a)[..., None, :],
            gains=gains[..., features:-1],
            labels=LabelTerm(counts, deviations @ modes.axes.T, self.cloud.explained),
            echo=echo,
            others=modes.shares,
        )
