"""The numbers of the paper's results on k-NN graphs: Figures 3 to 5.

As in the paper, every hyperparameter is tuned on each trial's true classes: an oracle.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Progress, Seed
from ..empirical import graphs
from ..empirical.sampling import DataSource, Sample
from ..empirical.trials import run_trials
from ..errors import InputError
from ..files.dataset import Dataset
from ..methods.centered import CENTERED
from ..methods.laplacian import LAPLACIAN
from ..methods.record import Method
from .panels import N_U, Panel, Series, simulated
from .plot import Plot

_ON_DATA = (LAPLACIAN, CENTERED)
# For MNIST: the paper's digits, with their number of labels.
_PAPER_GROUPS: dict[int, dict[tuple[str, ...], int]] = {
    3: {("3", "5"): 15, ("7", "8", "9"): 10},
    4: {("7", "8", "9"): 15},
}


def oracle_accuracy(method: Method, weights: graphs.Weights, sample: Sample) -> float:
    solution = method.solve(weights, sample.labelled, sample.labels, **method.oracle_grid)
    return float(solution.best_for(sample.classes).accuracy(sample.classes))


def _neighbour_trial(source: DataSource, n_l: int, n_u: int, rng: np.random.Generator) -> Any:
    sample, sizes = source.draw(n_l, n_u, rng), 2 ** np.arange(1, int(np.log2(n_l + n_u - 1)) + 1)
    neighbours, found = graphs.nearest_neighbours(sample.data, sizes[-1]), []
    for k in sizes:
        weights = graphs.neighbour_graph(neighbours[:, :k])
        weights = weights.toarray() if k > len(neighbours) / 30 else weights  # faster when so full
        found.append([oracle_accuracy(method, weights, sample) for method in _ON_DATA])
    return np.max(found, axis=0)


def _distances(title: str, source: DataSource, rng: np.random.Generator) -> Panel:
    classes = len(source.priors)
    sample = source.draw(classes, min(len(source.data), 1000) - classes, rng)
    i, j = np.triu_indices(len(sample.data), 1)
    distances = graphs.squared_distances(sample.data)[i, j]
    distances /= distances.mean() or 1
    edges, same = np.histogram_bin_edges(distances, 60), sample.classes[i] == sample.classes[j]
    series = [
        Series(
            label,
            (edges[1:] + edges[:-1]) / 2,
            np.histogram(part, edges)[0] / len(part),
            colour,
            "bars",
        )
        for colour, (label, part) in enumerate(
            {"Within classes": distances[same], "Between classes": distances[~same]}.items()
        )
    ]
    return Panel(title, "Squared distance over its mean", "Relative frequency", series)


def figure_on_data(
    number: int,
    *,
    data: Dataset,
    groups: Sequence[Sequence[Any]] = (),
    n_l: int | None = None,
    snr_db: Sequence[float] = (),
    trials: int = 50,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Plot:
    """Figures 3 to 5: distances within and between classes, and accuracy on k-NN graphs.

    Parameters
    ----------
    number : {3, 4, 5}
        Figure 5 has no histograms.
    data : Dataset
    groups : sequence of sequences, optional
        The classes of each column; by default the paper's digits if the data have them, or else
        all.
    n_l : int, optional
        The number of labels.
    snr_db : sequence of float, optional
        Levels of added noise; in Figure 4, −5 and −10 dB by default.
    trials, rng, workers, progress
        As in `ssl_theory.simulate`.

    Returns
    -------
    Plot
    """
    names = [str(name) for name in data.classes.tolist()]
    paper = {g: n for g, n in _PAPER_GROUPS.get(number, {}).items() if set(g) <= set(names)}
    chosen = [tuple(map(str, group)) for group in groups] or list(paper) or [tuple(names)]
    levels: Sequence[float | None] = snr_db or ((-5, -10) if number == 4 else (None,))
    generator, columns = check.generator(rng), []
    for group in chosen:
        if unknown := set(group) - set(names):
            raise InputError(
                f"`groups` names {min(unknown)!r}, but the classes are {', '.join(names)}."
            )
        kept = np.isin(data.codes, [names.index(name) for name in group])
        usual = max(paper.get(group, 10 if number == 5 else 15), 3 * len(group))
        labels = usual if n_l is None else check.count("n_l", n_l, least=len(group))
        if (room := min(int(kept.sum()) - labels, 800 if number == 4 else 600)) < 12:
            raise InputError(
                f"`data` has {kept.sum()} labelled rows of {group}; {labels + 12} are needed."
            )
        for level in levels:
            source = DataSource(data.features[data.labelled[kept]], data.codes[kept], level)
            noise = "" if level is None else f", noise at {level:g} dB"
            columns.append(
                (f"Classes {', '.join(group)}{noise}", source, labels, room * np.arange(1, 7) // 6)
            )

    tasks = [
        partial(_neighbour_trial, s, labels, int(n))
        for _, s, labels, sizes in columns
        for n in sizes
    ]
    repeats = [check.count("trials", trials, least=2)] * len(tasks)
    floats = 4.0 * max(labels + 800 for _, _, labels, _ in columns) ** 2
    results = run_trials(
        tasks, repeats, rng=generator, workers=workers, progress=progress, floats=floats
    )
    accuracies = np.reshape(results, (len(columns), 6, -1, len(_ON_DATA)))
    panels = (
        []
        if number == 5
        else [_distances(title, source, generator) for title, source, *_ in columns]
    )
    for (title, _, labels, sizes), found in zip(columns, accuracies, strict=True):
        series = [
            simulated(m.label, sizes, each, m.colour)
            for m, each in zip(_ON_DATA, found.T, strict=True)
        ]
        panels.append(
            Panel(f"{title}, n_l = {labels}", N_U, "Accuracy (k-NN graph, oracle tuning)", series)
        )
    return Plot(panels, columns=len(columns))
