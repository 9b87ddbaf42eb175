"""The random-walk Laplacian at a finite size."""

import numpy as np
from scipy import special

from ..._internal.arrays import Array, matrix_root
from ...model.sizes import Counts
from .cloud import Cloud, covariances
from .randomness import uniforms
from .scoring import Draws, LabelTerm, flipped

_PICKS = 4  # a sum over few labels is far from normal, so this many real points stand for it


def laplacian_draws(cloud: Cloud, counts: Counts) -> Draws:
    """Each label spreads with the weight 1/d, and the walk through the others adds an offset."""
    phi, labels, points, targets = cloud.features, counts.labels, counts.judged, counts.targets
    classes, size, features = phi.shape
    draws, n = 4 * cloud.resolution.draws, labels.sum() + points.sum()
    total = (labels + points) @ cloud.class_means
    degrees = 1 + (1 - 1 / n) * np.maximum(phi @ total, 0)
    spread = phi / degrees[..., None]
    loops = (1 - np.vecdot(phi, phi)) / degrees  # a point's weight on itself, beyond φ's part

    random = uniforms(draws, classes - 1 + classes * _PICKS)
    ranks = (size * random[:, classes - 1 :]).astype(int).reshape(draws, _PICKS, classes)
    picks = [np.argsort(loops[k])[ranks[:, : labels[k], k]] for k in range(classes)]

    def deviations(values: Array) -> Array:
        """In each draw, the sum over each class's labels less its mean."""
        gaps = [
            each[pick].mean(axis=1) - each.mean(axis=0)
            for each, pick in zip(values, picks, strict=True)
        ]
        return np.stack(gaps, axis=1) * np.sqrt(labels * np.minimum(labels, _PICKS))[:, None]

    def sums(values: Array) -> Array:
        return labels[:, None] * values.mean(axis=1) + deviations(values)

    # One step of the walk, on the features, without its stationary direction.
    step = np.tensordot(labels + points, spread.mT @ phi / size, 1)
    step -= np.outer(step @ total, step @ total) / (total @ step @ total)
    sources, shares = deviations(spread), labels / labels.sum()
    a = (labels[:, None] * spread.mean(axis=1) + sources).mT @ targets
    a += flipped(
        counts, spread.mean(axis=1) - shares @ spread.mean(axis=1), covariances(spread), draws
    )
    a = np.linalg.inv(np.eye(features) - step * points.sum() / n) @ a

    # What the labels send must return to them, which fixes an offset along the degree.
    sinks = sums(phi).sum(axis=1)
    g = cloud.envelope + 1e-150
    mean_weight, square_weight = (
        ((g / degrees) ** k).mean(axis=1) / (g**k).mean(axis=1) for k in (1, 2)
    )
    sent = targets * np.sqrt(square_weight)[:, None]
    pairs = (np.outer(labels, labels * 1.0) - np.diag(labels)) * cloud.missed.mean(axis=1) / 2
    among_labels = np.einsum("ab,abi,abj->ij", pairs, sent[:, None] + sent, sent[:, None] + sent)
    excess = (sinks[:, None] @ a)[:, 0] + sums(loops[..., None])[..., 0] @ targets
    excess += special.ndtri(random[:, : classes - 1]) @ matrix_root(among_labels).T
    a -= total[:, None] * (excess / (sinks @ total)[:, None])[:, None]

    gains = 1 / (1 - points @ (cloud.group_power / degrees[..., None]).mean(axis=1))
    return Draws(
        cloud=cloud,
        a=a,
        shifts=np.zeros((draws, classes, classes - 1)),
        gains=np.tile(gains, (draws, 1)),
        labels=LabelTerm(
            counts, sources, cloud.variance_along(covariances(spread)), mean_weight, square_weight
        ),
    )
