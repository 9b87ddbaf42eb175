"""Whitening: the centered method with the linear kernel and α below the spectrum."""

from numpy.typing import ArrayLike

from ..empirical.linear import solve_whitened
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..results.predictions import CenteredPrediction
from ..theory.branches import resolvent_of
from ..theory.centered import centered_limit
from .record import Method, Question


def _predict(question: Question) -> CenteredPrediction:
    resolvent = resolvent_of(question.model, Kernel.linear(), "negative")
    return centered_limit(resolvent, question.sizes, question.setting)


WHITENED = Method(
    name="whitened",
    predict=_predict,
    solve=solve_whitened,
    graph="none",
    arguments=lambda question, prediction: {"alpha": prediction.alpha},
    score_scale=lambda question: 1.0,
    label="Whitened (extension)",
    colour=3,
    is_extension=True,
)


def predict_whitened(
    model: Mixture, *, c_l: ArrayLike, c_u: ArrayLike, alpha: ArrayLike | None = None
) -> CenteredPrediction:
    """Accuracy of the whitened method: linear kernel, and α below the spectrum (ξ < 0)."""
    return WHITENED.answer(Question.of(model, c_l, c_u, alpha=alpha))
