"""One method's accuracy against whole numbers of points, and the searches along it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from .._internal.integers import first_true
from ..methods.question import Question
from ..methods.record import Method
from ..model.sizes import FEWEST_RESCALED

MOST = 10**12  # points of either kind; a target that needs more is called unreachable
Size = tuple[int, int]
Answer = tuple[int | None, int | None]  # None where no number is enough

_SHORTFALL = 0.004  # below its limit, at which a size is no longer judged by the limit's slopes
_ROUGHLY = 0.2  # the precision of a first budget
_NOISE = 5e-4  # of a difference between two accuracies


@dataclass(frozen=True, eq=False)
class Curve:
    """Every search reads the accuracy at the size itself, at its best safe setting."""

    method: Method
    question: Question
    known: dict[Size, float] = field(default_factory=dict)

    def accuracy(self, n_l: int, n_u: int) -> float:
        if (n_l, n_u) not in self.known:
            found = self.method.measure(self.question.at(n_l, n_u))
            self.known[n_l, n_u] = 1 - found.error(self.question.rule)
            if self.question.progress:
                self.question.progress(len(self.known), 0)
        return self.known[n_l, n_u]

    @property
    def fewest_labels(self) -> int:
        """Every method needs a label in each class, if only to name its clusters."""
        return self.question.model.n_classes

    @property
    def fewest_points(self) -> int:
        return FEWEST_RESCALED if self.method.needs_unlabelled else 0

    def _first(
        self,
        target: float,
        size: Callable[[int], Size],
        low: int,
        high: int = MOST,
        within: float = 0.002,
    ) -> int | None:
        return first_true(lambda n: self.accuracy(*size(n)) >= target, low, high, within)

    def labels_for(self, target: float, n_u: int) -> Answer:
        return self._first(target, lambda n_l: (n_l, n_u), self.fewest_labels), n_u

    def points_for(self, target: float, n_l: int) -> Answer:
        """None at all, or else at least enough for the best rule to rescale."""
        if not self.fewest_points and self.accuracy(n_l, 0) >= target:
            return n_l, 0
        if not self.method.uses_unlabelled:
            return n_l, None
        return n_l, self._first(target, lambda n_u: (n_l, n_u), FEWEST_RESCALED)

    def best_for_budget(self, budget: float, label: float, point: float) -> Size:
        """The most accurate mix, from a scan of the share that is spent on labels."""
        budget *= 1 + 1e-14  # three at 0.1 fit in 0.3
        most = max(int((budget - point * self.fewest_points) / label), self.fewest_labels)
        if not self.method.uses_unlabelled:
            return most, 0

        def mix(log_odds: float) -> Size:
            n_l = int(np.clip(budget * special.expit(log_odds) / label, self.fewest_labels, most))
            n_u = int((budget - label * n_l) / point)
            return (n_l, n_u) if n_u >= FEWEST_RESCALED or self.fewest_points else (most, 0)

        best = max((np.inf, 4.0, 2.0, 0.0, -2.0, -4.0), key=lambda x: self.accuracy(*mix(x)))
        for step in (1.0, 0.5) if np.isfinite(best) else ():
            best = max((best, best + step, best - step), key=lambda x: self.accuracy(*mix(x)))
        return mix(best)

    def cheapest(self, target: float, label: float, point: float) -> Answer:
        """The cheapest mix: find what an even split costs, then improve the split at that cost."""

        def cost(size: Answer) -> float:
            return (
                np.inf if size[0] is None or size[1] is None else label * size[0] + point * size[1]
            )

        def along(ratio: float, within: float) -> Answer:
            def size(n_l: int) -> Size:
                return n_l, int(np.clip(ratio * n_l, FEWEST_RESCALED, MOST))

            n_l = self._first(target, size, self.fewest_labels, within=within)
            return (None, None) if n_l is None else size(n_l)

        found = [along(label / point, _ROUGHLY)] if self.method.uses_unlabelled else []
        if (budget := min(map(cost, found), default=np.inf)) == np.inf or self.accuracy(
            min(int(budget / label), MOST), self.fewest_points
        ) >= target:
            found.append(self.labels_for(target, self.fewest_points))
        if self.method.uses_unlabelled and (budget := min(map(cost, found))) < np.inf:
            n_l, n_u = self.best_for_budget(budget, label, point)
            found.append(
                along(n_u / n_l, 0.01) if n_u else self.labels_for(target, self.fewest_points)
            )
            labels, points = min(found, key=cost)
            if labels and points and labels < 100:  # a whole label can overshoot by many points
                least = max(int(points * (1 - 4 / labels)), FEWEST_RESCALED)
                found.append(
                    (labels, self._first(target, lambda n: (labels, n), least, points, 0.01))
                )
        best = min(found, key=cost)
        return best if cost(best) < np.inf else (None, None)

    def label_worth(self, n_l: int, n_u: int) -> float:
        """The gain from one more label over the gain from one more unlabelled point.

        The limit's slopes have no sampling noise, so they serve wherever it is near the truth.
        """
        if not self.method.uses_unlabelled:
            return np.inf
        steps = np.array([1 + n // 1000 for n in (n_l, n_u)])  # one is lost to rounding in millions
        sizes = np.array([n_l, n_u]) + np.vstack([[0, 0], np.diag(steps)])
        errors = self.method.limit(self.question.at(*sizes.T)).error
        gains = errors[0] - errors[1:]
        gains = np.where(gains > 1e-13 * errors[0], gains, 0.0) / steps
        if 1 - errors[0] - (here := self.accuracy(n_l, n_u)) > _SHORTFALL:
            steps = np.array([max(n_l // 2, self.fewest_labels), max(n_u // 2, FEWEST_RESCALED)])
            wider = self.accuracy(n_l + steps[0], n_u), self.accuracy(n_l, n_u + steps[1])
            rises = np.array(wider) - here
            gains = np.where(rises > _NOISE, rises / steps, np.minimum(gains, _NOISE / steps))
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(gains[0] / gains[1])
