"""Class labels in the user's own values."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from ..errors import InputError
from .arrays import Array, frozen


def is_missing(labels: Array) -> Array:
    """Where a label is None, NaN, pandas' NA or empty text."""
    if labels.dtype.kind in "US":
        return np.char.str_len(labels) == 0
    if labels.dtype.kind != "O":
        return labels != labels
    import pandas as pd

    missing = pd.isna(labels)
    missing[~missing] = labels[~missing] == ""
    return missing


def encode(labels: ArrayLike, expected: int) -> tuple[Array, Array]:
    """The sorted class names, and each label's index among them."""
    values = np.asarray(labels)
    if values.shape != (expected,):
        raise InputError(f"`labels` must hold {expected} values; got shape {values.shape}.")
    if is_missing(values).any():
        raise InputError("`labels` holds a missing value; list only points whose class is known.")
    try:
        names, codes = np.unique(values, return_inverse=True)
    except TypeError:
        raise InputError("`labels` mixes numbers and text; use one kind.") from None
    if len(names) < 2:
        found = f"only {names.tolist()[0]!r}" if len(names) else "none"
        raise InputError(f"The labels must come from at least two classes; found {found}.")
    return names, codes


def checked_indices(labelled: ArrayLike, n: int) -> Array:
    """Distinct node numbers."""
    index = np.asarray(labelled)
    if index.ndim != 1 or not index.size or index.dtype.kind not in "iu":
        raise InputError(
            "`labelled` must list one or more whole-number indices; for a mask, pass "
            "numpy.flatnonzero(mask)."
        )
    if (outside := index[(index < 0) | (index >= n)]).size:
        raise InputError(f"`labelled` holds {outside[0]}, outside the nodes 0 to {n - 1}.")
    distinct, times = np.unique(index, return_counts=True)
    if times.max() > 1:
        raise InputError(f"`labelled` lists node {distinct[times.argmax()]} more than once.")
    return index


@cache
def contrasts(classes: int) -> Array:
    """K − 1 orthogonal rows that span the centered one-hot targets; for two classes, ∓1."""
    return frozen(-np.sqrt(2) * linalg.helmert(classes))


def score_basis(classes: int) -> Array:
    """From contrasts to scores: one for two classes, and otherwise one a class."""
    return np.ones((1, 1)) if classes == 2 else contrasts(classes) / 2
