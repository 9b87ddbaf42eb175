"""Approximate message passing, which reaches the Bayes bound."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from .._internal import checks as check
from .._internal.arrays import Array
from .._internal.floats import underflow_ignored
from .._internal.labels import contrasts
from ..errors import ConvergenceError, InputError
from ..model.eigenspaces import LEAST_VARIANCE, Eigenspaces
from ..model.mixture import Mixture, require_model
from ..model.noise import channel, checked_noise
from ..model.sizes import FEWEST_RESCALED
from .problem import Problem, Solution

_MAX_SWEEPS = 2000


def with_shares(logits: Array, priors: Array) -> Array:
    """An offset for each row, which brings the mean of the columns' softmax near the priors."""
    odds, scale = np.exp(logits - logits.max(axis=0)), np.ones(len(priors))
    for _ in range(5 * (logits.shape[1] >= FEWEST_RESCALED)):
        scale = priors * odds.shape[1] / (odds @ (1 / (scale @ odds)) + 1e-9)
    return np.log(scale)[:, None]


def _whitening(model: Mixture) -> Array:
    """Columns that take a row to the whitened coordinates that carry signal."""
    covariance, kept = model.covariances[0], model.derived(Eigenspaces.of).coordinates
    if covariance.ndim == 1:
        order = np.argsort(covariance)[kept]
        values, axes = covariance[order], sparse.eye_array(model.p, format="csc")[:, order]
    else:
        values, axes = (each[..., kept] for each in np.linalg.eigh(covariance))
    return axes * np.maximum(values, LEAST_VARIANCE * model.unit) ** -0.5


@underflow_ignored
def solve_message_passing(
    data: ArrayLike,
    labelled: ArrayLike,
    labels: ArrayLike,
    *,
    snr: float | None = None,
    model: Mixture | None = None,
    label_noise: float = 0.0,
) -> Solution:
    """Approximate message passing, which reaches the algorithmic value of the Bayes bound.

    Parameters
    ----------
    data : array_like, shape (n, p)
    labelled : array_like of int
        The rows whose class is known.
    labels : array_like
        Their classes, as any values.
    snr : float
        ‖μ‖², for data that are ±μ plus noise of variance 1, with equal priors.
    model : Mixture
        Or their model, with its classes in the labels' sorted order. Only its priors, its
        covariance and the means' inner products within each eigenspace are used.
    label_noise : float, optional
        The chance that a given label is wrong.

    Returns
    -------
    Solution
        The scores are the log posterior; for two classes, half the log-odds.
    """
    points = check.matrix("data", data)
    if check.at_most_one(snr=snr, model=model) is None:
        raise InputError("Give `snr`, or the `model`.")
    model = model or Mixture.isotropic(points.shape[1], float(check.size("snr", snr)) ** 0.5)
    require_model(model)
    problem, priors, spaces = (
        Problem(len(points), labelled, labels),
        model.priors,
        model.derived(Eigenspaces.of),
    )
    classes, free = len(problem.classes), problem.free > 0
    if (classes, points.shape[1]) != model.means.shape:
        raise InputError(
            f"The data have {classes} classes in {points.shape[1]} dimensions, and the model "
            f"{model.n_classes} in {model.p}."
        )
    check.require_memory(3.0 * len(spaces.means) * classes**2, "Message passing", "Lower `p`.")
    white = np.ascontiguousarray((points - points.mean(axis=0)) @ model.derived(_whitening))
    chances = np.tile(priors[:, None], len(points))
    chances[:, problem.labelled] *= channel(checked_noise(label_noise, classes), classes)[
        :, problem.codes
    ]
    beliefs, means = chances / chances.sum(axis=0), np.zeros(spaces.means.shape)
    with np.errstate(divide="ignore"):
        known = np.log(beliefs)
    for sweep in range(_MAX_SWEEPS):
        # Damping keeps the fixed points, and stops small samples from oscillating about them.
        pace, centered = 1.0 if sweep < 30 else 0.5, beliefs - beliefs.mean(axis=1, keepdims=True)
        doubts = _doubts(spaces, centered @ centered.T)
        pull = white.T @ centered.T - means @ (np.diag(beliefs.sum(axis=1)) - beliefs @ beliefs.T)
        means += pace * (
            (np.repeat(doubts, spaces.sizes, axis=0) @ pull[..., None])[..., 0] - means
        )
        logits = (white @ means).T - np.tensordot(spaces.sizes, doubts, 1) @ centered
        logits += known - (means**2).sum(axis=0)[:, None] / 2
        logits += with_shares(logits[:, free], priors)
        change = special.softmax(logits, axis=0) - beliefs
        beliefs += pace * change
        if np.abs(change).max() < 1e-3:
            return problem.solution(
                contrasts(classes) @ np.where(free, logits, 0) / (1 + (classes == 2))
            )
    raise ConvergenceError("Message passing did not settle. It needs enough data, from its model.")


def _doubts(spaces: Eigenspaces, precision: Array) -> Array:
    """In each space, the posterior covariance of one coordinate of the K means."""
    doubts = np.empty((len(spaces.sizes), *precision.shape))
    for own, rows in spaces.factors:
        inner = rows @ precision @ rows.mT + spaces.sizes[own[0]] * np.eye(rows.shape[1])
        doubts[own] = rows.mT @ np.linalg.solve(inner, rows)
    return doubts
