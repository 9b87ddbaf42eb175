"""Centered regularization (Theorems 3 and 8), and its continuation to ξ < 0."""

from dataclasses import fields, replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks as check
from .._arrays import Array, plain
from ..errors import OutsideTheoryError
from ..kernels import Kernel, KernelLike
from ..mixture import Mixture
from ..results import CenteredPrediction
from ..scores import BinaryScores, MulticlassScores
from . import binary, multiclass, positions, tradeoff
from .branches import resolvent_of
from .multiclass import MulticlassResolvent
from .resolvent import HIGHEST, Resolvent

# A size of zero is a limit. These stand in for it, far below what a caller may pass.
NO_UNLABELLED, NO_LABELS = 1e-60, 1e-90

Scores = TypeVar("Scores", bound=BinaryScores | MulticlassScores)


def predict_centered(
    model: Mixture,
    *,
    c_l: ArrayLike,
    c_u: ArrayLike,
    e: ArrayLike | None = None,
    theta: ArrayLike | None = None,
    alpha: ArrayLike | None = None,
    kernel: KernelLike = None,
) -> CenteredPrediction:
    """Accuracy of centered regularization (Mai & Couillet, Theorems 3 and 8).

    `c_l` and `c_u` count labelled and unlabelled points per dimension. Give at most one of
    `e`, `theta` and `alpha`; with none, the result is at the global best. Without labels the
    method is spectral clustering at every e, and is reported at e = 1 unless `e` is given.

    >>> round(predict_centered(Mixture.isotropic(), c_l=2, c_u=8).accuracy, 10)
    0.8217540454
    """
    given = {"e": e, "theta": theta, "alpha": alpha}
    name = check.at_most_one(**given)
    setting = None if name is None else given[name]
    return predict_on(resolvent_of(model, kernel), c_l, c_u, name, setting)


def predict_whitened(
    model: Mixture, *, c_l: ArrayLike, c_u: ArrayLike, alpha: ArrayLike | None = None
) -> CenteredPrediction:
    """Accuracy of the whitened method: linear kernel, and α below the spectrum (ξ < 0).

    This is an extension by this project, not a theorem of the paper. Without `alpha` the
    result is at the global best. Scores are given with the sign that classifies.
    """
    resolvent = resolvent_of(model, Kernel.linear(), "whitened")
    return predict_on(resolvent, c_l, c_u, None if alpha is None else "alpha", alpha)


def predict_on(
    resolvent: Resolvent, c_l: ArrayLike, c_u: ArrayLike, name: str | None, setting: object
) -> CenteredPrediction:
    """The prediction on a branch, at the hyperparameter called `name`, or at the best."""
    arguments = {"c_l": check.size("c_l", c_l), "c_u": check.size("c_u", c_u)}
    if name == "e":
        arguments[name] = check.size(name, setting)
    elif name is not None:
        arguments[name] = check.real_array(name, setting, infinite=name == "alpha")
    given = dict(zip(arguments, check.broadcast(**arguments), strict=True))
    shape = given["c_l"].shape
    no_labels, no_unlabelled = given["c_l"].ravel() == 0, given["c_u"].ravel() == 0
    labels = np.where(no_labels, NO_LABELS, given["c_l"].ravel())
    points = np.where(no_unlabelled, NO_UNLABELLED, given["c_u"].ravel())
    value = given[name].ravel() if name else np.ones(len(labels))

    # With no labels the best e, like any given e > 0, is the spectral limit.
    spectral = no_labels & (name in (None, "e")) & (value > 0) & (resolvent.sign > 0)
    if isinstance(resolvent, MulticlassResolvent):
        _require_feasible(len(resolvent.priors), no_labels)
    x = np.full(len(labels), -np.inf)
    x[spectral] = positions.supremum(resolvent, points[spectral])
    sought = ~spectral & {None: ~no_unlabelled & ~no_labels, "e": value > 0}.get(name, True)
    if sought.any():
        x[sought] = _position(resolvent, name, value[sought], labels[sought], points[sought])

    sums = resolvent.sums(x)
    scores: BinaryScores | MulticlassScores
    if isinstance(resolvent, MulticlassResolvent):
        e, scores = multiclass.at_position(resolvent, x, labels, points)
    elif name == "e":
        scores = binary.at_norm(resolvent, x, np.where(spectral, 0.0, value), labels, points)
    else:
        e, scores = binary.at_position(resolvent, sums, labels, points)
    e = value if name == "e" else np.where(spectral, 1.0, np.where(no_labels, 0.0, e))
    if spectral.any():
        limit = binary.without_labels(resolvent, points[spectral])
        scores.means[spectral], scores.deviations[spectral] = limit.means, limit.deviations

    found = {
        "e": e,
        "theta": np.where(no_unlabelled, 0.0, sums.theta + 0.0),
        "alpha": positions.alpha_at(resolvent, sums, points),
        "xi": np.where(no_unlabelled, 0.0, sums.xi * resolvent.xi_unit + 0.0),
    } | ({name: value} if name else {})
    return CenteredPrediction(
        method=resolvent.branch,
        sizes={key: given[key].copy() for key in ("c_l", "c_u")},
        priors=resolvent.priors,
        scores=reshaped(scores, shape),
        _find_xi_sup=partial(_xi_sup, resolvent, labels, points, shape),
        **{key: plain(array.reshape(shape).copy()) for key, array in found.items()},
    )


def reshaped(scores: Scores, shape: tuple[int, ...]) -> Scores:
    """Scores computed for a flat sweep, in the sweep's own shape."""
    arrays = {field.name: getattr(scores, field.name) for field in fields(scores)}
    return replace(scores, **{key: a.reshape(shape + a.shape[1:]) for key, a in arrays.items()})


def _require_feasible(classes: int, no_labels: Array) -> None:
    if no_labels.any():
        raise OutsideTheoryError(
            "`c_l` = 0 is spectral clustering, which is defined for two classes only."
        )
    check.require_memory(
        12.0 * len(no_labels) * classes**2, f"This sweep over {classes} classes", "Split it."
    )


def _limit(resolvent: Resolvent, c_l: Array, c_u: Array) -> Array:
    if resolvent.sign < 0:
        return positions.whitening_limit(resolvent, c_l, c_u)
    return np.full(len(c_l), HIGHEST)


def _end(resolvent: Resolvent, c_l: Array, c_u: Array) -> Array:
    return np.minimum(positions.supremum(resolvent, c_u), _limit(resolvent, c_l, c_u))


def _xi_sup(resolvent: Resolvent, c_l: Array, c_u: Array, shape: tuple[int, ...]) -> Array:
    end = _end(resolvent, c_l, c_u)
    xi = np.where((end == HIGHEST) & (resolvent.sign < 0), -np.inf, resolvent.xi(end))
    return np.where(c_u == NO_UNLABELLED, 0.0, xi * resolvent.xi_unit).reshape(shape)


def _position(
    resolvent: Resolvent, name: str | None, value: Array, c_l: Array, c_u: Array
) -> Array:
    if name in ("theta", "alpha"):
        invert = positions.from_theta if name == "theta" else positions.from_alpha
        return invert(resolvent, value, c_u, _end(resolvent, c_l, c_u))
    if isinstance(resolvent, MulticlassResolvent):
        if name == "e":
            return multiclass.from_norm(resolvent, value, c_l, c_u)
        return multiclass.best_position(resolvent, c_l, c_u, _limit(resolvent, c_l, c_u))
    if name == "e":
        return binary.from_norm(resolvent, value, c_l, c_u)
    return tradeoff.best_position(resolvent, c_l, c_u, _limit(resolvent, c_l, c_u))
