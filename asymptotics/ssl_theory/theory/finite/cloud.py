"""The Gaussian kernel as an inner product of a few features, on a fixed cloud of points.

The data are scaled so that w(x, y) = exp(−‖x − y‖²/2). Then

    w(x, y) = φ(x)ᵀφ(y) + the groups' part + a remainder,

where φ holds orders 0 and 1 of Mehler's expansion in the explicit coordinates. The other two parts
have mean zero over each class, and only their variances are kept.
"""

import numpy as np

from ..._internal.arrays import Array, matrix_root
from ...model.mixture import Mixture
from .randomness import Resolution, normals
from .reduction import reduce


def covariances(values: Array) -> Array:
    """For each class, the covariance over its points of (class, point, quantity) values."""
    centered = values - values.mean(axis=1, keepdims=True)
    return centered.mT @ centered / values.shape[1]


class Cloud:
    """Arrays over the cloud are (class, point, ...).

    Attributes
    ----------
    features : φ(x).
    envelope : g(x), the first feature, which is a factor of all the others.
    group_power : v_g(x), the mean square of the features of one coordinate in each group.
    mean_weight : m_b(x), the mean of w(x, y) over y in each class b.
    explained, missed : the variance of w(x, y) over class b that φ carries, and the rest, s_b(x).
    """

    def __init__(self, model: Mixture, beta: float) -> None:
        reduced, self.resolution = model.derived(reduce), Resolution.of(model.n_classes)
        scale, self.group_sizes = 2 * beta * model.unit / model.p, reduced.group_sizes
        # From here on a group is one more column, which counts as many coordinates as it holds.
        self._explicit = reduced.means.shape[1]
        self._means = np.sqrt(scale) * np.pad(reduced.means, ((0, 0), (0, len(self.group_sizes))))
        self._variances = scale * np.hstack([reduced.variances, reduced.group_variances])
        self._counts = np.concatenate([np.ones(self._explicit), self.group_sizes])
        self._x, self._squares = self._points()

        first, second = self._log_moment(1), self._log_moment(2)
        self.mean_weight = np.exp(first)
        self._expand(model.priors)
        self.class_means, self.class_covariances = (
            self.features.mean(axis=1),
            covariances(self.features),
        )
        self.explained = self.variance_along(self.class_covariances)
        self.missed = np.maximum(-np.exp(second) * np.expm1(2 * first - second) - self.explained, 0)

    def variance_along(self, class_covariances: Array) -> Array:
        """φ(x)ᵀC_bφ(x) for each of the matrices C_b."""
        phi = self.features
        return np.stack([np.vecdot(phi @ each, phi) for each in class_covariances], axis=-1)

    def _points(self) -> tuple[Array, Array]:
        """The explicit coordinates, and the squares of these and of a mean one in each group."""
        explicit, means, variances = self._explicit, self._means, self._variances
        z = normals(self.resolution.cloud, len(self._counts), seed=0)
        z = (z - z.mean(axis=0)) @ np.linalg.inv(matrix_root(covariances(z[None])[0])).T
        # The best-spread columns are turned along the means and the norm, which matter most.
        norm = variances[0] * np.sqrt(self._counts) * (np.arange(z.shape[1]) >= explicit)
        z = z @ np.linalg.qr(np.column_stack([means[:-1].T, norm]), mode="complete")[0].T
        x = means[:, None, :explicit] + np.sqrt(variances[:, None, :explicit]) * z[:, :explicit]
        bend = 2 / (9 * self.group_sizes)  # χ² by Wilson and Hilferty's cube
        chi = np.maximum(1 - bend + np.sqrt(bend) * z[:, explicit:], 0) ** 3
        return x, np.concatenate([x**2, variances[:, None, explicit:] * chi], axis=-1)

    def _log_moment(self, power: int) -> Array:
        """log E w(x, y)^power over y in each class."""
        widths = 1 + power * self._variances
        constant = (
            np.log1p(power * self._variances) + power * self._means**2 / widths
        ) @ self._counts
        linear = self._x @ (self._means / widths)[:, : self._explicit].T
        return power * (linear - self._squares @ (self._counts / widths).T / 2) - constant / 2

    def _expand(self, priors: Array) -> None:
        explicit, means, variances, counts = (
            self._explicit,
            self._means,
            self._variances,
            self._counts,
        )
        psi = 1 / (1 + priors @ (variances + means**2))
        c = psi * (2 - psi)
        log_height, slopes = counts @ np.log(c) / 4, np.sqrt(c[:explicit])
        self.envelope = np.exp(log_height - self._squares @ (counts * psi) / 2)
        g = self.envelope[..., None]
        self.group_power = g**2 * (c * self._squares)[..., explicit:]
        mehler = np.concatenate([g, g * slopes * self._x], axis=-1)

        # A few more features make the mean weight between every two classes exact.
        widths = 1 + psi * variances
        mean_g = np.exp(
            log_height - (np.log1p(psi * variances) + psi * means**2 / widths) @ counts / 2
        )
        exact = mean_g[:, None] * np.insert(slopes * (means / widths)[:, :explicit], 0, 1, axis=1)
        pairs, gaps = variances[:, None] + variances, means[:, None] - means
        between = np.exp(-(np.log1p(pairs) + gaps**2 / (1 + pairs)) @ counts / 2)
        sizes, axes = np.linalg.eigh(between - exact @ exact.T)
        kept = sizes > 1e-9 * between.max()
        more = (self.mean_weight - mehler @ exact.T) @ (axes[:, kept] / np.sqrt(sizes[kept]))
        self.features = np.concatenate([mehler, more], axis=-1)
