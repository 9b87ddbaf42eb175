"""Label noise: a wrong label goes evenly to the other classes."""

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Array


def checked_noise(label_noise: float, classes: int) -> float:
    """The chance that a given label is wrong, refused where labels would say nothing."""
    chance, most = check.number("label_noise", label_noise), 1 - 1 / classes
    rule = f"be at least 0 and below {most:.4g}, at which labels are random"
    check.require("label_noise", chance, 0 <= chance < most, rule)
    return chance


def channel(label_noise: float, classes: int) -> Array:
    """Entry [k, l] is the chance that a point of class k is given the label l."""
    return np.where(np.eye(classes, dtype=bool), 1 - label_noise, label_noise / (classes - 1))


def surviving(label_noise: float, priors: Array) -> tuple[float, Array]:
    """The share of a centered target that survives the noise, and the given labels' shares."""
    flips = channel(label_noise, len(priors))
    return flips[0, 0] - flips[0, 1], priors @ flips


def label_worth(label_noise: float, priors: Array) -> float:
    """For two classes, the clean labels that one noisy label equals when it has no weight a."""
    kept, given = surviving(label_noise, priors)
    return kept**2 * (priors[0] / given[0]) * (priors[1] / given[1])
