"""Spectral clustering (Mai & Couillet, Proposition 7)."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from ..empirical.machines import Machine, Regression
from ..empirical.space import Space
from ..empirical.spectral import solve_spectral
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import SpectralPrediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.finite.spectral import spectral_draws
from ..theory.spectral import spectral_limit
from .coverage import cloud_for
from .question import Question
from .record import Method

_FEWEST = 50  # points, below which the formulas can be 3 points low


def _at_size(question: Question) -> Measurement | None:
    few = question.sizes.n_u > 0 and question.sizes.n_l + question.sizes.n_u <= _FEWEST
    cloud = cloud_for(question)
    found = SPECTRAL.simulated(question) if few or cloud is None else None
    if found or cloud is None:
        return found
    return spectral_draws(cloud, question.counts).measure(question.counts)


def _machines(space: Space, classes: int) -> list[Machine]:
    """The top K − 1 eigenvectors. The labels only name their directions."""
    squares = space.kernel.squares
    top = np.arange(len(squares))[::-1] < classes - 1
    return [Regression(space, space.kernel, top / np.maximum(squares, 1e-12), space.rows)]


def _predict(question: Question) -> SpectralPrediction:
    return spectral_limit(question.model, question.sizes, question.kernel)


SPECTRAL = Method(
    name="spectral",
    predict=_predict,
    at_size=_at_size,
    solve=solve_spectral,
    machines=_machines,
    graph="dense",
    label="Spectral",
    colour=2,
    takes_label_noise=True,
    takes_signals=True,
    needs_unlabelled=True,
)


def predict_spectral(
    model: Mixture,
    *,
    c: ArrayLike | None = None,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> SpectralPrediction:
    """Accuracy of splitting two classes by the top eigenvector of Ŵ, on all points.

    Parameters
    ----------
    model : Mixture
    c : array_like
        All points per dimension, which asks for the limit.
    c_l, c_u : array_like
        Or its two parts.
    n_l, n_u : array_like
        Or the counts, which ask for that size. The labels only name the clusters.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    SpectralPrediction

    Examples
    --------
    >>> round(predict_spectral(Mixture.isotropic(), c=10).accuracy, 10)
    0.8171438519
    """
    if c is None:
        return SPECTRAL.answer(
            Question.of(
                model, c_l, c_u, n_l, n_u, kernel=kernel, rule=rule, label_noise=label_noise
            )
        )
    check.at_most_one(c=c, c_l=c_l, c_u=c_u, n_l=n_l, n_u=n_u)
    ratio = check.size("c", c).copy()
    found = SPECTRAL.answer(Question.of(model, 0, ratio, kernel=kernel, rule=rule))
    return replace(found, sizes={"c": ratio})
