"""Block-model graphs: theory beside simulation."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Progress, Seed
from .._internal.floats import underflow_ignored
from ..empirical.sampling import draw_blocks
from ..empirical.trials import MAX_TRIALS, run_trials, summarise
from ..errors import OutsideTheoryError
from ..methods.blocks import Answer, best_possible, centered
from ..model.blocks import Blocks
from ..results.tables import Table

_FEWEST_LABELS = 10  # a class, below which a run's own luck keeps it from the limit


def _trial(blocks: Blocks, answers: list[Answer], rng: np.random.Generator) -> list[float]:
    drawn = draw_blocks(blocks, rng)
    return [float(answer.run(*drawn)) for answer in answers]


@underflow_ignored
def predict_blocks(
    *,
    n: int,
    q_in: float,
    q_out: float,
    n_l: int,
    classes: int = 2,
    activity: ArrayLike = 1.0,
    alpha: float | None = None,
    trials: int = 0,
    rng: Seed = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Table:
    """The best possible accuracy on a block model, and the centered method's.

    Parameters
    ----------
    n, n_l : int
        The nodes, and those of them with a label.
    q_in, q_out : float
        The chance of an edge inside a class, and across.
    classes : int, optional
        They are equally large.
    activity : array_like, optional
        Equally likely factors from 0.01 to 1, one of which each node draws. The chance of an edge
        is multiplied by those of both its ends (degree correction).
    alpha : float, optional
        For the centered method; by default the best that at most 1% of graphs refuse.
    trials : int, optional
        Graphs on which to run belief propagation and the centered solver.
    rng, workers, progress
        As in `simulate`.

    Returns
    -------
    Table
        Rows with `method`, `accuracy`, `alpha`, and `large_degree`, the closed form for normal
        scores. `basis` is "limit" for the accuracy as n grows at these degrees and this share of
        labels, and "simulation" where sampled graphs contradict that. Trials add `simulated`,
        `standard_error` and `failed`.

    Examples
    --------
    >>> bayes, centered = predict_blocks(n=1000, q_in=0.014, q_out=0.007, n_l=100, alpha=8).rows
    >>> round(bayes["accuracy"], 5), round(centered["accuracy"], 2)
    (0.75468, 0.72)
    """
    blocks, notes = Blocks.of(n, n_l, q_in, q_out, classes, activity), []
    repeats = check.count("trials", trials, least=2 * bool(trials), most=MAX_TRIALS)
    floats = 12.0 * blocks.classes * blocks.n * (1 + blocks.n * max(q_in, q_out)) * bool(repeats)
    check.require_memory(floats, "One simulated graph", "Set `trials` to 0, or lower `n`.")
    answers = [best_possible(blocks)]
    try:
        answers.append(
            centered(blocks, None if alpha is None else check.positive("alpha", alpha), progress)
        )
    except OutsideTheoryError as reason:
        notes.append(f"No centered row: {reason}".replace("`", ""))
    if blocks.n_l < _FEWEST_LABELS * blocks.classes:
        notes.append("A limit is for a fixed share of labels; runs with so few fall short of it.")
    rows = [answer.row for answer in answers]
    if repeats:
        task = partial(_trial, blocks, answers)
        (runs,) = run_trials(
            [task], [repeats], rng=rng, workers=workers, progress=progress, floats=floats
        )
        for row, own in zip(rows, np.transpose(runs), strict=True):
            ran = own[~np.isnan(own)]
            mean, error = map(float, summarise(ran)[:2]) if len(ran) > 1 else (None, None)
            row |= {"simulated": mean, "standard_error": error, "failed": repeats - len(ran)}
    return Table(rows, tuple(notes))
