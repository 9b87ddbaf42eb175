"""Random problems, drawn from a model or from a user's labelled rows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Seed
from .._internal.floats import underflow_ignored
from .._internal.labels import encode
from ..errors import InputError
from ..model.blocks import Blocks
from ..model.mixture import Mixture
from ..model.sizes import apportion
from .graphs import Weights, block_model


@dataclass(frozen=True, eq=False)
class Sample:
    """Points with their true classes 0 … K−1. The labelled ones come first."""

    data: Array
    classes: Array
    labels: Array

    @property
    def n_l(self) -> int:
        return len(self.labels)

    @property
    def labelled(self) -> Array:
        return np.arange(self.n_l)


def _noisy(labels: Array, chance: float, rng: np.random.Generator) -> Array:
    """Labels that are wrong with this chance, drawn again until every class has one."""
    classes = labels.max() + 1
    for _ in range(1000 if chance else 0):
        shifts = rng.integers(1, classes, len(labels)) * (rng.random(len(labels)) < chance)
        if len(np.unique(given := (labels + shifts) % classes)) == classes:
            return given
    if chance:
        raise InputError("With this `label_noise`, `n_l` is too small to give every class a label.")
    return labels


def _classes(n_l: int, n_u: int, priors: Array) -> Array:
    parts = (
        apportion(check.count("n_l", n_l), priors, 1),
        apportion(check.count("n_u", n_u), priors),
    )
    return np.concatenate([np.repeat(np.arange(len(priors)), sizes) for sizes in parts])


class ModelSource:
    """Draws from a mixture, with class sizes in proportion to the priors."""

    def __init__(self, model: Mixture, label_noise: float = 0.0) -> None:
        self.label_noise = label_noise
        self.means, self.priors, self.p = model.means, model.priors, model.p
        self.factors = [_factor(covariance) for covariance in model.distinct_covariances]

    def draw(self, n_l: int, n_u: int, rng: np.random.Generator) -> Sample:
        check.require_memory(3.0 * (n_l + n_u) * self.p, "This sample", "Use fewer points.")
        classes = _classes(n_l, n_u, self.priors)
        data = rng.standard_normal((len(classes), self.p))
        for k, factor in enumerate(self.factors):
            rows = classes == k if len(self.factors) > 1 else slice(None)
            data[rows] = data[rows] @ factor if factor.ndim == 2 else data[rows] * factor
        data += self.means[classes]
        return Sample(data, classes, _noisy(classes[:n_l], self.label_noise, rng))


class DataSource:
    """Draws rows without replacement from fully labelled data, optionally with added noise.

    Parameters
    ----------
    data : array_like, shape (n, p)
    labels : array_like
        The class of every row.
    snr_db : float, optional
        The mean square of the data's entries over the variance of the noise, in decibels.
    """

    def __init__(self, data: ArrayLike, labels: ArrayLike, snr_db: float | None = None) -> None:
        self.data = check.matrix("data", data)
        self.names, codes = encode(labels, len(self.data))
        self.rows = [np.flatnonzero(codes == k) for k in range(len(self.names))]
        self.priors, self.p = np.bincount(codes) / len(codes), self.data.shape[1]
        self.noise = 0.0
        if snr_db is not None:
            level = check.number("snr_db", snr_db)
            check.require("snr_db", level, abs(level) <= 200, "lie between -200 and 200")
            self.noise = np.sqrt(np.mean(self.data**2)) * 10 ** (-level / 20)

    def draw(self, n_l: int, n_u: int, rng: np.random.Generator) -> Sample:
        if n_l + n_u > len(self.data):
            raise InputError(
                f"`n_l` + `n_u` = {n_l + n_u} is more than the {len(self.data)} labelled rows "
                "that a simulation can draw from."
            )
        sizes = apportion(n_l, self.priors, 1)
        shuffled = [rng.permutation(rows) for rows in self.rows]
        left = np.array([len(rows) for rows in shuffled]) - sizes
        extra = np.minimum(apportion(n_u, left / max(left.sum(), 1)), left)
        first = [rows[:a] for rows, a in zip(shuffled, sizes, strict=True)]
        rest = [rows[a : a + b] for rows, a, b in zip(shuffled, sizes, extra, strict=True)]
        data = self.data[np.concatenate(first + rest)]
        if self.noise:
            data += self.noise * rng.standard_normal(data.shape)
        classes = np.repeat(np.tile(np.arange(len(sizes)), 2), np.concatenate([sizes, extra]))
        return Sample(data, classes, classes[:n_l])


@underflow_ignored
def sample_mixture(model: Mixture, *, n_l: int, n_u: int, rng: Seed = None) -> Sample:
    """Draw `n_l` labelled points, at least one a class, and then `n_u` unlabelled ones.

    Parameters
    ----------
    model : Mixture
    n_l, n_u : int
        Each is split among the classes as the priors say.
    rng : int or Generator, optional

    Returns
    -------
    Sample
        With `data`, `classes`, `labelled` and `labels`.
    """
    return ModelSource(model).draw(n_l, n_u, check.generator(rng))


def _factor(covariance: Array) -> Array:
    """F with FᵀF = C, or the deviations when C is diagonal."""
    if covariance.ndim == 1:
        return np.sqrt(covariance)
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T


def draw_blocks(blocks: Blocks, rng: np.random.Generator) -> tuple[Weights, Sample]:
    """A graph, and its nodes with their activities as the data. The labelled come first."""
    classes, activity = (
        np.arange(blocks.n) % blocks.classes,
        rng.choice(blocks.activities, blocks.n, p=blocks.chances),
    )
    weights = block_model(classes, q_in=blocks.q_in, q_out=blocks.q_out, activity=activity, rng=rng)
    return weights, Sample(activity, classes, classes[: blocks.n_l])
