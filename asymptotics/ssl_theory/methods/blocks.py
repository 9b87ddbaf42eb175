"""The two methods that have a theory on block models, each with its solver."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import special

from .._internal.arrays import Progress
from ..empirical.centered import probed, solve_centered
from ..empirical.problem import Solution
from ..empirical.propagation import solve_belief_propagation
from ..empirical.sampling import draw_blocks
from ..empirical.trials import run_trials
from ..errors import OutsideTheoryError, RefusedSettingError, TooLargeError
from ..model.blocks import Blocks
from ..results.tables import Row
from ..theory import blocks as theory
from .bayes import BAYES
from .centered import CENTERED

_SAMPLED_NODES, _SAMPLED_EDGES, _MOST_EDGES = 3000, 2e6, 1e7
_SKEW = 1.35  # by which the tail of λ_max is longer than a normal one


@dataclass(frozen=True)
class Answer:
    """A method's figures, and its solver with the settings in place."""

    row: Row
    solve: Callable[..., Solution]


def _top(blocks: Blocks, rng: np.random.Generator) -> float:
    free = np.arange(blocks.n_l, blocks.n)
    return probed(draw_blocks(blocks, rng)[0], free, np.empty((0, blocks.n))).top(1e-3)


def safe_alpha(blocks: Blocks, progress: Progress) -> float:
    """Above λ_max(Ŵ_uu) in 99% of graphs.

    λ_max is sampled on graphs with the same degrees. More nodes only add larger hubs.
    """
    n = int(min(blocks.n, max(_SAMPLED_NODES, 20 * blocks.n * max(blocks.q_in, blocks.q_out))))
    if (edges := n * (blocks.chances @ blocks.true_degrees) / 2) > _MOST_EDGES:
        raise TooLargeError(
            f"A safe alpha needs {edges:,.0f} edges; the limit is 10 million. Give `alpha`."
        )
    ratio = blocks.n / n
    small = replace(
        blocks,
        n=n,
        n_l=int(blocks.n_l / ratio),
        q_in=blocks.q_in * ratio,
        q_out=blocks.q_out * ratio,
    )
    count = int(np.clip(_SAMPLED_EDGES / edges, 6, 40))
    tops = np.array(
        run_trials([partial(_top, small)], [count], rng=0, workers=1, progress=progress)[0]
    )
    margin = _SKEW * special.stdtrit(count - 1, 0.99) * np.sqrt(1 + 1 / count) * tops.std(ddof=1)
    sampled = (tops.mean() + margin) * (1 - small.mean_chance * (ratio > 1)) ** -0.5
    return max(float(sampled), theory.hub_eigenvalue(blocks), theory.tree_edge(blocks))


def best_possible(blocks: Blocks) -> Answer:
    usual = blocks.usual_activity**2
    row = {"method": BAYES.name, "accuracy": theory.best_accuracy(blocks), "alpha": None}
    row |= {"large_degree": theory.best_at_large_degree(blocks), "is_optimum": blocks.classes == 2}
    return Answer(
        row, partial(solve_belief_propagation, q_in=usual * blocks.q_in, q_out=usual * blocks.q_out)
    )


def centered(blocks: Blocks, alpha: float | None, progress: Progress) -> Answer:
    """At `alpha`, or at the best safe one."""
    if blocks.theta < 0:
        raise OutsideTheoryError(
            "It needs `q_in` of at least `q_out`, since it takes neighbours to agree."
        )
    chosen = (
        float(f"{1.0005 * theory.best_alpha(blocks, safe_alpha(blocks, progress)):.4g}")
        if alpha is None
        else alpha
    )
    while np.isnan(accuracy := theory.centered_accuracy(blocks, chosen)):
        if alpha is not None:
            raise RefusedSettingError(
                f"`alpha` = {alpha:g} lies inside the spectrum; leave it out for a safe one."
            )
        chosen = float(f"{1.03 * chosen:.4g}")
    large = theory.centered_at_large_degree(blocks, chosen)
    row = {"method": CENTERED.name, "accuracy": accuracy, "alpha": chosen}
    row |= {"large_degree": None if np.isnan(large) else large, "is_optimum": None}
    return Answer(row, partial(solve_centered, alpha=chosen))
