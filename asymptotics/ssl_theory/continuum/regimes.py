"""The calculator: will labels survive on this graph, and on what authority is that said?"""

import math
from collections.abc import Iterator

from scipy import optimize

from .._internal import checks as check
from .._internal.arrays import Progress
from .._internal.floats import underflow_ignored
from .connectivity import checked_n, connection_radius, transport_rate
from .findings import DERIVED, HEURISTIC, THEOREM, UNCONFIRMED, UNKNOWN, Assessment, Case, Finding
from .measuring import mean_degree
from .profiles import checked_dim, checked_exponent, sigma_eta
from .survival import WIDEST_CHECKED, checked_share, improved_bias, surviving_share
from .verdicts import verdicts

_WANTED_SHARE, _HIGHEST_ADVISED = 0.75, 12


@underflow_ignored
def assess(
    n: int,
    *,
    dim: int,
    exponent: float,
    epsilon: float | None = None,
    order: float | None = None,
    labels: int = 2,
    progress: Progress = None,
) -> Assessment:
    """Judge whether labels survive on a graph of uniform points in the unit cube.

    Parameters
    ----------
    n, dim : int
        The number of points, and their dimension.
    exponent : float
        The p of the p-Laplacian, above 1.
    epsilon : float, optional
        The graph's radius; by default one that connects 99% of samples.
    order : float, optional
        The power of the higher-order model; by default the least whole one above dim/2.
    labels : int, optional
        Two stand as in the standard problem. More lie at random, and are judged by their rate.
    progress : callable, optional
        Called with the solves done and their total, where a share has to be measured.

    Returns
    -------
    Assessment

    Examples
    --------
    >>> assess(1280, dim=2, exponent=4)["verdict"], assess(1280, dim=2, exponent=2)["verdict"]
    ('well-posed', 'degenerate')
    """
    n, dim, exponent = checked_n(n), checked_dim(dim), checked_exponent(exponent)
    advised = connection_radius(n, dim, 0.99)
    radius = advised if epsilon is None else check.positive("epsilon", epsilon)
    check.require("epsilon", radius, 1e-15 <= radius <= 100, "lie between 1e-15 and 100")
    case = Case(
        n,
        dim,
        exponent,
        radius,
        check.count("labels", labels, least=2, most=max(n - 10, 2)),
        progress,
    )
    power = dim // 2 + 1 if order is None else check.positive("order", order)
    check.require("order", power, power <= 100, "be at most 100")
    verdict, *others = verdicts(case, power)
    source = ("given", "the graph's radius") if epsilon else (HEURISTIC, "the recommended radius")
    findings = [
        verdict,
        Finding("epsilon", radius, *source),
        Finding(
            "connected_probability",
            case.connected,
            case.chance_basis,
            "that the graph is connected",
        ),
        Finding(
            "surviving_share", *case.share, "of the labels' contrast; the rest is lost in spikes"
        ),
        *_advice(case, advised),
        Finding("label_rate", case.labels / n, "given", "the share of points with a label"),
        Finding("label_rate_ratio", case.label_ratio, DERIVED, "that over epsilon^exponent"),
        Finding("mean_degree", mean_degree(n, dim, radius), DERIVED, "away from the boundary"),
    ]
    if case.labels == 2:
        findings += [*_windows(case), *others, *_rates(case, power)]
    return Assessment(tuple(findings))


def _advice(case: Case, radius: float) -> Iterator[Finding]:
    yield Finding("recommended_epsilon", radius, HEURISTIC, "connects 99% of samples, and no wider")
    candidates = range(max(case.dim, 2) + 1, _HIGHEST_ADVISED + 1) if case.labels == 2 else ()
    shares = {p: checked_share(case.n, case.dim, p, radius) for p in candidates}
    exponent = next((p for p, share in shares.items() if (share or 0) >= _WANTED_SHARE), None)
    reason = f"least whole one above dim and 2 that keeps {_WANTED_SHARE:.0%} of the gap there"
    if exponent is None:
        reason = f"none is known to keep {_WANTED_SHARE:.0%} of the gap"
    yield Finding(
        "recommended_exponent", exponent, UNKNOWN if exponent is None else HEURISTIC, reason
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

    low = connection_radius(n, dim, 0.95)
    yield Finding("practical_epsilon_low", low, case.chance_basis, "connects 95% of samples")
    narrow, wide = (checked_share(n, dim, exponent, radius) for radius in (low, WIDEST_CHECKED))
    if narrow is None or wide is None or wide > 0.5:
        yield Finding("practical_epsilon_high", None, UNKNOWN, "outside the share's checked range")
    elif narrow <= 0.5:
        yield Finding(
            "practical_epsilon_high",
            None,
            HEURISTIC,
            "no window: less than half survives once connected",
        )
    else:
        high = optimize.brentq(
            lambda r: surviving_share(n, dim, exponent, r) - 0.5, low, WIDEST_CHECKED, xtol=1e-300
        )
        yield Finding("practical_epsilon_high", high, HEURISTIC, "half the gap survives")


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
    share = case.higher_order_share(order)
    yield Finding(
        "higher_order_share", share, UNKNOWN if share is None else HEURISTIC, "kept at tau = 1"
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
        "transport_rate", transport_rate(n, dim), THEOREM, "energies converge well above it"
    )
    if dim == 1:
        typical = math.sqrt(math.pi / 2 / n) * math.log(2)
        yield Finding("transport_distance", typical, DERIVED, "mean infinity-transport distance")
