"""One trial: draw a problem, and run each method on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .._internal.arrays import Array
from ..empirical.graphs import Weights, kernel_graph, knn_graph
from ..empirical.problem import Solution
from ..empirical.sampling import DataSource, ModelSource, Sample
from ..methods.record import Arguments, Method
from ..model.kernels import Kernel

_NEIGHBOURS = 10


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
    runs: list[tuple[Method, Arguments]]  # from a grid of arguments the best is taken
    kernel: Kernel
    tau: float
    kept: int = 0  # scores to return for each class

    @property
    def floats(self) -> float:
        """Peak memory."""
        n = float(self.n_l + self.n_u)
        dense = any(method.graph == "dense" for method, _ in self.runs)
        return 6 * n * self.source.p + 1.5 * n * n * dense

    def __call__(self, rng: np.random.Generator) -> list[Outcome]:
        sample = self.source.draw(self.n_l, self.n_u, rng)
        inputs = {graph: self._input(graph, sample) for graph in {m.graph for m, _ in self.runs}}
        solutions = (
            method.solve(inputs[method.graph], sample.labelled, sample.labels, **arguments)
            for method, arguments in self.runs
        )
        return [self._outcome(solution, sample) for solution in solutions]

    def _input(self, graph: str, sample: Sample) -> Weights:
        builders = {
            "none": lambda: sample.data,
            "dense": lambda: kernel_graph(sample.data, self.kernel, tau=self.tau),
            "knn": lambda: knn_graph(sample.data, min(_NEIGHBOURS, len(sample.data) - 1)),
        }
        return builders[graph]()

    def _outcome(self, solution: Solution, sample: Sample) -> Outcome:
        solution = solution.best_for(sample.classes)
        truth, classes = sample.classes[self.n_l :], len(solution.classes)
        right = solution.predictions[self.n_l :] == truth
        scores = solution.own_scores(sample.classes)[self.n_l :]
        moments = [np.bincount(truth, w, classes) for w in (None, right, scores, scores**2)]
        return Outcome(
            float(solution.accuracy(sample.classes)),
            None if solution.alpha is None else float(solution.alpha),
            np.array(moments, dtype=float),
            [scores[truth == k][: self.kept].copy() for k in range(classes) if self.kept],
        )
