"""Whether to standardise the columns: the labelled rows decide."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from .._internal.arrays import Array

_SAMPLE = 5000  # rows from which the columns' centers and spreads are taken
DESCRIPTIONS = {
    "raw": "the features are used as they are",
    "standardised": "each feature is standardised",
    "compressed": "each feature's long tails are compressed (asinh), and it is standardised",
}


def dense_rows(features: Any, rows: Any) -> Array:
    part = features[rows]
    return np.asarray(part.toarray() if sparse.issparse(part) else part, dtype=float)


@dataclass(frozen=True, eq=False)
class Scale:
    """A map of each column by itself."""

    name: str
    scaler: Any = None
    median: Array | None = None
    typical: Array | None = None  # distance from the median

    def _compressed(self, rows: Array) -> Array:
        return rows if self.median is None else np.arcsinh((rows - self.median) / self.typical)

    def __call__(self, rows: Array) -> Array:
        rows = self._compressed(rows)
        return rows if self.scaler is None else (rows - self.scaler.mean_) / self.scaler.scale_


def scales_of(features: Any) -> list[Scale]:
    """The three ways to prepare a table, the plainest first."""
    from sklearn.preprocessing import StandardScaler

    count, p = features.shape
    most = max(min(_SAMPLE, 2**23 // p), 100)
    sample = dense_rows(features, np.sort(np.random.default_rng(0).permutation(count)[:most]))
    ordered = np.sort(
        sample[:1000] if most >= count <= 1000 else sample[:: -(-len(sample) // 1000)], axis=0
    )
    median = ordered[len(ordered) // 2]
    gaps = np.sort(np.abs(ordered - median), axis=0)
    # Most of a sparse column is its median, so the typical distance is among the other rows.
    typical = gaps[len(gaps) - 1 - np.count_nonzero(gaps, axis=0) // 2, np.arange(p)]
    typical = np.where(
        typical > 0, typical, np.maximum(np.abs(sample - median).max(axis=0), 1e-300)
    )
    tails = Scale("compressed", None, median, np.where(typical > 1e-300, typical, 1.0))
    return [
        Scale("raw"),
        Scale("standardised", StandardScaler().fit(sample)),
        Scale(tails.name, StandardScaler().fit(tails(sample)), tails.median, tails.typical),
    ]
