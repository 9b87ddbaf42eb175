"""Centered regularization (Mai & Couillet, Theorems 3 and 8)."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..empirical.centered import PAPER_FACTORS, solve_centered
from ..empirical.machines import Machine, weighted
from ..empirical.space import Space
from ..errors import OutsideTheoryError
from ..model.kernels import KernelLike
from ..model.mixture import Mixture
from ..results.predictions import CenteredPrediction
from ..results.rules import RuleName
from ..results.samples import Measurement
from ..theory.branches import resolvent_of
from ..theory.centered import centered_limit
from ..theory.finite.centered import CenteredAtSize
from ..theory.finite.cloud import Cloud
from .coverage import cloud_for
from .measuring import Arguments, Runs, can_simulate
from .question import Question
from .record import Method

_PILOT_TRIALS, _PILOT_MARGIN = 30, 4.0  # λ_max's mean plus so many deviations is safe
_FARTHER = np.array([np.inf, 100, 30, 10, 5, 2.5, 1.5, 1])  # multiples of that margin


def _predict(question: Question) -> CenteredPrediction:
    resolvent = resolvent_of(
        question.model, question.kernel, "positive", question.label_noise, question.sizes.signals
    )
    return centered_limit(resolvent, question.sizes, question.setting, question.rule)


def _at_size(question: Question) -> Measurement | None:
    asked = question
    if "theta" in question.setting:
        question = replace(question, setting={"e": _predict(question).e})
    if not question.sizes.n_u:  # the later batch must play no part in learning
        question = replace(question, setting={"alpha": np.inf})
    cloud = cloud_for(question)
    found = None if cloud is None else _by_formula(question, cloud)
    if found is None or not found.is_safe:
        found = _by_simulation(question) or found
    if found is None:
        return None
    with suppress(OutsideTheoryError):  # θ and ξ are the limit's, at the same e
        limit = _predict(question.in_the_limit(e=found.settings["e"]))
        found.settings.update(theta=float(limit.theta), xi=float(limit.xi))
    found.settings.update({name: asked.value(name) for name in asked.setting})
    return found


def _by_formula(question: Question, cloud: Cloud) -> Measurement:
    method, norm, is_safe = CenteredAtSize(cloud, question.counts), None, True
    if "e" in question.setting:
        z = method.z_at_norm(norm := question.value("e"))
    elif "alpha" in question.setting:
        z = method.z_at_alpha(question.value("alpha"))
        is_safe = question.value("alpha") >= method.safe_alpha
    else:
        z = method.best_z(question.rule)
    draws = method.draws(z, cloud.resolution.draws, norm if z > method.least else None)
    alpha, e = (
        (float(method.alpha(z)), float(method.norm(z))) if z > 2 * method.least else (np.inf, 0.0)
    )
    return replace(draws.measure(question.counts, alpha=alpha, e=e), is_safe=is_safe)


def _by_simulation(question: Question) -> Measurement | None:
    if not can_simulate(question, "dense"):
        return None
    runs = Runs(question, "dense", solve_centered)
    if question.setting:
        return runs.measure(**question.setting)
    pilot = runs.solutions({"alpha_factor": 2}, _PILOT_TRIALS, seed=2)
    tops = np.array([each.alpha for each in pilot]) / 2
    return runs.measure(alpha=tops.mean() + _PILOT_MARGIN * tops.std(ddof=1) * _FARTHER)


def _arguments(question: Question, settings: Mapping[str, float]) -> Arguments:
    name = "e" if question.sizes.n_u and question.setting.keys() & {"e", "theta"} else "alpha"
    return {name: settings[name] if question.sizes.n_u else np.inf}


def _machines(space: Space, classes: int) -> list[Machine]:
    """Any α above λ_max(Ŵ) is above that of every block Ŵ_uu."""
    top = space.kernel.squares[-1]
    return [
        weighted(space, space.kernel, 0, share / top, alpha=top / share if share else np.inf)
        for share in (0.5, 0, 0.8, 0.95, 0.99)
    ]


CENTERED = Method(
    name="centered",
    predict=_predict,
    at_size=_at_size,
    solve=solve_centered,
    machines=_machines,
    graph="dense",
    arguments=_arguments,
    settings=("e", "theta", "alpha"),
    oracle_grid={"alpha_factor": PAPER_FACTORS},
    label="Centered",
    colour=1,
    takes_label_noise=True,
    takes_signals=True,
)


def predict_centered(
    model: Mixture,
    *,
    c_l: ArrayLike | None = None,
    c_u: ArrayLike | None = None,
    n_l: ArrayLike | None = None,
    n_u: ArrayLike | None = None,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
    rule: RuleName = "best",
    label_noise: float = 0.0,
) -> CenteredPrediction:
    """Accuracy of centered regularization (Mai & Couillet, Theorems 3 and 8).

    In the limit without labels it is spectral clustering at every e, and is reported at e = 1.

    Parameters
    ----------
    model : Mixture
    c_l, c_u : array_like
        Labelled and unlabelled points per dimension, which ask for the limit.
    n_l, n_u : array_like
        Or their counts, which ask for that size.
    e, theta, alpha : array_like, optional
        At most one of the scores' root mean square, the paper's θ, and the solver's α. Without
        them the result is at the best; for counts, at the best α that at most 1% of samples refuse.
    kernel : Kernel or callable, optional
        By default exp(−2u/τ).
    rule : {"best", "sign"}, optional
        The decision rule. The best one respects the priors; "sign" is the paper's eq. 9.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    CenteredPrediction

    Examples
    --------
    >>> round(predict_centered(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8217540454
    """
    setting = {"e": e, "theta": theta, "alpha": alpha}
    question = Question.of(
        model, c_l, c_u, n_l, n_u, kernel=kernel, rule=rule, label_noise=label_noise
    )
    return CENTERED.answer(question.with_setting(**setting))
