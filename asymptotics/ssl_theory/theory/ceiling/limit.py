"""From the fixed point to the law of the log posterior."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..._internal.arrays import Array, matrix_root, plain
from ...model.eigenspaces import Eigenspaces
from ...model.mixture import Mixture
from ...model.sizes import Sizes
from ...results.predictions import BayesPrediction
from ...results.scores import BinaryScores, MulticlassScores, Scores
from ..bayes import centered_root, is_lelarge_miolane
from .channels import EqualClasses, TwoClasses
from .matrix import Matrix
from .scalar import Scalar


def is_scalar(model: Mixture, label_noise: float) -> bool:
    """Whether the fixed point is one number, which makes a sweep quick."""
    if model.n_classes == 2:
        return True
    symmetric = not label_noise and np.ptp(model.priors) < 1e-12
    return bool(symmetric and model.derived(Eigenspaces.of).are_equidistant)


def _law(q: Array, priors: Array) -> Scores:
    """Of the log posterior, less its mean over the classes."""
    centering = np.eye(len(priors)) - 1 / len(priors)
    means = q - np.diagonal(q, axis1=-2, axis2=-1)[..., None, :] / 2 + np.log(priors / priors.max())
    return MulticlassScores(means @ centering, centering @ matrix_root(q + 1e-24 * centering))


def bayes_limit(model: Mixture, sizes: Sizes, label_noise: float = 0.0) -> BayesPrediction:
    """At the stable root of largest free energy."""
    spaces, priors, classes = model.derived(Eigenspaces.of), model.priors, model.n_classes
    c_l, c_u, which, shape = (
        sizes.c_l.ravel(),
        sizes.c_u.ravel(),
        sizes.which.ravel(),
        sizes.c_l.shape,
    )
    q = twin = np.full(shape, np.nan)
    energy: Callable[[], Array]
    if is_scalar(model, label_noise):
        channel = TwoClasses(priors, label_noise) if classes == 2 else EqualClasses(classes)
        distances = spaces.distances / (1 if classes == 2 else 2)
        scalar = Scalar(channel, distances, spaces.shares, np.array(sizes.signals or [1.0]))
        nu, least = scalar.roots(c_l, c_u, which)
        roots = np.array([scalar.d(each, which) for each in (nu, least)]).reshape(2, *shape)
        energy = partial(scalar.free_energy, nu, c_l, c_u, which)
    else:
        matrix, points = model.derived(Matrix, label_noise), list(zip(c_l, c_u, strict=True))
        found = np.array([matrix.roots(*point) for point in points]).swapaxes(0, 1)
        roots = found.reshape(2, *shape, classes, classes)
        energy = partial(matrix.free_energies, found[0], c_l, c_u)

    laws: list[Scores]
    if classes == 2:
        if is_lelarge_miolane(model) and not label_noise:
            twin = centered_root(sizes.strength * distances.sum() / 4, sizes.c_l, sizes.c_u)
        q, odds = np.fmax(roots[0] / 4, twin), np.log(priors[1] / priors[0]) / 2
        quarters = [each[..., None] for each in (np.asarray(q), np.asarray(roots[1] / 4))]
        laws = [BinaryScores(odds + x * [-1, 1], np.sqrt(x) * [1, 1]) for x in quarters]
    else:
        if roots.ndim == 1 + len(shape):
            roots = np.multiply.outer(roots, np.eye(classes) - 1 / classes)
        laws = [_law(each, priors) for each in roots]
    return BayesPrediction(
        sizes=sizes.ratios,
        priors=priors,
        scores=laws[0],
        is_extension=bool(np.isnan(twin).any()),
        q=plain(q),
        q_centered=plain(twin),
        is_optimum=spaces.are_large,
        _reached=None if np.array_equal(*roots) else laws[1],
        _find_free_energy=energy,
    )
