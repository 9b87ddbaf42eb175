"""The continuum predictions beside simulations of the standard problem."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, Progress, Seed
from .._internal.floats import underflow_ignored
from ..empirical.trials import MAX_TRIALS, run_trials, summarise
from ..errors import DisconnectedError
from ..results.tables import Row, Table
from .connectivity import checked_n, connection_probability, connection_radius
from .game import solve_game
from .geometry import Graph, GraphSolution, LabelledGraph, standard_points
from .limit import Minimiser, continuum_minimiser
from .measuring import mean_degree
from .profiles import checked_dim, checked_exponent
from .survival import checked_share, improved_bias, label_positions
from .variational import solve_p_laplacian

MODELS = ("original", "improved", "game")
_MOST_ON_MESH = 20  # the exponent up to which the minimiser on the square can be found


def solve_standard(model: str, points: Array, exponent: float, epsilon: float) -> GraphSolution:
    """One of `MODELS`, with labels 0 and 1 on the first two points."""
    if model == "game":
        return solve_game(points, [0, 1], [0, 1], exponent=exponent, epsilon=epsilon)
    return solve_p_laplacian(
        points, [0, 1], [0, 1], exponent=exponent, epsilon=epsilon, improved=model == "improved"
    )


@dataclass(frozen=True)
class _Trial:
    n: int
    dim: int
    exponent: float
    epsilon: float
    models: tuple[str, ...]
    limit: Minimiser | None

    def __call__(self, rng: np.random.Generator) -> list[tuple[float, float]] | None:
        """Amplitude and RMS error of each model, or None if the graph is not connected."""
        points = standard_points(self.n, self.dim, rng)
        try:
            LabelledGraph.of(Graph.of(points, self.epsilon, None), [0], [0])
        except DisconnectedError:
            return None
        truth = self.limit(points) if self.limit else 0.0
        solved = (
            solve_standard(model, points, self.exponent, self.epsilon) for model in self.models
        )
        return [(s.amplitude(0, 1), np.sqrt(np.mean((s.values - truth) ** 2))) for s in solved]

    def rows(self, outcomes: list[list[tuple[float, float]] | None]) -> Iterable[Row]:
        connected = [outcome for outcome in outcomes if outcome is not None]
        for index, model in enumerate(self.models):
            share = error = None
            if model == "original":
                share = checked_share(self.n, self.dim, self.exponent, self.epsilon)
                error = (
                    (1 - share) / 12**0.5
                    if share is not None and self.dim == 1 and share < 0.8
                    else None
                )
            elif model == "improved" and self.dim == 1 and self.epsilon > self.n**-0.5:
                error = improved_bias(self.epsilon)  # once it outweighs the sample's noise
            row: Row = {"model": model, "epsilon": self.epsilon}
            row["connected_theory"] = connection_probability(self.n, self.dim, self.epsilon)
            row["connected_simulated"] = len(connected) / len(outcomes)
            for j, (name, theory) in enumerate({"share": share, "rms": error}.items()):
                measured = len(connected) > 1 and (name == "share" or self.limit is not None)
                found = summarise([each[index][j] for each in connected]) if measured else None
                row[f"{name}_theory"] = theory
                row[f"{name}_simulated"] = found and float(found[0])
                row[f"{name}_standard_error"] = found and float(found[1])
            yield row


@underflow_ignored
def simulate(
    n: int,
    *,
    dim: int,
    exponent: float,
    epsilon: ArrayLike | None = None,
    models: Iterable[str] = ("original",),
    trials: int = 20,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Table:
    """Connectivity, surviving share and RMS error against the continuum minimiser, at each ε.

    Disconnected samples count toward connectivity only. The error needs a minimiser, so it is
    given in one dimension, and in two for an exponent above 2 and up to 20.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon : array_like, optional
        Radii; by default one that connects 99% of samples.
    models : iterable of {"original", "improved", "game"}, optional
    trials, rng, workers, progress
        As in `ssl_theory.simulate`.

    Returns
    -------
    Table
    """
    n, dim, exponent, models = (
        checked_n(n),
        checked_dim(dim),
        checked_exponent(exponent),
        tuple(models),
    )
    for model in models:
        check.choice("models", model, MODELS)
    radii = check.real_array(
        "epsilon", connection_radius(n, dim, 0.99) if epsilon is None else epsilon
    ).ravel()
    check.require("epsilon", radii, radii > 0, "be above 0")
    check.require_points(len(radii), 1000)
    repeats = check.count("trials", trials, least=2, most=MAX_TRIALS)
    limit = None
    if exponent > dim and (dim == 1 or (dim == 2 and exponent <= _MOST_ON_MESH)):
        limit = continuum_minimiser(label_positions(dim), [0, 1], exponent=exponent, cells=160)
    tasks = [_Trial(n, dim, exponent, float(radius), models, limit) for radius in radii]
    floats = 20.0 * n * (1 + mean_degree(n, dim, radii.max()))
    results = run_trials(
        tasks, [repeats] * len(tasks), rng=rng, workers=workers, progress=progress, floats=floats
    )
    rows = [
        row for task, outcomes in zip(tasks, results, strict=True) for row in task.rows(outcomes)
    ]
    exact = "exact" if dim == 1 else "a heuristic"
    note = f"Share and error are heuristics, given where checked; connectivity is {exact}."
    return Table(rows, (note,))
