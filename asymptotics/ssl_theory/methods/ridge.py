"""Ridge regression on the labels alone: the baseline that unlabelled data must beat."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..empirical.linear import solve_ridge
from ..empirical.machines import Machine, weighted
from ..empirical.space import Space
from ..model.mixture import Mixture
from ..results.predictions import QuadraticPrediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.quadratic import family_of, quadratic_limit
from .linear import linear_at_size
from .question import Question
from .record import Method, only


def _predict(question: Question) -> QuadraticPrediction:
    family = family_of(question.model, question.label_noise, question.sizes.signals)
    return quadratic_limit(family, question.sizes, question.setting, question.rule, "labelled")


def _at_size(question: Question) -> Measurement | None:
    given = (question.value("a"), 0.0) if question.setting else None
    return linear_at_size(question, "labelled", given)


def _machines(space: Space, classes: int) -> list[Machine]:
    weights = -np.array([1, 0, 0.1, 0.3, 3, 10, 30, 100, 1000]) / space.variance
    return [weighted(space, space.linear, a, 0, a=a * space.p + 0.0, b=0.0) for a in weights]


RIDGE = Method(
    name="ridge",
    predict=_predict,
    at_size=_at_size,
    solve=solve_ridge,
    machines=_machines,
    graph="none",
    arguments=partial(only, "a"),
    settings=("a",),
    label="Ridge",
    colour=4,
    is_extension=True,
    uses_unlabelled=False,
    takes_label_noise=True,
    takes_signals=True,
)


def predict_ridge(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    a: ArrayLike | None = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> QuadraticPrediction:
    """Accuracy of ridge regression on the labels alone; for two classes, shrinkage LDA.

    This is an extension by this project. The unlabelled data may be left out.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    a : array_like, optional
        The weight for `solve_ridge`, at most 0. By default the best.
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    QuadraticPrediction

    Examples
    --------
    >>> round(predict_ridge(Mixture.toeplitz(0.7), c_l=2, a=-2).accuracy, 6)
    0.857982
    """
    c_u = 0 if c_u is None and n_u is None else c_u
    question = Question.of(model, c_l, c_u, n_l, n_u, rule=rule, label_noise=label_noise)
    return RIDGE.answer(question.with_setting(a=a))
