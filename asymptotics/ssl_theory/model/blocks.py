"""The block model: a random graph whose edges are likelier inside a class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .._internal import checks as check
from .._internal.arrays import Array
from .mixture import MAX_CLASSES

_SPARSE = 0.025  # a chance of an edge below which degrees are taken as Poisson; from twice it, not


def _weight(chance: Array) -> Array:
    """A dense graph is less noisy. It acts as a sparse one with more edges, of this weight."""
    return 1 - np.clip(2 * (chance - _SPARSE), 0, chance)


@dataclass(frozen=True, eq=False, kw_only=True)
class Blocks:
    """Equal classes. An edge has the chance q_in or q_out, times both its ends' activities."""

    n: int
    n_l: int
    q_in: float
    q_out: float
    classes: int
    activities: Array  # the distinct ones
    chances: Array  # of each

    @classmethod
    def of(
        cls, n: int, n_l: int, q_in: float, q_out: float, classes: int, activity: ArrayLike
    ) -> "Blocks":
        classes = check.count("classes", classes, least=2, most=MAX_CLASSES // 5)
        n = check.count("n", n, least=50 * classes, most=10**12)
        n_l = check.count("n_l", n_l, least=classes, most=n - 20)
        q_in, q_out = check.number("q_in", q_in), check.number("q_out", q_out)
        for name, q in (("q_in", q_in), ("q_out", q_out)):
            check.require(name, q, 0 <= q < 1, "be the chance of an edge, from 0 to below 1")
        check.require("q_in", q_in, n * (q_in + q_out) > 0.01, "give the graph some edges")
        given = check.real_array("activity", activity).ravel()
        check.require("activity", given, (given >= 0.01) & (given <= 1), "lie between 0.01 and 1")
        values, counts = np.unique(given, return_counts=True)
        check.require("activity", len(values), len(values) <= 100, "take at most 100 values")
        chances = counts / len(given)
        return cls(
            n=n,
            n_l=n_l,
            q_in=q_in,
            q_out=q_out,
            classes=classes,
            activities=values,
            chances=chances,
        )

    @property
    def share(self) -> float:
        """η, the share of nodes with a label."""
        return self.n_l / self.n

    @property
    def mean_chance(self) -> float:
        return (self.q_in + (self.classes - 1) * self.q_out) / self.classes

    @property
    def theta(self) -> float:
        """θ = μ/d: by how much an edge favours one class."""
        return (self.q_in - self.q_out) / (self.classes * self.mean_chance)

    @property
    def reached(self) -> Array:
        """The chance of each activity at the far end of an edge."""
        return self.activities * self.chances / (self.activities @ self.chances)

    @property
    def true_degrees(self) -> Array:
        """The mean degree at each activity."""
        return self.n * self.mean_chance * self.activities * (self.activities @ self.chances)

    @property
    def weight(self) -> float:
        """Of an edge between nodes of the usual activity, in the equivalent sparse graph."""
        return float(_weight(self.mean_chance * (self.activities @ self.reached) ** 2))

    @property
    def degrees(self) -> Array:
        """d at each activity, if every edge has that weight."""
        return self.true_degrees / self.weight

    @property
    def neighbours(self) -> Array:
        """The edges from a node of each activity to those of each, every pair at its own weight."""
        chances = self.mean_chance * np.outer(self.activities, self.activities)
        return np.outer(self.true_degrees, self.reached) / _weight(chances)
