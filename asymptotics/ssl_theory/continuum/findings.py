"""What the calculator reports, and the case that it reports on."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..results.tables import Row, Tabular
from .survival import higher_order_share, label_distance, surviving_share

THEOREM, DERIVED, HEURISTIC, UNCONFIRMED = "theorem", "derived", "heuristic", "unconfirmed"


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
        """ "theorem" (in the limit), "derived" (here), "heuristic" (checked) or "unconfirmed"."""
        return {each.quantity: each.basis for each in self.findings}[quantity]

    def to_rows(self) -> list[Row]:
        return [each._asdict() for each in self.findings]


@dataclass(frozen=True)
class Case:
    """The standard problem at one size."""

    n: int
    dim: int
    exponent: float
    epsilon: float

    @property
    def chance_basis(self) -> str:
        return DERIVED if self.dim == 1 else HEURISTIC if self.dim <= 5 else UNCONFIRMED

    @property
    def share_basis(self) -> str:
        """The share was checked against simulation only in this range."""
        checked = self.dim <= 2 and 1.5 <= self.exponent <= 12 and self.epsilon <= 0.2
        return HEURISTIC if checked else UNCONFIRMED

    @property
    def limit_basis(self) -> str:
        """The slides print their theorems for three or more dimensions."""
        return THEOREM if self.dim >= 3 else UNCONFIRMED

    def share(self, exponent: float, epsilon: float) -> float | None:
        apart = epsilon < label_distance(self.dim)
        return surviving_share(self.n, self.dim, exponent, epsilon) if apart else None

    def higher_order_share(self, order: float) -> float | None:
        covered = self.dim <= 2 and self.dim / 2 < order <= 20
        return higher_order_share(self.n, self.dim, order, self.epsilon) if covered else None

    def game_rate(self, q: float) -> float:
        return (math.log(self.n) / self.n) ** (1 / q)
