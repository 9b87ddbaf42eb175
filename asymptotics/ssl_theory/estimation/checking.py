"""A forecast beside real runs, which are judged on labelled rows that they did not see."""

from dataclasses import replace

import numpy as np

from .._internal.arrays import Array, Progress
from .curves import angle
from .learners import Classifier, Labels, Table
from .measuring import Pilot

_MOST_TRAINED = 0.8  # of the labels; the others judge
_CONTRADICTION = 2.5  # standard errors


def feasible(pilot: Pilot, n_l: Array, n_u: Array) -> tuple[Array, Array]:
    """The nearest sizes at which runs can be judged."""
    most = max(int(_MOST_TRAINED * len(pilot.labels.rows)), pilot.labels.classes)
    labels = np.minimum(n_l, most)
    return labels, np.clip(n_l + n_u - labels, 20, pilot.table.rows - labels)


def run_check(
    pilot: Pilot,
    columns: list[int],
    n_l: int,
    n_u: int,
    trials: int,
    rng: np.random.Generator,
    progress: Progress,
) -> tuple[Array, Array, int]:
    """Some learners' mean accuracy, tuned afresh in each run, and its standard error.

    Also the number of rows that judged them.
    """
    labels, rows = pilot.labels, pilot.table.rows
    weights = (
        np.ones(len(labels.rows))
        if labels.priors is None
        else (labels.priors / labels.targets.mean(axis=0))[labels.codes]
    )
    right, tested = np.zeros((len(columns), len(labels.rows))), np.zeros(len(labels.rows))
    accuracies = []
    for trial in range(trials):
        chosen = labels.some(n_l, rng)
        others = rng.permutation(np.delete(np.arange(len(labels.rows)), chosen))
        table, known, at = pilot.table, labels.part(chosen), labels.rows[others]
        if n_l + n_u < 0.85 * rows:  # labelled rows are kept first, since only they can judge
            others = others[:n_u]
            unknown = rng.permutation(np.delete(np.arange(rows), labels.rows))
            table, known = _fewer(
                table, known, np.concatenate([labels.rows[others], unknown])[:n_u]
            )
            at = n_l + np.arange(len(others))
        tuned = (Classifier([table.tuned(pilot.learners[j].method, known)]) for j in columns)
        hits = np.array(
            [each.probabilities[at].argmax(axis=1) == labels.codes[others] for each in tuned]
        )
        right[:, others] += hits
        tested[others] += 1
        accuracies.append(hits @ weights[others] / weights[others].sum())
        if progress:
            progress(trial + 1, trials)
    # The same few rows judge every run, which is an error that more runs do not remove.
    by_row = right[:, tested > 0] / tested[tested > 0]
    variance = by_row.var(axis=1) / by_row.shape[1] + np.var(accuracies, axis=0, ddof=1) / trials
    return np.mean(accuracies, axis=0), np.sqrt(variance), by_row.shape[1]


def correction(forecast: float, mean: float, error: float, judges: int) -> float:
    """The change in angle that brings a forecast to the runs, if they contradict it; or else 0.

    Few mistakes on few rows are no proof of a low rate, so the forecast's own noise counts too.
    """
    if abs(mean - forecast) <= _CONTRADICTION * max(
        error, (forecast * (1 - forecast) / judges) ** 0.5
    ):
        return 0.0
    return float(np.diff(angle(np.array([1 - forecast, max(1 - mean, 0.5 / judges)])))[0])


def _fewer(table: Table, known: Labels, others: Array) -> tuple[Table, Labels]:
    kept = np.concatenate([known.rows, others])
    return table.part(kept), replace(known, rows=np.arange(len(known.rows)))
