"""The Gaussian model of a table, and the theory's figures for it."""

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


def theory_accuracy(method: Method, model: Mixture, n_l: int, n_u: int) -> float | None:
    """At that size, by formula. None if the method has no theory for this model."""
    try:
        question = _question(model, np.array(n_l), np.array(n_u))
        if method.needs_unlabelled or not method.predict:
            method.limit(question)  # refuses what it does not cover
        return 1 - method.measure(question).error("best")
    except OutsideTheoryError:
        return None


def theory_shift(method: Method, model: Mixture, n_l: Array, n_u: Array, rows: int) -> Array:
    """The change in log error that the limit expects from the rows beyond the pilot's."""
    have = np.minimum(np.maximum(rows - n_l, 0), n_u)
    try:
        errors = method.limit(_question(model, n_l, np.stack([have, n_u]))).error + 1e-3
    except OutsideTheoryError:
        return np.zeros(len(n_l))
    return np.minimum(np.log(errors[1] / errors[0]), 0)
