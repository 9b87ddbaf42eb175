"""The paper's Table 1, on block models, with this project's theory beside it."""

from functools import partial

import numpy as np

from .._internal import checks as check
from .._internal.arrays import Progress, Seed
from .._internal.floats import underflow_ignored
from ..empirical.sampling import draw_blocks
from ..empirical.trials import run_trials, summarise
from ..methods.bayes import BAYES
from ..methods.blocks import best_possible, centered
from ..methods.centered import CENTERED
from ..methods.eigenvector import EIGENVECTOR
from ..methods.iterated import ITERATED
from ..methods.laplacian import LAPLACIAN
from ..model.blocks import Blocks
from ..results.tables import Row, Table
from .graphs import oracle_accuracy
from .panels import Panel, Series, with_band
from .plot import Plot

_METHODS = (LAPLACIAN, CENTERED, ITERATED, EIGENVECTOR)
_CASES = {1: (0.014, 0.007, [1.0]), 2: (0.035, 0.015, [0.3, 0.5, 0.5, 1])}


def _trial(blocks: Blocks, rng: np.random.Generator) -> list[float]:
    weights, sample = draw_blocks(blocks, rng)
    return [oracle_accuracy(method, weights, sample) for method in _METHODS]


@underflow_ignored
def table_1(
    *, trials: int = 50, rng: Seed = 0, workers: int | None = None, progress: Progress = None
) -> Table:
    """Four methods on block models with equal degrees (case 1) and unequal ones (case 2).

    Parameters
    ----------
    trials, rng, workers, progress
        As in `simulate`. An oracle tunes each trial on its true classes, as in the paper.

    Returns
    -------
    Table
        `accuracy` is simulated. `bayes` is the best possible, and `theory` the centered method's
        prediction at the safe `alpha`.
    """
    cases = [
        (case, Blocks.of(1000, n_l, q_in, q_out, 2, activity))
        for case, (q_in, q_out, activity) in _CASES.items()
        for n_l in (50, 100, 200)
    ]
    tasks, repeats = (
        [partial(_trial, blocks) for _, blocks in cases],
        check.count("trials", trials, least=2),
    )
    results, rows = (
        run_trials(tasks, [repeats] * len(tasks), rng=rng, workers=workers, progress=progress),
        [],
    )
    for (case, blocks), outcomes in zip(cases, results, strict=True):
        bound, told = (
            best_possible(blocks).row["accuracy"],
            {CENTERED: centered(blocks, None, None).row},
        )
        for method, mean, error, _ in zip(_METHODS, *summarise(outcomes), strict=True):
            row: Row = {"case": case, "labelled_share": blocks.share, "method": method.name}
            row |= {"accuracy": float(mean), "standard_error": float(error), "tuning": "oracle"}
            own = told.get(method, {})
            rows.append(
                row
                | {
                    "trials": repeats,
                    "theory": own.get("accuracy"),
                    "alpha": own.get("alpha"),
                    "bayes": bound,
                }
            )
    return Table(rows)


def table_1_plot(table: Table) -> Plot:
    """The same numbers as curves.

    Parameters
    ----------
    table : Table
        From `table_1`.

    Returns
    -------
    Plot
    """
    panels = []
    for case, title in ((1, "Equal degrees"), (2, "Unequal degrees")):
        series = []
        for method in _METHODS:
            rows = [
                row for row in table.rows if (row["case"], row["method"]) == (case, method.name)
            ]
            x, y, error, theory, bound = (
                np.array([row[key] for row in rows], dtype=float)
                for key in ("labelled_share", "accuracy", "standard_error", "theory", "bayes")
            )
            series.append(with_band(method.label, x, y, error, rows[0]["trials"], method.colour))
            if not np.isnan(theory).any():
                series.append(
                    Series(
                        f"{method.label}, theory at a safe α", x, theory, method.colour, "dashed"
                    )
                )
        series.append(Series(BAYES.label, x, bound, BAYES.colour))
        panels.append(Panel(title, "Share of nodes labelled", "Accuracy (oracle tuning)", series))
    return Plot(panels)
