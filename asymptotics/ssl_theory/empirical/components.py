"""Principal components of all rows, labelled or not."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._internal import checks as check
from .._internal.arrays import EPS, Array

_BLOCK_FLOATS = 2**22
MAX_SIDE = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Components:
    """Rows in the eigenbasis of their own covariance."""

    center: Array
    axes: Array  # (p, rank)
    squares: Array  # the sum of squares along each axis, ascending and not zero
    coordinates: Array  # (rows, rank)
    hidden: int  # directions in which the data vary, but which too few rows cannot show

    def of(self, rows: Array) -> Array:
        """The coordinates of other rows."""
        return (rows - self.center) @ self.axes


def principal_components(
    rows: int, p: int, block: Callable[[slice], Array], progress: Callable[[], None] = lambda: None
) -> Components:
    """Decompose the smaller Gram matrix. `block` gives the rows a few at a time."""
    side = min(rows, p)
    check.require("data", side, side <= MAX_SIDE, f"have at most {MAX_SIDE:,} rows or columns")
    floats = 5.0 * side**2 + 1.5 * rows * side + 3.0 * p * side
    check.require_memory(floats, "This table", "Use fewer rows or columns.")
    step = max(_BLOCK_FLOATS // p, 1) if rows > p else rows
    parts = [slice(start, start + step) for start in range(0, rows, step)]
    first = block(slice(0, 1))[0]
    center = first + sum((block(part) - first).sum(axis=0) for part in parts) / rows
    gram, varies = np.zeros((side, side)), np.zeros(p, dtype=bool)
    for part in parts:
        centered = block(part) - center
        gram += centered.T @ centered if rows > p else centered @ centered.T
        varies |= centered.any(axis=0)
        progress()
    squares, vectors = np.linalg.eigh(gram)
    seen = squares > side * EPS * squares[-1]
    squares, vectors = squares[seen], vectors[:, seen]
    if rows > p:
        axes, coordinates = vectors, np.empty((rows, len(squares)))
        for part in parts:
            coordinates[part] = (block(part) - center) @ axes
    else:
        axes, coordinates = centered.T @ (vectors / np.sqrt(squares)), vectors * np.sqrt(squares)
    # A rank far below the rows' limit comes from the data, not from a lack of rows.
    hidden = int(varies.sum()) - len(squares) if len(squares) > 0.9 * (rows - 1) else 0
    return Components(
        center=center, axes=axes, squares=squares, coordinates=coordinates, hidden=hidden
    )
