"""The centered kernel's modes over a set of points, and how a sample perturbs the top ones."""

import numpy as np

from ..._internal.arrays import Array, matrix_root
from .cloud import Cloud

_BEYOND_SIGNAL = 3  # sampled modes, beyond the K − 1 that can separate the classes


class Modes:
    """The features along their principal axes, then the groups, then the remainder with ν = 0.

    The first few are the *head*, whose second moments are sampled in each draw.

    Attributes
    ----------
    nu : each mode's second moment.
    label_noise : for each class, the variance that one of its points sends through each mode.
    loads : L_j, with q = Σ L_j y_j²; zero in the head.
    """

    def __init__(self, cloud: Cloud, everyone: Array, members: Array) -> None:
        self.n, self.shares = members.sum(), members / members.sum()
        self.center = everyone @ cloud.class_means / everyone.sum()
        means = cloud.class_means - self.center
        moments = (
            np.tensordot(self.shares, cloud.class_covariances, 1) + means.T * self.shares @ means
        )
        nu, axes = np.linalg.eigh(moments)
        nu, axes = np.maximum(nu[::-1], 0), axes[:, ::-1]
        # Fixed signs keep the draws, and so a sweep, smooth.
        self.axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(nu))])
        self.features, self.head = len(nu), min(len(nu), len(members) - 1 + _BEYOND_SIGNAL)
        self.class_means = means @ self.axes
        self.class_covariances = self.axes.T @ cloud.class_covariances @ self.axes

        power = cloud.group_power.mean(axis=1)
        groups = cloud.group_sizes * (self.shares @ power) * power
        remainder = np.maximum(self.shares @ cloud.missed.mean(axis=1) - groups.sum(axis=1), 0)
        own = np.diagonal(self.class_covariances, axis1=1, axis2=2)
        self.nu = np.concatenate([nu, self.shares @ power, [0]])
        self.label_noise = np.column_stack([own * nu, groups, remainder])
        self.loads = np.concatenate([nu**2, self.shares @ self.label_noise[:, len(nu) :]]) / self.n
        self.loads[: self.head] = 0

        self.pairs = np.triu_indices(self.head)
        self.head_values = (cloud.features @ self.axes[:, : self.head]) - self.center @ self.axes[
            :, : self.head
        ]
        self.products = self.head_values[..., self.pairs[0]] * self.head_values[..., self.pairs[1]]

    def slack(self, y: Array) -> Array:
        """κ = 1 − q, kept above the width of the spectrum's edge."""
        return np.maximum(1 - y**2 @ self.loads, self.n ** (-1 / 3))

    def sampled(self, fluctuation: Array) -> tuple[Array, Array]:
        """Each draw's ν and the axes of its head, given the change in the head's pair moments."""
        moments = np.zeros((*fluctuation.shape[:-1], self.head, self.head))
        moments[..., self.pairs[1], self.pairs[0]] = fluctuation
        values, axes = np.linalg.eigh(moments + np.diag(self.nu[: self.head]))
        axes = axes[..., ::-1]
        nu = np.tile(self.nu, (*fluctuation.shape[:-1], 1))
        nu[..., : self.head] = np.maximum(values[..., ::-1], 0)
        return nu, axes * np.copysign(1, np.diagonal(axes, axis1=-2, axis2=-1))[..., None, :]


def sum_root(values: Array, counts: Array) -> Array:
    """A root of the covariance of a sum of (class, point, quantity) values over counted points."""
    centered = values - values.mean(axis=1, keepdims=True)
    centered *= np.sqrt(counts / values.shape[1])[:, None, None]
    flat = centered.reshape(-1, values.shape[-1])
    return matrix_root(flat.T @ flat)
