"""Learning curves measured on a pilot.

The calibrated vote of all methods gives every unlabelled row a probability for each class. A
method's accuracy is the mean probability of the classes that it calls, which is far less noisy than
counting its mistakes on a hundred labels.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .._internal.arrays import Array
from .curves import Curves, angle, error_of
from .learners import Classifier, Labels, Learner, Table

_SUBSET_WORK, _MOST_WORK = 3e5, 5e6  # labels × rows, beyond which fewer subsets are drawn, or one


@dataclass(frozen=True, eq=False)
class Pilot:
    """Tuned learners on a user's rows."""

    table: Table
    labels: Labels
    learners: list[Learner]
    seed: int

    @cached_property
    def vote(self) -> Classifier:
        return Classifier(self.learners)

    @cached_property
    def _truth(self) -> Array:
        """Each row's chance of each class. Labelled rows know theirs."""
        truth = self.vote.probabilities.copy()
        truth[self.labels.rows] = self.labels.targets
        if self.labels.priors is not None:  # and count as their class's share says
            shares = self.labels.targets.mean(axis=0)
            truth[self.labels.rows] *= self.labels.priors / shares
        return truth

    def _errors(self, called: Array, truth: Array) -> Array:
        """The error rate, and the mean of the classes' error rates."""
        right = np.bincount(called, truth[np.arange(len(called)), called], truth.shape[1])
        return 1 - np.array(
            [right.sum() / truth.sum(), np.mean(right / (truth.sum(axis=0) + 1e-300))]
        )

    @staticmethod
    def _called(learner: Learner) -> Array:
        return Classifier([learner]).softmax.logits(learner.scores[None]).argmax(axis=1)

    def _at(self, count: int, rng: np.random.Generator) -> Array:
        """Every learner's two error rates, on random subsets of the labels."""
        whole, work = count == len(self.labels.rows), len(self.labels.rows) * self.table.rows
        repeats = 1 if whole or work > _MOST_WORK else int(np.clip(8 * _SUBSET_WORK / work, 3, 8))
        errors = []
        for _ in range(repeats):
            labels = self.labels.part(self.labels.some(count, rng))
            if step := self.learners[0].machine.space.step:
                step()
            learners = self.learners if whole else [each.on(labels) for each in self.learners]
            errors.append([self._errors(self._called(each), self._truth) for each in learners])
        return np.mean(errors, axis=0)

    def _counted(self, called: Array) -> Array:
        """The methods' mean angle, from their mistakes on held-out labels.

        On a given graph the size of a score mostly tells how near a label is, so the vote's
        probabilities compare methods and sizes well, but miss the level.
        """
        rows = self.labels.rows
        return angle(np.mean([self._errors(own[rows], self._truth[rows])[0] for own in called]))

    @cached_property
    def curves(self) -> Curves:
        rng, known, classes = (
            np.random.default_rng(self.seed),
            len(self.labels.rows),
            self.labels.classes,
        )
        shares = np.array([1, 0.75, 0.5, 0.35, *0.25 * 0.5 ** np.arange(0, 24, 1 + (known > 1000))])
        sizes = np.unique(np.maximum(np.round(known * shares), classes)).astype(int)
        errors = np.array([self._at(count, rng) for count in sizes])
        called = np.array([self._called(each) for each in self.learners])
        if is_counted := not self.table.has_features:
            errors = error_of(
                angle(errors) + self._counted(called) - angle(errors[-1, :, 0]).mean()
            )
        return Curves(
            methods=[each.method.name for each in self.learners],
            rows=self.table.rows,
            classes=classes,
            sizes=sizes,
            errors=errors[..., 0],
            balanced_errors=errors[..., 1],
            is_counted=is_counted,
            disagreement=np.array([(called != own).mean(axis=1) for own in called]),
            totals=np.array([self.table.rows]),
            shifts=np.zeros((1, len(self.learners))),
        )

    @cached_property
    def curves_with_fewer_rows(self) -> Curves:
        """Also how the errors change when some of the rows are left out."""
        rng, totals, shifts = (
            np.random.default_rng(self.seed),
            [self.table.rows],
            [np.zeros(len(self.learners))],
        )
        while (total := totals[-1] // 3) >= max(30, 6 * self.labels.classes):
            ratios = [self._with_rows(total, rng) for _ in range(int(np.clip(2000 // total, 1, 6)))]
            totals.append(total)
            shifts.append(np.log(np.divide(*np.sum(ratios, axis=0) + 1e-3)))
        return replace(self.curves, totals=np.array(totals[::-1]), shifts=np.array(shifts[::-1]))

    def _with_rows(self, total: int, rng: np.random.Generator) -> Array:
        """Each learner's error on so many rows alone, and on them with all others present."""
        labels = self.labels.part(self.labels.some(min(total // 3, len(self.labels.rows)), rng))
        others = rng.permutation(np.delete(np.arange(self.table.rows), labels.rows))
        kept = np.concatenate([labels.rows, others])[:total]
        inside = replace(labels, rows=np.arange(len(labels.rows)))
        used = {each.scale for each in self.learners}
        parts = {scale: Table({scale: self.table.spaces[scale].part(kept)}) for scale in used}
        fewer = [
            self._called(parts[each.scale].tuned(each.method, inside)) for each in self.learners
        ]
        whole = [self._called(each.on(labels))[kept] for each in self.learners]
        return np.array(
            [[self._errors(c, self._truth[kept])[0] for c in side] for side in (fewer, whole)]
        )
