"""Spectral clustering (Mai & Couillet, Proposition 7)."""

from dataclasses import replace

from numpy.typing import ArrayLike

from .._internal import checks as check
from ..empirical.spectral import solve_spectral
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import SpectralPrediction
from ..theory.spectral import spectral_limit
from .record import Method, Question

SPECTRAL = Method(
    name="spectral",
    predict=lambda question: spectral_limit(question.model, question.sizes, question.kernel),
    solve=solve_spectral,
    graph="dense",
    score_scale=lambda question: 1.0,
    label="Spectral",
    colour=2,
)


def predict_spectral(
    model: Mixture, *, c: ArrayLike, kernel: KernelLike = None
) -> SpectralPrediction:
    """Accuracy of the sign of the top eigenvector of Ŵ, for `c` points per dimension.

    >>> round(predict_spectral(Mixture.isotropic(), c=10).accuracy, 10)
    0.8171438519
    """
    ratio = check.size("c", c).copy()
    return replace(SPECTRAL.answer(Question.of(model, 0, ratio, kernel=kernel)), sizes={"c": ratio})
