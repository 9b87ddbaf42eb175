"""The Bayes optimum (Lelarge & Miolane), and the message passing that reaches it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..empirical.passing import solve_message_passing
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..results.predictions import BayesPrediction
from ..results.rules import RULES, Mistakes, RuleName
from ..results.samples import Measurement
from ..theory.bayes import is_lelarge_miolane, signal_to_noise
from ..theory.ceiling import bayes_limit, is_scalar
from .centered import CENTERED
from .quadratic import QUADRATIC
from .question import Question
from .record import Method

_MOST_UNASKED = 200  # points of a sweep, where each takes an iteration on matrices


def _at_size(question: Question) -> Measurement | None:
    """On the model of eq. 59 it is taken to lose what its twin, the centered method, does.

    It is never put below the best linear method, nor above the accuracy with known means. On other
    models no method is so near a twin, and only the limit is known.
    """
    if question.label_noise or not is_lelarge_miolane(question.model):
        return None
    question = replace(question, rule="best", kernel=Kernel.gaussian())
    limit, twin = BAYES.limit(question), CENTERED.limit(question)
    at_size = CENTERED.measure(question.with_setting(e=twin.e))
    error = min(
        limit.error + at_size.error("best") - twin.error, QUADRATIC.measure(question).error("best")
    )
    error = max(error, special.ndtr(-(signal_to_noise(question.model) ** 0.5)))
    mistakes = Mistakes.of(limit.rule, np.full((2, 2), error))
    return replace(
        at_size,
        decisions=dict.fromkeys(RULES, mistakes),
        scores=limit.scores,
        basis="heuristic",
        settings={},
    )


def _is_slow(question: Question) -> bool:
    model, sizes = question.model, question.sizes
    if model.n_classes == 2 or not model.shared_covariance:
        return False
    if sizes.counted:
        return sizes.c_l.size > _MOST_UNASKED // 10
    return sizes.c_l.size > _MOST_UNASKED and not is_scalar(model, question.label_noise)


BAYES = Method(
    name="bayes",
    predict=lambda question: bayes_limit(question.model, question.sizes, question.label_noise),
    at_size=_at_size,
    solve=solve_message_passing,
    graph="none",
    arguments=lambda question, settings: {
        "model": question.model,
        "label_noise": question.label_noise,
    },
    label="Bayes bound",
    solver_label="Message passing",
    colour=7,
    is_bound=True,
    needs_unlabelled=True,
    takes_label_noise=True,
    takes_signals=True,
    is_slow=_is_slow,
)


def predict_bayes(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> BayesPrediction:
    """The best accuracy of any method (Lelarge & Miolane; Mai & Couillet, eq. 59).

    Parameters
    ----------
    model : Mixture
        With one covariance. Eq. 59 is for two equal classes and isotropic noise; the rest is an
        extension by this project.
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    rule : {"best", "sign"}, optional
        The two are the same here.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    BayesPrediction

    Examples
    --------
    >>> round(predict_bayes(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8227852083
    """
    return BAYES.answer(Question.of(model, c_l, c_u, n_l, n_u, rule=rule, label_noise=label_noise))
