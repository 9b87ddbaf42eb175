"""Principal components of all rows, labelled or not."""

from dataclasses import dataclass

import numpy as np

from .._internal import checks as check
from .._internal.arrays import EPS, Array, in_blocks
from ..errors import InputError

_BLOCK_FLOATS = 2**22
_MAX_SIDE = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Components:
    """The covariance of all rows, labelled or not, which is C plus that of the class means."""

    rows: int
    p: int
    values: Array  # its non-zero eigenvalues, ascending
    scores: Array  # the labelled rows along its eigenvectors, scaled to variance 1
    hidden: int  # directions in which the data vary, but which too few rows cannot show


def principal_components(data: Array, labelled: Array) -> Components:
    """Decompose the smaller Gram matrix, a block at a time, so the data are never copied."""
    rows, p = data.shape
    side = min(rows, p)
    check.require_memory(
        6.0 * side**2 + 4.0 * side * len(labelled), "This estimate", "Use fewer rows or columns."
    )
    check.require("data", side, side <= _MAX_SIDE, f"have at most {_MAX_SIDE:,} rows or columns")
    varies = data.max(axis=0) > data.min(axis=0)
    if not varies.any():
        raise InputError("Every feature is constant, so nothing can be learnt from the data.")
    columns, center = np.flatnonzero(varies), data.mean(axis=0, dtype=float)
    gram = np.zeros((min(rows, len(columns)),) * 2)
    tall = rows > len(columns)
    step = max(_BLOCK_FLOATS // len(gram), 1)

    def centered(index: Array | slice, kept: Array) -> Array:
        return np.take(data[index], kept, axis=1) - center[kept]

    for i in range(0, rows if tall else len(columns), step):
        part = slice(i, i + step)
        block = centered(part, columns) if tall else centered(slice(None), columns[part]).T
        gram += block.T @ block
    values, vectors = np.linalg.eigh(gram / (rows - 1))
    seen = values > len(values) * EPS * values[-1]
    values, vectors = values[seen], vectors[:, seen]
    if tall:
        scores = in_blocks(lambda index: centered(index, columns) @ vectors, step, labelled)
        scores /= np.sqrt(values * (rows - 1) / rows)
    else:
        scores = vectors[labelled] * np.sqrt(rows)
    # A rank far below the rows' limit comes from the data, not from a lack of rows.
    hidden = len(columns) - len(values) if not tall and len(values) > 0.9 * (rows - 1) else 0
    return Components(rows=rows, p=p, values=values, scores=scores, hidden=hidden)
