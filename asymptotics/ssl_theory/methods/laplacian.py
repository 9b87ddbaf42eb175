"""Random-walk Laplacian regularization (Mai & Couillet, Theorem 2)."""

from numpy.typing import ArrayLike

from ..empirical.laplacian import PAPER_EXPONENTS, solve_laplacian
from ..empirical.machines import Machine, Walk
from ..empirical.space import Space
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import Prediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.finite.laplacian import laplacian_draws
from ..theory.laplacian import laplacian_scores
from .coverage import cloud_for
from .question import Question
from .record import Method


def _predict(question: Question) -> Prediction:
    scores = laplacian_scores(question.model, question.sizes, question.kernel, question.label_noise)
    return Prediction(sizes=question.sizes.ratios, priors=question.model.priors, scores=scores)


def _at_size(question: Question) -> Measurement | None:
    if (cloud := cloud_for(question)) is None:
        return LAPLACIAN.simulated(question)
    return laplacian_draws(cloud, question.counts).measure(question.counts)


def _machines(space: Space, classes: int) -> list[Machine]:
    return [Walk(space)]


LAPLACIAN = Method(
    name="laplacian",
    predict=_predict,
    at_size=_at_size,
    solve=solve_laplacian,
    machines=_machines,
    graph="dense",
    oracle_grid={"a": PAPER_EXPONENTS},
    label="Laplacian",
    colour=0,
    takes_label_noise=True,
    takes_signals=True,
    uses_unlabelled=False,
)


def predict_laplacian(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> Prediction:
    """Accuracy of the random-walk Laplacian (Mai & Couillet, Theorem 2, eqs. 7 and 8).

    Its limit does not depend on the unlabelled data, which may be left out. There the scores of
    two classes are the solver's times p(c_l + c_u)/(2ρ₁ρ₂c_l).

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    Prediction

    Examples
    --------
    >>> round(predict_laplacian(Mixture.isotropic(), c_l=2).accuracy, 10)
    0.7928919109
    """
    c_u = 0 if c_u is None and n_u is None else c_u
    return LAPLACIAN.answer(
        Question.of(model, c_l, c_u, n_l, n_u, kernel=kernel, rule=rule, label_noise=label_noise)
    )
