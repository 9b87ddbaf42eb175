"""Spectral clustering, centered and normalised (Proposition 7)."""

import numpy as np
from numpy.typing import ArrayLike

from .._internal.floats import underflow_ignored
from .graphs import Weights
from .laplacian import smoothest_modes
from .operators import centered_operator, top_eigenpairs
from .problem import Problem, Solution, checked_weights


@underflow_ignored
def solve_spectral(
    weights: Weights, labelled: ArrayLike, labels: ArrayLike, *, normalised: bool = False
) -> Solution:
    """Cluster all nodes by the top eigenvectors of Ŵ, or of the normalised Laplacian.

    Two classes are split by the sign of one eigenvector of mean square 1, and the labels only
    name the sides. K classes are split by k-means on K − 1 eigenvectors, started at the labels.

    Parameters
    ----------
    weights, labelled, labels
        As in `solve_centered`.
    normalised : bool, optional
        Whether to take the normalised Laplacian.

    Returns
    -------
    Solution
    """
    weights = checked_weights(weights, signed=not normalised)
    problem = Problem(weights.shape[0], labelled, labels, weights)
    classes = len(problem.classes)
    if normalised:
        vectors = smoothest_modes(weights, problem, classes)[1][1:]
    else:
        vectors = top_eigenpairs(centered_operator(weights), problem.n, classes - 1)[1]
    vectors = vectors * np.sqrt(problem.n)
    if classes == 2:
        return problem.solution(vectors * np.copysign(1, vectors[0] @ problem.targets[0]))

    from scipy.cluster.vq import kmeans2

    points = vectors.T
    start = np.array([points[problem.labelled[problem.codes == k]].mean(0) for k in range(classes)])
    centers = kmeans2(points, start, iter=30, minit="matrix")[0]
    closeness = centers @ vectors - (centers**2).sum(axis=1, keepdims=True) / 2
    return problem.solution(problem.contrasts @ closeness)
