"""Random-walk Laplacian regularization (Mai & Couillet, Theorem 2)."""

from numpy.typing import ArrayLike

from ..empirical.laplacian import PAPER_EXPONENTS, solve_laplacian
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import Prediction
from ..theory.laplacian import laplacian_scores
from .record import Method, Question


def _predict(question: Question) -> Prediction:
    scores = laplacian_scores(question.model, question.sizes, question.kernel)
    return Prediction(sizes=question.sizes.ratios, priors=question.model.priors, scores=scores)


def _score_scale(question: Question) -> float | None:
    """Theorem 2's factor. It gives none for more than two classes."""
    model, sizes = question.model, question.sizes
    if model.n_classes > 2:
        return None
    return float(model.p * (1 + sizes.c_u / sizes.c_l) / (2 * model.priors.prod()))


LAPLACIAN = Method(
    name="laplacian",
    predict=_predict,
    solve=solve_laplacian,
    graph="dense",
    oracle_grid={"a": PAPER_EXPONENTS},
    score_scale=_score_scale,
    label="Laplacian",
    colour=0,
    uses_unlabelled=False,
)


def predict_laplacian(model: Mixture, *, c_l: ArrayLike, kernel: KernelLike = None) -> Prediction:
    """Accuracy of the random-walk Laplacian (Mai & Couillet, Theorem 2, eqs. 7 and 8).

    >>> round(predict_laplacian(Mixture.isotropic(), c_l=2).accuracy, 10)
    0.7928919109
    """
    return LAPLACIAN.answer(Question.of(model, c_l, 0, kernel=kernel))
