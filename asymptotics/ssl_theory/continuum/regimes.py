"""The calculator: will labels survive on this graph, and on what authority is that said?"""

import math
from collections.abc import Iterator

from scipy import optimize

from .._internal import checks as check
from .._internal.floats import underflow_ignored
from .connectivity import checked_n, connection_probability, connection_radius, transport_rate
from .findings import DERIVED, HEURISTIC, THEOREM, UNCONFIRMED, Assessment, Case, Finding
from .profiles import checked_dim, checked_exponent, kernel_mass, sigma_eta
from .survival import improved_bias, label_distance, surviving_share
from .verdicts import verdicts

_WANTED_SHARE, _HIGHEST_ADVISED = 0.75, 20


@underflow_ignored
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
    case = Case(n, dim, exponent, radius)
    power = dim // 2 + 1 if order is None else check.positive("order", order)
    check.require("order", power, power <= 100, "be at most 100")
    chance = connection_probability(n, dim, radius)
    judged = verdicts(case, power, chance)
    source = ("given", "the graph's radius") if epsilon else (HEURISTIC, "the recommended radius")
    return Assessment(
        (
            judged[0],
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
            *judged[1:],
            *_rates(case, power),
        )
    )


def _advice(case: Case, radius: float) -> Iterator[Finding]:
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


def _windows(case: Case) -> Iterator[Finding]:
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


def _rates(case: Case, order: float) -> Iterator[Finding]:
    n, dim = case.n, case.dim
    if dim == 1:
        yield Finding(
            "improved_bias",
            improved_bias(case.epsilon),
            HEURISTIC,
            "its RMS bias; noise adds to it",
        )
    slides, stricter = (case.game_rate(q) for q in (1.5 * dim, max(dim + 4, 1.5 * dim)))
    yield Finding("game_epsilon_low", slides, case.limit_basis, "the slides' rate for that model")
    yield Finding("game_epsilon_low_strict", stricter, UNCONFIRMED, "Calder's rate; prefer it")
    yield Finding(
        "higher_order_share", case.higher_order_share(order), HEURISTIC, "kept at tau = 1"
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
