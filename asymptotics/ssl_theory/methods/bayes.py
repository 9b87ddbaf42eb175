"""The Bayes optimum (Lelarge & Miolane), and the message passing that reaches it."""

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array
from ..empirical.linear import solve_message_passing
from ..empirical.problem import Solution
from ..model.mixture import Mixture
from ..results.predictions import BayesPrediction
from ..theory.bayes import bayes_limit, signal_to_noise
from .record import Method, Question


def _solve(data: Array, labelled: Array, labels: Array, *, model: Mixture) -> Solution:
    standard = (data - model.means.mean(axis=0)) / np.sqrt(model.unit)
    return solve_message_passing(standard, labelled, labels, snr=signal_to_noise(model))


BAYES = Method(
    name="bayes",
    predict=lambda question: bayes_limit(question.model, question.sizes),
    solve=_solve,
    graph="none",
    arguments=lambda question, prediction: {"model": question.model},
    score_scale=lambda question: 1.0,
    label="Bayes bound",
    solver_label="Message passing",
    colour=7,
    is_bound=True,
)


def predict_bayes(model: Mixture, *, c_l: ArrayLike, c_u: ArrayLike) -> BayesPrediction:
    """The best accuracy of any method (Lelarge & Miolane; Mai & Couillet, eq. 59).

    >>> round(predict_bayes(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8227852083
    """
    return BAYES.answer(Question.of(model, c_l, c_u))
