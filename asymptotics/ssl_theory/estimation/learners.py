"""Methods tuned and calibrated on a user's labels, singly and together."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from .._internal.arrays import Array
from ..empirical.machines import MOST_LEFT_OUT, Machine, centered
from ..empirical.space import Space
from ..errors import InputError, OutsideTheoryError
from ..methods.measuring import solver_input
from ..methods.question import Question
from ..methods.record import Method
from ..methods.registry import METHODS, Names, methods_named
from ..model.mixture import Mixture
from .calibration import Softmax, shrunk_shares
from .scales import Scale, dense_rows, scales_of

_MOST_ROWS, _MOST_CELLS = 2000, 16 * 10**6  # a larger table is prepared in one way only
_SCREENED_ROWS = 500
_PLAIN_SETTING, _PLAIN_SCALE = 0.005, 0.01  # the lead in correlation that others must have
# Penalties on a softmax's weights and offsets. Labels on a given graph are often few, and chosen
# equally from unequal classes, so there they are trusted less.
_ALONE, _TOGETHER, _ON_GRAPHS = (0.2, 2.0), (2.0, 2.0), (50.0, 20.0)
_MOST_CALIBRATED = 3000  # rows


@dataclass(frozen=True, eq=False)
class Labels:
    """Rows with known classes. `priors` are given only if the rows are not in those proportions."""

    rows: Array
    codes: Array
    classes: int
    priors: Array | None = None

    def part(self, kept: Array) -> "Labels":
        return replace(self, rows=self.rows[kept], codes=self.codes[kept])

    def some(self, count: int, rng: np.random.Generator) -> Array:
        """The places of so many of them, drawn at random but with every class."""
        order = rng.permutation(len(self.rows))
        firsts = np.sort(np.unique(self.codes[order], return_index=True)[1])
        return np.sort(np.concatenate([order[firsts], np.delete(order, firsts)])[:count])

    @cached_property
    def targets(self) -> Array:
        return np.eye(self.classes)[self.codes]

    @cached_property
    def judges(self) -> Array:
        """The places of those that calibrate. One alone in its class cannot be held out."""
        usable = np.flatnonzero(np.bincount(self.codes)[self.codes] > 1)
        return np.sort(np.random.default_rng(0).permutation(usable)[:_MOST_CALIBRATED])


@dataclass(frozen=True, eq=False)
class Learner:
    """A method at one setting on one set of labels. Its scores have about unit mean square."""

    method: Method
    scale: Scale
    machine: Machine
    labels: Labels

    @cached_property
    def _held(self) -> Array:
        held = self.machine.held_out(self.labels.rows, self.labels.targets)
        held[np.isin(self.labels.rows, self.cut_off)] = 0
        return held

    @cached_property
    def cut_off(self) -> Array:
        """The rows of which the labels say nothing. Their scores are 0."""
        return self.machine.cut_off(self.labels.rows)

    @property
    def held(self) -> Array:
        """The labelled rows' scores, each without its own label."""
        judged = self._held[self.labels.judges]
        return self._held / (np.sqrt(np.mean(judged**2)) + 1e-300 if len(judged) else 1)

    @property
    def merit(self) -> float:
        """Their correlation with the labels."""
        if not len(judges := self.labels.judges):
            return 0.0
        held, targets = centered(self._held[judges]), centered(self.labels.targets[judges])
        return float(
            np.vdot(held, targets) / (np.linalg.norm(held) * np.linalg.norm(targets) + 1e-300)
        )

    @cached_property
    def _all(self) -> tuple[Array, float]:
        scores = self.machine.scores(self.labels.rows, centered(self.labels.targets))
        scores[self.cut_off] = 0
        scores[self.labels.rows] = self._held  # a row's own label would inflate its scores
        return scores, float(np.sqrt(np.mean(scores**2))) + 1e-300

    @property
    def scores(self) -> Array:
        """Of every row, and held out for the labelled ones."""
        scores = self._all[0] / self._all[1]
        scores[self.labels.rows] = self.held
        return scores

    def new_scores(self, rows: Array) -> Array:
        coordinates = self.machine.space.components.of(self.scale(rows))
        return (
            self.machine.extended(self.labels.rows, centered(self.labels.targets), coordinates)
            / self._all[1]
        )

    def on(self, labels: Labels) -> "Learner":
        """The same setting, on other labels."""
        return replace(self, labels=labels)


@dataclass(frozen=True, eq=False)
class Classifier:
    """One learner, or the calibrated vote of several."""

    learners: Sequence[Learner]

    @cached_property
    def softmax(self) -> Softmax:
        labels, count = self.learners[0].labels, len(self.learners)
        usual, penalties = np.full(count, 1 / count), _ALONE if count == 1 else _TOGETHER
        if not self.learners[0].machine.space.has_features:
            leads = np.array([each.method.leads_on_graphs for each in self.learners])
            usual = leads / leads.sum() if leads.any() else usual
            penalties = _ON_GRAPHS if count > 1 else (_ALONE[0], _ON_GRAPHS[1])
        shares, judges = shrunk_shares(labels.codes, labels.classes), labels.judges
        held = np.array([each.held[judges] for each in self.learners])
        fitted = Softmax.fit(held, labels.codes[judges], shares, usual=usual, penalties=penalties)
        if penalties is _ON_GRAPHS:  # the mix is held near the usual one, but not its confidence
            mixed, one = np.tensordot(fitted.weights, held, 1)[None], np.ones(1)
            again = Softmax.fit(
                mixed, labels.codes[judges], shares, usual=one, penalties=(_ALONE[0], penalties[1])
            )
            fitted = replace(again, weights=fitted.weights * max(again.weights[0], 0.1))
        if labels.priors is None:
            return fitted
        return replace(fitted, offsets=fitted.offsets + np.log(labels.priors / shares))

    @cached_property
    def probabilities(self) -> Array:
        """Of every row; for a labelled one, as if it had no label."""
        return self.softmax.probabilities(np.array([each.scores for each in self.learners]))

    def new_probabilities(self, rows: Array) -> Array:
        return self.softmax.probabilities(
            np.array([each.new_scores(rows) for each in self.learners])
        )


@dataclass(frozen=True, eq=False)
class _Solved(Machine):
    """A method that has only a solver, which is called afresh for each set of labels."""

    method: Method

    def scores(self, rows: Array, targets: Array, at: Array | slice = slice(None)) -> Array:
        space, method, classes = self.space, self.method, targets.shape[1]
        question = Question.of(Mixture(np.eye(classes)), 1, 1)
        if method.graph == "knn":
            given: Any = space.graph
        else:
            data = space.components.coordinates
            given = solver_input(
                method.graph, data, question.kernel, 2 * space.variance / data.shape[1]
            )
        codes, scores, settings = targets.argmax(axis=1), np.zeros((space.rows, classes)), {}
        if not targets.any():  # one class alone teaches nothing
            return scores[at]
        with suppress(OutsideTheoryError):
            settings = method.limit(question).settings
        found = method.solve(given, rows, codes, **method.arguments(question, settings))
        scores[:, found.classes] = found.score_rows.T * ([-1, 1] if len(found.classes) == 2 else 1)
        return scores[at] - scores.mean(axis=0)


def methods_for(names: Names, has_features: bool) -> list[Method]:
    """The named methods, or all that can be measured."""
    named = methods_named(names)
    for method in named:
        if method.is_bound:
            raise OutsideTheoryError(f"{method.name} is a bound, not a method to run on data.")
        if not has_features and method.graph != "knn":
            raise InputError(f"The {method.name} method needs features, and a `graph` was given.")
    usable = (each for each in METHODS.values() if has_features or each.graph == "knn")
    return named or [
        each
        for each in usable
        if each.machines or (each.predict and not (each.is_bound or each.is_slow))
    ]


@dataclass(frozen=True, eq=False)
class Table:
    """A user's rows under each way of preparing them."""

    spaces: dict[Scale, Space]

    @classmethod
    def of_graph(cls, graph: sparse.csr_array, step: Callable[[], None] | None = None) -> "Table":
        return cls({Scale("raw"): Space(graph.shape[0], graph=graph, step=step)})

    @classmethod
    def of(cls, features: Any, labels: Labels, step: Callable[[], None] | None = None) -> "Table":
        def space(scale: Scale, table: Any) -> Space:
            return Space.of_table(table.shape, lambda rows: scale(dense_rows(table, rows)), step)

        scales, count = scales_of(features), features.shape[0]
        if count > _MOST_ROWS or (
            count > _SCREENED_ROWS and count * features.shape[1] > _MOST_CELLS
        ):
            rng = np.random.default_rng(0)
            few = labels.part(labels.some(max(_SCREENED_ROWS // 2, labels.classes), rng))
            others = rng.permutation(np.delete(np.arange(count), few.rows))
            sample = dense_rows(features, np.concatenate([few.rows, others])[:_SCREENED_ROWS])
            screen = cls({scale: space(scale, sample) for scale in scales})
            few = replace(few, rows=np.arange(len(few.rows)))
            learners = [
                screen.tuned(method, few) for method in methods_for(None, True) if method.machines
            ]
            scales = [max(learners, key=lambda each: each.merit).scale]
        return cls({scale: space(scale, features) for scale in scales})

    @property
    def rows(self) -> int:
        return next(iter(self.spaces.values())).rows

    @property
    def has_features(self) -> bool:
        return next(iter(self.spaces.values())).has_features

    def part(self, kept: Array) -> "Table":
        return Table({scale: space.part(kept) for scale, space in self.spaces.items()})

    def tuned(self, method: Method, labels: Labels) -> Learner:
        """The scale and setting whose held-out scores fit the labels best; plain ones on a tie."""
        few = (
            labels.part(labels.some(MOST_LEFT_OUT, np.random.default_rng(0)))
            if len(labels.rows) > MOST_LEFT_OUT
            else labels
        )
        tried = []
        for i, (scale, space) in enumerate(self.spaces.items()):
            machines = (
                method.machines(space, labels.classes)
                if method.machines
                else [_Solved(space, method)]
            )
            lead = _PLAIN_SCALE * (i == 0)
            tried += [
                (Learner(method, scale, each, few), lead + _PLAIN_SETTING * (j == 0))
                for j, each in enumerate(machines)
            ]
            if space.step:
                space.step()
        best = (
            tried[0][0]
            if len(tried) == 1
            else max(tried, key=lambda pair: pair[0].merit + pair[1])[0]
        )
        return best if few is labels else best.on(labels)
