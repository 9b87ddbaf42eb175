"""What the calculator reports, and the case that it reports on."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from .._internal.arrays import Progress
from ..results.tables import Row, Tabular
from .connectivity import connection_probability
from .measuring import measured_share
from .survival import WIDEST_CHECKED, checked_share, higher_order_share

THEOREM, DERIVED, HEURISTIC, UNCONFIRMED = "theorem", "derived", "heuristic", "unconfirmed"
MEASURED, UNKNOWN = "measured", "unknown"


class Finding(NamedTuple):
    """A value, with what supports it. The value is None where it is undefined."""

    quantity: str
    value: Any
    basis: str
    meaning: str


@dataclass(frozen=True, repr=False)
class Assessment(Tabular):
    """Findings. `assessment["verdict"]` is a value; `.basis("verdict")` says what supports it."""

    findings: tuple[Finding, ...]

    def __getitem__(self, quantity: str) -> Any:
        return {each.quantity: each.value for each in self.findings}[quantity]

    def basis(self, quantity: str) -> str:
        """What supports a finding.

        Parameters
        ----------
        quantity : str

        Returns
        -------
        {"theorem", "derived", "heuristic", "measured", "unconfirmed", "unknown"}
        """
        return {each.quantity: each.basis for each in self.findings}[quantity]

    @property
    def answer(self) -> str:
        """The verdict, its reason and the advice, in words."""
        verdict, share, power = (
            self.findings[0],
            self["surviving_share"],
            self["recommended_exponent"],
        )
        where = f"At epsilon = {self['epsilon']:.3g}"
        words = f"{where} the problem is {verdict.value}: {verdict.meaning}."
        if verdict.value == UNKNOWN:
            words = f"{where} the outcome is unknown: {verdict.meaning}."
        if share is not None and self["connected_probability"] >= 0.5:
            basis = self.basis("surviving_share")
            words += f" At this size {share:.0%} of the labels' contrast survives ({basis})."
        advised = self["recommended_epsilon"]
        advice = [f"epsilon = {advised:.3g}"] * (abs(advised / self["epsilon"] - 1) > 0.01)
        advice += [f"exponent {power}"] * bool(power and self["connected_probability"] >= 0.5)
        return words + f" Try {' and '.join(advice)}." * (
            bool(advice) and verdict.value != "well-posed"
        )

    def to_rows(self) -> list[Row]:
        return [each._asdict() for each in self.findings]


@dataclass(frozen=True)
class Case:
    """The standard problem at one size."""

    n: int
    dim: int
    exponent: float
    epsilon: float
    labels: int
    progress: Progress

    @property
    def chance_basis(self) -> str:
        return DERIVED if self.dim == 1 else HEURISTIC if self.dim <= 5 else UNCONFIRMED

    @property
    def limit_basis(self) -> str:
        """The slides print their theorems for three or more dimensions."""
        return THEOREM if self.dim >= 3 else UNCONFIRMED

    @cached_property
    def connected(self) -> float:
        return connection_probability(self.n, self.dim, self.epsilon)

    @property
    def label_ratio(self) -> float:
        """The label rate over εᵖ."""
        logs = math.log(self.labels / self.n) - self.exponent * math.log(self.epsilon)
        return math.exp(min(logs, 700))

    @cached_property
    def share(self) -> tuple[float | None, str]:
        """The surviving share, and its basis."""
        problem = self.n, self.dim, self.exponent, self.epsilon
        if self.labels == 2 and (share := checked_share(*problem)) is not None:
            return share, HEURISTIC
        share = (
            measured_share(*problem, self.labels, self.progress) if self.connected >= 0.5 else None
        )
        return share, UNKNOWN if share is None else MEASURED

    def higher_order_share(self, order: float) -> float | None:
        covered = self.dim <= 2 and order in (self.dim, 2) and self.epsilon <= WIDEST_CHECKED
        return higher_order_share(self.n, self.dim, order, self.epsilon) if covered else None

    def game_rate(self, q: float) -> float:
        return (math.log(self.n) / self.n) ** (1 / q)
