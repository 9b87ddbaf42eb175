"""Whitening: the centered method with the linear kernel and α below the spectrum."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..empirical.linear import solve_whitened
from ..empirical.machines import Machine, weighted
from ..empirical.space import Space
from ..model.kernels import Kernel
from ..model.mixture import Mixture
from ..results.predictions import CenteredPrediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.branches import resolvent_of
from ..theory.centered import centered_limit
from .linear import linear_at_size
from .question import Question
from .record import Method, only


def _predict(question: Question) -> CenteredPrediction:
    resolvent = resolvent_of(
        question.model, Kernel.linear(), "negative", question.label_noise, question.sizes.signals
    )
    return centered_limit(resolvent, question.sizes, question.setting, question.rule)


def _at_size(question: Question) -> Measurement | None:
    """It is the quadratic family at b = 1/α. No sample refuses a negative α, so the best is one."""
    alpha = question.value("alpha") if question.setting else None
    if alpha is not None and alpha >= 0:
        return WHITENED.simulated(question)
    found = linear_at_size(question, "unlabelled", None if alpha is None else (0.0, 1 / alpha))
    if found is None:
        return None
    alpha = 1 / found.settings["b"] if found.settings["b"] else -np.inf
    limit = _predict(question.in_the_limit(alpha=alpha))
    return replace(
        found, settings={name: float(vars(limit)[name]) for name in ("e", "theta", "alpha", "xi")}
    )


def _machines(space: Space, classes: int) -> list[Machine]:
    top = space.linear.squares[-1]
    return [
        weighted(
            space, space.linear, 0, -depth / top, alpha=-top / space.p / depth if depth else -np.inf
        )
        for depth in (4, 0, 1, 16, 64, 256)
    ]


WHITENED = Method(
    name="whitened",
    predict=_predict,
    at_size=_at_size,
    solve=solve_whitened,
    machines=_machines,
    graph="none",
    arguments=partial(only, "alpha"),
    label="Whitened",
    colour=3,
    takes_label_noise=True,
    takes_signals=True,
    is_extension=True,
)


def predict_whitened(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> CenteredPrediction:
    """Accuracy of the whitened method: the linear kernel, and α below the spectrum (ξ < 0).

    This is an extension by this project. Scores are given with the sign that classifies.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    alpha : array_like, optional
        The value for `solve_whitened`. By default the best.
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    CenteredPrediction
    """
    question = Question.of(model, c_l, c_u, n_l, n_u, rule=rule, label_noise=label_noise)
    return WHITENED.answer(question.with_setting(alpha=alpha))
