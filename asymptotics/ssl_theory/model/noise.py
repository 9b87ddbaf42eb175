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
