"""The two methods that have a theory on block models, each with its solver."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._internal.arrays import Array, Progress
from ..empirical.centered import probed, solve_centered
from ..empirical.graphs import Weights
from ..empirical.propagation import solve_belief_propagation
from ..empirical.sampling import Sample, draw_blocks
from ..empirical.trials import run_trials, summarise
from ..errors import OutsideTheoryError, RefusedSettingError, TooLargeError
from ..model.blocks import Blocks
from ..results.tables import Row
from ..theory import blocks as theory
from .bayes import BAYES
from .centered import CENTERED

_FEWEST_NODES, _SAMPLED_EDGES, _MOST_EDGES = 3000, 1.2e6, 1e7
_SKEW = 1.35  # by which the tail of λ_max is longer than a normal one
_FARTHER = np.array([1, 1.04, 1.1, 1.2, 1.4, 1.8, 3])  # multiples of the limit's best α
_MISS = 0.005  # beyond sampling error, by which runs must differ to replace the limit


@dataclass(frozen=True)
class Answer:
    """A method's figures, and its accuracy on one graph: NaN if that refuses the setting."""

    row: Row
    run: Callable[[Weights, Sample], Array]


def _propagation(blocks: Blocks, weights: Weights, sample: Sample) -> Array:
    found = solve_belief_propagation(
        weights,
        sample.labelled,
        sample.labels,
        q_in=blocks.q_in,
        q_out=blocks.q_out,
        activity=sample.data,
    )
    return np.asarray(found.accuracy(sample.classes))


def _centered(alpha: ArrayLike, weights: Weights, sample: Sample) -> Array:
    try:
        found = solve_centered(weights, sample.labelled, sample.labels, alpha=alpha)
    except RefusedSettingError:
        return np.full(np.shape(alpha), np.nan)
    return np.asarray(found.accuracy(sample.classes))


def _top(weights: Weights, sample: Sample) -> float:
    n = len(sample.classes)
    return probed(weights, np.arange(sample.n_l, n), np.empty((0, n))).top(1e-3)


class _Graphs:
    """Samples of the model; or if it is large, of a smaller one with the same degrees."""

    def __init__(self, blocks: Blocks, progress: Progress) -> None:
        half = blocks.chances @ blocks.true_degrees / 2
        densest = blocks.n * max(blocks.q_in, blocks.q_out)
        n = int(min(blocks.n, max(_FEWEST_NODES, _SAMPLED_EDGES / 12 / max(half, 2), 20 * densest)))
        self.ratio, self.edges, self.progress = blocks.n / n, n * half, progress
        q_in, q_out = blocks.q_in * self.ratio, blocks.q_out * self.ratio
        n_l = max(int(blocks.n_l / self.ratio), blocks.classes)
        self.blocks = replace(blocks, n=n, n_l=n_l, q_in=q_in, q_out=q_out)

    def measure(self, function: Callable[[Weights, Sample], ArrayLike], seed: int) -> Array:
        count = int(np.clip(_SAMPLED_EDGES / self.edges, 6, 40))
        trial = [lambda rng: function(*draw_blocks(self.blocks, rng))]
        return np.array(run_trials(trial, [count], rng=seed, workers=1, progress=self.progress)[0])


def _safe_alpha(blocks: Blocks, graphs: _Graphs) -> float:
    """Above λ_max(Ŵ_uu) in 99% of graphs. More nodes than were sampled only add larger hubs."""
    if graphs.edges > _MOST_EDGES:
        raise TooLargeError(
            f"A safe alpha needs {graphs.edges:,.0f} edges; the limit is 10⁷. Give `alpha`."
        )
    tops = graphs.measure(_top, 1)
    margin = _SKEW * special.stdtrit(len(tops) - 1, 0.99) * np.sqrt(1 + 1 / len(tops))
    thinner = 1 - graphs.blocks.mean_chance * (graphs.ratio > 1)
    sampled = float((tops.mean() + margin * tops.std(ddof=1)) / thinner**0.5)
    return max(sampled, theory.hub_eigenvalue(blocks), theory.tree_edge(blocks))


def best_possible(blocks: Blocks) -> Answer:
    row = {
        "method": BAYES.name,
        "accuracy": theory.best_accuracy(blocks),
        "basis": "limit",
        "alpha": None,
    }
    row |= {"large_degree": theory.best_at_large_degree(blocks), "is_optimum": blocks.classes == 2}
    return Answer(row, partial(_propagation, blocks))


def centered(blocks: Blocks, alpha: float | None, progress: Progress) -> Answer:
    """At `alpha`, or at the best safe one.

    The limit lacks the noise of centering, which very uneven or very low degrees magnify. So a few
    graphs are run, and where they contradict it, they choose α and give the accuracy.
    """
    if blocks.theta < 0:
        raise OutsideTheoryError(
            "It needs `q_in` of at least `q_out`, since it takes neighbours to agree."
        )
    graphs = _Graphs(blocks, progress)
    chosen = alpha or _rounded(theory.best_alpha(blocks, _safe_alpha(blocks, graphs)))
    while np.isnan(accuracy := theory.centered_accuracy(blocks, chosen)):
        if alpha:
            raise RefusedSettingError(
                f"`alpha` = {alpha:g} lies inside the spectrum; leave it out for a safe one."
            )
        chosen = _rounded(1.03 * chosen)
    basis, alphas = (
        "limit",
        np.array([chosen] if alpha else [chosen, *map(_rounded, chosen * _FARTHER[1:])]),
    )
    if graphs.ratio == 1 and graphs.edges <= _MOST_EDGES:
        runs = graphs.measure(partial(_centered, alphas), 2)
        if len(runs := runs[~np.isnan(runs[:, 0])]) < 2:
            raise RefusedSettingError(
                f"Most such graphs refuse `alpha` = {chosen:g}; leave it out for a safe one."
            )
        means, errors, _ = summarise(runs)
        if abs(means[0] - accuracy) > _MISS + 2.5 * errors[0]:
            chosen, accuracy, basis = (
                float(alphas[means.argmax()]),
                float(means.max()),
                "simulation",
            )
    large = theory.centered_at_large_degree(blocks, chosen)
    row = {"method": CENTERED.name, "accuracy": accuracy, "basis": basis, "alpha": chosen}
    row |= {"large_degree": None if np.isnan(large) else large, "is_optimum": None}
    return Answer(row, partial(_centered, chosen))


def _rounded(alpha: float) -> float:
    """To four digits, and never downward."""
    return float(f"{1.0005 * alpha:.4g}")
