"""One trial: draw a problem, and run each method on it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from ..kernels import KernelLike
from .centered import PAPER_FACTORS, solve_centered
from .graphs import kernel_graph
from .laplacian import PAPER_EXPONENTS, solve_laplacian
from .linear import solve_message_passing, solve_whitened
from .problem import Solution
from .sampling import DataSource, ModelSource, Sample
from .spectral import solve_spectral

ORACLE_GRIDS: dict[str, dict[str, Any]] = {
    "laplacian": {"a": PAPER_EXPONENTS},
    "centered": {"alpha_factor": PAPER_FACTORS},
}
_ON_GRAPH: dict[str, Any] = {
    "laplacian": solve_laplacian,
    "centered": solve_centered,
    "spectral": solve_spectral,
}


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
    settings: dict[str, dict[str, Any]]  # solver arguments; from a grid the best is taken
    kernel: KernelLike
    tau: float
    kept: int = 0  # scores to return for each class

    @property
    def floats(self) -> float:
        """Peak memory."""
        n = float(self.n_l + self.n_u)
        return 6 * n * self.source.p + 1.5 * n * n * bool(self.settings.keys() & _ON_GRAPH)

    def __call__(self, rng: np.random.Generator) -> dict[str, Outcome]:
        sample = self.source.draw(self.n_l, self.n_u, rng)
        known, outcomes = (sample.labelled, sample.labels), {}
        if self.settings.keys() & _ON_GRAPH:
            weights = kernel_graph(sample.data, self.kernel, tau=self.tau)
        for method, setting in self.settings.items():
            if method in _ON_GRAPH:
                solution = _ON_GRAPH[method](weights, *known, **setting)
            elif method == "whitened":
                solution = solve_whitened(sample.data, *known, **setting)
            else:
                standard = (sample.data - setting["center"]) / np.sqrt(self.tau / 2)
                solution = solve_message_passing(standard, *known, snr=setting["snr"])
            outcomes[method] = self._outcome(solution, sample)
        return outcomes

    def _outcome(self, solution: Solution, sample: Sample) -> Outcome:
        accuracy = np.asarray(solution.accuracy(sample.classes))
        best = np.unravel_index(accuracy.argmax(), accuracy.shape)
        truth, scores = sample.classes[self.n_l :], solution.scores[best][self.n_l :]
        right = solution.predictions[best][self.n_l :] == truth
        if scores.ndim == 2:  # each point's score for its own class
            scores = scores[np.arange(len(truth)), truth]
        classes = len(solution.classes)
        moments = [np.bincount(truth, w, classes) for w in (None, right, scores, scores**2)]
        return Outcome(
            float(accuracy[best]),
            None if solution.alpha is None else float(np.asarray(solution.alpha)[best]),
            np.array(moments, dtype=float),
            [scores[truth == k][: self.kept].copy() for k in range(classes) if self.kept],
        )
