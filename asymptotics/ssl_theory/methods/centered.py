"""Centered regularization (Mai & Couillet, Theorems 3 and 8)."""

from numpy.typing import ArrayLike

from ..empirical.centered import PAPER_FACTORS, solve_centered
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import CenteredPrediction
from ..theory.branches import resolvent_of
from ..theory.centered import centered_limit
from .record import Arguments, Method, Question


def _predict(question: Question) -> CenteredPrediction:
    resolvent = resolvent_of(question.model, question.kernel)
    return centered_limit(resolvent, question.sizes, question.setting)


def _arguments(question: Question, prediction: CenteredPrediction) -> Arguments:
    return {"alpha": prediction.alpha} if "alpha" in question.setting else {"e": prediction.e}


CENTERED = Method(
    name="centered",
    predict=_predict,
    solve=solve_centered,
    graph="dense",
    arguments=_arguments,
    settings=("e", "theta", "alpha"),
    oracle_grid={"alpha_factor": PAPER_FACTORS},
    score_scale=lambda question: 1.0,
    label="Centered",
    colour=1,
)


def predict_centered(
    model: Mixture,
    *,
    c_l: ArrayLike,
    c_u: ArrayLike,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
) -> CenteredPrediction:
    """Accuracy of centered regularization (Mai & Couillet, Theorems 3 and 8).

    >>> round(predict_centered(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8217540454
    """
    question = Question.of(model, c_l, c_u, kernel=kernel, e=e, theta=theta, alpha=alpha)
    return CENTERED.answer(question)
