"""The Bayes optimum (Lelarge & Miolane), and the message passing that reaches it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from .._internal.arrays import Array
from ..empirical.passing import solve_message_passing
from ..empirical.problem import Solution
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..results.predictions import BayesPrediction
from ..results.rules import RULES, DecisionRule, Mistakes, RuleName
from ..results.samples import Measurement
from ..theory.bayes import bayes_limit, signal_to_noise
from .centered import CENTERED
from .quadratic import QUADRATIC
from .question import Question
from .record import Method


def _solve(data: Array, labelled: Array, labels: Array, *, model: Mixture) -> Solution:
    standard = (data - model.means.mean(axis=0)) / np.sqrt(model.unit)
    return solve_message_passing(standard, labelled, labels, snr=signal_to_noise(model))


def _at_size(question: Question) -> Measurement:
    """With no formula, it is taken to lose at a size what its twin, the centered method, does.

    It is never put below the best linear method.
    """
    question = replace(question, rule="best", kernel=Kernel.gaussian())
    linear, limit, twin = (
        QUADRATIC.measure(question),
        BAYES.limit(question),
        CENTERED.limit(question),
    )
    at_size = CENTERED.measure(question.with_setting(e=twin.e))
    error = min(max(limit.error + at_size.error("best") - twin.error, 0), linear.error("best"))
    mistakes = Mistakes.of(DecisionRule.sign(2), np.full((2, 2), error))
    return replace(
        at_size,
        decisions=dict.fromkeys(RULES, mistakes),
        scores=limit.scores,
        basis="heuristic",
        settings={},
    )


BAYES = Method(
    name="bayes",
    predict=lambda question: bayes_limit(question.model, question.sizes),
    at_size=_at_size,
    solve=_solve,
    graph="none",
    arguments=lambda question, settings: {"model": question.model},
    label="Bayes bound",
    solver_label="Message passing",
    colour=7,
    is_bound=True,
    needs_unlabelled=True,
)


def predict_bayes(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    rule: RuleName = "best",
) -> BayesPrediction:
    """The best accuracy of any method (Lelarge & Miolane; Mai & Couillet, eq. 59).

    Parameters
    ----------
    model : Mixture
        Two equally likely classes with one isotropic covariance.
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    rule : {"best", "sign"}, optional
        The two are the same here.

    Returns
    -------
    BayesPrediction

    Examples
    --------
    >>> round(predict_bayes(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8227852083
    """
    return BAYES.answer(Question.of(model, c_l, c_u, n_l, n_u, rule=rule))
