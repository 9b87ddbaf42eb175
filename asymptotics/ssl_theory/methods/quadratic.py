"""Ridge with a second weight on the unlabelled points (Feofanov, Tiomoko & Virmaux's QLDS)."""

import numpy as np
from numpy.typing import ArrayLike

from ..empirical.linear import solve_quadratic
from ..empirical.machines import Machine, weighted
from ..empirical.space import Space
from ..model.mixture import Mixture
from ..results.predictions import QuadraticPrediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.quadratic import family_of, quadratic_limit
from .linear import linear_at_size
from .question import Question
from .record import Method


def _predict(question: Question) -> QuadraticPrediction:
    family = family_of(question.model, question.label_noise, question.sizes.signals)
    return quadratic_limit(family, question.sizes, question.setting, question.rule, "both")


def _at_size(question: Question) -> Measurement | None:
    weights = [question.value(name) if name in question.setting else 0.0 for name in "ab"]
    return linear_at_size(question, "both", (weights[0], weights[1]) if question.setting else None)


def _machines(space: Space, classes: int) -> list[Machine]:
    fits = np.array([1, 0.1, 10, 100]) / space.variance  # b − a
    shares = np.array([0, 0.7, 0.95, -3, -20]) / space.linear.squares[-1]
    return [
        weighted(space, space.linear, b - fit, b, a=(b - fit) * space.p, b=b * space.p)
        for b in shares
        for fit in fits
    ]


QUADRATIC = Method(
    name="quadratic",
    predict=_predict,
    at_size=_at_size,
    solve=solve_quadratic,
    machines=_machines,
    graph="none",
    settings=("a", "b"),
    label="Quadratic",
    colour=5,
    is_extension=True,
    takes_label_noise=True,
    takes_signals=True,
)


def predict_quadratic(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    a: ArrayLike | None = None,
    b: ArrayLike | None = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> QuadraticPrediction:
    """Accuracy of w = (I − aX_lᵀX_l/p − bX_uᵀX_u/p)⁻¹X_lᵀF/p, an extension by this project.

    It holds ridge (b = 0), whitening (a = 0, b < 0), and the centered method with the linear
    kernel (a = 0, b = 1/α).

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    a, b : array_like, optional
        The weights for `solve_quadratic`. If only one is given, the other is 0. Without them the
        result is at the best; for counts, at the best that at most 1% of samples refuse.
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    QuadraticPrediction

    Examples
    --------
    >>> model = Mixture.toeplitz(0.4)
    >>> round(predict_quadratic(model, c_l=2, c_u=8, a=-0.32, b=0.035).accuracy, 6)
    0.799361
    """
    question = Question.of(model, c_l, c_u, n_l, n_u, rule=rule, label_noise=label_noise)
    return QUADRATIC.answer(question.with_setting(a=a, b=b))
