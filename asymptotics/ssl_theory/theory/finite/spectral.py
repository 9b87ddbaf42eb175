"""Spectral clustering of two classes at a finite size, on both sides of its phase transition."""

import numpy as np

from ...model.sizes import Counts
from .cloud import Cloud
from .edge import gains_at_load
from .modes import Modes, sum_root
from .randomness import normals
from .scoring import Draws, flipped


def spectral_draws(cloud: Cloud, counts: Counts) -> Draws:
    """The top eigenvector of each draw, with the sign that its labels vote for."""
    everyone, targets = counts.labels + counts.points, counts.targets[:, 0]
    modes, draws = Modes(cloud, everyone, everyone), 2 * cloud.resolution.draws
    head, features, n, pairs = modes.head, modes.features, modes.n, len(modes.pairs[0])
    random = normals(draws, 2 * (pairs + features) + 1)
    doubt, by_others, by_labels = random[:, 0], random[:, 1::2], random[:, 2::2]
    noise = np.delete(by_others, np.s_[1 : 1 + pairs], axis=1)  # one number a feature

    # The labelled points both vote and shape the eigenvector, so the two are drawn jointly.
    pulls = targets[:, None, None] * ((cloud.features - modes.center) @ modes.axes)
    joint = by_labels @ sum_root(np.concatenate([pulls, modes.products], axis=-1), counts.labels).T
    vote = counts.labels * targets @ modes.class_means + joint[:, :features]
    moves = by_others[:, 1 : 1 + pairs] @ sum_root(modes.products, counts.points).T
    vote += np.sum(flipped(counts, modes.class_means, modes.class_covariances, draws), axis=-1)
    nu, axes = modes.sampled((moves + joint[:, features:]) / n)

    # This interpolates between an outlier of the spectrum and its edge.
    slack = modes.slack(1 / np.maximum(nu[:, :1] - nu, 1e-9 * nu[:, :1] + 1e-150))[:, None]
    jitter = (np.sqrt(2) * noise[:, :1] - np.abs(noise[:, :1])) * np.sqrt((1 / slack - 1) / n)
    nu[:, :1] *= np.maximum(1 + jitter, 0)
    loads = np.tile(modes.loads, (draws, 1))
    loads[:, :head] = (1 - slack) * (nu[:, :head] * noise[:, :head]) ** 2 / n + 1e-300
    y = gains_at_load(nu, loads)
    gains = y / y[:, -1:]
    a = gains[:, :features] * np.sqrt(nu[:, :features]) * noise
    a[:, :head] = (axes @ a[:, :head, None])[..., 0] * np.sqrt(1 - slack)

    unseen = gains[:, features:] ** 2 @ (counts.squares[:, 0, 0] @ modes.label_noise[:, features:])
    a *= np.copysign(1, np.vecdot(a, vote) + np.sqrt(unseen) * doubt)[:, None]
    a = (a @ modes.axes.T)[..., None]
    return Draws(
        cloud=cloud,
        a=a,
        shifts=np.broadcast_to(-(modes.center @ a)[:, None], (draws, 2, 1)),
        gains=gains[:, features:-1],
        labels=None,
        echo=np.ones((draws, 1, 1)),
        others=modes.shares,
    )
