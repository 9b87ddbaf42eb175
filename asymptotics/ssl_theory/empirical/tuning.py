"""The centered solver's default α, chosen by cross-validation on the labels."""

import numpy as np

from .._internal.arrays import Array
from .graphs import Weights
from .lanczos import Krylov
from .operators import centered_operator, top_eigenpairs
from .problem import Problem

PLAIN_FACTOR = 1.05
_FACTORS = np.array([PLAIN_FACTOR, 1.01, 1.15, 1.4, 2, 4, 20])
_FOLDS = 5


def tuned_factor(weights: Weights, problem: Problem) -> float:
    """The multiple of λ_max at which held-out scores follow the labels best."""
    known, codes = problem.labelled, problem.codes
    if np.bincount(codes).min() < 2:
        return PLAIN_FACTOR
    folds = np.empty(len(known), dtype=int)
    folds[np.argsort(codes, kind="stable")] = np.arange(len(known)) % _FOLDS
    targets, whole = problem.targets[:, known], centered_operator(weights)
    top = top_eigenpairs(whole, problem.n, tolerance=1e-3)[0][0]
    if (
        top <= 1e-2 * abs(weights[:1]).mean() or top < 1e-300
    ):  # nothing clusters, so nothing is tuned
        return PLAIN_FACTOR
    held = np.zeros((len(_FACTORS), *targets.shape))
    for fold in np.unique(folds):
        out, source, free = folds == fold, np.zeros(problem.targets.shape), problem.free.copy()
        source[:, known[~out]] = targets[:, ~out] - targets[:, ~out].mean(axis=1, keepdims=True)
        free[known[out]] = 1
        nodes = np.flatnonzero(free)
        run = Krylov(centered_operator(weights, nodes), whole(source)[:, nodes])
        scores: Array = run.reach(top * _FACTORS.min(), 1e-4).solve(top * _FACTORS)
        sizes = np.linalg.norm(scores, axis=(1, 2), keepdims=True) + 1e-300
        held[..., out] = scores[..., np.searchsorted(nodes, known[out])] / sizes
    merits = np.einsum("akn,kn->a", held, targets) / (np.linalg.norm(held, axis=(1, 2)) + 1e-300)
    return float(_FACTORS[merits.argmax()])
