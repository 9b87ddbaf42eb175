"""What the rest of the library knows about a method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array, plain
from .._internal.floats import underflow_ignored
from ..empirical.graphs import Weights
from ..empirical.machines import Machine
from ..empirical.problem import Solution
from ..empirical.space import Space
from ..errors import InputError, OutsideTheoryError, RefusedSettingError
from ..results.at_size import AtSize, stacked
from ..results.predictions import Prediction
from ..results.rules import RULES, Mistakes
from ..results.samples import Measurement
from .coverage import supports_limit
from .measuring import Arguments, Graph, Runs, Solver, can_simulate
from .question import Question

Predictor: TypeAlias = Callable[[Question], Prediction]

MAX_SIZES = 10**4
_RESOLVED = 1e-3  # the least error that sampling can measure


def _as_given(question: Question, settings: Mapping[str, float]) -> Arguments:
    return dict(settings)


def only(name: str, question: Question, settings: Mapping[str, float]) -> Arguments:
    """For a solver that takes one of the predicted settings."""
    return {name: settings[name]}


@underflow_ignored
@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """A solver, with its theory if it has one. `register` makes it known everywhere.

    Parameters
    ----------
    name : str
        What users call it.
    predict : callable, optional
        From a `Question` to the `Prediction` in the limit. None if it can only be measured.
    solve : callable
        ``solve(weights or data, labelled, labels, **arguments)`` returns a `Solution`.
    graph : {"none", "dense", "knn"}
        What the solver takes: the data, the kernel's weights, or a k-NN graph.
    at_size : callable, optional
        From a question at one size to its `Measurement`, or to None if it has no way to tell.
        Without it, counts are answered by simulating the solver at the limit's settings.
    machines : callable, optional
        From a user's rows and their number of classes to the method at each setting worth trying,
        the plainest first. Without it, `estimate` calls the solver on folds of the labels.
    arguments : callable, optional
        From the question and the predicted settings to the solver's keyword arguments.
    settings : tuple of str, optional
        Which of a comparison's hyperparameters, such as "alpha", are meant for this method.
    oracle_grid : mapping, optional
        Solver arguments that hold a grid, for tuning on the true classes.
    label, solver_label : str, optional
        Its name in figures, and that of its solver if this differs.
    colour : int, optional
        An index into the figures' palette.
    is_bound : bool, optional
        Whether it is a ceiling, and so never the method to recommend.
    is_extension : bool, optional
        Whether its theory is not a published theorem.
    uses_unlabelled : bool, optional
        Whether unlabelled points change its accuracy.
    needs_unlabelled : bool, optional
        Whether every point that it classes also shapes its answer, at any setting.
    takes_label_noise : bool, optional
        Whether `predict` allows for the question's label noise.
    takes_signals : bool, optional
        Whether `predict` allows for the `signals` of its sizes, which spares `sweep` a loop.
    is_slow : callable, optional
        From a question to whether the answer takes so long that it is given only on request.
    leads_on_graphs : bool, optional
        Whether the vote on a given graph starts from it, until the labels show otherwise.
    """

    name: str
    predict: Predictor | None = None
    solve: Solver
    graph: Graph
    at_size: Callable[[Question], Measurement | None] | None = None
    machines: Callable[[Space, int], list[Machine]] | None = None
    arguments: Callable[[Question, Mapping[str, float]], Arguments] = _as_given
    settings: tuple[str, ...] = ()
    oracle_grid: Mapping[str, ArrayLike] = field(default_factory=dict)
    label: str = ""
    solver_label: str = ""
    colour: int = 6
    is_bound: bool = False
    is_extension: bool = False
    uses_unlabelled: bool = True
    needs_unlabelled: bool = False
    takes_label_noise: bool = False
    takes_signals: bool = False
    is_slow: Callable[[Question], bool] | None = None
    leads_on_graphs: bool = False

    def __post_init__(self) -> None:
        check.choice("graph", self.graph, ("none", "dense", "knn"))
        object.__setattr__(self, "label", self.label or self.name)
        object.__setattr__(self, "solver_label", self.solver_label or self.label)

    def own(self, question: Question) -> Question:
        """The question without the hyperparameters that are meant for other methods."""
        setting = {key: value for key, value in question.setting.items() if key in self.settings}
        return replace(question, setting=setting)

    def refuse_if_slow(self, question: Question) -> None:
        if self.is_slow and self.is_slow(question):
            raise OutsideTheoryError(
                "It may do better, but is slow here, so it is given only if asked for by name."
            )

    def run(self, given: Weights, labelled: Array, labels: Array, **arguments: Any) -> Solution:
        solution = self.solve(given, labelled, labels, **arguments)
        if not isinstance(solution, Solution):
            kind = type(solution).__name__
            raise InputError(f"The solver of {self.name} must return a Solution; got {kind}.")
        return solution

    def limit(self, question: Question) -> Any:
        """The prediction as p grows at the question's ratios."""
        if self.predict is None:
            raise OutsideTheoryError(f"The {self.name} method has no theory; simulate it.")
        if question.label_noise and not self.takes_label_noise:
            raise OutsideTheoryError(f"The {self.name} method has no theory for `label_noise`.")
        found = self.predict(question.in_the_limit())
        extension = self.is_extension or found.is_extension or found.scores.is_extension
        extension |= question.label_noise > 0
        return replace(found, method=self.name, rule_name=question.rule, is_extension=extension)

    def answer(self, question: Question) -> Any:
        """The limit for ratios, and for counts what to expect at that size."""
        if not question.sizes.counted:
            return self.limit(question)
        shape = np.broadcast_shapes(
            question.sizes.c_l.shape, *map(np.shape, question.setting.values())
        )
        check.require_points(
            int(np.prod(shape)), MAX_SIZES, "Give ratios for the limit, or thin it."
        )
        n_l, n_u = (np.broadcast_to(n, shape) for n in (question.sizes.n_l, question.sizes.n_u))
        question = question.at(n_l, n_u)
        try:
            limit = self.limit(question)
            accuracy = limit.accuracy
        except RefusedSettingError:  # a sample's spectrum can end below the limit's
            limit, accuracy = (
                self.limit(replace(question, setting={})),
                plain(np.full(shape, np.nan)),
            )
        parts = []
        for point in question.points():
            parts.append(self.measure(point))
            if question.progress:
                question.progress(len(parts), n_l.size)
        settings = {
            key: plain(np.reshape([part.settings.get(key, np.nan) for part in parts], shape))
            for key in {key for part in parts for key in part.settings if hasattr(limit, key)}
        }
        scores = stacked([part.scores for part in parts], shape)
        return replace(
            limit, scores=scores, at_size=AtSize.of(parts, n_l, n_u, accuracy), **settings
        )

    def measure(self, question: Question) -> Measurement:
        """The method at one size: by formula, else by simulation, else by its limit."""
        if question.sizes.n_l < question.model.n_classes:
            return self._from_limit(question, is_reliable=False)
        found = self.at_size(question) if self.at_size else self.simulated(question)
        if found is None:
            return self._from_limit(question, is_reliable=supports_limit(question))
        if found.error(question.rule) < _RESOLVED and "alpha" not in question.setting:
            limit = self._from_limit(question, is_reliable=True)
            if found.error(question.rule) <= limit.error(question.rule) < _RESOLVED:
                rules = {name: found.decisions[name].rule for name in RULES}
                decisions = {n: replace(each, rule=rules[n]) for n, each in limit.decisions.items()}
                return replace(found, decisions=decisions, basis="limit")
        return found

    def simulated(self, question: Question) -> Measurement | None:
        """The solver at the limit's settings, if the size allows."""
        if not can_simulate(question, self.graph):
            return None
        settings = self.limit(question).settings
        runs = Runs(question, self.graph, self.run)
        found = runs.measure(**self.arguments(question, settings))
        return replace(found, settings=settings | found.settings)

    def _from_limit(self, question: Question, *, is_reliable: bool) -> Measurement:
        at = self.limit(question)
        decisions = {name: at.decision(name) for name in RULES}
        return Measurement(
            decisions={name: Mistakes(d.rule, d.log_mistakes) for name, d in decisions.items()},
            spreads=dict.fromkeys(RULES, np.nan),
            scores=at.scores,
            shares=at.priors,
            basis="limit",
            settings=at.settings,
            is_reliable=is_reliable,
        )
