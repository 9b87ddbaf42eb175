"""One trial: draw a problem, and run each method on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._internal.arrays import Array
from ..empirical.problem import Solution
from ..empirical.sampling import DataSource, ModelSource, Sample
from ..errors import ConvergenceError, RefusedSettingError, SslTheoryError
from ..methods.measuring import Arguments, solver_input
from ..methods.record import Method
from ..model.kernels import Kernel
from ..results.rules import DecisionRule


class Outcome(NamedTuple):
    """One method in one trial, on the unlabelled points."""

    accuracy: float
    alpha: float | None
    moments: Array  # for each class: its points, those classed rightly, Σ score and Σ score²
    scores: list[Array]  # a few of each class's scores


@dataclass(frozen=True, eq=False, kw_only=True)
class Experiment:
    """A trial as a function of its random generator."""

    source: ModelSource | DataSource
    n_l: int
    n_u: int
    runs: list[tuple[Method, Arguments, DecisionRule]]  # from a grid of arguments the best is taken
    kernel: Kernel
    tau: float
    kept: int = 0  # scores to return for each class

    @property
    def floats(self) -> float:
        """Peak memory."""
        n = float(self.n_l + self.n_u)
        dense = any(method.graph == "dense" for method, _, _ in self.runs)
        return 6 * n * self.source.p + 1.5 * n * n * dense

    def __call__(self, rng: np.random.Generator) -> list[Outcome | SslTheoryError]:
        """Each method's outcome, or the error with which this sample stopped it."""
        sample = self.source.draw(self.n_l, self.n_u, rng)
        graphs = {method.graph for method, _, _ in self.runs}
        inputs = {
            graph: solver_input(graph, sample.data, self.kernel, self.tau) for graph in graphs
        }
        outcomes: list[Outcome | SslTheoryError] = []
        for method, arguments, rule in self.runs:
            try:
                solution = method.run(
                    inputs[method.graph], sample.labelled, sample.labels, **arguments
                )
            except (RefusedSettingError, ConvergenceError) as failure:
                outcomes.append(failure.with_traceback(None))
            else:
                outcomes.append(self._outcome(solution.with_rule(rule), sample))
        return outcomes

    def _outcome(self, solution: Solution, sample: Sample) -> Outcome:
        solution = solution.best_for(sample.classes)
        truth, classes = sample.classes[self.n_l :], len(solution.classes)
        right = solution.predictions[self.n_l :] == truth
        scores = solution.own_scores(sample.classes)[self.n_l :]
        scores = scores / (np.sqrt(np.mean(scores**2)) or 1)  # α near λ_max magnifies single runs
        moments = [np.bincount(truth, w, classes) for w in (None, right, scores, scores**2)]
        return Outcome(
            float(solution.accuracy(sample.classes)),
            None if solution.alpha is None else float(solution.alpha),
            np.array(moments, dtype=float),
            [scores[truth == k][: self.kept].copy() for k in range(classes) if self.kept],
        )
