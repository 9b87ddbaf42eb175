"""The calculator: will labels survive on this graph, and on what authority is that said?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from scipy import optimize

from .. import _checks as check
from ..tables import Row, Tabular
from .connectivity import checked_n, connection_probability, connection_radius, transport_rate
from .profiles import checked_dim, checked_exponent, kernel_mass, sigma_eta
from .survival import higher_order_share, label_distance, surviving_share

THEOREM, DERIVED, HEURISTIC, UNCONFIRMED = "theorem", "derived", "heuristic", "unconfirmed"
_WELL, _DEGENERATE, _APART = "well-posed", "degenerate", "disconnected"
_BELOW_RATE = "exponent > dim, but epsilon is below the rate that the theorem needs"
_WANTED_SHARE, _HIGHEST_ADVISED = 0.75, 20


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
class _Case:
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


def assess(
    n: int, *, dim: int, exponent: float, epsilon: float | None = None, order: float | None = None
) -> Assessment:
    """Judge n uniform points in the unit cube with a few labels, at `epsilon` or the advised one.

    `order` is the power of the higher-order model; by default the least whole one above dim/2.

    >>> assess(1280, dim=2, exponent=4)["verdict"], assess(1280, dim=2, exponent=2)["verdict"]
    ('well-posed', 'degenerate')
    """
    n, dim, exponent = checked_n(n), checked_dim(dim), checked_exponent(exponent)
    advised = connection_radius(n, dim, 0.99)
    radius = advised if epsilon is None else check.positive("epsilon", epsilon)
    check.require("epsilon", radius, 1e-15 <= radius <= 100, "lie between 1e-15 and 100")
    case = _Case(n, dim, exponent, radius)
    power = dim // 2 + 1 if order is None else check.positive("order", order)
    check.require("order", power, power <= 100, "be at most 100")
    chance = connection_probability(n, dim, radius)
    verdicts = [_original(case), _improved(case), _game(case), _higher_order(case, power)]
    if chance < 0.5:
        reason = "the graph is more likely than not to fall apart; raise epsilon"
        verdicts = [Finding(v.quantity, _APART, case.chance_basis, reason) for v in verdicts]
    source = ("given", "the graph's radius") if epsilon else (HEURISTIC, "the recommended radius")
    return Assessment(
        (
            verdicts[0],
            Finding("epsilon", radius, *source),
            Finding(
                "connected_probability", chance, case.chance_basis, "that the graph is connected"
            ),
            Finding(
                "surviving_share",
                case.share(exponent, radius),
                case.share_basis,
                "of the gap between two labels; the rest is lost in spikes",
            ),
            *_advice(case, advised),
            *_windows(case),
            *verdicts[1:],
            *_rates(case, power),
        )
    )


def _original(case: _Case) -> Finding:
    share = case.share(case.exponent, case.epsilon)
    if case.exponent <= case.dim:
        reason = "exponent <= dim: as n grows, the solution flattens and spikes at the labels"
        return Finding("verdict", _DEGENERATE, case.limit_basis, reason)
    if share is None or share < 0.5:
        reason = "epsilon is so large that spikes take most of the labels' gap"
        return Finding("verdict", _DEGENERATE, case.share_basis, reason)
    return Finding(
        "verdict", _WELL, case.share_basis, "connected, and most of the labels' gap survives"
    )


def _improved(case: _Case) -> Finding:
    if case.exponent <= case.dim:
        reason = "exponent <= dim: the label balls shrink to points, which have no capacity"
        return Finding("improved_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if 4 * case.epsilon > label_distance(case.dim):
        reason = "balls of radius 2 epsilon about the two labels overlap"
        return Finding("improved_verdict", _DEGENERATE, DERIVED, reason)
    reason = "converges with no upper window on epsilon, at a bias of order epsilon"
    if case.epsilon < transport_rate(case.n, case.dim):
        return Finding("improved_verdict", _WELL, UNCONFIRMED, _BELOW_RATE)
    return Finding("improved_verdict", _WELL, THEOREM, reason)


def _game(case: _Case) -> Finding:
    if case.exponent < 2:
        return Finding("game_verdict", None, DERIVED, "the model needs exponent >= 2")
    if case.exponent <= case.dim:
        reason = "exponent <= dim: the limiting equation cannot hold point labels"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if 2 * case.epsilon > label_distance(case.dim):
        reason = "epsilon is not small: the two labels share neighbours"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if case.epsilon < _game_rate(case, 1.5 * case.dim):
        return Finding("game_verdict", _WELL, UNCONFIRMED, _BELOW_RATE)
    return Finding("game_verdict", _WELL, case.limit_basis, "exponent > dim: converges uniformly")


def _game_rate(case: _Case, q: float) -> float:
    return (math.log(case.n) / case.n) ** (1 / q)


def _higher_order(case: _Case, order: float) -> Finding:
    name, share = "higher_order_verdict", _higher_order_share(case, order)
    if order <= case.dim / 2:
        return Finding(name, _DEGENERATE, THEOREM, f"order {order:g} <= dim/2: labels collapse")
    if share is not None and share < 0.5:
        return Finding(
            name, _DEGENERATE, HEURISTIC, f"order {order:g}: spikes take most of the gap"
        )
    if share is None and case.epsilon > case.n ** (-1 / (2 * order)):
        reason = f"order {order:g}: epsilon is above the rate at which labels collapse"
        return Finding(name, _DEGENERATE, UNCONFIRMED, reason)
    reason = f"order {order:g}: proved for labelled regions, conjectured for points"
    return Finding(name, _WELL, UNCONFIRMED, reason)


def _higher_order_share(case: _Case, order: float) -> float | None:
    covered = case.dim <= 2 and case.dim / 2 < order <= 20
    return higher_order_share(case.n, case.dim, order, case.epsilon) if covered else None


def _advice(case: _Case, radius: float) -> Iterator[Finding]:
    yield Finding("recommended_epsilon", radius, HEURISTIC, "connects 99% of samples, and no wider")
    candidates = range(max(case.dim, 2) + 1, _HIGHEST_ADVISED + 1)
    enough = (p for p in candidates if (case.share(p, radius) or 0) >= _WANTED_SHARE)
    reason = f"least whole one above dim and 2 that keeps {_WANTED_SHARE:.0%} of the gap there"
    if (exponent := next(enough, None)) is None:
        reason = (
            f"none up to {_HIGHEST_ADVISED} keeps {_WANTED_SHARE:.0%} of the gap; get more points"
        )
    yield Finding(
        "recommended_exponent", exponent, HEURISTIC if case.dim <= 2 else UNCONFIRMED, reason
    )


def _windows(case: _Case) -> Iterator[Finding]:
    n, dim, exponent = case.n, case.dim, case.exponent
    proven = exponent > max(dim, 2)
    ends = (transport_rate(n, dim), n ** (-1 / exponent)) if proven else (None, None)
    empty = "the proven window is empty unless exponent > max(dim, 2)"
    for name, end, side in zip(("low", "high"), ends, ("above", "below"), strict=True):
        reason = (
            f"epsilon must be well {side} this rate, which has no constant" if proven else empty
        )
        if proven and transport_rate(n, dim) >= n ** (-1 / exponent):
            reason = f"epsilon must be well {side} this rate; the window opens only at larger n"
        yield Finding(
            f"proven_epsilon_{name}", end, case.limit_basis if proven else DERIVED, reason
        )

    low, widest, high = connection_radius(n, dim, 0.95), label_distance(dim) * (1 - 1e-9), None
    yield Finding("practical_epsilon_low", low, case.chance_basis, "connects 95% of samples")
    if (case.share(exponent, low) or 0) > 0.5:
        high = (
            optimize.brentq(
                lambda r: surviving_share(n, dim, exponent, r) - 0.5, low, widest, xtol=1e-300
            )
            if surviving_share(n, dim, exponent, widest) < 0.5
            else widest
        )
    reason = (
        "half the gap survives" if high else "no window: less than half survives once connected"
    )
    yield Finding("practical_epsilon_high", high, case.share_basis, reason)


def _rates(case: _Case, order: float) -> Iterator[Finding]:
    n, dim = case.n, case.dim
    if dim == 1:
        yield Finding(
            "improved_bias",
            2 * case.epsilon / math.sqrt(3),
            HEURISTIC,
            "its RMS bias; noise adds to it",
        )
    slides, stricter = (_game_rate(case, q) for q in (1.5 * dim, max(dim + 4, 1.5 * dim)))
    yield Finding("game_epsilon_low", slides, case.limit_basis, "the slides' rate for that model")
    yield Finding("game_epsilon_low_strict", stricter, UNCONFIRMED, "Calder's rate; prefer it")
    yield Finding(
        "higher_order_share", _higher_order_share(case, order), HEURISTIC, "kept at tau = 1"
    )
    yield Finding(
        "higher_order_epsilon_high",
        n ** (-1 / (2 * order)),
        THEOREM,
        "point labels collapse well above it",
    )
    yield Finding(
        "sigma_eta", sigma_eta(dim, case.exponent), DERIVED, "discrete over continuum energy"
    )
    yield Finding(
        "mean_degree", n * kernel_mass(dim) * case.epsilon**dim, DERIVED, "away from the boundary"
    )
    yield Finding(
        "transport_rate", transport_rate(n, dim), THEOREM, "energies converge well above it"
    )
    if dim == 1:
        typical = math.sqrt(math.pi / 2 / n) * math.log(2)
        yield Finding("transport_distance", typical, DERIVED, "mean infinity-transport distance")
