"""The Gaussian model of a table, and the theory's figures for it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._internal.arrays import Array
from ..empirical.components import Components
from ..errors import OutsideTheoryError
from ..methods.question import Question
from ..methods.record import Method
from ..model.mixture import Mixture
from .learners import Labels
from .reconstruction import Reconstruction
from .regression import Summary, regress

_ANCHOR_STEP = 1.4  # in ln n_l


def gaussian_model(components: Components, labels: Labels) -> Mixture:
    """Classes with one covariance, written in its eigenbasis, without the usual optimism."""
    rows = len(components.coordinates)
    summary = Summary(
        rows=rows,
        p=len(components.center),
        values=components.squares / (rows - 1),
        scores=components.coordinates[labels.rows] * np.sqrt(rows / components.squares),
        hidden=components.hidden,
    )
    priors = labels.targets.mean(axis=0) if labels.priors is None else labels.priors
    return Reconstruction(summary, priors).model(regress(summary, labels.codes, priors))


def reordered(model: Mixture, order: Array) -> Mixture:
    return Mixture(model.means[order], model.covariances[0], priors=model.priors[order])


def _question(model: Mixture, n_l: Array, n_u: Array) -> Question:
    return replace(Question.of(model, None, None, n_l, n_u), may_simulate=False)


def theory_accuracies(
    method: Method, model: Mixture, n_l: Array, n_u: Array, step: Callable[[], None] | None
) -> Array | None:
    """At those sizes, by formula. None if the method has no formula for this model.

    Along a learning curve, a few sizes are computed and the others interpolated.
    """
    is_curve = len(np.unique(n_l)) == len(n_l) and (np.ptp(n_u) == 0 or np.ptp(n_l + n_u) == 0)
    order, logs = np.argsort(n_l), np.log(n_l)
    if is_curve:
        wanted = np.linspace(logs.min(), logs.max(), 2 + int(np.ceil(np.ptp(logs) / _ANCHOR_STEP)))
        if len(wanted) < len(order) - 1:
            order = order[np.unique(np.abs(logs[order] - wanted[:, None]).argmin(axis=1))]
    errors = np.empty(len(n_l))
    try:
        for i in order:
            question = _question(model, n_l[i], n_u[i])
            if method.needs_unlabelled or not method.at_size:
                method.limit(question)  # refuses what it does not cover
            errors[i] = method.measure(question).error("best")
            if step:
                step()
    except OutsideTheoryError:
        return None
    if len(order) < len(n_l):
        from scipy.interpolate import PchipInterpolator

        errors = PchipInterpolator(logs[order], np.sqrt(errors[order]))(logs) ** 2
    return 1 - errors


def theory_shift(method: Method, model: Mixture, n_l: Array, n_u: Array, rows: int) -> Array:
    """The change in log error that the limit expects from the rows beyond the pilot's."""
    have = np.minimum(np.maximum(rows - n_l, 0), n_u)
    try:
        errors = method.limit(_question(model, n_l, np.stack([have, n_u]))).error + 1e-3
    except OutsideTheoryError:
        return np.zeros(len(n_l))
    return np.minimum(np.log(errors[1] / errors[0]), 0)
