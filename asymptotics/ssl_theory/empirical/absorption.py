"""Where a random walk ends, by elimination without subtraction (Grassmann, Taksar and Heyman).

Every step adds numbers that are not negative, so weights may span any range of magnitudes.
"""

import numpy as np

from .._internal.arrays import Array


def absorption(inner: Array, exits: Array) -> Array:
    """Each node's chance of leaving by each exit, from the weights among them and to the exits."""
    if len(inner) == 1:
        total = exits.sum()
        return exits / total if total else exits
    half = len(inner) // 2
    # For the first half, the second half's nodes are exits too.
    first = absorption(inner[:half, :half], np.hstack([inner[:half, half:], exits[:half]]))
    onward = np.hstack([inner[half:, half:], exits[half:]])
    np.fill_diagonal(onward, 0)  # a step from a node to itself changes nothing
    top = np.maximum(inner[half:, :half].max(axis=1), onward.max(axis=1))
    top = np.where(top > 0, top, 1)[:, None]  # rows are rescaled, or products would underflow
    onward = onward / top + (inner[half:, :half] / top) @ first
    rest = len(inner) - half
    second = absorption(onward[:, :rest], onward[:, rest:])
    return np.vstack([first[:, :rest] @ second + first[:, rest:], second])
