"""Accuracy at a size that no formula covers, by a simulation with a fixed seed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from .._internal.arrays import Array
from .._internal.labels import contrasts
from ..empirical.graphs import NEIGHBOURS, Weights, kernel_graph, search_neighbours, weighted_graph
from ..empirical.problem import Solution
from ..empirical.sampling import ModelSource
from ..empirical.trials import run_trials
from ..errors import ConvergenceError, RefusedSettingError
from ..model.kernels import Kernel
from ..results.samples import Measurement, ScoreSample
from .question import Question

Graph: TypeAlias = Literal["none", "dense", "knn"]
Solver: TypeAlias = Callable[..., Solution]
Arguments: TypeAlias = dict[str, Any]

_FIRST_TRIALS, _MOST_TRIALS = 20, 2000
_STANDARD_ERROR = 0.003  # the aim, where the work allows it
_MOST_WORK = 2e11  # in the units of `_work`; about ten seconds


def solver_input(graph: Graph, data: Array, kernel: Kernel, tau: float) -> Weights:
    """What a solver takes first: the data, or a graph on them."""
    if graph == "dense":
        return kernel_graph(data, kernel, tau=tau)
    if graph == "knn":
        return weighted_graph(*search_neighbours(data, min(NEIGHBOURS, len(data) - 1)))
    return data


def _work(question: Question, graph: Graph) -> float:
    """Roughly the floating-point operations of one trial, with its overhead."""
    counts, (classes, p) = question.counts, question.model.means.shape
    n = float(counts.labels.sum() + counts.judged.sum())
    solving = n * p * (min(n, p) + 500) if graph == "none" else n * n * (p + 300 + 20 * classes)
    return solving + 500 * n * p + 4e7


def can_simulate(question: Question, graph: Graph) -> bool:
    return question.may_simulate and _FIRST_TRIALS * _work(question, graph) <= _MOST_WORK


@dataclass(frozen=True, eq=False)
class Runs:
    """A solver on samples of the question's model and size."""

    question: Question
    graph: Graph
    solve: Solver

    def solutions(self, arguments: Arguments, trials: int, seed: int) -> list[Solution]:
        """The trials that did not refuse the arguments."""
        model, counts, refusals = self.question.model, self.question.counts, []
        source = model.derived(ModelSource, self.question.label_noise)

        def trial(rng: np.random.Generator) -> Solution | None:
            sample = source.draw(counts.labels.sum(), counts.judged.sum(), rng)
            given = solver_input(self.graph, sample.data, self.question.kernel, model.tau)
            try:
                return self.solve(given, sample.labelled, sample.labels, **arguments)
            except (RefusedSettingError, ConvergenceError) as refusal:
                refusals.append(refusal)
                return None

        found = [each for each in run_trials([trial], [trials], rng=seed, workers=1)[0] if each]
        if len(found) < 2:
            raise refusals[0]
        return found

    def _samples(self, solutions: list[Solution]) -> list[ScoreSample]:
        """One for each setting of a grid."""
        counts, classes = self.question.counts, self.question.model.n_classes
        scores = np.array([each.score_rows[..., counts.labels.sum() :] for each in solutions])
        scores = scores.reshape(len(solutions), -1, *scores.shape[-2:]).swapaxes(0, 1)
        scores = scores if classes == 2 else contrasts(classes) @ scores
        return [ScoreSample.of_runs(each, counts) for each in scores]

    def measure(self, **grid: Any) -> Measurement:
        """The accuracy at the solver's arguments, or at the best of them if they are 1-d arrays."""
        question, counts = self.question, self.question.counts
        tuned = {key: value for key, value in grid.items() if isinstance(value, np.ndarray)}
        samples, best = self._samples(self.solutions(grid, _FIRST_TRIALS, 0)), 0
        if len(samples) > 1:
            best = int(
                np.argmin([each.moments.log_error(question.rule, counts) for each in samples])
            )
        settings = {key: float(value[best]) for key, value in tuned.items()}
        spread = samples[best].measure(counts, "simulation").spreads[question.rule]
        affordable = min(_MOST_WORK / _work(question, self.graph), _MOST_TRIALS)
        trials = int(
            np.clip((spread / _STANDARD_ERROR) ** 2, _FIRST_TRIALS, max(affordable, _FIRST_TRIALS))
        )
        solutions = self.solutions(grid | settings, trials, 1)
        found = self._samples(solutions)[0].measure(counts, "simulation", **settings)
        if solutions[0].alpha is not None:  # what a given e took, and the reverse
            alpha = np.mean([np.asarray(each.alpha) for each in solutions])
            square = np.mean([np.mean(each.mean_square) for each in solutions])
            settings = {
                "alpha": float(alpha),
                "e": float(np.sqrt(square) * np.isfinite(alpha)),
            } | settings
        return replace(found, settings=settings, is_safe=len(solutions) >= 0.98 * trials)
