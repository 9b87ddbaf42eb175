"""Well-posed, degenerate or disconnected, for each of the four models."""

from .connectivity import transport_rate
from .findings import DERIVED, HEURISTIC, THEOREM, UNCONFIRMED, Case, Finding
from .survival import label_distance

_WELL, _DEGENERATE, _APART = "well-posed", "degenerate", "disconnected"
_BELOW_RATE = "exponent > dim, but epsilon is below the rate that the theorem needs"


def verdicts(case: Case, order: float, connected: float) -> list[Finding]:
    """For the original, improved, game-theoretic and higher-order models, in that order."""
    found = [_original(case), _improved(case), _game(case), _higher_order(case, order)]
    if connected >= 0.5:
        return found
    reason = "the graph is more likely than not to fall apart; raise epsilon"
    return [Finding(each.quantity, _APART, case.chance_basis, reason) for each in found]


def _original(case: Case) -> Finding:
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


def _improved(case: Case) -> Finding:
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


def _game(case: Case) -> Finding:
    if case.exponent < 2:
        return Finding("game_verdict", None, DERIVED, "the model needs exponent >= 2")
    if case.exponent <= case.dim:
        reason = "exponent <= dim: the limiting equation cannot hold point labels"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if 2 * case.epsilon > label_distance(case.dim):
        reason = "epsilon is not small: the two labels share neighbours"
        return Finding("game_verdict", _DEGENERATE, UNCONFIRMED, reason)
    if case.epsilon < case.game_rate(1.5 * case.dim):
        return Finding("game_verdict", _WELL, UNCONFIRMED, _BELOW_RATE)
    return Finding("game_verdict", _WELL, case.limit_basis, "exponent > dim: converges uniformly")


def _higher_order(case: Case, order: float) -> Finding:
    name, share = "higher_order_verdict", case.higher_order_share(order)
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
