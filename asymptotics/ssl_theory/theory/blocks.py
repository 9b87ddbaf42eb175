"""Accuracy on a block model as n grows, where each node's surroundings are a tree.

A field is computed for a node of the first class. A neighbour is of that class with the chance
(1 + (K − 1)θ)/K, and its own field has the same law, turned to its class.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse, special

from .._internal.arrays import Array
from .._internal.minima import least_on_grid
from ..model.blocks import Blocks
from .bayes import explained_share
from .ceiling.channels import EqualClasses

_CELLS = 200  # of the field's grid, to one label's message
_LARGE_DEGREE = 60  # from here on sums over neighbours are normal, to 0.05 points
_POPULATION, _SETTLING, _AVERAGED = 50_000, 20, 30
_MOST_POLES = 2e-5  # the share of denominators ≤ 0 beyond which α lies in the spectrum
_Z = np.arange(-8, 8.1, 0.25)


def _accuracy(blocks: Blocks, variances: Array) -> float:
    """Of normal logits whose lead equals their variance, given at each activity."""
    wins = special.ndtr(_Z + np.sqrt(variances)[:, None]) ** (blocks.classes - 1)
    return float(blocks.chances @ wins @ special.softmax(-(_Z**2) / 2))


def _iterated(step: Callable[[Array], Array], start: Array) -> Array:
    for _ in range(3000):
        before, start = start, step(start)
        if np.abs(start - before).max() < 1e-10:
            break
    return start


def best_at_large_degree(blocks: Blocks) -> float:
    """Belief propagation with normal fields."""
    classes, gains = blocks.classes, blocks.classes * blocks.neighbours * blocks.theta**2

    def step(x: Array) -> Array:
        known = (
            explained_share(x / 2) if classes == 2 else classes * EqualClasses(classes).worth(x)[1]
        )
        return gains @ (blocks.share + (1 - blocks.share) * known)

    return _accuracy(blocks, _iterated(step, 0 * gains[0]))


def _best_of_two(blocks: Blocks) -> float:
    """The law of the field on a grid, where a Poisson sum is an exponential of transforms."""
    theta, neighbours = min(abs(blocks.theta), 1 - 1e-12), blocks.neighbours
    most = neighbours.sum(axis=1).max()
    half = int(_CELLS * (most * theta + 10 * most**0.5 + 10))
    size, cell = 2 ** (2 * half).bit_length(), np.arctanh(theta) / _CELLS
    beliefs = np.tanh(cell * np.fft.fftfreq(size, 1 / size))
    places = np.append(np.arctanh(theta * beliefs) / cell, _CELLS)
    below, above = np.floor(places).astype(int), places % 1

    cells = np.tile(np.arange(size + 1), 2), np.append(below, below + 1) % size
    sending = sparse.csr_array((np.append(1 - above, above), cells), (size + 1, size))
    labels = np.full((len(neighbours), 1), blocks.share)

    def step(laws: Array) -> Array:
        sent = np.hstack([(1 - blocks.share) * laws, labels]) @ sending
        # Without the division, rounding in the total would grow d-fold a step.
        terms = np.fft.rfft(sent / sent.sum(axis=1, keepdims=True))
        return np.fft.irfft(np.exp(neighbours @ (terms.real + 1j * theta * terms.imag - 1)))

    laws = _iterated(step, np.eye(1, size).repeat(len(neighbours), axis=0))
    return float(1 + blocks.chances @ laws @ np.abs(beliefs)) / 2


class _Population:
    """Many nodes, each summing messages from a fresh random set of the others."""

    def __init__(self, blocks: Blocks, mean_degrees: Array) -> None:
        from scipy.stats import poisson

        self.blocks, self.rng, classes = blocks, np.random.default_rng(0), blocks.classes
        size = 2 * _POPULATION // classes
        counts = np.maximum(np.round(size * blocks.reached).astype(int), 1)
        self.weights = np.repeat(blocks.chances / counts, counts)
        self.size = size = len(self.weights)
        degrees = [
            poisson.ppf((np.arange(n) + 0.5) / n, d)
            for n, d in zip(counts, mean_degrees, strict=True)
        ]
        ends = np.append(0, np.concatenate(degrees).cumsum()).astype(int)
        chances = (1 - blocks.theta) / classes + blocks.theta * np.eye(classes)[0]
        turns = self.rng.permutation(
            np.searchsorted(chances.cumsum()[:-1], np.linspace(0, 1, ends[-1]))
        )
        self.turns, self.sources = turns * size, self.rng.permutation(ends[-1]) % size
        self.edges = sparse.csr_array(
            (np.ones(ends[-1]), self.sources.copy(), ends), (size, classes * size)
        )

    def summed(self, sent: Array, labels: Array) -> Array:
        """The first K columns turn with a neighbour's class. A share η send `labels` instead."""
        classes, known = self.blocks.classes, int(self.blocks.share * self.size + self.rng.random())
        sent = sent[self.rng.permutation(self.size)]
        sent[self.rng.permutation(self.size)[:known]] = labels
        turned = [
            np.r_[np.roll(np.arange(classes), k), classes : sent.shape[1]] for k in range(classes)
        ]
        self.edges.indices[:] = self.sources + np.roll(self.turns, self.rng.integers(2**31))
        return self.edges @ np.vstack([sent[:, columns] for columns in turned])

    def accuracy(self, fields: Array) -> float:
        """A tie counts as a guess among the tied."""
        top = fields >= np.maximum.reduce(list(fields.T))[:, None] - 1e-12
        return float(self.weights @ (top[:, 0] / (top @ np.ones(top.shape[1]))))


def best_accuracy(blocks: Blocks) -> float:
    """What belief propagation reaches. For two classes no method does better."""
    classes, theta = blocks.classes, min(blocks.theta, 1 - 1e-12)
    degrees = blocks.neighbours.sum(axis=1)
    if abs(theta) < 1e-9 or degrees.max() > _LARGE_DEGREE * (5 if classes == 2 else 1):
        return best_at_large_degree(blocks)
    if classes == 2:
        return _best_of_two(blocks)

    def message(beliefs: Array) -> Array:
        return np.log(np.maximum(1 - theta + classes * theta * beliefs, 1e-12))

    nodes, found = _Population(blocks, degrees), []
    fields = np.zeros((nodes.size, classes))
    for _ in range(_SETTLING + _AVERAGED):
        fields = nodes.summed(message(special.softmax(fields, axis=1)), message(np.eye(classes)[0]))
        found.append(nodes.accuracy(fields))
    return float(np.mean(found[_SETTLING:]))


def centered_at_large_degree(blocks: Blocks, alpha: float) -> float:
    """With normal scores. NaN if α lies in the spectrum."""
    degrees, free, reached = blocks.degrees, 1 - blocks.share, blocks.reached
    alpha /= blocks.weight
    with np.errstate(all="ignore"):
        g = _iterated(lambda g: 1 / (alpha - free * degrees * (reached @ g)), 0 * degrees)
    pull, noise = g * blocks.theta * degrees, g * g * degrees
    if not (g.min() > 0 and free * max(reached @ pull, reached @ noise) < 1):
        return np.nan
    means = pull * blocks.share / (1 - free * reached @ pull)
    power = (blocks.share + free * reached @ means**2) / (1 - free * reached @ noise)
    return _accuracy(blocks, blocks.classes * means**2 / (noise * power))


def best_alpha(blocks: Blocks, least: float) -> float:
    """The best from `least` on, at large degree. With equal degrees that is μ + d/μ."""
    grid = least * np.append(1, 1 + np.geomspace(0.002, 100, 60))
    losses = -np.nan_to_num([centered_at_large_degree(blocks, alpha) for alpha in grid])
    return float(least_on_grid(grid, losses))


def centered_accuracy(blocks: Blocks, alpha: float) -> float:
    """From pairs (g, f) with g = 1/(α − Σg) and f = gΣf. NaN if α lies in the spectrum."""
    if blocks.degrees.max() > _LARGE_DEGREE:
        return centered_at_large_degree(blocks, alpha)
    nodes, found, poles, classes = _Population(blocks, blocks.degrees), [], [], blocks.classes
    state, label = (
        np.zeros((nodes.size, classes + 1)),
        np.append(np.eye(classes)[0] - 1 / classes, 0),
    )
    for _ in range(_SETTLING + _AVERAGED):
        state = nodes.summed(state, label)
        room = alpha / blocks.weight - state[:, -1]
        state[:, -1] = 1
        state /= np.where(room > 0, room, np.inf)[:, None]
        state[:, :-1] -= state[:, :-1] @ np.full((classes, 1), 1 / classes)
        found.append(nodes.accuracy(state[:, :-1]))
        poles.append(np.mean(room <= 0))
    is_sound = np.mean(poles[_SETTLING:]) <= _MOST_POLES and np.abs(state).mean() < 100
    return float(np.mean(found[_SETTLING:])) if is_sound else np.nan


def hub_eigenvalue(blocks: Blocks) -> float:
    """The eigenvalue that sits on the largest degree, which one graph in 500 exceeds."""
    degrees = (1 - blocks.share) * blocks.true_degrees
    around = blocks.reached @ degrees
    k = np.ceil(2 * around + np.arange(1.0, 200 + degrees.max()))
    hubs = blocks.n * blocks.chances @ special.pdtrc(k, degrees[:, None])
    top = k[np.argmax(hubs < 0.002)]
    return float(top / np.sqrt(top - around - 1) if top > k[0] + 1 else 0.0)


def tree_edge(blocks: Blocks) -> float:
    """The α below which an infinite graph has so many eigenvalues that populations are noise."""
    root = np.sqrt(np.maximum((1 - blocks.share) * blocks.reached @ blocks.degrees, 1))
    return float(2 * blocks.weight * (root + 1 / root))
