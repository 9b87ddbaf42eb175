"""A model of any dimension as a few explicit coordinates, and groups of interchangeable ones."""

from dataclasses import dataclass

import numpy as np

from ..._internal.arrays import Array
from ...model.mixture import Mixture

_LEVELS = 16  # of deviation, below the largest


@dataclass(frozen=True, eq=False)
class Reduction:
    """Arrays have one row a class, in units of the mean variance."""

    means: Array  # in the explicit coordinates; they are zero in the groups
    variances: Array  # of the explicit coordinates
    group_variances: Array  # of one coordinate in each group
    group_sizes: Array
    is_exact: bool  # whether the covariances are diagonal in one basis, as this assumes


def _class_variances(model: Mixture) -> tuple[Array, bool]:
    """Each class's variances in the eigenbasis of C̄, and whether nothing lies off the diagonal."""
    spectrum = model.spectrum
    pooled, minor = np.repeat(spectrum.values, spectrum.counts), spectrum.minor_covariance
    if minor is None:
        return pooled[None], True
    own = minor.diagonal() if minor.ndim == 2 else minor
    share = model.priors[spectrum.minor]
    pair = [own, np.maximum(pooled - share * own, 0) / (1 - share)]
    off_diagonal = np.sum(minor**2) - own @ own
    return np.array(pair[::-1] if spectrum.minor else pair), off_diagonal < 1e-3 * pooled @ pooled


def reduce(model: Mixture) -> Reduction:
    """Group the coordinates of like variance. In each, the span of the means stays explicit."""
    variances, is_exact = _class_variances(model)
    means, pooled = model.spectrum.means.T, np.repeat(model.spectrum.values, model.spectrum.counts)
    floor = 1e-9 * pooled.max()
    ratios = np.round(3 * np.log((variances[-1] + floor) / (variances[0] + floor)))
    keys = -np.round(_LEVELS * np.sqrt(pooled / pooled.max())) * 1000 + ratios
    explicit, groups, sizes = [], [], []
    for key in np.unique(keys):
        inside = keys == key
        own_means, own = means[:, inside], variances[:, inside]
        if own.shape[1] > model.n_classes + 2:
            axes, lengths, _ = np.linalg.svd(own_means.T, full_matrices=False)
            axes = axes[:, lengths > 1e-9 * np.abs(means).max()]
            axes = axes @ np.linalg.eigh(axes.T * pooled[inside] @ axes)[1]
            sizes.append(own.shape[1] - axes.shape[1])
            total, own_means, own = own.sum(axis=1), own_means @ axes, own @ axes**2
            groups.append(np.maximum(total - own.sum(axis=1), 0) / sizes[-1])
        explicit.append(np.vstack([own_means, own]))
    classes, stacked = model.n_classes, np.hstack(explicit)
    centers = stacked[:classes]
    centers *= np.where(np.arange(classes) @ centers < 0, -1, 1)  # eigenvectors have no sign
    return Reduction(
        centers,
        np.broadcast_to(stacked[classes:], centers.shape),
        np.broadcast_to(np.reshape(groups, (-1, len(variances))).T, (classes, len(sizes))),
        np.array(sizes, dtype=float),
        bool(is_exact),
    )
